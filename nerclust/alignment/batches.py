"""Cut a bitext into batches, so that the aligner's memory does not grow with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nerclust.arrays import Ids, Ints, Mask, Singles
from nerclust.corpus.bitext import Bitext, Sentences
from nerclust.jit import helper

MAX_LENGTH = 1000  # tokens on either side; a longer pair gets no links
BATCH_CELLS = 1 << 24


class Batch(NamedTuple):
    """Sentence pairs as stems. A cell is a left token with a right token of the same pair.

    The cells first hold translation probabilities. Inference turns them into posteriors.
    """

    left: Sentences
    right: Sentences
    cell_starts: Ints  # a pair that is not aligned has no cells
    forward: Singles  # per cell, for the right token given the left
    backward: Singles  # per cell, for the left token given the right
    right_null: Singles  # per right token, for that token given no word
    left_null: Singles


class Pair(NamedTuple):
    """One sentence pair's part of a `Batch`. Left tokens are rows."""

    rows: int
    columns: int
    forward: Singles
    backward: Singles
    right_null: Singles
    left_null: Singles


@helper
def pair_at(batch: Batch, line: int) -> Pair:
    first, last = batch.cell_starts[line], batch.cell_starts[line + 1]
    left_null = batch.left_null[batch.left.starts[line] : batch.left.starts[line + 1]]
    right_null = batch.right_null[batch.right.starts[line] : batch.right.starts[line + 1]]
    forward, backward = batch.forward[first:last], batch.backward[first:last]
    return Pair(len(left_null), len(right_null), forward, backward, right_null, left_null)


def alignable(bitext: Bitext) -> Mask:
    left, right = bitext.left.sentences.lengths(), bitext.right.sentences.lengths()
    return (np.minimum(left, right) > 0) & (np.maximum(left, right) <= MAX_LENGTH)


@dataclass(frozen=True)
class Stemmed:
    """A bitext with the stem of each word."""

    bitext: Bitext
    left_stem: Ids
    right_stem: Ids

    def batches(self) -> Iterator[Batch]:
        """Each batch reuses the cells of the one before."""
        left, right = self.bitext.left.sentences, self.bitext.right.sentences
        starts = np.append(0, np.cumsum(left.lengths() * right.lengths() * alignable(self.bitext)))
        cells = np.empty((2, min(BATCH_CELLS + MAX_LENGTH**2, starts[-1])), np.float32)
        first = 0
        while first < self.bitext.lines:
            last = min(int(np.searchsorted(starts, starts[first] + BATCH_CELLS)), len(starts) - 1)
            sides = (
                _part(left, first, last, self.left_stem),
                _part(right, first, last, self.right_stem),
            )
            left_null, right_null = (np.empty(len(side.tokens), np.float32) for side in sides)
            cell_starts = starts[first : last + 1] - starts[first]
            yield Batch(*sides, cell_starts, cells[0], cells[1], right_null, left_null)
            first = last


def _part(sentences: Sentences, first: int, last: int, stem_of: Ids) -> Sentences:
    starts = sentences.starts[first : last + 1]
    return Sentences(stem_of.take(sentences.tokens[starts[0] : starts[-1]]), starts - starts[0])
