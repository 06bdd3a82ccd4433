"""Translation probabilities in both directions, and their way to and from a batch's cells.

The table is never searched. Tokens are visited grouped by left stem, with that stem's row spread
out over a dense scratch row. One thread owns each row, so sums do not depend on the threads.
"""

from typing import NamedTuple

import numpy as np

from nerclust.alignment.batches import Batch
from nerclust.arrays import Ids, Ints, Singles
from nerclust.jit import helper, kernel, prefetch
from nerclust.parallel import Team
from nerclust.sparse import Sparse

FLOOR = np.float32(1e-9)  # the probability of a pair that the table lacks
_UNSEEN_TWIN = np.float32(0.5)
_LOOK_AHEAD = 4  # tokens


class Lexicon(NamedTuple):
    """Left stem `s` has entries `starts[s]` to `starts[s + 1]`, each for one right stem."""

    starts: Ints
    columns: Ids
    values: Singles  # per entry: for the right stem given the left, and the other way round
    right_null: Singles  # per right stem, given no word
    left_null: Singles

    def zeroed(self) -> "Lexicon":
        """The same entries, ready to hold counts."""
        zeros = (np.zeros(part.shape, np.float32) for part in (self.values, *self[3:]))
        return Lexicon(self.starts, self.columns, *zeros)


def occurrences(batch: Batch) -> Sparse:
    """For each left stem, the line and the first cell of each of its tokens that has cells."""
    rows, lines = np.empty((2, len(batch.left.tokens)), np.int32)
    cells = np.empty(len(rows), np.int64)
    found = _list_tokens(batch, rows, lines, cells)
    return Sparse.from_pairs(
        rows[:found], lines[:found], cells[:found], rows[:found].max(initial=0) + 1
    )


def look_up(lexicon: Lexicon, twins: Ids, batch: Batch, tokens: Sparse, team: Team) -> None:
    """Fill the batch with probabilities. `twins` pairs equal stems that training did not see."""

    def work(thread: int) -> None:
        dense = np.full((len(lexicon.right_null), 2), FLOOR)
        _look_up(lexicon, twins, batch, tokens, dense, thread, team.size)

    team.each(work)
    lexicon.right_null.take(batch.right.tokens, out=batch.right_null, mode="clip")
    lexicon.left_null.take(batch.left.tokens, out=batch.left_null, mode="clip")


def add_counts(counts: Lexicon, batch: Batch, tokens: Sparse, team: Team) -> None:
    """Add the batch's posteriors to `counts`."""

    def work(thread: int) -> None:
        dense = np.zeros((len(counts.right_null), 2), np.float32)
        _add_counts(counts, batch, tokens, dense, thread, team.size)

    team.each(work)
    right, left = counts.right_null, counts.left_null
    right += np.bincount(batch.right.tokens, batch.right_null, len(right))
    left += np.bincount(batch.left.tokens, batch.left_null, len(left))


@kernel
def _list_tokens(batch: Batch, stems: Ids, lines: Ids, cells: Ints) -> int:
    found = 0
    for line in range(len(batch.cell_starts) - 1):
        width = batch.right.starts[line + 1] - batch.right.starts[line]
        token = batch.left.starts[line]
        for cell in range(batch.cell_starts[line], batch.cell_starts[line + 1], max(width, 1)):
            stems[found], lines[found], cells[found] = batch.left.tokens[token], line, cell
            found, token = found + 1, token + 1
    return found


@helper
def _row_of(batch: Batch, tokens: Sparse, token: int) -> tuple[Ids, Singles, Singles]:
    """A left token's right tokens and cells. They lie anywhere, so a later one's are sent for."""
    later = min(token + _LOOK_AHEAD, len(tokens.counts) - 1)
    for offset in 0, 16, 32:  # cache lines
        prefetch(batch.right.tokens, batch.right.starts[tokens.columns[later]] + offset)
        prefetch(batch.forward, tokens.counts[later] + offset)
        prefetch(batch.backward, tokens.counts[later] + offset)
    line, cell = tokens.columns[token], tokens.counts[token]
    right = batch.right.tokens[batch.right.starts[line] : batch.right.starts[line + 1]]
    return right, batch.forward[cell:], batch.backward[cell:]


@kernel
def _look_up(
    lexicon: Lexicon,
    twins: Ids,
    batch: Batch,
    tokens: Sparse,
    dense: Singles,
    first: int,
    step: int,
) -> None:
    for stem in range(first, len(tokens.starts) - 1, step):
        if tokens.starts[stem] == tokens.starts[stem + 1]:
            continue
        columns = lexicon.columns[lexicon.starts[stem] : lexicon.starts[stem + 1]]
        values = lexicon.values[lexicon.starts[stem] :]
        for entry in range(len(columns)):
            column = np.uint32(columns[entry])
            dense[column, 0], dense[column, 1] = values[entry, 0], values[entry, 1]
        if twins[stem] >= 0:
            dense[twins[stem], 0] = dense[twins[stem], 1] = _UNSEEN_TWIN
        for token in range(tokens.starts[stem], tokens.starts[stem + 1]):
            right, forward, backward = _row_of(batch, tokens, token)
            for at in range(len(right)):
                column = np.uint32(right[at])
                forward[at], backward[at] = dense[column, 0], dense[column, 1]
        for entry in range(len(columns)):
            dense[np.uint32(columns[entry]), 0] = dense[np.uint32(columns[entry]), 1] = FLOOR
        if twins[stem] >= 0:
            dense[twins[stem], 0] = dense[twins[stem], 1] = FLOOR


@kernel
def _add_counts(
    counts: Lexicon, batch: Batch, tokens: Sparse, dense: Singles, first: int, step: int
) -> None:
    for stem in range(first, len(tokens.starts) - 1, step):
        if tokens.starts[stem] == tokens.starts[stem + 1]:
            continue
        columns = counts.columns[counts.starts[stem] : counts.starts[stem + 1]]
        values = counts.values[counts.starts[stem] :]
        for entry in range(len(columns)):  # Other columns may hold anything: they are not read.
            dense[np.uint32(columns[entry]), 0] = dense[np.uint32(columns[entry]), 1] = 0
        for token in range(tokens.starts[stem], tokens.starts[stem + 1]):
            right, forward, backward = _row_of(batch, tokens, token)
            for at in range(len(right)):
                column = np.uint32(right[at])
                dense[column, 0] += forward[at]
                dense[column, 1] += backward[at]
        for entry in range(len(columns)):
            values[entry, 0] += dense[np.uint32(columns[entry]), 0]
            values[entry, 1] += dense[np.uint32(columns[entry]), 1]
