"""Users' files with their clusters added, for taggers that read features from a file."""

import re
from collections.abc import Iterator, Sequence
from unicodedata import normalize

from nerclust.corpus.columns import Columns, parse_columns, split_cells
from nerclust.corpus.labelled import Sentence
from nerclust.errors import UsageError
from nerclust.features.clusters import UNKNOWN, word_columns
from nerclust.features.extractor import Extractor
from nerclust.tables.reading import Lookups

_CRFSUITE = str.maketrans({"\\": "\\\\", ":": "\\:"} | dict.fromkeys("\t\r\n\0", " "))


class AddedColumns:
    """Columns go just before the tags, or last in a file that has none after its tokens."""

    def __init__(
        self,
        text: str,
        name: str,
        lookups: Lookups,
        token_column: int | None,
        tag_column: int | None,
    ) -> None:
        self._lines, self._lookups = text.split("\n"), lookups
        columns = self._columns = parse_columns((line.rstrip("\r") for line in self._lines), name)
        self._token = columns.chosen(token_column, columns.token_column)
        tag = _tag_column(columns, self._token, tag_column)
        self._place = tag if tag > self._token else columns.width
        self._count = len(word_columns("a", lookups))

    def text(self) -> str:
        """Document markers and a header get placeholders, as CRF++ wants equally wide lines."""
        lines, width = list(self._lines), self._columns.width
        rows = {row.line: row for rows in self._columns.sentences for row in rows}
        for number, line in enumerate(lines, 1):
            row = rows.get(number)
            cells = row.written if row else split_cells(line.rstrip("\r"), tabbed=True)
            if row:
                added = word_columns(normalize("NFC", row.cells[self._token]), self._lookups)
            elif len(cells) == width and line.strip() and not line.startswith("#"):
                added = [UNKNOWN] * self._count
            else:
                continue
            lines[number - 1] = _inserted(line, cells, self._place, added)
        return "\n".join(lines)

    def template(self) -> Iterator[str]:
        """For CRF++ and Wapiti: the words up to two tokens away, and the new columns up to one."""
        added = range(self._place, self._place + self._count)
        cells = [(offset, self._token) for offset in range(-2, 3)]
        cells += [(offset, column) for column in added for offset in range(-1, 2)]
        yield from (f"U{n:02}:%x[{offset},{column}]\n" for n, (offset, column) in enumerate(cells))
        yield "B\n"


def _tag_column(columns: Columns, token: int, chosen: int | None) -> int:
    if chosen is not None:
        if columns.chosen(chosen, 0) == token:
            raise UsageError(f"column {chosen} cannot hold both tokens and tags")
        return chosen - 1
    return columns.tag_column(token) if columns.has_tags(token) else -1


def _inserted(line: str, cells: Sequence[str], place: int, added: Sequence[str]) -> str:
    end = 0
    for cell in cells[:place]:
        end = line.index(cell, end) + len(cell) if cell else end + bool(end)
    separator = " " if len(cells) > 1 and "\t" not in line.strip() else "\t"
    return line[:end] + "".join(separator + cell for cell in added) + line[end:]


def crfsuite_lines(sentences: Sequence[Sentence], extractor: Extractor) -> Iterator[str]:
    """All the features of `train-ner`. An unescaped colon would start a weight."""
    for sentence in sentences:
        for tag, features in zip(sentence.tags, extractor(sentence.tokens), strict=True):
            fields = tag, *map(bytes.decode, features)
            yield "\t".join(field.translate(_CRFSUITE) for field in fields) + "\n"
        yield "\n"


def factored(text: str, lookups: Lookups) -> str:
    """Each token as `word|class|...`, with all white space kept."""

    def factors(token: re.Match[str]) -> str:
        columns = word_columns(normalize("NFC", token[0]), lookups)
        return "|".join(field.replace("|", "&#124;") for field in (token[0], *columns))

    return re.sub(r"\S+", factors, text)
