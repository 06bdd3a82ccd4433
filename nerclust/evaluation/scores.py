"""Entity precision, recall and F1, over sets of spans."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from nerclust.documents.document import Document
from nerclust.documents.span import Span, SpanKey, is_flat, layers
from nerclust.errors import log
from nerclust.evaluation.matching import judged_spans, span_sets
from nerclust.evaluation.predictions import data_hash
from nerclust.version import VERSION

if TYPE_CHECKING:
    from nerclust.evaluation.covers import Cover


@dataclass(frozen=True)
class Score:
    """In percent. `support` is the number of gold entities."""

    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Scores(Score):
    """Precision, recall and F1 in percent over all entities, and how many gold ones there are.

    Attributes:
        types: The same four figures for each type.
        signature: What was scored, and how. Scores with equal signatures can be compared.
        layered: If gold entities nest, GermEval's official metric: an entity must also be in the
            right layer, the outer or the inner.
        thresholds: From `evaluate` on a run: for each `threshold`, the `recall` and `precision`
            over tokens, and the share of all tokens that are `marked`.
    """

    types: dict[str, Score]
    signature: str
    layered: Score | None = field(default=None, compare=False)
    thresholds: Sequence["Cover"] = field(default=(), compare=False, repr=False)


def score_of(right: int, gold: int, found: int) -> Score:
    return Score(
        100 * right / max(found, 1),
        100 * right / max(gold, 1),
        200 * right / max(gold + found, 1),
        gold,
    )


def score(documents: Sequence[Document], mode: str = "conlleval") -> Scores:
    """A predicted span is right if a gold one has its start, end and type, however they nest."""
    right, gold, found = Counter[str](), Counter[str](), Counter[str]()
    for wanted, given in map(span_sets, documents):
        for counts, spans in (right, wanted & given), (gold, wanted), (found, given):
            counts.update(type for _, _, type in spans)
    if gold and found and not gold & found:
        log.warning(f"no predicted type is a gold one: {sorted(found)} against {sorted(gold)}")
    total = score_of(right.total(), gold.total(), found.total())
    types = {name: score_of(right[name], gold[name], found[name]) for name in sorted(gold | found)}
    signature = f"mode:{mode}|data:{data_hash(documents)}|version:{VERSION}"
    return Scores(**vars(total), types=types, signature=signature, layered=_layered(documents))


def _layered(documents: Sequence[Document]) -> Score | None:
    if all(is_flat(document.spans) for document in documents):
        return None
    pairs = [(_in_layers(doc.spans), _in_layers(judged_spans(doc))) for doc in documents]
    counts = ((len(wanted & given), len(wanted), len(given)) for wanted, given in pairs)
    return score_of(*map(sum, zip(*counts, strict=True)))


def _in_layers(spans: Sequence[Span]) -> set[tuple[bool, SpanKey]]:
    return {(depth > 0, span.key) for depth, own in enumerate(layers(spans)) for span in own}
