"""Lists of known names as features."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Mask
from nerclust.compiled.hashing import find
from nerclust.compiled.jit import kernel
from nerclust.documents.batch import Batch, Words
from nerclust.documents.characters import UPPER, kinds_of
from nerclust.documents.strings import Strings
from nerclust.features.forms import whole_cells
from nerclust.features.group import FeatureGroup
from nerclust.features.table import WordTable
from nerclust.formats.name_list import read_names
from nerclust.io.files import StrPath
from nerclust.io.stored import Files, NewFiles

_PLACES = "SBEI"  # by whether a name goes on after the token, and whether it began before
_UNLISTED = {-1: "upper", -2: "lower", -3: "edge"}  # the kinds of tokens that are in no name
_UPPER, _LOWER, _EDGE = _UNLISTED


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
        return self._by_type(*self.matched(batch, words))

    def _by_type(self, tokens: Ints, kinds: Ints) -> Iterator[tuple[str, Ints]]:
        for kind in np.unique(kinds).tolist():
            for type in self.types[kind // 8]:
                yield f"gazetteer{self.number}.{type}={_look(kind)}", tokens[kinds == kind]

    def matched(self, batch: Batch, words: Words) -> tuple[Ints, Ints]:
        """The tokens of names, and for each a number that holds its types, place and case."""
        keys = Strings.split("".join(words.types.joined().lower().split()))
        cells = whole_cells(keys)
        matches = np.empty((len(words.ids), 3), np.int64)
        arrays = cells, keys.lengths, words.ids, batch.sentence_starts
        count = _match(self.table.index.slots, self.longest, *arrays, matches)
        firsts, stops, rows = matches[:count].T
        name = np.repeat(np.arange(count), stops - firsts)
        tokens = np.arange(len(name)) + (stops - np.cumsum(stops - firsts))[name]
        is_upper = _is_upper(words)[firsts]
        places = (tokens + 1 < stops[name]) + 2 * (tokens > firsts[name])
        return tokens, 8 * self.table.values[rows, 0][name] + 2 * places + is_upper[name]

    def save(self, files: NewFiles) -> dict[str, Any]:
        name = f"gazetteer.{self.number}.table.npz"
        files[name] = self.table.to_bytes()
        return {"table": name, "types": self.types, "longest": self.longest, "number": self.number}

    @classmethod
    def load(cls, files: Files, settings: dict[str, Any]) -> Self:
        if "table" not in settings:  # before format version 3
            return cls.of(json.loads(files[settings["file"]]), settings["number"])
        table = WordTable.from_bytes(files[settings["table"]])
        return cls(table, settings["types"], settings["longest"], settings["number"])


class GazetteerInContext(Gazetteer):
    """A long list holds many ordinary words. A match's neighbours and length tell more."""

    version = 2

    def token_features(self, batch: Batch, words: Words) -> Iterator[tuple[str, Ints]]:
        tokens, kinds = self.matched(batch, words)
        yield from self._by_type(tokens, kinds)
        is_upper = _is_upper(words)
        looks = np.where(is_upper, _UPPER, _LOWER)
        looks[tokens] = kinds
        before, after = np.roll(looks, 1), np.roll(looks, -1)
        before[batch.sentence_starts[:-1]] = after[batch.sentence_starts[1:] - 1] = _EDGE
        lengths = np.minimum(words.types.lengths[words.ids], 8) // 2
        prefix, name = f"gazetteer{self.number}", self._name
        for (look, length), own in _groups(looks >= 0, looks, lengths):
            yield f"{prefix}={name(look)}", own
            yield f"{prefix}.length={name(look)}|{2 * length}", own
        for offset, beside in (-1, before), (1, after):
            for (look,), own in _groups(beside >= 0, beside):
                yield f"{prefix}[{offset}]={name(look)}", own
            for (look, other), own in _groups(is_upper, looks, beside):
                yield f"{prefix}[0,{offset}]={name(look)}|{name(other)}", own

    def _name(self, kind: int) -> str:
        return _UNLISTED.get(kind) or f"{'+'.join(sorted(self.types[kind // 8]))} {_look(kind)}"


def _groups(chosen: Mask, *columns: Ints) -> Iterator[tuple[list[int], Ints]]:
    """Each row of values that some chosen tokens have, with those tokens."""
    tokens = np.flatnonzero(chosen)
    tokens = tokens[np.lexsort([column[tokens] for column in columns])]
    rows = np.stack([column[tokens] for column in columns], axis=1)
    firsts = np.flatnonzero(np.diff(rows, axis=0, prepend=rows[:1] - 1).any(axis=1))
    return zip(rows[firsts].tolist(), np.split(tokens, firsts)[1:], strict=True)


def _is_upper(words: Words) -> Mask:
    is_upper: Mask = kinds_of(words.types.characters[words.types.starts]) & UPPER != 0
    return is_upper[words.ids]


def _look(kind: int) -> str:
    return f"{_PLACES[kind // 2 % 4]} {'upper' if kind % 2 else 'lower'}"


def read_gazetteer(path: StrPath, encoding: str, number: int = 0, rich: bool = False) -> Gazetteer:
    """A list of names as a feature group. `rich` is as for `default_groups`."""
    group = GazetteerInContext if rich else Gazetteer
    return group.of(read_names(path, encoding), number)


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
