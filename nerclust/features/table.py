"""A table of words as a run holds it: by their hashes, and searched in compiled code."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from nerclust.compiled.arrays import Bytes, Ids, Ints
from nerclust.compiled.hashing import MISSING, HashIndex, find_rare, with_character, with_text
from nerclust.compiled.jit import kernel
from nerclust.documents.batch import Words
from nerclust.documents.characters import TITLES, UPPER
from nerclust.documents.strings import Strings
from nerclust.features.backoff import KINDS, LONGEST_ENDING, LONGEST_PART
from nerclust.features.columns import ABSENT, UNKNOWN
from nerclust.features.forms import Forms, constants, slices
from nerclust.io.stored import npz_bytes, read_npz

NO_ROW = -2  # where a column is absent. Where the word is `MISSING`, it is `UNKNOWN`.

_KINDS = "word", *KINDS, "head", "pieces", "unknown"
_HEAD, PIECES, _UNKNOWN = map(_KINDS.index, ("head", "pieces", "unknown"))
_HYPHEN = ord("-")
_DOTTED_I = ord("İ")  # the one letter that is two in lower case


class Found(NamedTuple):
    """For each word, what `back_off` and `first_part` of backoff.py give."""

    own: Ids  # a row, or `MISSING`
    kinds: Ids
    lower: Ids  # `NO_ROW` if the word is in lower case
    first: Ids  # `NO_ROW` if it has no known first part
    rests: Ints  # where the rest begins, or 0 if it is only a hyphen

    def backoff(self, unknown: str = "unknown") -> Ints:
        return constants(*_KINDS[:-1], unknown).take(self.kinds, axis=0)

    def hyphen(self) -> Ints:
        cells: Ints = constants("", "-").take((self.first >= 0) & (self.rests == 0), axis=0)
        return cells

    def rest(self, words: Forms) -> Ints:
        rests = words.word._replace(starts=self.rests)
        is_cut = (self.first >= 0) & (self.rests > 0)
        is_short = is_cut & (rests.lengths <= LONGEST_ENDING)
        others = constants("", "-", "+").take((self.first >= 0).astype(int) + is_cut, axis=0)
        return np.where(is_short[:, None], slices(rests, is_short), others)


class WordTable:
    """Word `n` has the hash `keys[n]`, and a row of `values`, which are numbers of `cells`."""

    def __init__(self, keys: Ints, values: NDArray[Any], cells: Ints) -> None:
        self.index, self.values, self.cells = HashIndex(keys), values, cells
        self._with_defaults = np.concatenate([cells, constants(ABSENT, UNKNOWN)])

    @classmethod
    def of(cls, words: Collection[str], values: Sequence[str]) -> Self:
        """`values` has the rows of all words, one after another."""
        different, numbers = Words.of(Strings.of(values))
        numbers = numbers.astype(np.min_scalar_type(different.size)).reshape(len(words), -1)
        cells = slices(different, np.ones(different.size, bool))
        return cls(Strings.of(words).hashes(), numbers, cells)

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    def find(self, words: Forms) -> Found:
        rows = np.empty((4, words.size), np.int32)
        found = Found(rows[0], rows[1], rows[2], rows[3], np.empty(words.size, np.int64))
        _back_off(
            self.index.slots,
            self.index.sieve,
            words.word,
            words.lower,
            words.kinds,
            TITLES,
            words.hyphens,
            found,
        )
        found.lower[words.is_lower] = NO_ROW
        return found

    def columns(self, rows: Ids, which: Any = slice(None)) -> list[Ints]:
        """The cells of these rows, in the columns that `which` selects."""
        numbers = np.where(rows < 0, rows, self.values.take(rows, axis=0, mode="clip").T[which])
        return list(self._with_defaults.take(numbers, axis=0))

    def to_bytes(self) -> bytes:
        return npz_bytes({"keys": self.index.keys, "values": self.values, "cells": self.cells})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(**read_npz(content))


@kernel
def _back_off(
    slots: Ints,
    sieve: Bytes,
    words: Strings,
    lowers: Strings,
    kinds: Ids,
    titles: Ids,
    hyphens: Ints,
    found: Found,
) -> None:
    text, lower_text = words.characters, lowers.characters
    for word in range(len(words.starts)):
        start, end, lower_end = words.starts[word], words.ends[word], lowers.ends[word]
        length, tail = end - start, lowers.starts[word] + 1 + (text[start] == _DOTTED_I)
        found.lower[word] = find_rare(
            slots, sieve, with_text(0, lower_text, lowers.starts[word], lower_end)
        )

        row, kind = MISSING, 0
        while row < 0 and kind < _HEAD:
            first, stop = start, end
            if kind in (3, 4) and length > 4:
                stop -= kind - 2
            elif kind == 5:
                while stop > start and first == start:
                    stop -= 1
                    first = stop + 1 if text[stop] == _HYPHEN else start
                stop = end
            code = with_text(0, text, first, stop)
            if kind == 2:
                code = with_text(
                    with_character(0, titles[text[start]]), lower_text, tail, lower_end
                )
            row, kind = found.lower[word] if kind == 1 else find_rare(slots, sieve, code), kind + 1
        kind, head, lower_head = kind - 1, start, lowers.starts[word]
        while row < 0 and head < end - 4:
            lower_head += 1 + (text[head] == _DOTTED_I)
            if head >= max(start + 3, end - LONGEST_PART):
                if kinds[start] & UPPER:
                    code = with_character(0, titles[text[head]])
                    code = with_text(code, lower_text, lower_head, lower_end)
                else:
                    code = with_text(0, text, head, end)
                row, kind = find_rare(slots, sieve, code), _HEAD
            head += 1
        found.own[word], found.kinds[word] = row, kind if row >= 0 else _UNKNOWN

        row, rest = MISSING, 0
        if hyphens[0, word] >= 0:
            row = find_rare(slots, sieve, with_text(0, text, start, hyphens[0, word]))
        else:
            code = with_character(0, titles[text[start]])
            for size in range(2, min(length - 1, LONGEST_PART) + 1):
                code = with_character(code, lower_text[tail + size - 2])
                longer = find_rare(slots, sieve, code) if size > 3 else MISSING
                if longer >= 0:
                    row, rest = longer, start + size
            rest *= rest != end - 1 or text[rest] != _HYPHEN
        found.first[word], found.rests[word] = row if row >= 0 else NO_ROW, rest
