"""What a spreadsheet does to a tab-separated file: it adds quotes, or puts commas for tabs."""

import csv
import re
from collections.abc import Iterable, Sequence

from nerclust.errors import DataError, excerpt

_CSV_ROW = re.compile(r'[^\t]+[,;]"?\w[^\s,;]*')


def is_quoted(lines: Iterable[str]) -> bool:
    """Whether a file's quotes are a spreadsheet's. In most CoNLL files, a quote is just a token.

    They are if they stand only around whole cells, and one is doubled or every line has some.
    """
    doubled, everywhere = False, True
    for line in filter(str.strip, lines):
        cells = [cell for cell in line.split("\t") if '"' in cell] if '"' in line else []
        for cell in cells:
            if (value := unquoted(cell)) == cell:
                return False
            doubled |= '"' in value
        everywhere &= bool(cells)
    return doubled or everywhere


def unquoted(cell: str) -> str:
    """The value of a quoted cell. Any other cell stays as it is."""
    try:
        (value,) = next(csv.reader([cell], csv.excel_tab, strict=True))
    except (csv.Error, ValueError):
        return cell
    return value


def unquoted_lines(lines: Sequence[str]) -> Sequence[str]:
    if not is_quoted(lines):
        return lines
    return ["\t".join(map(unquoted, line.split("\t"))) for line in lines]


def refuse_csv(lines: Iterable[str], name: str) -> None:
    """Refuse comma-separated columns, whose rows would pass for single words."""
    rows = list(filter(None, map(str.strip, lines)))
    if len(rows) > 1 and all(map(_CSV_ROW.fullmatch, rows)):
        raise DataError(
            f"{name}: commas or semicolons stand between its columns, as in {excerpt(rows[0])}; "
            "save it with tabs"
        )
