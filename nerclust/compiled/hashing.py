"""Hashes of strings, and a table that numbers them. Strings with equal hashes count as equal.

A hash is a polynomial in the code points, so that of two joined strings follows from theirs.
Runs store hashes, so the polynomial must never change.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Bytes, Ids, Ints
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import SCRAMBLE, helper, kernel

MISSING = -1

_ROW = (1 << 28) - 1  # A slot has 1 + a row in these bits, and a check of its key in the others.
_AHEAD = 24  # slots that are being loaded from memory before the first of them is read


class Hashed(NamedTuple):
    """What it takes to append a string to another."""

    code: int
    power: int  # SCRAMBLE ** length


@lru_cache(1 << 10)
def hashed(text: str) -> Hashed:
    code = 0
    for character in text:
        code = _wrapped(code * SCRAMBLE + ord(character) + 1)
    return Hashed(code, _wrapped(pow(SCRAMBLE, len(text), 1 << 64)))


def _wrapped(number: int) -> int:
    return (number + (1 << 63)) % (1 << 64) - (1 << 63)


@helper
def with_character(code: int, character: int) -> int:
    return code * SCRAMBLE + character + 1


@helper
def with_text(code: int, characters: Ids, start: int, end: int) -> int:
    for at in range(start, end):
        code = code * SCRAMBLE + characters[np.uint64(at)] + 1
    return code


class HashIndex:
    """Finds the row of a hash among `keys`. The hash 0, which is that of no text, has none."""

    def __init__(self, keys: Ints | None = None, room: int = 0) -> None:
        """Its table is made for `room` keys, if that is more. A sparse one is searched faster."""
        self._keys = np.zeros(0, np.int64) if keys is None else keys
        self._count = len(self._keys)
        self._fill(room)

    def __reduce__(self) -> tuple[object, ...]:
        return HashIndex, (np.array(self.keys),)

    @property
    def keys(self) -> Ints:
        return self._keys[: self._count]

    def rows(self, codes: Ints) -> Ids:
        """The row of each hash, or `MISSING`."""
        rows = np.empty(codes.shape, np.int32)
        _find_all(self.slots, codes.reshape(-1), rows.reshape(-1))
        return rows

    def add(self, codes: Ints) -> Ids:
        """As `rows`, but a new hash gets the next row."""
        rows, done = np.empty(codes.size, np.int32), 0
        while done < codes.size:
            if self._count == len(self._keys):
                spare = 3 * self._count + min(codes.size, 1 << 16)
                self._keys = np.append(self._keys, np.empty(spare, np.int64))
                self._fill()
            rest = codes.reshape(-1)[done:], rows[done:]
            more, self._count = _add_all(self.slots, self._keys, self._count, *rest)
            done += more
        return rows.reshape(codes.shape)

    def _fill(self, room: int = 0) -> None:
        self.slots = np.zeros(1 << (2 * max(len(self._keys), room)).bit_length(), np.int64)
        self.sieve = np.zeros(len(self.slots), np.uint8)  # a bit for each key, where it hashes to
        _insert_all(self.slots, self.sieve, self.keys)


@helper
def mixed(code: int) -> int:
    """A hash whose low bits are as random as its high ones."""
    code = (code ^ (code >> 32 & 0xFFFFFFFF)) * SCRAMBLE
    return code ^ (code >> 32 & 0xFFFFFFFF)


@helper
def find(slots: Ints, code: int) -> int:
    """The row of a hash, or `MISSING`."""
    bits, mask = mixed(code), len(slots) - 1
    slot = bits & mask
    entry = slots[np.uint64(slot)]
    while min(np.uint64(entry), np.uint64((entry ^ bits) & ~_ROW)):  # one branch, and a rare one
        slot = (slot + 1) & mask
        entry = slots[np.uint64(slot)]
    return (entry & _ROW) - 1  # type: ignore[no-any-return]


@helper
def find_rare(slots: Ints, sieve: Bytes, code: int) -> int:
    """`find` for a hash that is probably missing, among the keys that the index was made with."""
    bits = mixed(code)
    is_set = sieve[np.uint64(bits & len(sieve) - 1)] >> (bits >> 61 & 7) & 1
    return find(slots, code) if is_set else MISSING


@helper
def prefetch_slot(slots: Ints, sieve: Bytes, code: int) -> None:
    """Start to load what `find_rare` will read."""
    prefetch(slots, mixed(code) & len(slots) - 1)
    prefetch(sieve, mixed(code) & len(slots) - 1)


@kernel
def _find_all(slots: Ints, codes: Ints, rows: Ids) -> None:
    for at in range(len(codes)):
        later = np.uint64(min(at + _AHEAD, len(codes) - 1))
        prefetch(slots, mixed(codes[later]) & len(slots) - 1)
        rows[at] = find(slots, codes[at])


@kernel
def _insert_all(slots: Ints, sieve: Bytes, keys: Ints) -> None:
    for row in range(len(keys)):
        prefetch(slots, mixed(keys[min(row + _AHEAD, len(keys) - 1)]) & len(slots) - 1)
        bits = mixed(keys[row])
        slot = bits & len(slots) - 1
        sieve[slot] |= 1 << (bits >> 61 & 7)
        while slots[slot]:
            slot = (slot + 1) & len(slots) - 1
        if keys[row]:
            slots[slot] = bits & ~_ROW | row + 1


@kernel
def _add_all(slots: Ints, keys: Ints, count: int, codes: Ints, rows: Ids) -> tuple[int, int]:
    """Go on until `keys` is full. Return how many hashes are done, and how many keys there are."""
    for at in range(len(codes)):
        prefetch(slots, mixed(codes[min(at + _AHEAD, len(codes) - 1)]) & len(slots) - 1)
        bits = mixed(codes[at])
        slot = bits & len(slots) - 1
        while slots[slot] and keys[(slots[slot] & _ROW) - 1] != codes[at]:
            slot = (slot + 1) & len(slots) - 1
        if codes[at] and not slots[slot]:
            if count == len(keys):
                return at, count
            keys[count], count = codes[at], count + 1
            slots[slot] = bits & ~_ROW | count
        rows[at] = (slots[slot] & _ROW) - 1
    return len(codes), count
