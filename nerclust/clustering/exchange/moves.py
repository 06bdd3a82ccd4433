"""Make moves and merges one by one, and keep the counts exact."""

import numpy as np

from nerclust.clustering.exchange.growth import SMALL, growth, n_log_n, n_log_n_change
from nerclust.clustering.exchange.state import Graph, Scratch, State, gather, mirror_of
from nerclust.compiled.arrays import Floats, Ids
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import helper, kernel, vector_kernel

_f32 = np.float32


@helper
def _prefetch_cells(state: State, row: int, column: int) -> None:
    """Prefetch the cells that `_shift` will change, since a column's cells lie far apart."""
    width = state.counts.shape[1]
    mirror = (width + column) * width + row if row < width else column * width + row - width
    for cell in row * width + column, mirror:
        prefetch(state.counts, cell)
        prefetch(state.rounded, cell)
        prefetch(state.steps, cell)


@helper
def _shift(state: State, row: int, column: int, added: float) -> float:
    """Add to one cell, and to its mirror image in the transpose. Returns the gain."""
    width, old = state.counts.shape[1], state.counts[np.uint32(row), np.uint32(column)]
    new = old + added
    step = _f32(n_log_n(new + 1) - n_log_n(new)) if new < SMALL - 1 else growth(new, 1.0)
    cell = np.uint32(row), np.uint32(column)
    state.counts[cell], state.rounded[cell], state.steps[cell] = new, new, step
    if row < 2 * width:
        mirror = mirror_of(width, row, column)
        state.counts[mirror], state.rounded[mirror], state.steps[mirror] = new, new, step
        if state.diagonal_slope and mirror[1] == column:
            return float(state.weights[row] * state.diagonal_slope * added)
    return float(state.weights[row] * n_log_n_change(old, new))


@helper
def _move(state: State, amount: Floats, rows: Ids, self_loops: int, word: int, to: int) -> float:
    """Move a word and return the exact gain. Updates are sequential, so cells may repeat."""
    home, gain = state.cluster_of[word], 0.0
    for cluster, sign in (to, 1.0), (home, -1.0):
        for index in range(-1 if self_loops else 0, len(rows)):
            row, count = (
                (cluster, float(self_loops)) if index < 0 else (rows[index], amount[rows[index]])
            )
            gain += _shift(state, row, cluster, sign * count)
        state.sizes[cluster] += 1 if sign > 0 else -1
    state.cluster_of[word] = to
    return gain


@kernel
def commit(
    graph: Graph, state: State, scratch: Scratch, words: Ids, targets: Ids, least_gain: float
) -> tuple[int, float]:
    """Make the moves that gain more than `least_gain` and empty no class; place unplaced words.

    Returns the number of moves and their total gain.
    """
    moved, total = 0, 0.0
    for index in range(len(words)):
        word = words[index]
        home = state.cluster_of[word]
        if targets[index] == home or (home < state.k and state.sizes[home] == 1):
            continue
        rows, self_loops = gather(graph, state, scratch, word)
        for row in rows:
            _prefetch_cells(state, row, home)
            _prefetch_cells(state, row, targets[index])
        for to in targets[index], home:  # The second iteration undoes a bad move.
            gain = _move(state, scratch.amount, rows, self_loops, word, to)
            if to != home and (gain > least_gain or home > state.k):
                moved, total = moved + 1, total + gain
                break
        for row in rows:
            scratch.amount[row] = 0
    return moved, total


@vector_kernel
def refresh_steps(state: State) -> None:
    for row in range(len(state.counts)):
        counts, steps = state.rounded[row], state.steps[row]
        for cluster in range(len(steps)):
            steps[cluster] = growth(counts[cluster], 1.0)


@kernel
def merge(state: State, kept: int, gone: int) -> None:
    """Add the counts of class `gone` to those of `kept`."""
    for row in range(len(state.counts)):
        count = state.counts[row, gone]
        if count:
            _shift(state, row, kept, count)
            _shift(state, row, gone, -count)
