"""The one model of a text that all formats are read into and written from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from operator import add
from typing import NamedTuple, Self

from nerclust.data.tags import OUTSIDE, token_spans


@dataclass(frozen=True)
class Sentence:
    """Tokens as the file spells them, and their tags in IOB2."""

    tokens: list[str]
    tags: list[str]


class Span(NamedTuple):
    """An entity, which is `text[start:end]` of its document. A tagger may give a confidence."""

    start: int
    end: int
    type: str
    confidence: float | None = None


@dataclass(slots=True)
class Document:
    """A text with its tokens, its sentences and its entities.

    Token `i` is the slice of `text` that begins at `token_starts[i]`. Each of `sentence_ends` is
    the index of the token after a sentence. `spans` are in order and do not overlap.

    `offset` is where `text` begins in its file. It is None if the file does not hold the text as
    it is: the text of a CoNLL sentence is its tokens, with a space between each two.
    """

    text: str
    tokens: list[str]
    token_starts: list[int]
    sentence_ends: list[int]
    spans: list[Span] = field(default_factory=list)
    offset: int | None = 0
    id: str | int | None = None

    @classmethod
    def from_tokens(cls, tokens: Sequence[str], tags: Sequence[str] = ()) -> Self:
        """Make a document of one sentence."""
        starts = list(map(add, accumulate(map(len, tokens), initial=0), range(len(tokens))))
        ends = [len(tokens)] if len(tokens) else []
        document = cls(" ".join(tokens), list(tokens), starts, ends, [], None)
        if tags:
            document.set_tags(tags)
        return document

    def token_end(self, index: int) -> int:
        return self.token_starts[index] + len(self.tokens[index])

    def set_tags(self, tags: Sequence[str], confidences: Sequence[float] | None = None) -> None:
        """Replace the spans by those of IOB2 tags. A span is as confident as its weakest token."""
        self.spans = [
            Span(
                self.token_starts[first],
                self.token_end(stop - 1),
                name,
                None if confidences is None else round(min(confidences[first:stop]), 4),
            )
            for first, stop, name in token_spans(tags)
        ]

    def tags(self) -> list[str]:
        """An IOB2 tag for each token. Every span must begin and end with a token."""
        tags = [OUTSIDE] * len(self.tokens)
        for start, end, name, _ in self.spans:
            first = bisect_right(self.token_starts, start) - 1
            stop = bisect_left(self.token_starts, end)
            tags[first:stop] = ["I-" + name] * (stop - first)
            tags[first] = "B-" + name
        return tags

    def sentence_tokens(self) -> list[list[str]]:
        return [self.tokens[first:stop] for first, stop in self._sentence_bounds()]

    def sentences(self) -> list[Sentence]:
        tags, bounds = self.tags(), self._sentence_bounds()
        return [Sentence(self.tokens[first:stop], tags[first:stop]) for first, stop in bounds]

    def split(self) -> Iterator["Document"]:
        """Yield a document for each sentence."""
        span_starts = [span.start for span in self.spans]
        for first, stop in self._sentence_bounds():
            start = self.token_starts[first]
            end = self.token_end(stop - 1)
            spans = self.spans[bisect_left(span_starts, start) : bisect_left(span_starts, end)]
            yield Document(
                self.text[start:end],
                self.tokens[first:stop],
                [each - start for each in self.token_starts[first:stop]],
                [stop - first],
                [Span(span.start - start, span.end - start, *span[2:]) for span in spans],
                None if self.offset is None else self.offset + start,
                self.id,
            )

    def _sentence_bounds(self) -> Iterator[tuple[int, int]]:
        return pairwise([0, *self.sentence_ends])
