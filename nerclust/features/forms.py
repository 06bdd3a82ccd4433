"""Word types in the forms that features are cut from.

A column's value is a cell: a `Hashed` as a row of two numbers. A column has one for each word.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Mask
from nerclust.compiled.hashing import with_character
from nerclust.compiled.jit import SCRAMBLE, kernel
from nerclust.documents.characters import LOWER, TITLE, UPPER, kinds_of, shape_of
from nerclust.documents.strings import Strings
from nerclust.features.columns import ABSENT, WHOLE, Cut

_HYPHEN = ord("-")


class Forms:
    """The words as they are, in lower case and as shapes."""

    def __init__(self, words: Strings) -> None:
        joined = words.joined()
        self.word, self.lower = Strings.split(joined), Strings.split(joined.lower())
        self.size, self.kinds = words.size, kinds_of(self.word.characters)
        self.shape = Strings(np.empty_like(self.kinds), self.word.starts, self.word.ends.copy())
        self.is_lower, self.hyphens = np.empty(self.size, bool), np.empty((2, self.size), np.int64)
        _scan(self.word, self.kinds, self.shape, self.is_lower, self.hyphens)
        self._cells: dict[Cut, Ints] = {}

    def __getitem__(self, form: str) -> Ints:
        return self.cut(Cut(form, 0, WHOLE, form, 0))

    def cut(self, cut: Cut) -> Ints:
        if cut not in self._cells:
            lengths = getattr(self, cut.measure).lengths
            self._cells[cut] = _cells(
                getattr(self, cut.column), cut.start, cut.stop, lengths >= cut.least
            )
        return self._cells[cut]

    def case(self) -> Ints:
        return self.cut(Cut("shape", 0, 2, "shape", 0))

    def outer_parts(self) -> list[Ints]:
        """Of words with a hyphen inside, the first part, and the last in lower case."""
        first, last = self.hyphens
        before = self.word._replace(ends=first)
        dashes = np.flatnonzero(np.append(True, self.lower.characters == _HYPHEN))
        starts = dashes[np.searchsorted(dashes, self.lower.ends, side="right") - 1]
        after = self.lower._replace(starts=starts)
        return [_cells(part, 0, WHOLE, last >= 0) for part in (before, after)]


def cells_of(values: Sequence[str]) -> Ints:
    return _cells(Strings.of(values), 0, WHOLE, np.array([v != ABSENT for v in values], bool))


@cache
def constants(*values: str) -> Ints:
    return cells_of(values)


def slices(strings: Strings, wanted: Mask) -> Ints:
    return _cells(strings, 0, WHOLE, wanted)


def _cells(strings: Strings, start: int, stop: int, wanted: Mask) -> Ints:
    cells = np.empty((strings.size, 2), np.int64)
    _cut(*strings, start, stop, wanted, cells)
    return cells


@kernel
def _cut(
    characters: Ids, starts: Ints, ends: Ints, start: int, stop: int, wanted: Mask, cells: Ints
) -> None:
    """An absent cell has the power 0."""
    for word in range(len(starts)):
        code, power = 0, 0
        if wanted[word]:
            first, power = max(start + (ends[word] if start < 0 else starts[word]), starts[word]), 1
            for at in range(first, min(starts[word] + stop, ends[word])):
                code, power = with_character(code, characters[np.uint64(at)]), power * SCRAMBLE
        cells[word, 0], cells[word, 1] = code, power


@kernel
def _scan(words: Strings, kinds: Ids, shapes: Strings, is_lower: Mask, hyphens: Ints) -> None:
    """`hyphens` gets each word's first and last one, or -1 twice if it has none inside."""
    for word in range(len(words.starts)):
        size, previous, repeats, cases = words.starts[word], -1, 0, 0
        first, last, parts = -1, -1, 0
        for at in range(words.starts[word], words.ends[word]):
            shape = shape_of(words.characters[at], kinds[at])
            if shape == _HYPHEN:
                first, last = at if first < 0 else first, at
            else:
                parts += previous in (-1, _HYPHEN)
            previous, repeats = shape, repeats + 1 if shape == previous else 1
            shapes.characters[size] = shape
            size, cases = size + (repeats <= 2), cases | kinds[at]
        shapes.ends[word], is_lower[word] = size, cases & (LOWER | UPPER | TITLE) == LOWER
        hyphens[0, word], hyphens[1, word] = (first, last) if parts > 1 else (-1, -1)
