"""Sparse matrices of counts, in CSR form, and a counter of pairs that fills them."""

from typing import NamedTuple, Self

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Mask
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import SCRAMBLE, helper, kernel


class Csr(NamedTuple):
    """Row `r` has `counts[i]` in column `columns[i]`, for `starts[r] <= i < starts[r + 1]`."""

    starts: Ints
    columns: Ids
    counts: Ints

    @classmethod
    def from_pairs(cls, rows: Ids, columns: Ids, counts: Ints, height: int) -> Self:
        """Group entries by row, and keep their order within it."""
        table = cls(np.zeros(height + 1, np.int64), np.empty_like(columns), np.empty_like(counts))
        _group(rows, columns, counts, table)
        return table

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    def rows(self) -> Ids:
        """The row of each entry."""
        return np.repeat(np.arange(self.height, dtype=np.int32), np.diff(self.starts))

    def row_sums(self) -> Ints:
        running = np.zeros(len(self.counts) + 1, np.int64)
        np.cumsum(self.counts, out=running[1:])
        return np.diff(running[self.starts])

    def transposed(self, width: int) -> "Csr":
        """The columns of the result are sorted within each row."""
        return Csr.from_pairs(self.columns, self.rows(), self.counts, width)


class Pairs(NamedTuple):
    """Distinct pairs of ids, each with its count."""

    left: Ids
    right: Ids
    counts: Ints

    def take(self, which: Ints | Mask) -> "Pairs":
        return Pairs(self.left[which], self.right[which], self.counts[which])

    def swapped(self) -> "Pairs":
        return Pairs(self.right, self.left, self.counts)


def count_pairs(left: Ids, right: Ids) -> Pairs:
    keys, counts = np.unique(left.astype(np.int64) << 32 | right, return_counts=True)
    return _unpack(keys, counts)


class PairCounter:
    """A hash table that adds up counts of pairs, in memory that grows with the distinct pairs."""

    def __init__(self) -> None:
        self._slots = np.zeros((16, 2), np.int64)  # key and count; a count of 0 is a free slot
        self._used = 0

    def __len__(self) -> int:
        return self._used

    def add(self, left: Ids, right: Ids, counts: Ints) -> None:
        while self._used + len(counts) > 0.8 * len(self._slots):
            old, self._slots = self._slots, np.zeros((2 * len(self._slots), 2), np.int64)
            _insert(old, self._slots)
        entries = np.column_stack([left.astype(np.int64) << 32 | right, counts])
        self._used += _insert(entries, self._slots)

    def pop(self) -> Pairs:
        """Empty the counter. The pairs come in no particular order."""
        taken = self._slots[:, 1] > 0
        keys, counts = self._slots[:, 0][taken], self._slots[:, 1][taken]
        self._slots, self._used = np.zeros((16, 2), np.int64), 0
        return _unpack(keys, counts)


def _unpack(keys: Ints, counts: Ints) -> Pairs:
    return Pairs((keys >> 32).astype(np.int32), keys.astype(np.int32), counts)


@helper
def _hash(key: int) -> int:
    mixed = key * SCRAMBLE
    return (mixed ^ mixed >> 32) * SCRAMBLE >> 28


@kernel
def _insert(entries: Ints, slots: Ints) -> int:
    """Add rows of (key, count) to `slots`, and return how many keys are new."""
    mask, new = len(slots) - 1, 0
    for entry in range(len(entries)):
        prefetch(slots, 2 * (_hash(entries[min(entry + 16, len(entries) - 1), 0]) & mask))
        key, count = entries[entry, 0], entries[entry, 1]
        if count == 0:
            continue
        slot = _hash(key) & mask
        while slots[slot, 1] != 0 and slots[slot, 0] != key:
            slot = (slot + 1) & mask
        new += slots[slot, 1] == 0
        slots[slot, 0] = key
        slots[slot, 1] += count
    return new


@kernel
def _group(rows: Ids, columns: Ids, counts: Ints, table: Csr) -> None:
    """A counting sort into `table`, whose `starts` are zero."""
    starts = table.starts
    for entry in range(len(rows)):
        starts[rows[entry]] += 1
    for row in range(1, len(starts)):
        starts[row] += starts[row - 1]
    for entry in range(len(rows) - 1, -1, -1):
        starts[rows[entry]] -= 1
        place = starts[rows[entry]]
        table.columns[place], table.counts[place] = columns[entry], counts[entry]
