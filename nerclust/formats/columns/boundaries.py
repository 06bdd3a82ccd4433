"""Join the sentences of a file of columns into the documents that it marks."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nerclust.documents.document import Document, Original
from nerclust.formats.columns.labels import Rows
from nerclust.formats.columns.layout import Columns

_UNMARKED = Original(["conll"], None)


class Start(NamedTuple):
    """The mark before a document, with the ID that it gave."""

    id: str | None


class Boundaries:
    """Follows the marks through the parts of one file.

    Unless documents are wanted `whole`, each sentence is passed on at once, with its document's ID.
    """

    def __init__(self, whole: bool) -> None:
        self._whole = whole
        self._announced = deque[tuple[int, Start]]()
        self._current: Start | None = None
        self._waiting: list[Document] = []

    def announce(self, lines: Mapping[int, str | None]) -> None:
        self._announced += ((line, Start(id)) for line, id in lines.items())

    def add(
        self, columns: Columns, rows: Sequence[Rows], sentences: Sequence[Document]
    ) -> list[Document]:
        """Take the sentences that were made from these rows, and return the finished documents."""
        self.announce(columns.document_lines)
        ids, done = _ids_by_line(columns), []
        for (_, _, lines), sentence in zip(rows, sentences, strict=True):
            start = self._start_before(lines[0], ids.get(lines[0]))
            if start:
                done += self.finish()
                self._current = start
            sentence.id = self._current.id if self._current else None
            sentence.original = Original(["conll"], start) if start else _UNMARKED
            if self._whole and self._current:
                self._waiting.append(sentence)
            else:
                done.append(sentence)
        return done

    def finish(self) -> list[Document]:
        """The document that is still open, if there is one."""
        sentences, self._waiting = self._waiting, []
        if not sentences:
            return []
        document = Document.joined(sentences)
        document.id, document.original = sentences[0].id, sentences[0].original
        return [document]

    def _start_before(self, line: int, id: str | None) -> Start | None:
        """`id` is what the column of document IDs has in that line."""
        start = None
        while self._announced and self._announced[0][0] < line:
            _, start = self._announced.popleft()
        if id and Start(id) != self._current:
            return Start(id)
        return start


def unmarked(sentences: list[Document]) -> list[Document]:
    """Note that these sentences' file marks no documents."""
    for sentence in sentences:
        sentence.original = _UNMARKED
    return sentences


def _ids_by_line(columns: Columns) -> dict[int, str]:
    if (column := columns.document_column) is None:
        return {}
    return {row.line: row.cells[column] for rows in columns.sentences for row in rows}
