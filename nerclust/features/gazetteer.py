"""Lists of known names as features."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from unicodedata import normalize

from ahocorasick_rs import AhoCorasick, Implementation

from nerclust.documents.tokens import normalized
from nerclust.errors import DataError, excerpt, log
from nerclust.features.group import FeatureGroup
from nerclust.formats.columns.quoting import refuse_csv, unquoted_lines
from nerclust.formats.columns.rows import split_cells
from nerclust.io.files import StrPath, read_lines
from nerclust.io.folders import write_json

if TYPE_CHECKING:
    from nerclust.documents.batch import Batch

_UNTYPED = "name"
_COMMENT = re.compile(r"\s*(#+(\s|$)|##|//|```)")  # `#Wien` is a name.
_HEADER = re.compile(
    r"names?|entity|entities|text|word|term|.+\t(type?|label|tag|class|[ck]at[eé]gor(y|ie))s?",
    re.IGNORECASE,
)


class Gazetteer(FeatureGroup):
    """The run's `number`th list of names. `types_of` maps each name to its types.

    Names are in lower case and without spaces, so `St. Gallen` matches however it was tokenised.
    """

    name, version = "gazetteer", 1

    def __init__(self, types_of: Mapping[str, Sequence[str]], number: int) -> None:
        self.types_of, self.number = types_of, number
        self._names = list(filter(None, types_of))
        self._automaton = AhoCorasick(self._names, implementation=Implementation.ContiguousNFA)

    def __reduce__(self) -> tuple[object, ...]:
        return Gazetteer, (self.types_of, self.number)

    def token_features(self, batch: "Batch") -> Iterator[tuple[str, list[int]]]:
        words, ids = normalized(batch.words.types), batch.words.ids.tolist()
        keys = list(map(_key, words))
        for first, stop in pairwise(batch.sentence_starts.tolist()):
            for start, end, types in self._matches([keys[word] for word in ids[first:stop]]):
                case = "upper" if words[ids[first + start]][:1].isupper() else "lower"
                places = "S" if end - start == 1 else f"B{'I' * (end - start - 2)}E"
                for token, place in enumerate(places, first + start):
                    for type in types:
                        yield f"gazetteer{self.number}.{type}={place} {case}", [token]

    def save(self, folder: Path) -> dict[str, Any]:
        name = f"gazetteer.{self.number}.json"
        write_json(folder / name, self.types_of)
        return {"file": name, "number": self.number}

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        return cls(json.loads((folder / settings["file"]).read_bytes()), settings["number"])

    def _matches(self, keys: Sequence[str]) -> Iterator[tuple[int, int, Sequence[str]]]:
        """The longest names, from left to right."""
        edges = list(accumulate(map(len, keys), initial=0))
        token_at = {edge: token for token, edge in enumerate(edges)}
        found = self._automaton.find_matches_as_indexes("".join(keys), overlapping=True)
        # Matches come in the order of their ends, so the last one from each start is the longest.
        longest = {start: (token_at[end], name) for name, start, end in found if end in token_at}
        start = 0
        while longest and start < len(keys):
            end, name = longest.get(edges[start], (start + 1, None))
            if name is not None:
                yield start, end, self.types_of[self._names[name]]
            start = end


def read_gazetteer(path: StrPath, encoding: str, number: int = 0) -> Gazetteer:
    """Each line is a name, or a name, a tab and its type."""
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
    return Gazetteer(types_of, number)


def _is_title(lines: Sequence[str]) -> bool:
    """The first line is one if it names the columns, ends in a colon, or alone has no type."""
    first, others = lines[0], lines[1:]
    alone = len(others) > 1 and "\t" not in first and all("\t" in line for line in others)
    return bool(others) and (alone or first.endswith(":") or bool(_HEADER.fullmatch(first)))


def _key(text: str) -> str:
    return "".join(text.lower().split())
