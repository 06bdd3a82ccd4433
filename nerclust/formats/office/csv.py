"""A CSV or TSV file, of which only the edited cells are written anew."""

import codecs
import re
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from nerclust.errors import DataError, UsageError
from nerclust.formats.office.cells import Table
from nerclust.formats.office.editable import Editable, Given, with_edits
from nerclust.io.files import uncompressed_name

_MARKED = "utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"
_SAMPLE_ROWS = 50
_FORMULA = re.compile(r"'*\s*(?:[=@]|[-+](?![\d\s()./-]*$))")  # but not a mere signed number
_GUARDED = re.compile(r"'+\s*[-+@]")


def read(given: Given, open_file: object) -> Editable:
    return _Csv(given)


class _Csv(Table):
    def __init__(self, given: Given) -> None:
        super().__init__(given.name)
        self.suffix, self._is_ours = uncompressed_name(given.name).suffix.lower(), given.is_ours
        self._mark, self._encoding, self._source = _decoded(given)
        stated = re.match(r"sep=([^\r\n\"])(?:\r\n?|\n)", self._source)
        self._first, self._offsets = stated.end() if stated else 0, array("q")
        usual = "\t" if self.suffix == ".tsv" else ",;\t|"
        self._delimiter = stated[1] if stated else max(usual, key=self._fit)
        self.add_cells("", self._filled())

    def _fit(self, delimiter: str) -> tuple[int, int]:
        """How many of the first rows it splits alike, and into how many cells."""
        sample = takewhile(lambda field: field[0] <= _SAMPLE_ROWS, self._fields(delimiter))
        widths = Counter({row: column for row, column, _ in sample}.values())
        return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))

    def _fields(self, delimiter: str) -> Iterator[tuple[int, int, re.Match[str]]]:
        row, column = 1, 1
        for field in _pattern(delimiter).finditer(self._source, self._first):
            yield row, column, field
            row, column = (row, column + 1) if field["end"] == delimiter else (row + 1, 1)

    def _filled(self) -> Iterator[tuple[int, int, str]]:
        for row, column, field in self._fields(self._delimiter):
            if text := field["bare"] or (field["quoted"] or "").replace('""', '"'):
                self._offsets.append(field.start())
                yield row, column, text

    def content(self) -> bytes:
        parts, done, pattern = list[str](), 0, _pattern(self._delimiter)
        for cell, edits in self.changed.items():
            field = pattern.match(self._source, self._offsets[cell])
            assert field
            old = self.cell_text(cell)
            text = with_edits(old, edits)
            if self._is_ours and _GUARDED.match(old) and _FORMULA.match(old):
                text = text[1:]  # The sign is the original's own, and no part of a name.
            elif _FORMULA.match(text) and not (self._is_ours and old.startswith("'")):
                text = f"'{text}"
            is_quoted = field["quoted"] is not None
            has_breaks = any(mark in text for mark in (self._delimiter, "\r", "\n"))
            if is_quoted or has_breaks or (text.startswith('"') and old[0] not in '"['):
                text = '"' + text.replace('"', '""') + '"'
            start, end = field.span("cell")
            parts += self._source[done:start], text
            done = end
        try:
            return self._mark + "".join([*parts, self._source[done:]]).encode(self._encoding)
        except UnicodeError:
            raise DataError(f"{self.name}: {self._encoding} cannot hold its new text") from None


def _pattern(delimiter: str) -> re.Pattern[str]:
    """Matches a cell and what ends it. A quote that is not closed there is a mere character."""
    mark = re.escape(delimiter)
    cell = rf'"(?P<quoted>(?:[^"]++|"")*+)"|(?P<bare>[^{mark}\r\n]*+)'
    return re.compile(rf'(?: +(?="))?(?P<cell>{cell}) *(?P<end>{mark}|\r\n?|\n|\Z)')


def _decoded(given: Given) -> tuple[bytes, str, str]:
    """The byte-order mark, the encoding of the rest, and its text."""
    try:
        "".encode(given.encoding)
    except LookupError:
        raise UsageError(f"--encoding {given.encoding!r} is unknown; try cp1252") from None
    mark, encoding = b"", codecs.lookup(given.encoding).name.removesuffix("-sig")
    if marked := [name for name in _MARKED if given.content.startswith("\ufeff".encode(name))]:
        mark, encoding = "\ufeff".encode(marked[0]), marked[0]
    elif encoding in ("utf-16", "utf-32"):
        encoding += "-le"
    content = given.content[len(mark) :]
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise DataError(
            f"{given.name}:{line}: this is not {encoding} text; name the file's encoding with "
            "--encoding, such as latin-1, cp1252 or utf-16"
        ) from None
    if "\0" in text:
        raise DataError(f"{given.name}: is binary, or else UTF-16; if so, give --encoding utf-16")
    return mark, encoding, text
