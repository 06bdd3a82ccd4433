"""The counts of the exchange algorithm (Martin et al. 1995) and of merging classes.

With f(n) = n ln n, every term of the objective is a weighted sum of f over a table of counts that
has a column for each class. So one stacked table holds them all, and the search maximises

    sum over rows r of weights[r] * sum over classes c of f(counts[r, c]).

With W columns, its rows are:

    r < W         bigrams in which class r comes before the column's class
    W <= r < 2W   bigrams in which class r - W comes after it: the transpose, not summed twice
    2W            tokens of the class
    r > 2W        contexts that are fixed during a sweep, such as another language's classes

Columns from `k` on are not candidates: `k` is the boundary and `k + 1` holds unplaced words.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from nerclust.compiled.arrays import Floats, Ids, Ints, Singles
from nerclust.compiled.jit import helper, kernel
from nerclust.compiled.simd import (
    aligned_zeros,
)
from nerclust.compiled.sparse import Csr


class Graph(NamedTuple):
    """Each word's predecessors, successors and other contexts as CSR counts, and its frequency."""

    before: Csr
    after: Csr
    frequency: Ints
    contexts: Csr


class State(NamedTuple):
    k: int
    cluster_of: Ids
    sizes: Ints  # the number of words in each class
    counts: Floats  # the stacked table; doubles hold whole numbers up to 2**53 exactly
    rounded: Singles  # the same in single precision, which doubles the width of vector loops
    steps: Singles  # f(n + 1) - f(n) for each cell, as most counts to add are 1
    weights: Floats
    context_row: Ids  # the row of each column of `Graph.contexts`
    diagonal_slope: float  # if not 0, a same-class bigram cell is worth this times n, not f(n)
    few: int  # Proposals rate amounts up to this from the steps alone.


class Scratch(NamedTuple):
    """One thread's working space."""

    amount: Floats  # a word's count in each row; all zero between words
    rows: Ids  # the rows where it is not zero
    light: Ids  # those where it is small
    scores: Singles  # one row

    @classmethod
    def of(cls, state: State) -> Self:
        height, width = state.counts.shape
        rows, light = np.zeros((2, height + 1), np.int32)
        return cls(np.zeros(height), rows, light, aligned_zeros(1, width))


@helper
def _collapse(
    edges: Csr, word: int, skip: int, row_of: Ids, offset: int, scratch: Scratch, found: int
) -> tuple[int, int]:
    """Sum a word's edge counts by table row, into `scratch.amount`.

    Returns the number of rows in use, and the count of the edge to `skip`, which is left out.
    """
    skipped = 0
    for edge in range(np.uint64(edges.starts[word]), np.uint64(edges.starts[word + 1])):
        other = np.uint32(edges.columns[edge])
        if other == skip:
            skipped = edges.counts[edge]
            continue
        row = np.uint32(offset + row_of[other])
        scratch.rows[np.uint32(found)] = row
        found += scratch.amount[row] == 0
        scratch.amount[row] += edges.counts[edge]
    return found, skipped


@helper
def gather(graph: Graph, state: State, scratch: Scratch, word: int) -> tuple[Ids, int]:
    """Fill `scratch.amount`. Returns its rows in use, and how often the word follows itself."""
    width = state.counts.shape[1]
    scratch.rows[0], scratch.amount[2 * width] = 2 * width, graph.frequency[word]
    found, self_loops = _collapse(graph.before, word, word, state.cluster_of, 0, scratch, 1)
    found, _ = _collapse(graph.after, word, word, state.cluster_of, width, scratch, found)
    found, _ = _collapse(graph.contexts, word, -1, state.context_row, 0, scratch, found)
    return scratch.rows[:found], self_loops


@helper
def mirror_of(width: int, row: int, column: int) -> tuple[Any, Any]:
    """The other cell that holds the same bigram count."""
    return (width + column, np.int64(row)) if row < width else (np.int64(column), row - width)


@kernel
def tabulate(
    edges: Csr, row_of: Ids, cluster_of: Ids, transposed: Floats, first: int, step: int
) -> None:
    """Add each edge's count to `transposed[class of its word, row of its other end]`.

    Only classes `first::step` are done, so that threads can share the table.
    """
    for word in range(len(edges.starts) - 1):
        if step > 1 and np.uint32(cluster_of[word]) % np.uint32(step) != first:
            continue
        cells = transposed[cluster_of[word]]
        for edge in range(np.uint64(edges.starts[word]), np.uint64(edges.starts[word + 1])):
            cells[np.uint32(row_of[np.uint32(edges.columns[edge])])] += edges.counts[edge]
