"""The translation table (t-table) of both directions: lookups and expected counts for a batch.

Lookups need no search. Tokens are grouped by left stem, and that stem's CSR row is scattered into a
dense scratch row that is indexed by right stem.
"""

from typing import NamedTuple, Self

import numpy as np

from nerclust.alignment.batches import Batch
from nerclust.compiled.arrays import Floats, Ids, Ints, Singles
from nerclust.compiled.intrinsics import atomic_add, prefetch
from nerclust.compiled.jit import helper, kernel
from nerclust.compiled.sparse import Csr

FLOOR = np.float32(1e-9)  # the probability of a pair that the table lacks
QUANTUM = 2.0**-30
_OOV_MATCH_PROBABILITY = np.float32(0.5)
_LOOK_AHEAD = 4  # tokens


class Lexicon(NamedTuple):
    """The t-table in CSR form, with a row for each left stem and a column for each right stem."""

    starts: Ints
    columns: Ids
    values: Singles  # per entry, p(right | left) and p(left | right)
    right_null: Singles  # per right stem, p(stem | NULL)
    left_null: Singles


class Tally(NamedTuple):
    """Expected counts for a `Lexicon`, in fixed point with the unit `QUANTUM`.

    All threads add to one tally. Integer sums do not depend on the order, so it is deterministic.
    """

    values: Ints
    right_null: Ints
    left_null: Ints

    @classmethod
    def empty(cls, lexicon: Lexicon) -> Self:
        return cls(*(np.zeros(part.shape, np.int64) for part in lexicon[2:]))

    def overwrite(self, lexicon: Lexicon) -> None:
        """Overwrite the lexicon's probabilities with these counts."""
        for counts, out in zip(self, lexicon[2:], strict=True):
            np.multiply(counts, QUANTUM, out=out, casting="same_kind")


def occurrences(batch: Batch) -> Csr:
    """Index the batch's left tokens by stem, leaving out pairs that are not aligned.

    In the CSR result, `columns` holds each token's line and `counts` holds its first cell.
    """
    rows, lines = np.empty((2, len(batch.left.tokens)), np.int32)
    cells = np.empty(len(rows), np.int64)
    found = _list_tokens(batch, rows, lines, cells)
    return Csr.from_pairs(
        rows[:found], lines[:found], cells[:found], rows[:found].max(initial=0) + 1
    )


def look_up(lexicon: Lexicon, oov_matches: Ids, batch: Batch, tokens: Csr) -> None:
    """Fill the batch's cells with translation probabilities.

    `oov_matches[s]` is the right stem spelled like left stem `s`, if either is OOV; else it is -1.
    """
    _look_up(lexicon, oov_matches, batch, tokens, np.full((len(lexicon.right_null), 2), FLOOR))
    lexicon.right_null.take(batch.right.tokens, out=batch.right_null, mode="clip")
    lexicon.left_null.take(batch.left.tokens, out=batch.left_null, mode="clip")


def add_counts(lexicon: Lexicon, tally: Tally, batch: Batch, tokens: Csr) -> None:
    """Add the batch's posteriors to `tally`."""
    _add_counts(
        lexicon, tally.values, batch, tokens, np.zeros((len(tally.right_null), 2), np.float32)
    )
    for side, nulls, counts in (
        (batch.right, batch.right_null, tally.right_null),
        (batch.left, batch.left_null, tally.left_null),
    ):
        _add_all(np.bincount(side.tokens, nulls).astype(float), counts)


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
def _row_of(batch: Batch, tokens: Csr, token: int) -> tuple[Ids, Singles, Singles]:
    """Return a left token's right tokens, and its forward and backward cells.

    These are scattered in memory, so those of a later token are prefetched.
    """
    later = min(token + _LOOK_AHEAD, len(tokens.counts) - 1)
    for offset in 0, 16, 32:  # cache lines
        prefetch(batch.right.tokens, batch.right.starts[tokens.columns[later]] + offset)
        prefetch(batch.forward, tokens.counts[later] + offset)
        prefetch(batch.backward, tokens.counts[later] + offset)
    line, cell = tokens.columns[token], tokens.counts[token]
    right = batch.right.tokens[batch.right.starts[line] : batch.right.starts[line + 1]]
    return right, batch.forward[cell:], batch.backward[cell:]


@kernel
def _look_up(lexicon: Lexicon, oov_matches: Ids, batch: Batch, tokens: Csr, dense: Singles) -> None:
    for stem in range(len(tokens.starts) - 1):
        if tokens.starts[stem] == tokens.starts[stem + 1]:
            continue
        columns = lexicon.columns[lexicon.starts[stem] : lexicon.starts[stem + 1]]
        values = lexicon.values[lexicon.starts[stem] :]
        for entry in range(len(columns)):
            column = np.uint32(columns[entry])
            dense[column, 0], dense[column, 1] = values[entry, 0], values[entry, 1]
        if oov_matches[stem] >= 0:
            dense[oov_matches[stem], 0] = dense[oov_matches[stem], 1] = _OOV_MATCH_PROBABILITY
        for token in range(tokens.starts[stem], tokens.starts[stem + 1]):
            right, forward, backward = _row_of(batch, tokens, token)
            for at in range(len(right)):
                column = np.uint32(right[at])
                forward[at], backward[at] = dense[column, 0], dense[column, 1]
        for entry in range(len(columns)):
            dense[np.uint32(columns[entry]), 0] = dense[np.uint32(columns[entry]), 1] = FLOOR
        if oov_matches[stem] >= 0:
            dense[oov_matches[stem], 0] = dense[oov_matches[stem], 1] = FLOOR


@kernel
def _add_counts(lexicon: Lexicon, counts: Ints, batch: Batch, tokens: Csr, dense: Singles) -> None:
    for stem in range(len(tokens.starts) - 1):
        if tokens.starts[stem] == tokens.starts[stem + 1]:
            continue
        first = lexicon.starts[stem]
        columns = lexicon.columns[first : lexicon.starts[stem + 1]]
        for entry in range(len(columns)):  # Other columns may hold anything: they are not read.
            dense[np.uint32(columns[entry]), 0] = dense[np.uint32(columns[entry]), 1] = 0
        for token in range(tokens.starts[stem], tokens.starts[stem + 1]):
            right, forward, backward = _row_of(batch, tokens, token)
            for at in range(len(right)):
                column = np.uint32(right[at])
                dense[column, 0] += forward[at]
                dense[column, 1] += backward[at]
        for entry in range(len(columns)):
            column = np.uint32(columns[entry])
            if dense[column, 0] + dense[column, 1] >= QUANTUM:
                atomic_add(counts, 2 * (first + entry), int(dense[column, 0] / QUANTUM))
                atomic_add(counts, 2 * (first + entry) + 1, int(dense[column, 1] / QUANTUM))


@kernel
def _add_all(amounts: Floats, counts: Ints) -> None:
    for index in range(len(amounts)):
        if amounts[index] >= QUANTUM:
            atomic_add(counts, index, int(amounts[index] / QUANTUM))
