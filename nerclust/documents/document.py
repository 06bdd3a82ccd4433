"""The one model of a text that all formats are read into and written from."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import accumulate, chain, pairwise
from operator import add, attrgetter, itemgetter, sub
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from nerclust.documents.span import Relation, Span, as_span, in_order
from nerclust.errors import UsageError, kind_of
from nerclust.io.batches import batches_of

if TYPE_CHECKING:  # Reading documents does not load numpy.
    from nerclust.documents.chances import Chances

Range = tuple[int, int]

_BATCH_CHARACTERS = 1_000_000


class Original(NamedTuple):
    """What only a document's own format can hold, such as brat's events.

    The writers of `formats` put `content` back. For any other, `parts` counts what is left out.
    """

    formats: Collection[str]
    content: Any
    parts: Mapping[str, int] = {}


@dataclass(slots=True)
class Document:
    """A text with its entities, and with all else that its file said about it.

    Attributes:
        text: The unchanged text. That of token columns has a space between each two tokens, and a
            line for each sentence.
        spans: The gold entities, from left to right. They may nest and overlap. One may be given
            as a tuple `(start, end, type)`.
        predicted: A tagger's entities, or None if no tagger has seen the document.
        id: Its name or number in its file.
        extra: The other keys of its record.
        relations: The links between its gold spans.
        unlabelled: The `(start, end)` of each part that nobody has labelled, in order. Training
            learns nothing about these parts, and scores ignore them.
        labelled_types: The types that were looked for in it, or None for all. Training learns
            nothing about the other types from it, and scores ignore them.
        incomplete: Not public: the parts whose labels may miss entities.
        places: Not public: where each page, cell or part of its file begins, with its name.
        token_starts: Where each token begins. A raw document has no tokens.
        token_ends: Where each token ends.
        sentence_ends: For each sentence, the number of the token after it.
        was_raw: Not public: whether its tokens are the tokeniser's, and were not given.
        offset: Where `text` begins in its file, or None if the file does not hold it as it is.
        original: What only its own format can hold.
        doubt: From 0 to 1, how unsure a tagger is of its tokens, as `select` measures it.
        chances: Not public: what the tagger makes of each token.

    >>> document = Document("Die Uni Ulm baut.", [(8, 11, "LOC"), Span(4, 11, "ORG")])
    >>> [span.text for span in document.spans]
    ['Uni Ulm', 'Ulm']
    """

    text: str
    spans: list[Span] = field(default_factory=list)
    _: KW_ONLY
    predicted: list[Span] | None = None
    id: Any = None
    extra: dict[str, Any] = field(default_factory=dict)
    relations: Sequence[Relation] = ()
    unlabelled: Sequence[Range] = ()
    labelled_types: Collection[str] | None = None
    incomplete: Sequence[Range] = field(default=(), repr=False)
    places: Sequence[tuple[int, str]] = field(default=(), repr=False)
    token_starts: Sequence[int] = field(default=(), repr=False)
    token_ends: Sequence[int] = field(default=(), repr=False)
    sentence_ends: Sequence[int] = field(default=(), repr=False)
    was_raw: bool = field(default=False, repr=False, compare=False)
    offset: int | None = field(default=0, repr=False)
    original: Original | None = field(default=None, repr=False)
    doubt: float | None = field(default=None, repr=False, compare=False)
    chances: "Chances | None" = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise UsageError(
                f"the text of a `Document` is a string, not {kind_of(self.text)}; "
                "for tokens, call `Document.from_tokens(tokens)`"
            )
        if len(self.spans):
            self.spans = in_order(map(self._with_text, map(as_span, self.spans)))

    def _with_text(self, span: Span) -> Span:
        if not 0 <= span.start <= span.end <= len(self.text):
            raise UsageError(
                f"the span {span.key} does not lie in its text of {len(self.text)} characters"
            )
        covered = self.text[span.start : span.end]
        return span if span.text == covered else replace(span, text=covered)

    @classmethod
    def from_tokens(cls, tokens: Sequence[str]) -> Self:
        """Make a document of one sentence.

        >>> Document.from_tokens(["Bad", "Ems"]).text
        'Bad Ems'
        """
        lengths = list(map(len, tokens))
        ends = list(map(add, accumulate(lengths), range(len(lengths))))
        return cls(
            " ".join(tokens),
            token_starts=list(map(sub, ends, lengths)),
            token_ends=ends,
            sentence_ends=[len(ends)] if ends else [],
            offset=None,
        )

    @classmethod
    def joined(cls, parts: Sequence["Document"]) -> Self:
        """Make one document that has a line for each of these, with their tokens and gold spans."""
        spans, unlabelled = list[Span](), list[Range]()
        starts, ends, sentence_ends, shift = list[int](), list[int](), list[int](), 0
        for part in parts:
            spans += (span.shifted(shift) for span in part.spans)
            unlabelled += ((start + shift, end + shift) for start, end in part.unlabelled)
            sentence_ends += (len(starts) + end for end in part.sentence_ends)
            starts += [start + shift for start in part.token_starts]
            ends += [end + shift for end in part.token_ends]
            shift += len(part.text) + 1
        return cls(
            "\n".join(part.text for part in parts),
            spans,
            unlabelled=unlabelled,
            token_starts=starts,
            token_ends=ends,
            sentence_ends=sentence_ends,
            offset=None,
        )

    @property
    def entities(self) -> list[Span]:
        """The spans that a writer writes: a tagger's if one has seen the text, or else the gold."""
        return self.spans if self.predicted is None else self.predicted

    @property
    def is_raw(self) -> bool:
        return not self.token_starts

    @property
    def is_unlabelled(self) -> bool:
        """Whether nobody has labelled any of it."""
        return not self.spans and self.lies_unlabelled(0, len(self.text))

    def lies_unlabelled(self, start: int, end: int) -> bool:
        """Whether these characters lie within a part that nobody has labelled."""
        before = bisect_right(self.unlabelled, start, key=itemgetter(0))
        return before > 0 and end <= self.unlabelled[before - 1][1]

    def is_labelled_for(self, type: str) -> bool:
        """Whether somebody has looked for the entities of this type."""
        return self.labelled_types is None or type in self.labelled_types

    def with_predicted(self, spans: list[Span]) -> Self:
        """A copy with these predicted spans. It is made several times as fast as by `replace`."""
        copy = object.__new__(type(self))
        for name in Document.__slots__:
            setattr(copy, name, getattr(self, name))
        copy.spans, copy.predicted = list(self.spans), spans
        return copy

    def with_tokens(self, sentences: Sequence[Sequence[Range]]) -> Self:
        """A copy whose sentences have tokens at these places."""
        return replace(
            self,
            token_starts=[start for sentence in sentences for start, _ in sentence],
            token_ends=[end for sentence in sentences for _, end in sentence],
            sentence_ends=list(accumulate(map(len, sentences))),
        )

    def original_for(self, format: str) -> Any:
        """The content of `original`, if it belongs to this format."""
        return self.original.content if self.original and format in self.original.formats else None

    def tokens(self) -> list[str]:
        text = self.text
        return [text[a:b] for a, b in zip(self.token_starts, self.token_ends, strict=True)]

    def token_range(self, start: int, end: int) -> Range:
        """The first token that lies in `text[start:end]`, and the one after the last."""
        return bisect_left(self.token_starts, start), bisect_right(self.token_ends, end)

    def token_span(self, first: int, stop: int, type: str) -> Span:
        """The span over the tokens from `first` up to `stop`."""
        start, end = self.token_starts[first], self.token_ends[stop - 1]
        return Span(start, end, type, self.text[start:end])

    def sentence_ranges(self) -> Iterator[Range]:
        """Each sentence's first token, and the one after its last."""
        return pairwise([0, *self.sentence_ends])

    def sentence_tokens(self) -> list[list[str]]:
        tokens = self.tokens()
        return [tokens[first:stop] for first, stop in self.sentence_ranges()]

    def is_inside_token(self, offset: int) -> bool:
        before = bisect_left(self.token_starts, offset)
        return before > 0 and offset < self.token_ends[before - 1]

    def fitted(self, spans: Sequence[Span]) -> Self:
        """A copy with tokens cut at the edges of spans, and with no sentence end inside a span."""
        edges = {edge for span in spans for edge in (span.start, span.end)}
        cuts = list(filter(self.is_inside_token, edges))
        starts, ends = sorted([*self.token_starts, *cuts]), sorted([*self.token_ends, *cuts])
        copy = replace(self, token_starts=starts, token_ends=ends)
        ranges = (copy.token_range(span.start, span.end) for span in spans)
        crossed = {token for first, stop in ranges for token in range(first + 1, stop)}
        moved = (bisect_right(ends, self.token_ends[end - 1]) for end in self.sentence_ends)
        copy.sentence_ends = [end for end in moved if end not in crossed]
        return copy

    def split(self) -> Iterator["Document"]:
        """Yield a document for each sentence. No span may run across the end of one."""
        for first, stop in self.sentence_ranges():
            start, end = self.token_starts[first], self.token_ends[stop - 1]
            if (start, end) == (0, len(self.text)):
                yield self
                continue
            yield Document(
                self.text[start:end],
                _spans_between(self.spans, start, end),
                predicted=self.predicted and _spans_between(self.predicted, start, end),
                id=self.id,
                extra=self.extra,
                unlabelled=_ranges_between(self.unlabelled, start, end),
                labelled_types=self.labelled_types,
                token_starts=[offset - start for offset in self.token_starts[first:stop]],
                token_ends=[offset - start for offset in self.token_ends[first:stop]],
                sentence_ends=[stop - first],
                was_raw=self.was_raw,
                offset=None if self.offset is None else self.offset + start,
            )


