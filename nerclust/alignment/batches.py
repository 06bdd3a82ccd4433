"""Cut a bitext into batches, so that the aligner's memory does not grow with it."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Mask, Singles
from nerclust.compiled.jit import helper, vector_kernel
from nerclust.text.bitext import Bitext, Sentences

MAX_LENGTH = 1000  # tokens on either side; a longer pair gets no links
TINY = np.float32(1e-15)  # keeps products away from denormal numbers, which are very slow

Span = tuple[int, int]  # the first line of a batch, and one past its last


class Batch(NamedTuple):
    """Sentence pairs as stem ids. A cell is one entry of a pair's left-by-right token matrix.

    The cells first hold translation probabilities, which inference overwrites with posteriors.
    """

    left: Sentences
    right: Sentences
    cell_starts: Ints  # a pair that is not aligned has no cells
    forward: Singles  # per cell, p(right token | left token)
    backward: Singles  # per cell, p(left token | right token)
    right_null: Singles  # per right token, p(token | NULL)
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


@vector_kernel
def agree(batch: Batch) -> None:
    """Set both directions' posteriors to their product, for agreement (Liang et al. 2006)."""
    forward, backward = batch.forward, batch.backward
    for cell in range(len(forward)):
        forward[cell] = backward[cell] = (forward[cell] + TINY) * (backward[cell] + TINY)


def alignable(bitext: Bitext) -> Mask:
    return _cells(bitext.left.sentences, bitext.right.sentences) > 0


def _cells(left: Sentences, right: Sentences) -> Ints:
    rows, columns = left.lengths(), right.lengths()
    return np.where(np.maximum(rows, columns) <= MAX_LENGTH, rows * columns, 0)


@dataclass(frozen=True)
class Stemmed:
    """A bitext with the stem of each word."""

    bitext: Bitext
    left_stem: Ids
    right_stem: Ids

    def spans(self, cells: int) -> list[Span]:
        """Cut the lines into equal spans of about `cells` cells, a multiple of four in number."""
        ends = np.cumsum(_cells(self.bitext.left.sentences, self.bitext.right.sentences))
        count = 4 * (1 + ends[-1] // (4 * cells))
        cuts = np.searchsorted(ends, ends[-1] * np.arange(1, count) / count, "right")
        return list(pairwise(sorted({0, *cuts.tolist(), len(ends)})))

    def batch(self, span: Span) -> Batch:
        left = _part(self.bitext.left.sentences, *span, self.left_stem)
        right = _part(self.bitext.right.sentences, *span, self.right_stem)
        starts = np.append(0, np.cumsum(_cells(left, right)))
        sizes = starts[-1], starts[-1], len(right.tokens), len(left.tokens)
        return Batch(left, right, starts, *(np.empty(size, np.float32) for size in sizes))


def _part(sentences: Sentences, first: int, last: int, stem_of: Ids) -> Sentences:
    starts = sentences.starts[first : last + 1]
    return Sentences(stem_of.take(sentences.tokens[starts[0] : starts[-1]]), starts - starts[0])
