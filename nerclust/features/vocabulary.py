"""Number features by their names, without making a Python string of each.

A name is a row of cells joined, such as `lower[-1]=` and `der`. Its hash is a polynomial in its
bytes, so it follows from the hashes of the cells. Names with equal 64-bit hashes count as equal.
"""

from typing import NamedTuple, Self

import numpy as np

from nerclust.compiled.arrays import Bytes, Ids, Ints
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import SCRAMBLE, helper, kernel
from nerclust.features.group import ABSENT
from nerclust.features.matrix import NAME_END, NO_FEATURE

(ABSENT_BYTE,) = ABSENT.encode(errors="surrogateescape")
_AHEAD = 64  # slots that are being loaded from memory before the first of them is read


class HashedStrings(NamedTuple):
    """Strings, each followed by `NAME_END`. Cell `c` begins at `text[starts[c]]`."""

    text: Bytes
    starts: Ints
    hashes: Ints  # for each cell, its hash and SCRAMBLE ** length; the latter is 0 if it is absent

    @classmethod
    def of(cls, text: Bytes) -> Self:
        count = np.count_nonzero(text == NAME_END)
        cells = cls(text, np.zeros(count + 1, np.int64), np.empty((count, 2), np.int64))
        _hash_cells(cells)
        return cells


class TemplateArrays(NamedTuple):
    """Template `t` joins the pieces from `starts[t]` to `starts[t + 1]`.

    A piece is a column of the row at an offset. A negative column `~c` is always cell `c`.
    """

    starts: Ids
    offsets: Ids
    columns: Ids


class _Table(NamedTuple):
    slots: Ints  # a hash table of (hash, 1 + id); zeros are a free slot
    names: Bytes
    used: Ints  # the number of names, and of their bytes


_WHOLE_CELL = TemplateArrays(
    np.array([0, 1], np.int32), np.zeros(1, np.int32), np.zeros(1, np.int32)
)


class FeatureVocabulary:
    """Numbers features in order of appearance. If it is given `names`, it has those and no more."""

    def __init__(self, names: Bytes | None = None) -> None:
        self._grows = True
        self._rebuild(np.zeros(0, np.uint8) if names is None else names, 0)
        self._grows = names is None

    def __len__(self) -> int:
        return int(self._table.used[0])

    @property
    def names(self) -> Bytes:
        return self._table.names[: self._table.used[1]]

    def encode(
        self, templates: TemplateArrays, cells: HashedStrings, rows: Ids, positions: Ids
    ) -> Ids:
        """The feature that each template makes at each position, or `NO_FEATURE`.

        The row at position `p` has its first column in cell `rows[p]`.
        """
        features = np.empty((len(positions), len(templates.starts) - 1), np.int32)
        width, done = features.shape[1], 0
        hashes = np.empty((1 + _AHEAD // max(width, 1), width), np.int64)
        while True:
            rest = positions[done:], features[done:]
            done += _encode(templates, cells, rows, *rest, self._table, self._grows, hashes)
            if done == len(positions):
                return features
            self._rebuild(self.names, 2 * len(self._table.names) + (1 << 15))

    def encode_names(self, cells: HashedStrings, first: int = 0) -> Ids:
        """The feature that each cell from `first` on is the name of."""
        rows = np.arange(len(cells.hashes), dtype=np.int32)
        return self.encode(_WHOLE_CELL, cells, rows, rows[first:])[:, 0]

    def _rebuild(self, names: Bytes, spare_bytes: int) -> None:
        cells = HashedStrings.of(names)
        slots = 2 << (len(cells.hashes) + spare_bytes // 32).bit_length()
        room = np.empty(len(names) + spare_bytes, np.uint8)
        self._table = _Table(np.zeros((slots, 2), np.int64), room, np.zeros(2, np.int64))
        self.encode_names(cells)


def numbers_in(known: Bytes, names: Bytes) -> Ids:
    """The number that each of `names` has among `known`, as `FeatureMatrix.renumbered` takes it."""
    found = FeatureVocabulary(known).encode_names(HashedStrings.of(names))
    return np.append(found, np.int32(NO_FEATURE))


@kernel
def _hash_cells(cells: HashedStrings) -> None:
    cell, code, power = 0, 0, 1
    for at in range(len(cells.text)):
        byte = cells.text[at]
        if byte == NAME_END:
            cells.hashes[cell, 0], cells.hashes[cell, 1] = code, power
            cell, code, power = cell + 1, 0, 1
            cells.starts[cell] = at + 1
        else:
            code = code * SCRAMBLE + byte + 1
            power = 0 if byte == ABSENT_BYTE else power * SCRAMBLE


@helper
def _cell(templates: TemplateArrays, piece: int, rows: Ids, position: int) -> int:
    column = templates.columns[piece]
    return ~column if column < 0 else rows[position + templates.offsets[piece]] + column  # type: ignore[no-any-return]


@helper
def _hash_name(
    templates: TemplateArrays, template: int, cells: HashedStrings, rows: Ids, position: int
) -> int:
    """The hash of a template's feature, or 0, which no table holds, if it makes none."""
    code, present = 0, True
    for piece in range(
        np.uint32(templates.starts[template]), np.uint32(templates.starts[template + 1])
    ):
        cell = np.uint32(_cell(templates, piece, rows, position))
        code = code * cells.hashes[cell, 1] + cells.hashes[cell, 0]
        present &= cells.hashes[cell, 1] != 0
    return code * present


@helper
def _first_slot(code: int, table: _Table) -> int:
    return (code ^ code >> 32) * SCRAMBLE >> 30 & len(table.slots) - 1


@helper
def _append_name(
    templates: TemplateArrays,
    template: int,
    cells: HashedStrings,
    rows: Ids,
    position: int,
    table: _Table,
) -> bool:
    """Append a feature's name to the table's names, if there is room."""
    end = table.used[1]
    for piece in range(templates.starts[template], templates.starts[template + 1]):
        cell = _cell(templates, piece, rows, position)
        start, stop = cells.starts[cell], cells.starts[cell + 1]
        if end + stop - start > len(table.names):
            return False
        for at in range(start, stop):
            table.names[end + at - start] = cells.text[at]
        end += stop - start - 1  # The next cell overwrites this one's NAME_END.
    table.used[1] = end + 1
    return True


@kernel
def _encode(
    templates: TemplateArrays,
    cells: HashedStrings,
    rows: Ids,
    positions: Ids,
    features: Ids,
    table: _Table,
    grows: bool,
    hashes: Ints,
) -> int:
    """Fill `features` until `table` is full, and return the number of positions done."""
    slots, (ahead, width) = table.slots, hashes.shape
    for first in range(0, len(positions), ahead):
        stop = min(first + ahead, len(positions))
        for index in range(first, stop):
            for template in range(width):
                code = _hash_name(templates, template, cells, rows, positions[index])
                hashes[index - first, template] = code
                prefetch(slots, 2 * _first_slot(code, table))
        for index in range(first, stop):
            for template in range(width):
                code = hashes[index - first, template]
                slot = _first_slot(code, table)
                while slots[slot, 1] and slots[slot, 0] != code:
                    slot = (slot + 1) & len(slots) - 1
                if grows and code and not slots[slot, 1]:
                    if 2 * table.used[0] >= len(slots):
                        return index
                    if not _append_name(templates, template, cells, rows, positions[index], table):
                        return index
                    table.used[0] += 1
                    slots[slot, 0], slots[slot, 1] = code, table.used[0]
                features[index, template] = slots[slot, 1] - 1
    return len(positions)
