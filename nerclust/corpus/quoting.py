"""What a spreadsheet or a CSV writer does to a tab-separated file: quotes, or commas for tabs."""

import re
from collections.abc import Iterable, Sequence

from nerclust.errors import DataError, excerpt

_QUOTED = re.compile(r'"([^"]|"")*"')
_CSV_ROW = re.compile(r'[^\t]+[,;]"?\w[^\s,;]*')


def is_quoted(lines: Iterable[str]) -> bool:
    """Quotes stand only around whole cells; and one is doubled, or every line has some."""
    doubled, everywhere = False, True
    for line in filter(str.strip, lines):
        cells = [cell for cell in line.split("\t") if '"' in cell] if '"' in line else []
        if not all(map(_QUOTED.fullmatch, cells)):
            return False
        doubled |= any('""' in cell[1:-1] for cell in cells)
        everywhere &= bool(cells)
    return doubled or everywhere


def unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def unquoted_lines(lines: Sequence[str]) -> Sequence[str]:
    if not is_quoted(lines):
        return lines
    return ["\t".join(map(unquoted, line.split("\t"))) for line in lines]


def refuse_csv(lines: Iterable[str], name: str) -> None:
    """Its rows would pass for single words."""
    rows = list(filter(None, map(str.strip, lines)))
    if len(rows) > 1 and all(map(_CSV_ROW.fullmatch, rows)):
        raise DataError(
            f"{name}: commas or semicolons stand between its columns, as in {excerpt(rows[0])}; "
            "save it with tabs"
        )
