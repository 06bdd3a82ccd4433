"""Rate moves and merges for all classes at once, in single precision.

That changes nothing, so threads can share a batch of words.
"""

from typing import Any

import numpy as np

from nerclust.clustering.exchange.growth import growth, growths, n_log_n
from nerclust.clustering.exchange.state import Graph, Scratch, State, gather, mirror_of
from nerclust.compiled.arrays import Floats, Ids, Singles
from nerclust.compiled.jit import vector_helper, vector_kernel
from nerclust.compiled.simd import (
    LANES,
    Vector,
    fill,
    lane_max,
    load,
    maximum,
    store,
)

# With s = f(n + 1) - f(n), (f(n + c) - f(n)) / c is s + max(0, _HEIGHT[c] + _SLOPE[c] s)**2, to
# within 0.06 for c up to FEW. That is exact for c = 1 and for n = 0, and needs no logarithm.
FEW = 24
_HEIGHT = np.sqrt(np.log(np.maximum(np.arange(FEW + 1), 1))).astype(np.float32)
_SLOPE = -_HEIGHT / (_HEIGHT**2 + np.float32(3.25))
_f32 = np.float32
_NEVER = _f32(-1e30)


@vector_helper
def _growth_or_zero(count: float, added: float) -> np.float32:
    return growth(count, added) if added > 0 else _f32(0)


@vector_helper
def _diagonal_growth(state: State, count: float, added: float) -> np.float32:
    slope = state.diagonal_slope
    return _f32(slope * added) if slope else _growth_or_zero(count, added)


@vector_helper
def _add_rows(state: State, rows: Ids, scratch: Scratch, few: int) -> None:
    """Set each class's score to what it gains from `scratch.amount` more in each of `rows`.

    Amounts up to `few` are rated from the steps alone.
    """
    scores, light, count = scratch.scores, scratch.light, 0
    for column in range(0, scores.shape[1], LANES):
        store(scores, 0, column, fill(0))
    for row in rows:
        added, weight = _f32(scratch.amount[np.uint32(row)]), _f32(state.weights[np.uint32(row)])
        light[np.uint64(count)] = row
        count += 1 if added <= few else 0
        for column in range(0, state.k * (added > few), LANES):
            gains = growths(load(state.rounded, row, column), added)
            store(scores, 0, column, load(scores, 0, column) + gains * weight)
    for at in range(0, count, 4):  # Four rows at once spare loads and stores of the scores.
        a, b = _light_row(state, scratch, at, count), _light_row(state, scratch, at + 1, count)
        c, d = _light_row(state, scratch, at + 2, count), _light_row(state, scratch, at + 3, count)
        for column in range(0, state.k, LANES):
            gains = _light_gains(state, a, column) + _light_gains(state, b, column)
            gains = gains + _light_gains(state, c, column) + _light_gains(state, d, column)
            store(scores, 0, column, load(scores, 0, column) + gains)


@vector_helper
def _light_row(state: State, scratch: Scratch, index: int, count: int) -> tuple[Any, ...]:
    """A row, its factor, and its amount's curve. From `count` on, the factor is 0."""
    row = np.uint32(scratch.light[np.uint64(min(index, count - 1))])
    added = np.uint32(scratch.amount[row])
    return row, _f32(state.weights[row] * added * (index < count)), _HEIGHT[added], _SLOPE[added]


@vector_helper
def _light_gains(state: State, light: tuple[Any, ...], column: int) -> Vector:
    row, factor, height, slope = light
    steps = load(state.steps, row, column)
    lift = maximum(steps * slope + height, 0)
    return (lift * lift + steps) * factor


@vector_helper
def _correction(state: State, amount: Floats, self_loops: int, home: int, to: int) -> np.float32:
    """The correction to the row-by-row gain of a move from class `home` to class `to`.

    The word's left and right bigrams both fall in cell (to, to), and the cells (home, to) and (to,
    home) still include the word's own bigrams.
    """
    counts, width = state.counts, state.counts.shape[1]
    before, after, error = amount[to], amount[width + to], _f32(0)
    if self_loops or state.diagonal_slope or (before and after):
        same = counts[to, to]
        error += _diagonal_growth(state, same, before + after + self_loops)
        error -= _growth_or_zero(same, before) + _growth_or_zero(same, after)
    for row, held in (np.int64(home), after), (width + home, before):
        if held and amount[row]:
            count = counts[row, to]
            error += growth(count - held, amount[row]) - growth(count, amount[row])
    return error


