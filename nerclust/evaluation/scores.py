"""Entity precision, recall and F1, over sets of spans."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from nerclust.documents.document import Document
from nerclust.errors import log
from nerclust.evaluation.matching import span_sets
from nerclust.evaluation.predictions import data_hash
from nerclust.version import VERSION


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
    """

    types: dict[str, Score]
    signature: str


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
    return Scores(**vars(total), types=types, signature=signature)
