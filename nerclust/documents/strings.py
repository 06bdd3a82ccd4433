"""Many strings as slices of one array of code points."""

import codecs
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from nerclust.compiled.arrays import Ids, Ints
from nerclust.compiled.hashing import HashIndex, with_text
from nerclust.compiled.jit import kernel

END = "\0"  # of each string, where they are joined. So `str`'s methods can change all at once.


def code_points(text: str) -> Ids:
    return np.array([text], (np.str_, len(text) + 1)).view(np.int32)[:-1]


def text_of(characters: Ids) -> str:
    return codecs.utf_32_le_decode(characters.data, "surrogatepass", True)[0]


class Strings(NamedTuple):
    """String `n` is `characters[starts[n] : ends[n]]`.

    >>> Strings.split(Strings.of(["Bad", "Ems"]).joined().upper()).tolist()
    ['BAD', 'EMS']
    """

    characters: Ids
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, strings: Collection[str]) -> Self:
        lengths = np.fromiter(map(len, strings), np.int64, len(strings))
        ends = np.cumsum(lengths)
        return cls(code_points("".join(strings)), ends - lengths, ends)

    @classmethod
    def split(cls, joined: str) -> Self:
        """The opposite of `joined`."""
        characters = code_points(joined)
        (ends,) = (characters == ord(END)).nonzero()
        return cls(characters, np.concatenate([[0], ends + 1])[:-1], ends)

    @classmethod
    def chained(cls, parts: Sequence["Strings"]) -> Self:
        shifts = np.cumsum([0, *(len(part.characters) for part in parts[:-1])])
        return cls(
            np.concatenate([part.characters for part in parts]),
            np.concatenate([part.starts + by for part, by in zip(parts, shifts, strict=True)]),
            np.concatenate([part.ends + by for part, by in zip(parts, shifts, strict=True)]),
        )

    @property
    def size(self) -> int:
        return len(self.starts)

    @property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    def take(self, numbers: Any) -> Self:
        return type(self)(self.characters, self.starts[numbers], self.ends[numbers])

    def replaced(self, numbers: Ints, others: "Strings") -> Self:
        """With `others` in place of the strings that have these numbers."""
        chosen = np.arange(self.size)
        chosen[numbers] = self.size + np.arange(len(numbers))
        return self.chained([self, others]).take(chosen)

    def packed(self, marks: Ids | None = None) -> Self:
        """A copy with each string followed by its mark, by default `END`. None keeps an `END`."""
        starts, ends = np.empty_like(self.starts), np.empty_like(self.ends)
        characters = np.empty(_room(self.starts, self.ends), np.int32)
        size = _pack(self.characters, self.starts, self.ends, characters, starts, ends)
        if marks is not None:
            characters[ends] = marks
        return type(self)(characters[:size], starts, ends)

    def joined(self, marks: Ids | None = None) -> str:
        return text_of(self.packed(marks).characters)

    def tolist(self) -> list[str]:
        return self.joined().split(END)[:-1]

    def hashes(self) -> Ints:
        codes = np.empty(self.size, np.int64)
        _hash(*self, codes)
        return codes


def numbers_among(strings: Collection[str], known: Collection[str]) -> Ids:
    """The place of each string among the different `known` ones, or -1."""
    return HashIndex(Strings.of(known).hashes() + 1).rows(Strings.of(strings).hashes() + 1)


@kernel
def _room(starts: Ints, ends: Ints) -> int:
    size = 0
    for string in range(len(starts)):
        size += ends[string] - starts[string] + 1
    return size


@kernel
def _pack(characters: Ids, starts: Ints, ends: Ints, packed: Ids, firsts: Ints, stops: Ints) -> int:
    size = 0
    for string in range(len(starts)):
        firsts[string] = size
        for at in range(np.uint64(starts[string]), np.uint64(ends[string])):
            packed[np.uint64(size)] = characters[at]
            size += characters[at] != 0
        packed[size], stops[string], size = 0, size, size + 1
    return size


@kernel
def _hash(characters: Ids, starts: Ints, ends: Ints, codes: Ints) -> None:
    for string in range(len(starts)):
        codes[string] = with_text(0, characters, starts[string], ends[string])