@vector_helper
def _score_classes(graph: Graph, state: State, scratch: Scratch, word: int) -> np.float32:
    """Take a word out, and rate putting it into each other class. Returns the score of its own."""
    rows, self_loops = gather(graph, state, scratch, word)
    amount, scores, counts = scratch.amount, scratch.scores[0], state.counts
    home, width, bigram_weight = state.cluster_of[word], counts.shape[1], _f32(state.weights[0])
    _add_rows(state, rows, scratch, state.few)
    within = amount[home] + amount[width + home] + self_loops
    stay = bigram_weight * _diagonal_growth(state, counts[home, home] - within, within)
    for row in rows:
        if home < state.k and row != home and row != width + home:
            stay += _f32(state.weights[row]) * growth(counts[row, home] - amount[row], amount[row])
    for index in range(state.k if self_loops else len(rows)):
        row = index if self_loops else rows[index]
        to = row - width if row >= width and not amount[row - width] else row
        if to < state.k and to != home:
            scores[to] += bigram_weight * _correction(state, amount, self_loops, home, to)
    for row in rows:
        amount[row] = 0
    for cluster in range(state.k, len(scores)):
        scores[cluster] = _NEVER
    scores[home] = _NEVER
    return stay if home < state.k else _NEVER


@vector_helper
def _highest(scores: Singles) -> np.float32:
    best = load(scores, 0, 0)
    for column in range(LANES, scores.shape[1], LANES):
        best = maximum(best, load(scores, 0, column))
    return lane_max(best)


@vector_helper
def _class_with(scores: Singles, highest: np.float32) -> int:
    cluster = 0
    while lane_max(load(scores, 0, cluster)) != highest:
        cluster += LANES
    while scores[0, cluster] != highest:
        cluster += 1
    return cluster


@vector_kernel
def propose(
    graph: Graph, state: State, scratch: Scratch, words: Ids, targets: Ids, first: int, step: int
) -> None:
    """Set `targets` to the words' best classes. A tie keeps a word where it is.

    Of `step` threads, each takes stretches of words in turn, so that they share few cache lines.
    """
    stretch = 1 + len(words) // (32 * step)
    for start in range(first * stretch, len(words), step * stretch):
        for index in range(start, min(start + stretch, len(words))):
            stay = _score_classes(graph, state, scratch, words[index])
            best = _highest(scratch.scores)
            if best > stay:
                targets[index] = _class_with(scratch.scores, best)


@vector_kernel
def rate_merges(state: State, scratch: Scratch, clusters: Ids, gains: Singles) -> None:
    """Set `gains[a, b]` to the gain of merging a with b, for a in `clusters` and every b."""
    counts, width = state.counts, state.counts.shape[1]
    for a in clusters:
        alone, found = 0.0, 0
        for row in range(len(counts)):
            count = counts[row, a] if row >= 2 * width else counts[mirror_of(width, row, a)]
            if count and row != a and row != width + a:
                scratch.rows[found], scratch.amount[row], found = row, count, found + 1
                alone += state.weights[row] * n_log_n(count)
        _add_rows(state, scratch.rows[:found], scratch, 1)
        for row in scratch.rows[:found]:
            scratch.amount[row] = 0
        for b in range(state.k):
            aa, ab, ba, bb = counts[a, a], counts[a, b], counts[b, a], counts[b, b]
            # The four bigram cells of a and b become one; undo what b's rows added above.
            block = _diagonal_growth(state, bb, aa + ab + ba) - _diagonal_growth(state, 0.0, aa)
            block -= _growth_or_zero(bb, ab) + _growth_or_zero(bb, ba)
            gains[a, b] = scratch.scores[0, b] + _f32(state.weights[0] * block - alone)
