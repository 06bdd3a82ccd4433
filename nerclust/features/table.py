"""A table of words as a run holds it: by their hashes, and searched in compiled code."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from nerclust.compiled.arrays import Bytes, Ids, Ints
from nerclust.compiled.hashing import MISSING, HashIndex, find_rare, prefetch_slot, with_character
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import helper, kernel
from nerclust.documents.batch import Words
from nerclust.documents.characters import TITLES, UPPER
from nerclust.documents.strings import Strings
from nerclust.features.backoff import KINDS, LONGEST_ENDING, LONGEST_PART
from nerclust.features.columns import (
    ABSENT,
    BACKOFF_IF_KNOWN,
    CASE,
    HYPHEN,
    IF_KNOWN,
    OF_FIRST,
    OF_LOWER,
    UNKNOWN,
    Source,
)
from nerclust.features.forms import (
    FIRST_PART,
    LOWERED,
    SHAPE,
    WORD,
    Forms,
    cells_of,
    whole_cells,
    with_slice,
)
from nerclust.io.stored import npz_bytes, read_npz

NO_ROW = -2  # where a column is absent. Where the word is `MISSING`, it is `UNKNOWN`.

_KINDS = "word", *KINDS, "head", "unknown"
_HEAD, _UNKNOWN = len(_KINDS) - 2, len(_KINDS) - 1
# These follow a table's own cells, so that negative numbers find them.
_CONSTANTS = *_KINDS, "", "-", "+", ABSENT, UNKNOWN
_FIRST_KIND, _EMPTY = -len(_CONSTANTS), -5
_HYPHEN = ord("-")
_DOTTED_I = ord("İ")  # the one letter that is two in lower case
_AHEAD = 4  # words


class Found(NamedTuple):
    """For each word, what `back_off` and `first_part` of backoff.py give."""

    own: Ids  # a row, or `MISSING`
    kinds: Ids
    lower: Ids  # `NO_ROW` if the word is in lower case
    first: Ids  # `NO_ROW` if it has no known first part
    rests: Ids  # the length of the rest, or 0 if it is only a hyphen


class WordTable:
    """Word `n` has the hash `keys[n]`, and a row of `values`, which are numbers of `cells`."""

    def __init__(self, keys: Ints, values: NDArray[Any], cells: Ints) -> None:
        self.index, self.values, self.cells = HashIndex(keys), values, cells
        self._all_cells = np.concatenate([cells, cells_of(_CONSTANTS)])

    @classmethod
    def of(cls, words: Collection[str], values: Sequence[str]) -> Self:
        """`values` has the rows of all words, one after another."""
        different, numbers = Words.of(Strings.of(values))
        numbers = numbers.astype(np.min_scalar_type(different.size)).reshape(len(words), -1)
        return cls(Strings.of(words).hashes(), numbers, whole_cells(different))

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    def find(self, words: Forms, first_parts: bool) -> Found:
        rows = np.empty((len(Found._fields), words.size), np.int32)
        found = Found(rows[0], rows[1], rows[2], rows[3], rows[4])
        _back_off(self.index.slots, self.index.sieve, words, TITLES, first_parts, found)
        return found

    def describe(self, words: Forms, sources: tuple[Source, ...], cells: Ints) -> Found:
        """Fill in a column of `cells` for each source."""
        rows, first_parts = _numbered(sources)
        found = self.find(words, first_parts)
        _fill(rows, words, found, self.values, self._all_cells, cells)
        return found

    def to_bytes(self) -> bytes:
        return npz_bytes({"keys": self.index.keys, "values": self.values, "cells": self.cells})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(**read_npz(content))


@cache
def _numbered(sources: tuple[Source, ...]) -> tuple[Ints, bool]:
    """The sources as rows, and whether they need first parts."""
    return np.array(sources, np.int64), any(source.kind == OF_FIRST for source in sources)


@kernel
def _fill(
    sources: Ints, words: Forms, found: Found, values: NDArray[Any], known: Ints, cells: Ints
) -> None:
    for row in found.own:
        prefetch(values, row * values.shape[1])
    for column in range(len(sources)):
        kind, place = sources[column, 0], sources[column, 1]
        rows = found.lower if kind == OF_LOWER else found.first if kind == OF_FIRST else found.own
        for word in range(len(rows)):
            start, end, has_first = 0, 0, found.first[word] >= 0
            if kind <= OF_FIRST:
                value = np.int64(values[np.uint64(max(rows[word], 0)), place])
                number = int(value) if rows[word] >= 0 else rows[word] - (kind == IF_KNOWN)
            elif kind <= BACKOFF_IF_KNOWN:
                is_absent = kind == BACKOFF_IF_KNOWN and rows[word] < 0
                number = NO_ROW if is_absent else _FIRST_KIND + found.kinds[word]
            elif kind == CASE:
                number, start = _EMPTY, words.starts[SHAPE, word]
                end = min(start + 2, words.ends[SHAPE, word])
            elif kind == HYPHEN or not found.rests[word]:
                number = _EMPTY + (has_first & (found.rests[word] == 0))
            elif found.rests[word] > LONGEST_ENDING:
                number = _EMPTY + 2
            else:
                number, end = _EMPTY, words.ends[WORD, word]
                start = end - found.rests[word]
            cells[column, word, 0], cells[column, word, 1] = known[number, 0], known[number, 1]
            if start < end:
                cells[column, word, 0] = with_slice(0, words, start, end)
                cells[column, word, 1] = words.powers[end - start]


@kernel
def _back_off(
    slots: Ints, sieve: Bytes, words: Forms, titles: Ids, first_parts: bool, found: Found
) -> None:
    for word in range(len(found.own)):
        later = min(word + _AHEAD, len(found.own) - 1)
        prefetch_slot(slots, sieve, _code(words, WORD, later))
        prefetch_slot(slots, sieve, _code(words, LOWERED, later))
        lower = find_rare(slots, sieve, _code(words, LOWERED, word))
        found.lower[word] = NO_ROW if words.is_lower[word] else lower
        found.own[word], found.kinds[word] = _related(slots, sieve, words, titles, word, lower)
        found.first[word], found.rests[word] = NO_ROW, 0
        if first_parts:
            found.first[word], found.rests[word] = _first_part(slots, sieve, words, titles, word)


@helper
def _code(words: Forms, form: int, word: int) -> int:
    return with_slice(0, words, words.starts[form, word], words.ends[form, word])


@helper
def _related(
    slots: Ints, sieve: Bytes, words: Forms, titles: Ids, word: int, lower: int
) -> tuple[int, int]:
    """The row and the kind of back-off. `lower` is the row of the word in lower case."""
    text, start, end = words.characters, words.starts[WORD, word], words.ends[WORD, word]
    lower_head, lower_end = words.starts[LOWERED, word], words.ends[LOWERED, word]
    for kind in range(_HEAD):
        first, stop = start, end - (kind - 2) * (kind in (3, 4) and end - start > 4)
        for at in range(start, end if kind == 5 else start):
            first = at + 1 if text[at] == _HYPHEN else first
        code = with_slice(0, words, first, stop)
        if kind == 2 and start < end:
            tail = lower_head + 1 + (text[start] == _DOTTED_I)
            code = with_slice(with_character(0, titles[text[start]]), words, tail, lower_end)
        row = lower if kind == 1 else find_rare(slots, sieve, code)
        if row >= 0:
            return row, kind
    for head in range(start, end - 4):
        lower_head += 1 + (text[head] == _DOTTED_I)
        if head >= max(start + 3, end - LONGEST_PART):
            code = with_slice(0, words, head, end)
            if words.kinds[start] & UPPER:
                title = with_character(0, titles[text[head]])
                code = with_slice(title, words, lower_head, lower_end)
            row = find_rare(slots, sieve, code)
            if row >= 0:
                return row, _HEAD
    return MISSING, _UNKNOWN


@helper
def _first_part(slots: Ints, sieve: Bytes, words: Forms, titles: Ids, word: int) -> tuple[int, int]:
    """Its row, and the length of the rest."""
    text, start, end = words.characters, words.starts[WORD, word], words.ends[WORD, word]
    if words.starts[FIRST_PART, word] <= words.ends[FIRST_PART, word]:
        row = find_rare(slots, sieve, _code(words, FIRST_PART, word))
        return row if row >= 0 else NO_ROW, 0
    title = with_character(0, titles[text[start]])
    tail = words.starts[LOWERED, word] + 1 + (text[start] == _DOTTED_I)
    for size in range(min(end - start - 1, LONGEST_PART), 3, -1):
        row = find_rare(slots, sieve, with_slice(title, words, tail, tail + size - 1))
        if row >= 0:
            rest = end - start - size
            return row, rest * (rest > 1 or text[end - 1] != _HYPHEN)
    return NO_ROW, 0
