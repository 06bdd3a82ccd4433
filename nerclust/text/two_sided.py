"""A bitext in one file, with `|||` or a tab between its sides."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from nerclust.errors import DataError, excerpt, log
from nerclust.formats.columns.quoting import unquoted
from nerclust.text.sources import UNDETERMINED
from nerclust.tokenization.languages import language_named

_TOP = 6  # lines that may be a title or a header
_ROLES = {("source", "target"), ("src", "tgt"), ("src", "trg"), ("text", "translation")}


def separator_of(head: Sequence[str]) -> str:
    return "|||" if any("|||" in line for line in islice(filter(str.strip, head), _TOP)) else "\t"


def lines_above_pairs(
    head: Sequence[str], separator: str, languages: Sequence[str], name: str
) -> int:
    """How many lines at the top are a title or a header. A header must fit the languages."""
    rows = [_cells(line, separator) for line in head]
    count = next((at for at, cells in enumerate(rows[: _TOP + 1]) if len(cells) > 1), 0)
    if not any(map(str.strip, head[:count])) or 2 * count > len(rows):
        count = 0  # These are empty pairs, or the file has other faults.
    for number, cells in enumerate(rows[:_TOP], 1):
        names = [unquoted(cell).strip() for cell in cells]
        if len(names) == 2 and all(names):
            if _is_header(names, languages, f"{name}:{number}"):
                count = number
            break
    if count:
        log.info(f"{name}: line {count} and any above it are a title or a header, and no text")
    return count


def _is_header(names: Sequence[str], languages: Sequence[str], place: str) -> bool:
    if (names[0].lower(), names[1].lower()) in _ROLES:
        return True
    codes = [language_named(name) for name in names]
    if None in codes or codes[0] == codes[1]:
        return False
    # `es` and `it` are also a word and its translation.
    if {*codes} != {*languages} and not all(len(name) > 3 for name in names):
        return False
    if codes != list(languages) and UNDETERMINED not in languages:
        raise DataError(
            f"{place}: the header says {excerpt(names[0])} first and {excerpt(names[1])} second, "
            f"but the file is given as {'-'.join(languages)}; rename it, or give it as "
            f"{codes[0]}-{codes[1]}=FILE"
        )
    return True


def one_side(
    lines: Iterable[str], skipped: int, separator: str, quoted: bool, side: int, name: str
) -> Iterator[str]:
    for number, line in islice(enumerate(lines, 1), skipped, None):
        sides = _cells(line, separator) if line.strip() else ["", ""]
        if len(sides) != 2:
            raise DataError(
                f"{name}:{number}: expected two sides with one {separator!r} between them, "
                f"found {len(sides)} in {excerpt(line)}"
            )
        yield unquoted(sides[side]) if quoted else sides[side]


def _cells(line: str, separator: str) -> list[str]:
    cells = line.split(separator)
    while len(cells) > 2 and not cells[-1].strip():
        cells.pop()
    return cells
