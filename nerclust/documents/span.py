"""An entity in a text, a relation between two of them, and sets of entities that overlap."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from numbers import Integral
from typing import Any

from nerclust.errors import UsageError

SpanKey = tuple[int, int, str]


@dataclass(frozen=True, slots=True)
class Span:
    """An entity, which is `text[start:end]` of its document. Spans may nest and overlap.

    Attributes:
        start: The offset of its first character, in code points.
        end: The offset after its last character.
        type: Its label, such as `PER`.
        text: The characters that it covers. A `Document` fills them in.
        confidence: From a tagger, the marginal probability of its least certain tag.
        extra: The other keys that its file gave it, such as `id` or `kb_id`.

    >>> Span(14, 17, "LOC", extra={"kb_id": "Q3012"}).key
    (14, 17, 'LOC')
    """

    start: int
    end: int
    type: str
    text: str = ""
    confidence: float | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __init__(
        self,
        start: int,
        end: int,
        type: str,
        text: str = "",
        confidence: float | None = None,
        extra: Mapping[str, Any] | None = None,
    ) -> None:
        """That of a frozen dataclass takes twice as long."""
        _set_start(self, start)
        _set_end(self, end)
        _set_type(self, type)
        _set_text(self, text)
        _set_confidence(self, confidence)
        _set_extra(self, {} if extra is None else extra)

    @property
    def key(self) -> SpanKey:
        """What must be equal for a predicted span to count as right."""
        return self.start, self.end, self.type

    def holds(self, other: "Span") -> bool:
        """Whether the other span has no character that this one lacks."""
        return self.start <= other.start and other.end <= self.end

    def with_confidence(self, confidence: float) -> "Span":
        return type(self)(self.start, self.end, self.type, self.text, confidence, self.extra)

    def shifted(self, distance: int) -> "Span":
        return replace(self, start=self.start + distance, end=self.end + distance)


_set_start, _set_end, _set_type, _set_text, _set_confidence, _set_extra = (
    getattr(Span, name).__set__ for name in Span.__slots__
)


class SpanColumns(Sequence[Span]):
    """Spans in one text, as a list for each field. A `Span` is made only when it is asked for."""

    def __init__(
        self,
        text: str,
        starts: list[int],
        ends: list[int],
        types: list[str],
        confidences: Sequence[float | None],
    ) -> None:
        self._text, self._columns = text, (starts, ends, types, confidences)

    def __len__(self) -> int:
        return len(self._columns[0])

    def __getitem__(self, index: Any) -> Any:
        return self._spans[index]

    @cached_property
    def _spans(self) -> list[Span]:
        return list(self)

    def __iter__(self) -> Iterator[Span]:
        return map(Span, *self.fields())

    def fields(self) -> tuple[Iterable[Any], ...]:
        """The starts, ends, types, texts and confidences."""
        starts, ends, types, confidences = self._columns
        return (
            starts,
            ends,
            types,
            map(self._text.__getitem__, map(slice, starts, ends)),
            confidences,
        )


def as_span(given: Any) -> Span:
    """A span, which a user may give as `(start, end, type)`."""
    if isinstance(given, Span):
        return given
    match given:
        case [Integral() as start, Integral() as end, str() as type]:
            return Span(int(start), int(end), type)
    raise UsageError(
        'a span is a `nerclust.Span` or a tuple `(start, end, type)`, as `(0, 3, "PER")`'
    )


@dataclass(frozen=True, slots=True)
class Relation:
    """A link from one span to another.

    Attributes:
        from_id: The `id` among the first span's other keys.
        to_id: That of the second span.
        type: Its label, such as `works_for`.
        extra: The other keys that its file gave it.
    """

    from_id: Any
    to_id: Any
    type: str
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)


def in_order(spans: Iterable[Span]) -> list[Span]:
    """Sort from left to right, with each span before those that lie in it."""
    return sorted(spans, key=lambda span: (span.start, -span.end))


def is_flat(spans: Sequence[Span]) -> bool:
    return all(left.end <= right.start for left, right in pairwise(spans))


def flattened(spans: Sequence[Span]) -> list[Span]:
    """Of spans that overlap, keep the longest, and of equally long ones the first.

    >>> [span.type for span in flattened([Span(4, 19, "ORG"), Span(16, 19, "LOC")])]
    ['ORG']
    """
    if is_flat(spans):
        return list(spans)
    kept, taken = [], bytearray(max(span.end for span in spans))
    for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
        if taken.find(1, span.start, span.end) < 0:
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            kept.append(span)
    return in_order(kept)


def layers(spans: Iterable[Span]) -> list[list[Span]]:
    """Deal spans into as few flat layers as possible, with the outermost in the first."""
    dealt: list[list[Span]] = []
    for span in in_order(spans):
        layer = next((layer for layer in dealt if layer[-1].end <= span.start), None)
        if layer is None:
            dealt.append([span])
        else:
            layer.append(span)
    return dealt


def overlapping(spans: Iterable[Span], others: Sequence[Span]) -> list[list[Span]]:
    """For each of `spans`, those of `others` that share a character with it. Both are in order."""
    found, begun, position = [], list[Span](), 0
    for span in spans:
        while position < len(others) and others[position].start < span.end:
            begun.append(others[position])
            position += 1
        begun = [other for other in begun if other.end > span.start]
        found.append([other for other in begun if other.start < span.end])
    return found


def tidy_type(name: str) -> str:
    """A type as it looks: with plain spaces, and without characters that do not print."""
    return " ".join("".join(filter(str.isprintable, word)) for word in name.split()).strip() or "?"