def _spans_between(spans: Sequence[Span], start: int, end: int) -> list[Span]:
    """Those that lie there, counted from `start`. An invisible edge may stick out, and is cut."""
    first, stop = (bisect_left(spans, edge, key=attrgetter("start")) for edge in (start, end))
    while first and spans[first - 1].end > start:
        first -= 1
    return [
        replace(span, start=max(span.start, start) - start, end=min(span.end, end) - start)
        for span in spans[first:stop]
    ]


def _ranges_between(ranges: Sequence[Range], start: int, end: int) -> list[Range]:
    first = bisect_right(ranges, start, key=itemgetter(1))
    stop = bisect_left(ranges, end, key=itemgetter(0))
    return [(max(a, start) - start, min(b, end) - start) for a, b in ranges[first:stop]]


def sentences_of(documents: Iterable[Document]) -> Iterator[Document]:
    return chain.from_iterable(document.split() for document in documents)


def words_of(documents: Iterable[Document]) -> Iterator[str]:
    """What stands between the spaces of each text, which is enough to tell its language."""
    return chain.from_iterable(document.text.split() for document in documents)


def chances_of(document: Document) -> "Chances":
    """The chances of a document whose tagger was asked for them."""
    assert document.chances is not None
    return document.chances


def thinned(documents: Sequence[Document], tokens: int) -> Sequence[Document]:
    """Documents spread evenly over these, with at most about so many tokens together."""
    return documents[:: 1 + sum(len(doc.token_starts) for doc in documents) // tokens]


def document_batches(
    documents: Iterable[Document], characters: int | None = None
) -> Iterator[list[Document]]:
    """Batches large enough to be tagged quickly, and small enough to take little memory."""
    return batches_of(documents, lambda one: len(one.text) + 1, characters or _BATCH_CHARACTERS)
