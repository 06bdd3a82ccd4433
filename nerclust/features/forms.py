"""Word types in the forms that features are cut from.

A column's value is a cell: a `Hashed` as a row of two numbers. A column has one for each word.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Mask
from nerclust.compiled.hashing import with_character
from nerclust.compiled.jit import SCRAMBLE, helper, kernel
from nerclust.documents.characters import LOWER, TITLE, UPPER, kinds_of, shape_of
from nerclust.documents.strings import Strings, code_points
from nerclust.features.columns import ABSENT, Cut

_FORMS = "word", "lower", "shape", "first_part", "last_part"
WORD, LOWERED, SHAPE, FIRST_PART, LAST_PART = range(len(_FORMS))
_HYPHEN = ord("-")


class Forms(NamedTuple):
    """The words as they are, in lower case, as shapes, and their parts around inner hyphens.

    Form `f` of word `w` is `characters[starts[f, w] : ends[f, w]]`. One that it lacks ends before
    it starts. With `prefixes` and `powers`, any slice is hashed in one step.
    """

    characters: Ids
    kinds: Ids  # of the characters of the words as they are
    starts: Ints
    ends: Ints
    is_lower: Mask
    prefixes: Ints  # the hash of all characters before each
    powers: Ints  # for each length

    @classmethod
    def of(cls, words: Strings) -> Self:
        joined = words.joined()
        characters = code_points(joined + joined.lower() + joined)  # with room for the shapes
        starts, ends = np.empty((2, len(_FORMS), words.size), np.int64)
        prefixes, powers = np.empty((2, len(characters) + 1), np.int64)
        kinds, is_lower = kinds_of(characters[: len(joined)]), np.empty(words.size, bool)
        forms = cls(characters, kinds, starts, ends, is_lower, prefixes, powers)
        _scan(forms)
        return forms

    @property
    def size(self) -> int:
        return len(self.is_lower)

    def strings(self, form: int) -> Strings:
        return Strings(self.characters, self.starts[form], self.ends[form])

    def cut(self, cuts: tuple[Cut, ...], cells: Ints) -> None:
        """Fill in a column of `cells` for each cut."""
        _cut(self, _numbered(cuts), cells)


@cache
def _numbered(cuts: tuple[Cut, ...]) -> Ints:
    rows = [
        (_FORMS.index(c.column), c.start, c.stop, _FORMS.index(c.measure), c.least) for c in cuts
    ]
    return np.array(rows, np.int64).reshape(-1, 5)


def cells_of(values: Sequence[str]) -> Ints:
    """An absent cell has the power 0."""
    cells = whole_cells(Strings.of(values))
    cells[np.array([value == ABSENT for value in values], bool)] = 0
    return cells


def whole_cells(strings: Strings) -> Ints:
    return np.stack([strings.hashes(), SCRAMBLE**strings.lengths], axis=1)


@helper
def with_slice(code: int, forms: Forms, start: int, end: int) -> int:
    """`with_text`, for a slice within one form."""
    before, power = forms.prefixes[np.uint64(start)], forms.powers[np.uint64(end - start)]
    return (code - before) * power + forms.prefixes[np.uint64(end)]  # type: ignore[no-any-return]


@kernel
def _cut(forms: Forms, cuts: Ints, cells: Ints) -> None:
    starts, ends = forms.starts, forms.ends
    for column in range(len(cuts)):
        form, start, stop = np.uint64(cuts[column, 0]), cuts[column, 1], cuts[column, 2]
        measure, least = np.uint64(cuts[column, 3]), cuts[column, 4]
        for word in range(np.uint64(starts.shape[1])):
            begin, end = starts[form, word], ends[form, word]
            first = max(start + (end if start < 0 else begin), begin)
            last = min(begin + stop, end)
            first = min(first, last)
            is_present = ends[measure, word] - starts[measure, word] >= least
            cells[column, word, 0] = is_present * with_slice(0, forms, first, last)
            cells[column, word, 1] = is_present * forms.powers[np.uint64(last - first)]


@kernel
def _scan(forms: Forms) -> None:
    """Fill in all but `characters` and `kinds`, and write the shapes."""
    characters, starts, ends = forms.characters, forms.starts, forms.ends
    at, lower, size = 0, len(forms.kinds), len(characters) - len(forms.kinds)
    longest = 0
    for word in range(len(forms.is_lower)):
        starts[WORD, word], starts[LOWERED, word], starts[SHAPE, word] = at, lower, size
        previous, repeats, cases, parts, first_hyphen, last_part = -1, 0, 0, 0, -1, lower
        while characters[np.uint64(at)]:
            shape = shape_of(characters[np.uint64(at)], forms.kinds[np.uint64(at)])
            if shape == _HYPHEN:
                first_hyphen = at if first_hyphen < 0 else first_hyphen
            else:
                parts += previous in (-1, _HYPHEN)
            previous, repeats = shape, repeats + 1 if shape == previous else 1
            characters[np.uint64(size)] = shape
            at, size, cases = at + 1, size + (repeats <= 2), cases | forms.kinds[np.uint64(at)]
        while characters[np.uint64(lower)]:
            last_part = lower + 1 if characters[np.uint64(lower)] == _HYPHEN else last_part
            lower += 1
        ends[WORD, word], ends[LOWERED, word], ends[SHAPE, word] = at, lower, size
        starts[FIRST_PART, word], ends[FIRST_PART, word] = 1, 0
        starts[LAST_PART, word], ends[LAST_PART, word] = 1, 0
        if parts > 1:
            starts[FIRST_PART, word], ends[FIRST_PART, word] = starts[WORD, word], first_hyphen
            starts[LAST_PART, word], ends[LAST_PART, word] = last_part, lower
        forms.is_lower[word] = cases & (LOWER | UPPER | TITLE) == LOWER
        longest = max(longest, lower - starts[LOWERED, word])
        at, lower = at + 1, lower + 1
    code, forms.prefixes[0], forms.powers[0] = 0, 0, 1
    for at in range(size):
        code = forms.prefixes[at + 1] = with_character(code, characters[at])
    for length in range(longest):
        forms.powers[length + 1] = forms.powers[length] * SCRAMBLE
