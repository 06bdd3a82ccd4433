"""Take the spans that are to be replaced from a file that a person has corrected."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace

from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.errors import DataError, excerpt
from nerclust.formats.in_memory import Input
from nerclust.formats.labelled import Labelled
from nerclust.formats.options import ReadOptions
from nerclust.redaction.redactor import united
from nerclust.taggers.rules import UNTYPED


class Reviewed:
    """The documents of a reviewed file. They are known by their texts, whatever the white space."""

    def __init__(self, source: Input) -> None:
        file = Labelled(source, ReadOptions(empty="labelled"))
        file.warn()
        self._name, self._by_text = file.name, defaultdict[str, list[Document]](list)
        for document in file.documents:
            if document.spans or not document.is_unlabelled or not document.text.strip():
                self._by_text[_squeezed(document.text)].append(document)
        self._ids = {str(one.id) for same in self._by_text.values() for one in same}

    def applied(self, document: Document, file_name: str) -> Document:
        """The document with the reviewed spans as its `predicted` ones."""
        if not document.text.strip():
            return document.with_predicted([])
        if not (same := self._by_text.get(_squeezed(document.text))):
            why = (
                "has changed since it was put into"
                if str(document.id) in self._ids
                else "is not in"
            )
            raise DataError(
                f"{file_name}: the document {excerpt(str(document.id))} {why} {self._name}"
            )
        chosen = [one for one in same if str(one.id) == str(document.id)] or same
        spans = [span for one in chosen for span in _spans_for(document.text, one)]
        return document.with_predicted(united(document.text, spans))


def _squeezed(text: str) -> str:
    return "".join(text.removeprefix("\ufeff").split())


def _spans_for(text: str, reviewed: Document) -> list[Span]:
    """Its spans with their offsets in `text`. What was marked without a type goes too."""
    marked = [*reviewed.spans, *(Span(*part, UNTYPED) for part in reviewed.unlabelled)]
    spans = [Span(*span.key, confidence=1.0) for span in marked]
    if reviewed.text == text:
        return spans
    ours, theirs = (_visible_places(one) for one in (text, reviewed.text))
    ranges = ((bisect_left(theirs, s.start), bisect_left(theirs, s.end), s) for s in spans)
    return [replace(s, start=ours[a], end=ours[b - 1] + 1) for a, b, s in ranges if a < b]


def _visible_places(text: str) -> list[int]:
    first = int(text.startswith("\ufeff"))
    return [at for at in range(first, len(text)) if not text[at].isspace()]
