"""Cut a CoNLL-style file or a spreadsheet into sentences of rows, and leave out what is no row."""

import csv
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, compress, count, groupby, islice, pairwise, repeat
from operator import not_
from typing import NamedTuple

from nerclust.documents.tags import OUTSIDE, is_tag
from nerclust.formats.columns.quoting import is_quoted, unquoted

TOKEN_HEADING = re.compile(r"(token|tok|word|form|text|wort)s?", re.IGNORECASE)
TAG_HEADING = re.compile(
    r"((ner?|bio|iob2?)[-_ ]?)?(tag|label)s?|ner?|bio|iob2?|gold|entity|ent_iob_?|ne.coarse.lit",
    re.IGNORECASE,
)

_HEADING = re.compile(r"[^\W\d_][^\W\dA-Z_].*")  # `Kategorie`, but not `PER` or `B_per`
DOCUMENT_MARKER = re.compile(r'[\s"]*(\d+\s+)?-*DOC[_-]?START-*"?([\s,;]|$)', re.IGNORECASE)
# As in CoNLL-U, HIPE and OntoNotes.
_NOTE = re.compile(r"#+\s*[\w.: -]+ ?=|#+ (newdoc|newpar)\b|## |#(begin|end) document")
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
    return line.lstrip()[:1] not in ("", "#") and not DOCUMENT_MARKER.match(line)


def csv_delimiter(lines: Sequence[str]) -> str | None:
    """The comma or semicolon that makes the lines rows of a token and its tag, if one does."""
    filled = [line for line in lines[:_SAMPLE] if line.strip(" \t,;")]
    if not filled or 2 * sum("\t" in line for line in filled) > len(filled):
        return None
    for delimiter in ",;":
        rows = [_csv_cells(line, delimiter) for line in filled]
        tagged = sum(
            len(row) > 1 and any(is_tag(c) or c in ("o", "0", "B", "I") for c in row)
            for row in rows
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
    tabbed = 2 * sum("\t" in line.lstrip(" \t") for line in lines) > len(lines)
    split = partial(split_cells, tabbed=tabbed)
    if tabbed and len(set(map(len, map(split, lines)))) > 1:
        for padding in " \t", " ":
            if len({line.rstrip(padding).count("\t") for line in lines}) == 1:
                return Dialect(partial(_exact_cells, padding=padding), is_quoted(lines), None)
    return Dialect(split, is_quoted(lines), None)


def split_rows(lines: Sequence[str], first_line: int, dialect: Dialect) -> list[list[Row]]:
    """Most lines recur, so each is split once. Their rows share `written`."""
    split, quoted, delimiter = dialect
    written_of, cells_of = dict[str, list[str]](), dict[str, list[str]]()
    for line in dict.fromkeys(lines):
        cells = split(line) if line.strip() and not DOCUMENT_MARKER.match(line) else []
        written_of[line] = cells if not delimiter or any(cells) else []
        cells_of[line] = list(map(unquoted, cells)) if quoted else cells
    written = list(map(written_of.__getitem__, lines))
    own = map(list.copy, map(cells_of.__getitem__, lines) if quoted else written)
    rows = list(map(tuple.__new__, repeat(Row), zip(count(first_line), own, written)))
    gaps = [-1, *compress(count(), map(not_, written)), len(rows)]
    return [rows[gap + 1 : stop] for gap, stop in pairwise(gaps) if gap + 1 < stop]


def take_header(sentences: list[list[Row]]) -> list[str]:
    """Find the row that names the columns, and remove it, its repeats and any title above it."""
    first = list(islice(chain.from_iterable(sentences), _SAMPLE))
    for number, row in enumerate(first[: _TITLE_ROWS + 1]):
        if any(map(is_tag, row.cells)):
            break
        if _is_header(row.cells) or _heads_tags(row.cells, first[number + 1 :]):
            later = ([other for other in rows if other.line > row.line] for rows in sentences)
            runs = (groupby(rows, key=lambda other: other.cells == row.cells) for rows in later)
            sentences[:] = [list(run) for repeats, run in chain.from_iterable(runs) if not repeats]
            return row.cells
    return []


def _heads_tags(cells: Sequence[str], below: Sequence[Row]) -> bool:
    """Whether a row such as `Wort Kategorie` has one usual heading, and no tag of those below."""
    named = any(TOKEN_HEADING.fullmatch(cell) or TAG_HEADING.fullmatch(cell) for cell in cells)
    rows = [row.cells for row in below if len(row.cells) == len(cells) and row.cells != cells]
    tagged = [
        (cell, values)
        for cell, *values in zip(cells, *rows, strict=True)
        if 6 * values.count(OUTSIDE) > len(values)
    ]
    looks_like_tag = any(cell in values or not _HEADING.fullmatch(cell) for cell, values in tagged)
    return named and bool(tagged) and not looks_like_tag


def is_comment(row: Row, width: int) -> bool:
    """`#` and `#Wien` are tokens. A comment does not fit as a row, or looks like a note."""
    fits = len(row.cells) == width
    if fits and any(is_tag(cell) or cell in ("o", "0") for cell in row.cells[1:]):
        return False
    line = " ".join(row.cells)
    return bool(_NOTE.match(line)) or (line.startswith("# ") and not fits)


def _is_header(cells: Sequence[str]) -> bool:
    return any(map(TOKEN_HEADING.fullmatch, cells)) and any(map(TAG_HEADING.fullmatch, cells))


def _exact_cells(line: str, padding: str) -> list[str]:
    return [cell.strip(" ") or cell for cell in line.rstrip(padding).split("\t")]


def _csv_cells(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip(" ") for cell in next(csv.reader([line], delimiter=delimiter))]
    except csv.Error:
        return [line]
