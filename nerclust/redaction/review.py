"""A page on which a person checks a redaction, with the doubtful places first."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from nerclust.documents.document import Document
from nerclust.documents.span import Span, in_order
from nerclust.io.files import StrPath
from nerclust.redaction.placeholders import PLACEHOLDER
from nerclust.report.pages import write_page
from nerclust.taggers.mentions import SURE

_MOST_PLACES = 1000  # of each kind
_MOST_CHARACTERS = 2_000_000  # of whole documents
_CONTEXT = 70  # characters on each side
_NEAR = 5  # A token that is left is doubtful if it has more than the threshold divided by this.


class _Place(NamedTuple):
    document: object
    anchor: str | None  # if its document is shown
    before: str
    text: str
    after: str
    placeholder: str | None
    chance: float


class Review:
    """Collects what the page shows. Its memory does not grow with the number of documents."""

    def __init__(self, threshold: float) -> None:
        self._threshold, self.types = threshold, set[str]()  # of all that was replaced
        self._documents = self._entities = self._characters = 0
        self._left, self._replaced = list[_Place](), list[_Place]()
        self._shown: list[tuple[Document, list[Span]]] = []

    @property
    def summary(self) -> str:
        return f"Documents: {self._documents:,}; entities replaced: {self._entities:,}"

    def count(self, document: Document) -> None:
        self._documents += 1
        self.types.update(span.type for span in document.entities)
        self._entities += len(document.entities)

    def add(self, document: Document) -> None:
        doubtful = _near_misses(document, self._threshold)
        size, number = len(document.text) + 100, None
        if self._characters + size <= _MOST_CHARACTERS:
            number, self._characters = len(self._shown), self._characters + size
            self._shown.append((document, doubtful))
        unsure = (s for s in document.entities if (s.confidence or 0) < SURE)
        self._left += (_place(document, number, span) for span in doubtful)
        self._replaced += (_place(document, number, span) for span in unsure)
        if len(self._left) + len(self._replaced) > 4 * _MOST_PLACES:
            self._keep_most_doubtful()

    def write(self, path: StrPath) -> None:
        self._keep_most_doubtful()
        content = {
            "summary": self.summary,
            "left": self._left,
            "replaced": self._replaced,
            "most": _MOST_PLACES,
            "documents": [(doc.id, _pieces(doc, doubtful)) for doc, doubtful in self._shown],
            "not_shown": self._documents - len(self._shown),
        }
        write_page(path, "review.html", content, private=True)

    def _keep_most_doubtful(self) -> None:
        self._left = sorted(self._left, key=attrgetter("chance"), reverse=True)[:_MOST_PLACES]
        self._replaced = sorted(self._replaced, key=attrgetter("chance"))[:_MOST_PLACES]


def _near_misses(document: Document, threshold: float) -> list[Span]:
    """The words that were left, though they came near the threshold."""
    if (chances := document.chances) is None:
        return []
    hidden, near = document.entities, (chances.inside > threshold / _NEAR).nonzero()[0]
    columns, ends = (chances.starts, chances.ends, chances.inside), [span.end for span in hidden]
    return [
        Span(start, end, "", confidence=chance)
        for start, end, chance in zip(*(column[near].tolist() for column in columns), strict=True)
        if (at := bisect_right(ends, start)) == len(hidden) or hidden[at].start >= end
        if any(map(str.isalnum, document.text[start:end]))
    ]


def _place(document: Document, number: int | None, span: Span) -> _Place:
    text, (start, end, _) = document.text, span.key
    return _Place(
        document.id,
        None if number is None else f"d{number}-{start}",
        text[max(start - _CONTEXT, 0) : start],
        text[start:end],
        text[end : end + _CONTEXT],
        span.extra.get(PLACEHOLDER),
        span.confidence or 0,
    )


def _pieces(document: Document, doubtful: list[Span]) -> Iterator[tuple[str, Span | None]]:
    """The whole text in pieces, each with its span if it has one."""
    text, done = document.text, 0
    for span in in_order([*document.entities, *doubtful]):
        yield text[done : span.start], None
        yield text[span.start : span.end], span
        done = span.end
    yield text[done:], None
