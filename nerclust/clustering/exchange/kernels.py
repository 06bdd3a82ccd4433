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

from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Floats, Ids, Ints, Singles
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import helper, kernel, vector_kernel
from nerclust.compiled.sparse import Csr

_SMALL = 4096
_N_LOG_N = np.arange(_SMALL + 1) * np.log(np.maximum(np.arange(_SMALL + 1), 1))
_f32 = np.float32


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
    scores: Singles


@helper
def _f(n: float) -> float:
    return _N_LOG_N[int(n)] if n < _SMALL else n * np.log(n)  # type: ignore[no-any-return]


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
def _add_row(scores: Singles, state: State, row: int, added: float) -> None:
    """Add to each class's score what it gains from `added` more in `row`."""
    weight = _f32(state.weights[row])
    if added == 1:
        steps = state.steps[row]
        for cluster in range(len(scores)):
            scores[cluster] += weight * steps[cluster]
    else:
        counts = state.rounded[row]
        for cluster in range((state.k + 7) & ~7):  # whole vectors
            scores[cluster] += weight * _growth(counts[cluster], added)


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
def _score_classes(graph: Graph, state: State, scratch: Scratch, word: int) -> None:
    """Set `scratch.scores` to the gain of adding the word to each class, once out of its own."""
    rows, self_loops = _gather(graph, state, scratch, word)
    amount, scores, counts = scratch.amount, scratch.scores, state.counts
    home, width, bigram_weight = state.cluster_of[word], counts.shape[1], _f32(state.weights[0])
    for cluster in range(len(scores)):
        scores[cluster] = 0
    within = amount[home] + amount[width + home] + self_loops
    stay = bigram_weight * _diagonal_growth(state, counts[home, home] - within, within)
    for row in rows:
        _add_row(scores, state, row, amount[row])
        if row != home and row != width + home:
            stay += _f32(state.weights[row]) * _growth(counts[row, home] - amount[row], amount[row])
    for index in range(state.k if self_loops else len(rows)):
        row = index if self_loops else rows[index]
        to = row - width if row >= width and not amount[row - width] else row
        if to < state.k and to != home:
            scores[to] += bigram_weight * _correction(state, amount, self_loops, home, to)
    for row in rows:
        amount[row] = 0
    for cluster in range(state.k, len(scores)):
        scores[cluster] = -1e30
    if home < state.k:
        scores[home] = stay


@helper
def _sort_key(score: np.float32) -> np.int32:
    """Map a float to an integer with the same ordering, because only integer maxima vectorise."""
    bits = _f32(score).view(np.int32)
    return np.int32(bits ^ (bits >> 31 & 0x7FFFFFFF))


@vector_kernel
def propose(
    graph: Graph, state: State, scratch: Scratch, words: Ids, targets: Ids, first: int, step: int
) -> None:
    """Set `targets[first::step]` to those words' best classes. A tie keeps a word where it is."""
    scores = scratch.scores
    for index in range(first, len(words), step):
        _score_classes(graph, state, scratch, words[index])
        best = _sort_key(scores[0])
        for cluster in range(len(scores)):
            best = max(best, _sort_key(scores[cluster]))
        target = state.cluster_of[words[index]]
        if target > state.k or _sort_key(scores[target]) != best:
            target = 0
            while _sort_key(scores[target]) != best:
                target += 1
        if targets[index] != target:  # Needless writes would slow the other threads' reads.
            targets[index] = target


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
    width, old = state.counts.shape[1], state.counts[row, column]
    new = old + added
    step = _f32(_f(new + 1) - _f(new)) if new < _SMALL - 1 else _growth(new, 1.0)
    cell = row, column
    state.counts[cell], state.rounded[cell], state.steps[cell] = new, new, step
    if row < 2 * width:
        mirror = (width + column, row) if row < width else (column, row - width)
        state.counts[mirror], state.rounded[mirror], state.steps[mirror] = new, new, step
        if state.diagonal_slope and mirror[1] == column:
            return float(state.weights[row] * state.diagonal_slope * added)
    return float(state.weights[row] * (_f(new) - _f(old)))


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
        if cluster_of[word] % step != first:
            continue
        cells = transposed[cluster_of[word]]
        for edge in range(edges.starts[word], edges.starts[word + 1]):
            cells[row_of[edges.columns[edge]]] += edges.counts[edge]


@vector_kernel
def refresh_steps(state: State) -> None:
    for row in range(len(state.counts)):
        counts, steps = state.rounded[row], state.steps[row]
        for cluster in range(len(steps)):
            steps[cluster] = _growth(counts[cluster], 1.0)


@vector_kernel
def rate_merges(state: State, clusters: Ids, gains: Singles) -> None:
    """Set `gains[a, b]` to the gain of merging a with b, for a in `clusters` and every b."""
    counts, width = state.counts, state.counts.shape[1]
    for a in clusters:
        scores, alone = gains[a], 0.0
        for b in range(len(scores)):
            scores[b] = 0
        for row in range(len(counts)):
            if counts[row, a] and row != a and row != width + a:
                _add_row(scores, state, row, counts[row, a])
                alone += state.weights[row] * _f(counts[row, a])
        for b in range(state.k):
            aa, ab, ba, bb = counts[a, a], counts[a, b], counts[b, a], counts[b, b]
            # The four bigram cells of a and b become one; undo what b's rows added above.
            block = _diagonal_growth(state, bb, aa + ab + ba) - _diagonal_growth(state, 0.0, aa)
            block -= _growth_or_zero(bb, ab) + _growth_or_zero(bb, ba)
            scores[b] += _f32(state.weights[0] * block - alone)


@kernel
def merge(state: State, kept: int, gone: int) -> None:
    """Add the counts of class `gone` to those of `kept`."""
    for row in range(len(state.counts)):
        count = state.counts[row, gone]
        if count:
            _shift(state, row, kept, count)
            _shift(state, row, gone, -count)
