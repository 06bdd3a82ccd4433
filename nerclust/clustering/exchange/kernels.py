"""The inner loops of the exchange algorithm (Martin et al. 1995) and of merging classes.

With f(n) = n ln n, every term of the objective is a weighted sum of f over a table of counts that
has a column for each class. So one stacked table holds them all, and the search maximises

    sum over rows r of weights[r] * sum over classes c of f(counts[r, c]).

With W columns, its rows are:

    r < W         bigrams in which class r comes before the column's class
    W <= r < 2W   bigrams in which class r - W comes after it: the transpose, not summed twice
    2W            tokens of the class
    r > 2W        contexts that are fixed during a sweep, such as another language's classes

Columns from `k` on are not candidates: `k` is the boundary and `k + 1` holds unplaced words.

`propose` scores all classes at once in single precision and changes nothing, so threads can share
a batch of words. `commit` then makes, in order, the moves whose exact gain is positive.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from nerclust.compiled.arrays import Floats, Ids, Ints, Singles
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import helper, kernel, vector_kernel
from nerclust.compiled.simd import (
    LANES,
    Vector,
    aligned_zeros,
    fill,
    lane_max,
    load,
    log,
    maximum,
    store,
)
from nerclust.compiled.sparse import Csr

_SMALL = 4096
_N_LOG_N = np.arange(_SMALL + 1) * np.log(np.maximum(np.arange(_SMALL + 1), 1))
# With s = f(n + 1) - f(n), (f(n + c) - f(n)) / c is s + max(0, _HEIGHT[c] + _SLOPE[c] s)**2, to
# within 0.06 for c up to _FEW. That is exact for c = 1 and for n = 0, and needs no logarithm.
_FEW = 24
_HEIGHT = np.sqrt(np.log(np.maximum(np.arange(_FEW + 1), 1))).astype(np.float32)
_SLOPE = -_HEIGHT / (_HEIGHT**2 + np.float32(3.25))
_f32 = np.float32
_NEVER = _f32(-1e30)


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
def _f(n: float) -> float:
    return _N_LOG_N[np.uint32(n)] if n < _SMALL else n * np.log(n)  # type: ignore[no-any-return]


@helper
def _difference(old: float, new: float) -> float:
    """f(new) - f(old). For a small change of a large count, a series needs only one logarithm."""
    middle, change = (old + new) / 2, new - old
    if middle < _SMALL or abs(change) > middle / 256:
        return _f(new) - _f(old)
    return change * (1 + np.log(middle) - (change / middle) ** 2 / 24)  # type: ignore[no-any-return]


@helper
def _log(x: np.float32) -> np.float32:
    """ln x to within 2e-5, by operations that vectorise."""
    bits = _f32(x).view(np.int32)
    exponent = np.int32(np.int32(bits - 0x3F3504F3) >> 23)  # leaves a factor within sqrt(2) of 1
    t = np.int32(bits - (exponent << 23)).view(np.float32) - _f32(1)
    series = _f32(0.33734574) + t * (_f32(-0.27350282) + t * _f32(0.17513261))
    series = _f32(0.99991885) + t * (_f32(-0.49923333) + t * series)
    return _f32(t * series + _f32(exponent) * _f32(0.69314718))


@helper
def _growth(count: float, added: float) -> np.float32:
    """f(n + c) - f(n) for c > 0, to within 0.004 c, with one logarithm and no cancellation.

    It is c (1 + ln I), where I is the identric mean of n and n + c. The square of I is
    n (n + c) + w c**2, where w rises from exp(-2) at n = 0 to 1/6.
    """
    n, c = _f32(count), _f32(added)
    w = _f32(1 / 6) - _f32(0.03133138) * c / (c + _f32(20) * n)
    return c + _f32(0.5) * c * _log(n * (n + c) + w * c * c)


@helper
def _growth_or_zero(count: float, added: float) -> np.float32:
    return _growth(count, added) if added > 0 else _f32(0)


@helper
def _diagonal_growth(state: State, count: float, added: float) -> np.float32:
    slope = state.diagonal_slope
    return _f32(slope * added) if slope else _growth_or_zero(count, added)


@helper
def _growths(n: Vector, c: np.float32) -> Vector:
    """`_growth` for many counts."""
    w = fill(c * c * _f32(1 / 6)) - fill(c * c * c * _f32(0.03133138)) / (n * 20 + c)
    return log(n * (n + c) + w) * (c * _f32(0.5)) + c


@helper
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
            gains = _growths(load(state.rounded, row, column), added)
            store(scores, 0, column, load(scores, 0, column) + gains * weight)
    for at in range(0, count, 4):  # Four rows at once spare loads and stores of the scores.
        a, b = _light_row(state, scratch, at, count), _light_row(state, scratch, at + 1, count)
        c, d = _light_row(state, scratch, at + 2, count), _light_row(state, scratch, at + 3, count)
        for column in range(0, state.k, LANES):
            gains = _light_gains(state, a, column) + _light_gains(state, b, column)
            gains = gains + _light_gains(state, c, column) + _light_gains(state, d, column)
            store(scores, 0, column, load(scores, 0, column) + gains)


@helper
def _light_row(state: State, scratch: Scratch, index: int, count: int) -> tuple[Any, ...]:
    """A row, its factor, and its amount's curve. From `count` on, the factor is 0."""
    row = np.uint32(scratch.light[np.uint64(min(index, count - 1))])
    added = np.uint32(scratch.amount[row])
    return row, _f32(state.weights[row] * added * (index < count)), _HEIGHT[added], _SLOPE[added]


