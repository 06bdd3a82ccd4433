"""Even out rows that have a token, any number of further cells, and a tag, as MeCab's have."""

from collections.abc import Sequence

import regex

from nerclust.documents.scripts import UNSPACED_CHARACTER
from nerclust.documents.tags import is_tag, respelled
from nerclust.formats.columns.rows import Row

_UNSPACED = regex.compile(UNSPACED_CHARACTER)


def is_uneven(rows: Sequence[Row], lines: Sequence[str], numbered: bool) -> bool:
    """Whether the rows differ only in what stands between token and tag. `lines` are theirs.

    A row must not begin with an empty cell, nor hold a second tag, as two joined rows would.
    Where spaces separate the cells, a token of a spaced script may have been taken for two.
    """
    tags = {row.cells[-1] for row in rows}
    spellings = respelled(tags)
    if not all(is_tag(spellings.get(tag, tag)) for tag in tags):
        return False
    for row, line in zip(rows, lines, strict=True):
        if len(row.cells) < 2 + numbered or line[0] in " \t":
            return False
        if any(cell in tags and cell != row.cells[numbered] for cell in row.cells[:-1]):
            return False
    unspaced = sum(bool(_UNSPACED.match(row.cells[numbered])) for row in rows)
    is_spaced = all(" " in line for line in lines)
    return all("\t" in line for line in lines) or (is_spaced and 2 * unspaced > len(rows))


def even_out(rows: Sequence[Row], width: int) -> None:
    """Add or remove cells before each row's tag."""
    for _, cells, _ in rows:
        cells[:-1] = [*cells[:-1], *[""] * width][: width - 1]
