"""A step that favours recall: it marks every token that is likely enough to be in an entity."""

from collections.abc import Sequence

import numpy as np

from nerclust.crf.paths import entities_on
from nerclust.documents.chances import Chances
from nerclust.documents.document import Document, chances_of
from nerclust.documents.span import Span, in_order, overlapping
from nerclust.taggers.step import Match, Request, Step
from nerclust.taggers.tokenwise import spans_by_document


class Threshold(Step):
    """Replaces a model's entities by the tokens whose chance of being in one is above `least`."""

    needs_chances = keeps_to_tokens = True

    def __init__(self, least: float, nests: bool) -> None:
        self.least, self._nests, self.identity = least, nests, least

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        parts = list(map(chances_of, documents))
        chances = Chances.joined(parts)
        outside = np.int32(len(chances.labels) - 1)
        path = np.where(chances.inside > self.least, chances.tags, outside)
        starts = np.append(np.flatnonzero(chances.is_first), len(path))
        entities = entities_on(path, chances.labels, starts, chances.tag_chances)
        firsts = np.cumsum([0, *(len(part.starts) for part in parts)])
        marked = spans_by_document(documents, entities, firsts, chances.starts, chances.ends)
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