@helper
def _light_gains(state: State, light: tuple[Any, ...], column: int) -> Vector:
    row, factor, height, slope = light
    steps = load(state.steps, row, column)
    lift = maximum(steps * slope + height, 0)
    return (lift * lift + steps) * factor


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
def _gather(graph: Graph, state: State, scratch: Scratch, word: int) -> tuple[Ids, int]:
    """Fill `scratch.amount`. Returns its rows in use, and how often the word follows itself."""
    width = state.counts.shape[1]
    scratch.rows[0], scratch.amount[2 * width] = 2 * width, graph.frequency[word]
    found, self_loops = _collapse(graph.before, word, word, state.cluster_of, 0, scratch, 1)
    found, _ = _collapse(graph.after, word, word, state.cluster_of, width, scratch, found)
    found, _ = _collapse(graph.contexts, word, -1, state.context_row, 0, scratch, found)
    return scratch.rows[:found], self_loops


@helper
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
            error += _growth(count - held, amount[row]) - _growth(count, amount[row])
    return error


@helper
def _score_classes(graph: Graph, state: State, scratch: Scratch, word: int) -> np.float32:
    """Take a word out, and rate putting it into each other class. Returns the score of its own."""
    rows, self_loops = _gather(graph, state, scratch, word)
    amount, scores, counts = scratch.amount, scratch.scores[0], state.counts
    home, width, bigram_weight = state.cluster_of[word], counts.shape[1], _f32(state.weights[0])
    _add_rows(state, rows, scratch, _FEW)
    within = amount[home] + amount[width + home] + self_loops
    stay = bigram_weight * _diagonal_growth(state, counts[home, home] - within, within)
    for row in rows:
        if home < state.k and row != home and row != width + home:
            stay += _f32(state.weights[row]) * _growth(counts[row, home] - amount[row], amount[row])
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


@helper
def _highest(scores: Singles) -> np.float32:
    best = load(scores, 0, 0)
    for column in range(LANES, scores.shape[1], LANES):
        best = maximum(best, load(scores, 0, column))
    return lane_max(best)


@helper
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


@helper
def _mirror(width: int, row: int, column: int) -> tuple[Any, Any]:
    """The other cell that holds the same bigram count."""
    return (width + column, np.int64(row)) if row < width else (np.int64(column), row - width)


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
    step = _f32(_f(new + 1) - _f(new)) if new < _SMALL - 1 else _growth(new, 1.0)
    cell = np.uint32(row), np.uint32(column)
    state.counts[cell], state.rounded[cell], state.steps[cell] = new, new, step
    if row < 2 * width:
        mirror = _mirror(width, row, column)
        state.counts[mirror], state.rounded[mirror], state.steps[mirror] = new, new, step
        if state.diagonal_slope and mirror[1] == column:
            return float(state.weights[row] * state.diagonal_slope * added)
    return float(state.weights[row] * _difference(old, new))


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
        rows, self_loops = _gather(graph, state, scratch, word)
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


@vector_kernel
def refresh_steps(state: State) -> None:
    for row in range(len(state.counts)):
        counts, steps = state.rounded[row], state.steps[row]
        for cluster in range(len(steps)):
            steps[cluster] = _growth(counts[cluster], 1.0)


@vector_kernel
def rate_merges(state: State, scratch: Scratch, clusters: Ids, gains: Singles) -> None:
    """Set `gains[a, b]` to the gain of merging a with b, for a in `clusters` and every b."""
    counts, width = state.counts, state.counts.shape[1]
    for a in clusters:
        alone, found = 0.0, 0
        for row in range(len(counts)):
            count = counts[row, a] if row >= 2 * width else counts[_mirror(width, row, a)]
            if count and row != a and row != width + a:
                scratch.rows[found], scratch.amount[row], found = row, count, found + 1
                alone += state.weights[row] * _f(count)
        _add_rows(state, scratch.rows[:found], scratch, 1)
        for row in scratch.rows[:found]:
            scratch.amount[row] = 0
        for b in range(state.k):
            aa, ab, ba, bb = counts[a, a], counts[a, b], counts[b, a], counts[b, b]
            # The four bigram cells of a and b become one; undo what b's rows added above.
            block = _diagonal_growth(state, bb, aa + ab + ba) - _diagonal_growth(state, 0.0, aa)
            block -= _growth_or_zero(bb, ab) + _growth_or_zero(bb, ba)
            gains[a, b] = scratch.scores[0, b] + _f32(state.weights[0] * block - alone)


@kernel
def merge(state: State, kept: int, gone: int) -> None:
    """Add the counts of class `gone` to those of `kept`."""
    for row in range(len(state.counts)):
        count = state.counts[row, gone]
        if count:
            _shift(state, row, kept, count)
            _shift(state, row, gone, -count)
