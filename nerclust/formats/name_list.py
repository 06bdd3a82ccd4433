"""Read a list of known names."""

import codecs
import os
import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

from nerclust.errors import DataError, excerpt, log
from nerclust.formats.columns.quoting import refuse_csv, unquoted_lines
from nerclust.formats.columns.rows import split_cells
from nerclust.io.files import Block, StrPath, decoded, read_bytes

_UNTYPED = "name"
_COMMENT = re.compile(r"\s*(#+(\s|$)|##|//|```)")  # `#Wien` is a name.
_HEADER = re.compile(
    r"names?|entity|entities|text|word|term|.+\t(type?|label|tag|class|[ck]at[eé]gor(y|ie))s?",
    re.IGNORECASE,
)


class Listed(NamedTuple):
    """A column each. A name without a type has an empty one."""

    lines: list[int]
    names: list[str]
    types: list[str]


def read_list(path: StrPath, encoding: str, keeps_doubtful: bool = False) -> Listed:
    """Each line is a name, or a name, a tab and its type.

    A first line that alone has no type is taken for a title, unless the caller `keeps_doubtful`.
    """
    file = os.fspath(path)
    data = read_bytes(path, file)
    text = "".join(decoded([data, b""], _encoding_of(data, encoding), file))
    lines = unquoted_lines(Block(text, 1, 0).lines())
    refuse_csv((line for line in lines if not line.startswith("/")), file)
    numbers = [n for n, line in enumerate(lines, 1) if line.strip() and not _COMMENT.match(line)]
    rows = [lines[number - 1] for number in numbers]
    while rows and _is_title(rows, keeps_doubtful):
        log.info(f"{file}:{numbers.pop(0)}: {excerpt(rows.pop(0))} is a title, not a name")
    if not rows:
        raise DataError(f"{file}: the file has no names")
    listed, typed = Listed(numbers, [], []), any("\t" in line.strip() for line in rows)
    for number, line in zip(numbers, rows, strict=True):
        if line.lstrip().startswith('"') and line.count('"') % 2:
            raise DataError(
                f"{file}:{number}: the quote in {excerpt(line)} is not closed; "
                "put each name on one line"
            )
        name, *rest = split_cells(line, True) if "\t" in line.strip() else [line.strip()]
        nameless = typed and not rest and line.startswith("\t")
        if nameless or len(rest) > 1 or (rest and len(rest[0].split()) != 1):
            raise DataError(
                f"{file}:{number}: expected `name` or `name TAB type`, with a type of one word; "
                f"found {excerpt(line)}"
            )
        listed.names.append(name)
        listed.types.append(rest[0].strip() if rest else "")
    return listed


def read_names(path: StrPath, encoding: str) -> dict[str, list[str]]:
    """The types of each name.

    Names are in lower case and without spaces, so `St. Gallen` matches however it was tokenised.
    """
    types_of: dict[str, list[str]] = {}
    _, names, given = read_list(path, encoding)
    for name, type in zip(names, given, strict=True):
        types = types_of.setdefault("".join(normalize("NFC", name).lower().split()), [])
        types += {type or _UNTYPED} - {*types}
    return types_of


def _encoding_of(data: bytes, given: str) -> str:
    """UTF-8 or UTF-16 where a list plainly is that, as the `given` one is meant for the texts.

    A list that is UTF-8 but for a few lines counts too, so that those are refused.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and b"\0\0" not in data[:4]:
        return "utf-16"
    if b"\0" in data or b"\x1b" in data:  # UTF-32 and ISO 2022 can pass for ASCII.
        return given
    telling = [line for line in data.split(b"\n") if not line.isascii()]
    broken = sum("\N{REPLACEMENT CHARACTER}" in line.decode(errors="replace") for line in telling)
    return "utf-8" if 2 * broken <= len(telling) else given


def _is_title(lines: Sequence[str], keeps_doubtful: bool) -> bool:
    """The first line is one if it names the columns, ends in a colon, or alone has no type."""
    first = lines[0].strip()
    if (len(lines) > 1 or "\t" in first) and (first.endswith(":") or _HEADER.fullmatch(first)):
        return True
    others_are_typed = all("\t" in line.strip() for line in islice(lines, 1, None))
    return not keeps_doubtful and len(lines) > 2 and "\t" not in first and others_are_typed
