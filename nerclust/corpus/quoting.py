"""Tab-separated files whose cells a spreadsheet or a CSV writer has put in quotes."""

import re
from collections.abc import Iterable

_QUOTED = re.compile(r'"([^"]|"")*"')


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
