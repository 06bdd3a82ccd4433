"""Cut affixes and n-grams from the columns of words, without making a Python string of each."""

from collections.abc import Sequence

import numpy as np

from nerclust.compiled.arrays import Bytes, Ids, Ints
from nerclust.compiled.jit import kernel
from nerclust.features.group import FeatureGroup
from nerclust.features.matrix import NAME_END
from nerclust.features.vocabulary import ABSENT_BYTE


class Cutter:
    """Makes the `cuts` of some groups from rows of their columns."""

    def __init__(self, groups: Sequence[FeatureGroup]) -> None:
        rows, self._width = [], 0
        for group in groups:
            for column, start, stop, measure, least in group.cuts.values():
                source, measured = (self._width + group.columns.index(c) for c in (column, measure))
                rows.append([source, start, stop, measured, least])
            self._width += len(group.columns)
        self._cuts = np.array(rows, np.int32).reshape(-1, 5)

    def extend(self, rows: bytes) -> Bytes:
        """Add the cuts to each row. A cell is in UTF-8, and is followed by `NAME_END`."""
        text = np.frombuffer(rows, np.uint8)
        extended = np.empty((len(text) + 1) * (2 * len(self._cuts) + 1), np.uint8)
        characters, cells = np.empty(len(text), np.int64), np.zeros(self._width + 1, np.int64)
        return extended[: _extend(text, self._cuts, characters, cells, extended)]


@kernel
def _extend(text: Bytes, cuts: Ids, characters: Ints, cells: Ints, extended: Bytes) -> int:
    """`characters` gets where each character of a row begins, and `cells` the first of each."""
    size, count, column = 0, 0, 0
    for at in range(len(text)):
        extended[size], characters[count] = text[at], at
        size, count = size + 1, count + (text[at] & 0xC0 != 0x80)
        column += text[at] == NAME_END
        cells[column] = count if text[at] == NAME_END else cells[column]
        if column < len(cells) - 1:
            continue
        for cut in range(len(cuts)):
            source, measured = cuts[cut, 0], cuts[cut, 3]
            if cells[measured + 1] - cells[measured] > cuts[cut, 4]:
                first, end = cells[source], cells[source + 1] - 1
                start = max(cuts[cut, 1] + (end if cuts[cut, 1] < 0 else first), first)
                stop = min(first + cuts[cut, 2], end)
                for byte in range(characters[min(start, stop)], characters[stop]):
                    extended[size], size = text[byte], size + 1
            else:
                extended[size], size = ABSENT_BYTE, size + 1
            extended[size], size = NAME_END, size + 1
        count, column = 0, 0
    return size
