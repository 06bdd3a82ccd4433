"""Sort one tagger's mistakes by their kind."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from nerclust.documents.document import Document
from nerclust.documents.span import Span, overlapping
from nerclust.evaluation.matching import judged_spans, span_sets
from nerclust.evaluation.scores import Score, score_of


class Mistake(NamedTuple):
    """`kind` is `missed`, `spurious`, `mistyped` or `wrongly bounded`."""

    kind: str
    place: object  # the document's id, or else its number
    text: str
    gold: Span | None
    found: Span | None


def find_mistakes(documents: Sequence[Document]) -> Iterator[Mistake]:
    """Spans that are right take no part, so an entity in one that was found is simply missed."""
    for number, document in enumerate(documents, 1):
        place, text = number if document.id is None else document.id, document.text
        wanted, given = span_sets(document)
        missed = [span for span in document.spans if span.key not in given]
        wrong = [span for span in judged_spans(document) if span.key not in wanted]
        met = set[Span]()
        for span, nearby in zip(wrong, overlapping(wrong, missed), strict=True):
            same_place = [other for other in nearby if other.key[:2] == span.key[:2]]
            met.update(same_place or nearby)
            if not nearby:
                yield Mistake("spurious", place, text, None, span)
            for other in same_place or nearby:
                kind = "mistyped" if same_place else "wrongly bounded"
                yield Mistake(kind, place, text, other, span)
        yield from (
            Mistake("missed", place, text, gold, None) for gold in missed if gold not in met
        )


def name_of(text: str) -> str:
    """An entity's text, in a form that does not depend on how it was tokenised."""
    return "".join(normalize("NFC", text).split())


def scores_by_novelty(
    documents: Sequence[Document], is_seen: Callable[[str], bool]
) -> dict[str, Score]:
    """Scores on the entities whose text was an entity in training, and on all others."""
    right, gold, found = Counter[bool](), Counter[bool](), Counter[bool]()
    for document in documents:
        wanted, given = span_sets(document)
        for counts, spans in (right, wanted & given), (gold, wanted), (found, given):
            counts.update(is_seen(name_of(document.text[start:end])) for start, end, _ in spans)
    return {
        name: score_of(right[seen], gold[seen], found[seen])
        for name, seen in (("seen in training", True), ("unseen", False))
    }
