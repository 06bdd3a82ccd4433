"""Cut a CoNLL-style file or a spreadsheet into sentences of rows, and leave out what is no row."""

import csv
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from nerclust.data.quoting import is_quoted, unquoted
from nerclust.data.tags import is_tag

TOKEN_HEADING = re.compile(r"(token|word|form|text|wort)s?", re.IGNORECASE)
TAG_HEADING = re.compile(
    r"((ner?|bio|iob2?)[-_ ]?)?(tag|label)s?|ner?|bio|iob2?|gold|entity|ne.coarse.lit",
    re.IGNORECASE,
)

_DOCUMENT_MARKER = re.compile(r'[\s"]*(\d+\s+)?-*DOC[_-]?START-*"?([\s,;]|$)', re.IGNORECASE)
_NOTE = re.compile(r"#+\s*[\w.: -]+ ?=|#+ (newdoc|newpar)\b|## ")  # as in CoNLL-U and HIPE
_SAMPLE, _TITLE_ROWS = 1000, 5  # lines


class Row(NamedTuple):
    line: int
    cells: list[str]
    written: list[str]  # the cells as they stand in the line


class Dialect(NamedTuple):
    split: Callable[[str], list[str]]
    quoted: bool
    delimiter: str | None  # of a CSV file


def split_cells(line: str, tabbed: bool) -> list[str]:
    """Only tabs and plain spaces separate cells, and a `tabbed` line's cells may hold spaces."""
    if " " not in line and all(cells := line.split("\t")):
        return cells
    line = line.strip(" \t")
    pieces = line.split("\t") if tabbed and "\t" in line else line.replace("\t", " ").split(" ")
    return [cell for piece in pieces if (cell := piece.strip(" "))]


def is_row(line: str) -> bool:
    """Whether a line is surely a token's. One that starts with `#` may be a comment."""
    return line.lstrip()[:1] not in ("", "#") and not _DOCUMENT_MARKER.match(line)


def csv_delimiter(lines: Sequence[str]) -> str | None:
    """The comma or semicolon that makes the lines rows of a token and its tag, if one does."""
    filled = [line for line in lines[:_SAMPLE] if line.strip(" \t,;")]
    if not filled or 2 * sum("\t" in line for line in filled) > len(filled):
        return None
    for delimiter in ",;":
        rows = [_csv_cells(line, delimiter) for line in filled]
        tagged = sum(
            len(row) > 1 and any(is_tag(c) or c in ("o", "0") for c in row) for row in rows
        )
        headed = (
            _is_header(rows[0])
            and 2 * sum(cell.count(" ") > 1 for cell in chain(*rows)) < len(rows) - 1
        )
        if headed or (2 * tagged > len(rows) and any(map(is_tag, chain(*rows)))):
            return delimiter
    return None


def find_dialect(lines: Sequence[str]) -> Dialect:
    """Runs of tabs are padding, unless only empty cells make all lines equally wide."""
    if delimiter := csv_delimiter(lines):
        return Dialect(partial(_csv_cells, delimiter=delimiter), False, delimiter)
    lines = list(filter(is_row, dict.fromkeys(lines)))
    tabbed = 2 * sum("\t" in line.strip(" \t") for line in lines) > len(lines)
    split: Callable[[str], list[str]] = partial(split_cells, tabbed=tabbed)
    even = tabbed and len({line.rstrip(" \t").count("\t") for line in lines}) == 1
    if even and len({len(split(line)) for line in lines}) > 1:
        split = _exact_cells
    return Dialect(split, is_quoted(lines), None)


def split_rows(lines: Sequence[str], first_line: int, dialect: Dialect) -> list[list[Row]]:
    split, quoted, delimiter = dialect
    sentences: list[list[Row]] = [[]]
    for number, line in enumerate(lines, first_line):
        cells = split(line) if line.strip() and not _DOCUMENT_MARKER.match(line) else []
        if cells and (not delimiter or any(cells)):
            sentences[-1].append(
                Row(number, list(map(unquoted, cells)) if quoted else cells, cells)
            )
        else:
            sentences.append([])
    return [rows for rows in sentences if rows]


def take_header(sentences: list[list[Row]]) -> list[str]:
    """Find the row that names the columns, and remove it with any title above it."""
    for number, row in enumerate(islice(chain.from_iterable(sentences), _TITLE_ROWS + 1)):
        if any(map(is_tag, row.cells)):
            break
        if _is_header(row.cells):
            for rows in sentences[: number + 1]:
                rows[:] = [each for each in rows if each.line > row.line]
            return row.cells
    return []


def is_comment(row: Row, width: int) -> bool:
    """`#` and `#Wien` are tokens. A comment does not fit as a row, or looks like a note."""
    fits = len(row.cells) == width
    if fits and any(is_tag(cell) or cell in ("o", "0") for cell in row.cells[1:]):
        return False
    line = " ".join(row.cells)
    return bool(_NOTE.match(line)) or (line.startswith("# ") and not fits)


def _is_header(cells: Sequence[str]) -> bool:
    return any(map(TOKEN_HEADING.fullmatch, cells)) and any(map(TAG_HEADING.fullmatch, cells))


def _exact_cells(line: str) -> list[str]:
    return [cell.strip(" ") or cell for cell in line.rstrip(" \t").split("\t")]


def _csv_cells(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip(" ") for cell in next(csv.reader([line], delimiter=delimiter))]
    except csv.Error:
        return [line]
