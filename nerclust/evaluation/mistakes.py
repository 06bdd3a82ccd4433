"""Sort one tagger's mistakes by their kind."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from nerclust.documents.document import Document, Span
from nerclust.evaluation.scores import Score


class Mistake(NamedTuple):
    """`kind` is `missed`, `spurious`, `mistyped` or `wrongly bounded`."""

    kind: str
    place: object  # the document's id, or else its number
    text: str
    gold: Span | None
    found: Span | None


def find_mistakes(gold: Sequence[Document], found: Sequence[Document]) -> Iterator[Mistake]:
    for number, (right, tagged) in enumerate(zip(gold, found, strict=True), 1):
        place, met = number if right.id is None else right.id, set[Span]()
        starts, ends = [span.start for span in right.spans], [span.end for span in right.spans]
        for span in tagged.spans:
            overlapping = right.spans[
                bisect_right(ends, span.start) : bisect_left(starts, span.end)
            ]
            met.update(overlapping)
            if not overlapping:
                yield Mistake("spurious", place, right.text, None, span)
            for other in overlapping:
                if other[:3] != span[:3]:
                    kind = "mistyped" if other[:2] == span[:2] else "wrongly bounded"
                    yield Mistake(kind, place, right.text, other, span)
        for span in right.spans:
            if span not in met:
                yield Mistake("missed", place, right.text, span, None)


def name_of(document: Document, span: Span) -> str:
    """An entity's text, in a form that does not depend on how it was tokenised."""
    return "".join(normalize("NFC", document.text[span.start : span.end]).split())


def scores_by_novelty(
    gold: Sequence[Document], found: Sequence[Document], seen: Container[str]
) -> dict[str, Score]:
    """Scores on the entities whose text was an entity in training, and on all others."""
    wanted, given = (
        {
            (name_of(each, span) in seen, at, *span[:3])
            for at, each in enumerate(side)
            for span in each.spans
        }
        for side in (gold, found)
    )
    right, support, tried = (
        Counter(e[0] for e in each) for each in (wanted & given, wanted, given)
    )
    return {
        name: Score(
            100 * right[key] / max(tried[key], 1),
            100 * right[key] / max(support[key], 1),
            200 * right[key] / max(support[key] + tried[key], 1),
            support[key],
        )
        for name, key in (("seen in training", True), ("unseen", False))
    }
