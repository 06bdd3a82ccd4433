"""Lists of known names as features."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from nerclust.compiled.arrays import Ids, Ints
from nerclust.compiled.hashing import find
from nerclust.compiled.jit import kernel
from nerclust.documents.batch import Batch, Words
from nerclust.documents.characters import UPPER, kinds_of
from nerclust.documents.strings import Strings
from nerclust.features.forms import slices
from nerclust.features.group import FeatureGroup
from nerclust.features.name_list import read_names
from nerclust.features.table import WordTable
from nerclust.io.files import StrPath

_PLACES = "SBEI"  # by whether a name goes on after the token, and whether it began before


class Gazetteer(FeatureGroup):
    """The run's `number`th list of names.

    A name's value in `table` is the number of its `types`. None is longer than `longest`.
    """

    name, version = "gazetteer", 1

    def __init__(
        self, table: WordTable, types: Sequence[Sequence[str]], longest: int, number: int
    ) -> None:
        self.table, self.types, self.longest, self.number = table, types, longest, number

    @classmethod
    def of(cls, types_of: Mapping[str, Sequence[str]], number: int) -> Self:
        numbers: dict[tuple[str, ...], int] = {}
        values = [[numbers.setdefault(tuple(types), len(numbers))] for types in types_of.values()]
        keys, no_cells = Strings.of(types_of).hashes(), np.zeros((0, 2), np.int64)
        table = WordTable(keys, np.array(values, np.int32), no_cells)
        return cls(table, list(numbers), max(map(len, types_of)), number)

    def token_features(self, batch: Batch, words: Words) -> Iterator[tuple[str, Ints]]:
        keys = Strings.split("".join(words.types.joined().lower().split()))
        cells = slices(keys, np.ones(keys.size, bool))
        matches = np.empty((len(words.ids), 3), np.int64)
        arrays = cells, keys.lengths, words.ids, batch.sentence_starts
        count = _match(self.table.index.slots, self.longest, *arrays, matches)
        firsts, stops, rows = matches[:count].T
        name = np.repeat(np.arange(count), stops - firsts)
        tokens = np.arange(len(name)) + (stops - np.cumsum(stops - firsts))[name]
        initials = words.types.characters[words.types.starts[words.ids[firsts]]]
        is_upper = kinds_of(initials) & UPPER != 0
        places = (tokens + 1 < stops[name]) + 2 * (tokens > firsts[name])
        kinds = 8 * self.table.values[rows, 0][name] + 2 * places + is_upper[name]
        for kind in np.unique(kinds).tolist():
            look = f"{_PLACES[kind // 2 % 4]} {'upper' if kind % 2 else 'lower'}"
            for type in self.types[kind // 8]:
                yield f"gazetteer{self.number}.{type}={look}", tokens[kinds == kind]

    def save(self, folder: Path) -> dict[str, Any]:
        name = f"gazetteer.{self.number}.table.npz"
        self.table.save(folder / name)
        return {"table": name, "types": self.types, "longest": self.longest, "number": self.number}

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        if "table" not in settings:  # before format version 3
            return cls.of(json.loads((folder / settings["file"]).read_bytes()), settings["number"])
        table = WordTable.load(folder / settings["table"])
        return cls(table, settings["types"], settings["longest"], settings["number"])


def read_gazetteer(path: StrPath, encoding: str, number: int = 0) -> Gazetteer:
    return Gazetteer.of(read_names(path, encoding), number)


@kernel
def _match(
    slots: Ints,
    longest: int,
    cells: Ints,
    lengths: Ints,
    words: Ids,
    sentence_starts: Ints,
    matches: Ints,
) -> int:
    """Fill in the first token, the stop and the row of the longest names, from left to right."""
    count = 0
    for sentence in range(len(sentence_starts) - 1):
        first, end = sentence_starts[sentence], sentence_starts[sentence + 1]
        while first < end:
            code, length, stop, name = 0, 0, first + 1, -1
            for token in range(first, end):
                length += lengths[words[token]]
                if length > longest:
                    break
                code = code * cells[words[token], 1] + cells[words[token], 0]
                row = find(slots, code)
                if row >= 0:
                    stop, name = token + 1, row
            matches[count, 0], matches[count, 1], matches[count, 2] = first, stop, name
            first, count = stop, count + (name >= 0)
    return count
