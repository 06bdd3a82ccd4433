"""Choose the stem pairs of the translation table, and compute their initial counts.

The counts are one E-step of IBM Model 1 from a uniform start, computed one left stem at a time. A
pair is kept only if it has at least `least_share` of either stem's counts, so the table has at
most `(left stems + right stems) / least_share` entries, however long the text.
"""

from typing import NamedTuple

import numpy as np

from nerclust.alignment.batches import Stemmed, alignable
from nerclust.alignment.lexicon import Lexicon
from nerclust.compiled.arrays import Floats, Ids, Ints, Mask, Singles
from nerclust.compiled.jit import kernel
from nerclust.io.executors import ThreadPool
from nerclust.text.bitext import Sentences

_STEMS_PER_TASK = 256


class _Index(NamedTuple):
    starts: Ints  # left stem `s` occurs in `lines[starts[s]:starts[s + 1]]`
    lines: Ids
    left: Sentences
    right: Sentences
    right_stem: Ids
    right_frequency: Ints
    least_share: float


def first_counts(
    text: Stemmed, left_stems: int, right_stems: int, least_share: float, pool: ThreadPool
) -> Lexicon:
    left, right = text.bitext.left.sentences, text.bitext.right.sentences
    usable = alignable(text.bitext)
    left_frequency = np.zeros(left_stems, np.int64)
    right_frequency = np.zeros(right_stems, np.int64)
    _count(left, text.left_stem, usable, left_frequency)
    _count(right, text.right_stem, usable, right_frequency)
    starts = np.append(0, np.cumsum(left_frequency))
    lines = np.empty(starts[-1], np.int32)
    _list_lines(left, text.left_stem, usable, starts.copy(), lines)
    index = _Index(starts, lines, left, right, text.right_stem, right_frequency, least_share)
    sizes = np.zeros(left_stems + 1, np.int64)

    def rows(first: int) -> tuple[Ids, Singles]:
        stop = min(first + _STEMS_PER_TASK, left_stems)
        room = np.minimum(left_frequency[first:stop] * longest, right_stems).sum() + right_stems + 1
        columns, values = np.empty(room, np.int32), np.empty((room, 2), np.float32)
        found = _rows(
            index, first, np.zeros((right_stems, 2)), sizes[first + 1 : stop + 1], columns, values
        )
        return columns[:found].copy(), values[:found].copy()

    longest = right.lengths().max(where=usable, initial=0)
    columns, values = zip(*pool.map(rows, range(0, left_stems, _STEMS_PER_TASK)), strict=True)
    nulls = right_frequency.astype(np.float32), left_frequency.astype(np.float32)
    return Lexicon(np.cumsum(sizes), np.concatenate(columns), np.concatenate(values), *nulls)


@kernel
def _count(side: Sentences, stem_of: Ids, usable: Mask, frequency: Ints) -> None:
    for line in range(len(usable)):
        if usable[line]:
            for token in range(side.starts[line], side.starts[line + 1]):
                frequency[stem_of[side.tokens[token]]] += 1


@kernel
def _list_lines(side: Sentences, stem_of: Ids, usable: Mask, free: Ints, lines: Ids) -> None:
    for line in range(len(usable)):
        if usable[line]:
            for token in range(side.starts[line], side.starts[line + 1]):
                stem = stem_of[side.tokens[token]]
                lines[free[stem]] = line
                free[stem] += 1


@kernel
def _rows(
    index: _Index, first: int, dense: Floats, sizes: Ints, columns: Ids, values: Singles
) -> int:
    """Write the CSR rows of `len(sizes)` left stems from `first` on. Returns the entry count."""
    found = 0
    for row in range(len(sizes)):
        lines = index.lines[index.starts[first + row] : index.starts[first + row + 1]]
        start, met = found, found
        for line in lines:
            right = index.right.tokens[index.right.starts[line] : index.right.starts[line + 1]]
            forward = 1 / (index.left.starts[line + 1] - index.left.starts[line])
            backward = 1 / len(right)
            for word in right:
                column = np.uint32(index.right_stem[np.uint32(word)])
                columns[np.uint64(met)] = column
                met += dense[column, 0] == 0
                dense[column, 0] += forward
                dense[column, 1] += backward
        for entry in range(start, met):
            stem = columns[entry]
            forward, backward = dense[stem, 0], dense[stem, 1]
            dense[stem, 0] = dense[stem, 1] = 0
            share = max(forward / index.right_frequency[stem], backward / len(lines))
            if share >= index.least_share:
                columns[found], values[found, 0], values[found, 1] = stem, forward, backward
                found += 1
        sizes[row] = found - start
    return found
