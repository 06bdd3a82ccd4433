"""A step that favours recall: it marks every token that is likely enough to be in an entity."""

from collections.abc import Sequence

import numpy as np

from nerclust.crf.paths import entity_ranges
from nerclust.documents.chances import Chances
from nerclust.documents.document import Document, chances_of
from nerclust.documents.span import Span, in_order, overlapping
from nerclust.taggers.step import Match, Request, Step


class Threshold(Step):
    """Replaces a model's entities by the tokens whose chance of being in one is above `least`."""

    needs_chances = keeps_to_tokens = True

    def __init__(self, least: float, nests: bool) -> None:
        self.least, self._nests, self.identity = least, nests, least

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        parts = list(map(chances_of, documents))
        chances = Chances.joined(parts)
        path = np.where(chances.inside > self.least, chances.tags, len(chances.labels) - 1)
        firsts, stops, types, confidences = entity_ranges(
            path, chances.labels, chances.is_first, chances.tag_chances
        )
        numbers = np.cumsum([len(part.starts) for part in parts]).searchsorted(firsts, "right")
        places = numbers.tolist(), chances.starts[firsts].tolist(), chances.ends[stops - 1].tolist()
        marked: list[list[Span]] = [[] for _ in documents]
        for number, start, end, type, confidence in zip(*places, types, confidences, strict=True):
            text = documents[number].text[start:end]
            marked[number].append(Span(start, end, type, text, confidence))
        return [
            document.with_predicted(in_order([*spans, *self._kept(document.entities, spans)]))
            for document, spans in zip(documents, marked, strict=True)
        ]

    def _kept(self, before: Sequence[Span], marked: Sequence[Span]) -> list[Span]:
        """The matches of rules stay, and a nesting model's entities that lie in marked ones."""
        if not self._nests:
            return [span for span in before if isinstance(span, Match)]
        return [
            span
            for span, around in zip(before, overlapping(before, marked), strict=True)
            if isinstance(span, Match) or any(o.holds(span) and not span.holds(o) for o in around)
        ]
