"""Lists of known names as features."""

import os
from collections.abc import Iterator, Mapping, Sequence
from unicodedata import normalize

from nerclust.corpus.columns import split_cells
from nerclust.corpus.quoting import refuse_csv, unquoted_lines
from nerclust.errors import DataError, excerpt
from nerclust.files import StrPath, read_lines

_UNTYPED = "name"


class Gazetteer:
    """`types_of` maps names, in lower case and without spaces, to their types.

    Without spaces, `St. Gallen` matches however the text or the list was tokenised.
    """

    def __init__(self, types_of: Mapping[str, Sequence[str]]) -> None:
        self.types_of = types_of
        self._longest = max(map(len, types_of), default=0)

    def features(self, words: Sequence[str]) -> Iterator[tuple[int, str]]:
        """Each with the position of its token."""
        for start, end, types in self._matches(list(map(_key, words))):
            case = "upper" if words[start][:1].isupper() else "lower"
            for at in range(start, end):
                place = "S" if end - start == 1 else "B" if at == start else "IE"[at == end - 1]
                yield from ((at, f"{each}={place} {case}") for each in types)

    def _matches(self, keys: Sequence[str]) -> Iterator[tuple[int, int, Sequence[str]]]:
        """The longest names, from left to right."""
        start = 0
        while start < len(keys):
            text, end, types = "", start + 1, None
            for at in range(start, len(keys)):
                text += keys[at]
                if len(text) > self._longest:
                    break
                if text in self.types_of:
                    end, types = at + 1, self.types_of[text]
            if types:
                yield start, end, types
            start = end


def read_gazetteer(path: StrPath, encoding: str) -> Gazetteer:
    """Each line is a name, or a name, a tab and its type."""
    types_of: dict[str, list[str]] = {}
    lines = unquoted_lines(list(read_lines(path, encoding)))
    refuse_csv(lines, os.fspath(path))
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        name, *rest = split_cells(line, True) if "\t" in line.strip() else [line]
        if len(rest) > 1 or (rest and len(rest[0].split()) != 1):
            raise DataError(
                f"{os.fspath(path)}:{number}: expected `name` or `name TAB type`, with a type of "
                f"one word; found {excerpt(line)}"
            )
        types = types_of.setdefault(_key(normalize("NFC", name)), [])
        types += {rest[0] if rest else _UNTYPED} - {*types}
    if not types_of:
        raise DataError(f"{os.fspath(path)}: the file has no names")
    return Gazetteer(types_of)


def _key(text: str) -> str:
    return "".join(text.lower().split())
