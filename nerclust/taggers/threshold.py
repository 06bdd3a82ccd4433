"""A step that favours recall: it marks every token that is likely enough to be in an entity."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nerclust.crf.paths import entity_ranges
from nerclust.documents.chances import Chances
from nerclust.documents.document import Document, chances_of
from nerclust.documents.span import Span, in_order, is_flat, overlapping
from nerclust.taggers.step import Match, Request, Step


class Threshold(Step):
    """Replaces a model's entities by the tokens whose chance of being in one is above `least`."""

    needs_chances = keeps_to_tokens = True

    def __init__(self, least: float) -> None:
        self.least = self.identity = least

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        parts = list(map(chances_of, documents))
        labels, starts, ends, is_first, inside, tags, tag_chances, _ = Chances.joined(parts)
        path = np.where(inside > self.least, tags, len(labels) - 1)
        firsts, stops, types, confidences = entity_ranges(path, labels, is_first, tag_chances)
        numbers = np.cumsum([len(part.starts) for part in parts]).searchsorted(firsts, "right")
        places = numbers.tolist(), starts[firsts].tolist(), ends[stops - 1].tolist()
        marked: list[list[Span]] = [[] for _ in documents]
        for number, start, end, type, confidence in zip(*places, types, confidences, strict=True):
            text = documents[number].text[start:end]
            marked[number].append(Span(start, end, type, text, confidence))
        return [
            replace(document, predicted=in_order([*spans, *_kept(document.entities, spans)]))
            for document, spans in zip(documents, marked, strict=True)
        ]


def _kept(before: Sequence[Span], marked: Sequence[Span]) -> Iterator[Span]:
    """The matches of rules stay, and so do a model's inner entities that lie in marked ones."""
    yield from (span for span in before if isinstance(span, Match))
    if not is_flat(found := [span for span in before if not isinstance(span, Match)]):
        around = overlapping(found, found), overlapping(found, marked)
        for span, *others in zip(found, *around, strict=True):
            if all(any(_surrounds(outer, span) for outer in spans) for spans in others):
                yield span


def _surrounds(outer: Span, inner: Span) -> bool:
    return outer.holds(inner) and not inner.holds(outer)
