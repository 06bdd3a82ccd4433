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
        labels, starts, ends, is_first, inside, tags, tag_chances, _ = Chances.joined(parts)
        path = np.where(inside > self.least, tags, len(labels) - 1)
        firsts, stops, types, confidences = entity_ranges(path, labels, is_first, tag_chances)
        numbers = np.cumsum([len(part.starts) for part in parts]).searchsorted(firsts, "right")
        places = numbers.tolist(), starts[firsts].tolist(), ends[stops - 1].tolist()
        marked: list[list[Span]] = [[] for _ in documents]
        for number, start, end, type, confidence in zip(*places, types, confidences, strict=True):
            text = documents[number].text[start:end]
            marked[number].append(Span(start, end, type, text, confidence))
        for document, spans in zip(documents, marked, strict=True):
            if kept := self._kept(document.entities, spans):
                spans[:] = in_order([*spans, *kept])
        return list(map(Document.with_predicted, documents, marked))

    def _kept(self, before: Sequence[Span], marked: Sequence[Span]) -> list[Span]:
        """The matches of rules stay, and a nesting model's entities that lie in marked ones."""
        if not self._nests:
            return [span for span in before if isinstance(span, Match)]
        return [
            span
            for span, around in zip(before, overlapping(before, marked), strict=True)
            if isinstance(span, Match) or any(o.holds(span) and not span.holds(o) for o in around)
        ]
