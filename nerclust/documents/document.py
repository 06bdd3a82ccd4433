"""The one model of a text that all formats are read into and written from."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from operator import add
from typing import Any, NamedTuple, Self

from nerclust.documents.iob import OUTSIDE, token_spans

_BATCH_CHARACTERS = 1_000_000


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

    A raw document, as from an annotation tool, has text but no tokens until a tokeniser fills them
    in. `extra` has the other keys of its JSON record. `predicted` means that a tagger set the
    spans.
    """

    text: str
    tokens: list[str] = field(default_factory=list)
    token_starts: list[int] = field(default_factory=list)
    sentence_ends: list[int] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    offset: int | None = 0
    id: Any = None
    extra: dict[str, Any] | None = None
    predicted: bool = False

    @classmethod
    def from_tokens(cls, tokens: Sequence[str], tags: Sequence[str] = ()) -> Self:
        """Make a document of one sentence."""
        starts = list(map(add, accumulate(map(len, tokens), initial=0), range(len(tokens))))
        ends = [len(tokens)] if len(tokens) else []
        document = cls(" ".join(tokens), list(tokens), starts, ends, [], None)
        if tags:
            document.set_tags(tags)
        return document

    @property
    def is_raw(self) -> bool:
        return not self.tokens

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
            first, stop = self.token_range(start, end)
            if first < stop:
                tags[first:stop] = ["B-" + name, *["I-" + name] * (stop - first - 1)]
        return tags

    def token_range(self, start: int, end: int) -> tuple[int, int]:
        """The first token that begins in `text[start:end]`, and the one after the last."""
        return bisect_left(self.token_starts, start), bisect_left(self.token_starts, end)

    def fit_tokens(self, spans: Sequence[Span]) -> int:
        """Cut tokens at the edges of spans, and join sentences that a span runs across.

        Returns the number of spans that cut a token.
        """
        cuts, cutting = dict[int, set[int]](), 0
        for span in spans:
            inside = [(bisect_left(self.token_starts, edge) - 1, edge) for edge in span[:2]]
            inside = [(at, edge) for at, edge in inside if at >= 0 and edge < self.token_end(at)]
            cutting += bool(inside)
            for token, edge in inside:
                cuts.setdefault(token, set()).add(edge)
        last_ends = [self.token_end(end - 1) for end in self.sentence_ends]
        for token in sorted(cuts, reverse=True):
            edges = [self.token_starts[token], *sorted(cuts[token]), self.token_end(token)]
            self.tokens[token : token + 1] = [self.text[a:b] for a, b in pairwise(edges)]
            self.token_starts[token : token + 1] = edges[:-1]
        ranges = (self.token_range(span.start, span.end) for span in spans)
        crossed = {end for first, stop in ranges for end in range(first + 1, stop)}
        ends = (bisect_left(self.token_starts, end) for end in last_ends)
        self.sentence_ends = [end for end in ends if end not in crossed]
        return cutting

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


def document_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Batches large enough to be tagged quickly, and small enough to take little memory."""
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 1
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
