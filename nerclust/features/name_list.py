"""Read a list of known names."""

import os
import re
from collections.abc import Sequence
from unicodedata import normalize

from nerclust.errors import DataError, excerpt, log
from nerclust.formats.columns.quoting import refuse_csv, unquoted_lines
from nerclust.formats.columns.rows import split_cells
from nerclust.io.files import StrPath, read_lines

_UNTYPED = "name"
_COMMENT = re.compile(r"\s*(#+(\s|$)|##|//|```)")  # `#Wien` is a name.
_HEADER = re.compile(
    r"names?|entity|entities|text|word|term|.+\t(type?|label|tag|class|[ck]at[eé]gor(y|ie))s?",
    re.IGNORECASE,
)


def read_names(path: StrPath, encoding: str) -> dict[str, list[str]]:
    """Each line is a name, or a name, a tab and its type. Return the types of each name.

    Names are in lower case and without spaces, so `St. Gallen` matches however it was tokenised.
    """
    types_of: dict[str, list[str]] = {}
    lines = unquoted_lines(list(read_lines(path, encoding)))
    refuse_csv(lines, os.fspath(path))
    rows = [
        (n, line) for n, line in enumerate(lines, 1) if line.strip() and not _COMMENT.match(line)
    ]
    while rows and _is_title([line.strip() for _, line in rows]):
        log.info(
            f"{os.fspath(path)}:{rows[0][0]}: {excerpt(rows.pop(0)[1])} is a title, not a name"
        )
    typed = any("\t" in line.strip() for _, line in rows)
    for line_number, line in rows:
        if line.lstrip().startswith('"') and line.count('"') % 2:
            raise DataError(
                f"{os.fspath(path)}:{line_number}: the quote in {excerpt(line)} is not closed; "
                "put each name on one line"
            )
        name, *rest = split_cells(line, True) if "\t" in line.strip() else [line]
        nameless = typed and not rest and line.startswith("\t")
        if nameless or len(rest) > 1 or (rest and len(rest[0].split()) != 1):
            raise DataError(
                f"{os.fspath(path)}:{line_number}: expected `name` or `name TAB type`, with a "
                f"type of one word; found {excerpt(line)}"
            )
        types = types_of.setdefault(_key(normalize("NFC", name)), [])
        types += {rest[0] if rest else _UNTYPED} - {*types}
    if not types_of:
        raise DataError(f"{os.fspath(path)}: the file has no names")
    return types_of


def _is_title(lines: Sequence[str]) -> bool:
    """The first line is one if it names the columns, ends in a colon, or alone has no type."""
    first, others = lines[0], lines[1:]
    alone = len(others) > 1 and "\t" not in first and all("\t" in line for line in others)
    return bool(others) and (alone or first.endswith(":") or bool(_HEADER.fullmatch(first)))


def _key(text: str) -> str:
    return "".join(text.lower().split())
