"""One language's word classes, with the counts needed to score a move or a merge."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from nerclust.clustering.exchange import moves, rating
from nerclust.clustering.exchange.state import Graph, Scratch, State, tabulate
from nerclust.compiled.arrays import Floats, Ids
from nerclust.compiled.simd import LANES, aligned_zeros
from nerclust.compiled.sparse import Csr
from nerclust.io.executors import ThreadPool
from nerclust.text.vocabulary import BOUNDARY

UNPLACED = -1

_LEAST_WORK = 200_000  # bigrams times classes; less is not worth waking a thread for


def build_graph(bigrams: Csr) -> Graph:
    nothing = Csr(np.zeros_like(bigrams.starts), np.zeros(0, np.int32), np.zeros(0, np.int64))
    return Graph(bigrams.transposed(bigrams.height), bigrams, bigrams.row_sums(), nothing)


class Contexts(NamedTuple):
    """Maps each column of `Graph.contexts` to a row of the count table, and weights each row."""

    row_of: Ids = np.zeros(0, np.int32)
    weights: Floats = np.zeros(0)


@dataclass(frozen=True)
class Problem:
    """The part of the objective that depends on one language's classes.

    Only the words with ids from 1 to `words` can change class.
    """

    graph: Graph
    words: int
    pool: ThreadPool
    bigram_weight: float = 1.0
    drop_diagonal: bool = False
    rough: bool = False  # Proposals may be rated faster and less exactly.
    contexts: Contexts = field(default_factory=Contexts)


class Partition:
    """An assignment of words to `k` classes, with its count table.

    `clusters` gives each word a class below `k`, or `UNPLACED`. The boundary's entry is ignored.
    """

    def __init__(
        self, problem: Problem, clusters: Ids, k: int, counts: Floats | None = None
    ) -> None:
        """`counts` is the count table, if that is known."""
        self.problem, self.k, width = problem, k, _width(k)
        cluster_of = np.where(clusters == UNPLACED, k + 1, clusters).astype(np.int32)
        cluster_of[BOUNDARY] = k
        weights = np.repeat(np.array([1.0, -2.0]) * problem.bigram_weight, [2 * width, 1])
        weights = np.append(weights, problem.contexts.weights)
        context_row = problem.contexts.row_of + (2 * width + 1)
        if counts is None:
            counts = _tabulated(problem, cluster_of, context_row, width)
        self.tokens = float(counts[:width].sum())

        # Leaving out p log p = (f(n) - n ln M) / M is the same as putting n ln M for f(n).
        slope = float(np.log(self.tokens)) if problem.drop_diagonal else 0.0
        sizes = np.bincount(cluster_of, minlength=width)
        rounded, steps = aligned_zeros(*counts.shape), aligned_zeros(*counts.shape)
        rounded[:] = counts
        few = rating.FEW if problem.rough else 1
        self.state = State(
            k, cluster_of, sizes, counts, rounded, steps, weights, context_row, slope, few
        )
        moves.refresh_steps(self.state)
        self.scratch = [Scratch.of(self.state) for _ in range(problem.pool.size)]

    def merged(self, owners: Ids) -> "Partition":
        """That of the classes which are left, once `moves.merge` has added each to its owner."""
        survivors, renumbered = np.unique(owners, return_inverse=True)
        old, width = self.state.counts, _width(len(survivors))
        columns, old_width = np.append(survivors, [self.k, self.k + 1]), old.shape[1]
        counts, size = np.zeros((len(old) - 2 * (old_width - width), width)), len(columns)
        counts[:size, :size] = old[np.ix_(columns, columns)]
        counts[width : 2 * width] = counts[:width].T
        counts[2 * width :, :size] = old[2 * old_width :, columns]
        clusters = np.append(renumbered, UNPLACED)[self.clusters()]
        return Partition(self.problem, clusters, len(survivors), counts)

    def clusters(self) -> Ids:
        cluster_of = self.state.cluster_of
        return np.where(cluster_of < self.k, cluster_of, UNPLACED).astype(np.int32)

    def bigrams(self) -> Floats:
        """The class bigram counts. The last two classes are the boundary and the unplaced words."""
        return self.state.counts[: self.k + 2, : self.k + 2]

    def score(self) -> float:
        """What the search maximises: minus the objective, in nats times tokens, plus a constant."""
        counts, width = self.state.counts, self.state.counts.shape[1]
        cells = counts * np.log(np.maximum(counts, 1))
        cells[width : 2 * width] = 0
        if self.state.diagonal_slope:
            np.fill_diagonal(cells[:width], counts[:width].diagonal() * self.state.diagonal_slope)
        return float((cells.sum(axis=1) * self.state.weights).sum())

    def sweep(self, stop: int | None = None, start: int = 1) -> tuple[int, float]:
        """Run one exchange pass over words `start` to `stop`. Returns the move count and gain."""
        words = np.arange(
            start, min(stop or self.problem.words, self.problem.words) + 1, dtype=np.int32
        )
        outcomes = [self._exchange(batch) for batch in _batches(words)]
        return sum(moved for moved, _ in outcomes), sum(gain for _, gain in outcomes)

    def _exchange(self, words: Ids) -> tuple[int, float]:
        graph, pool, targets = self.problem.graph, self.problem.pool, self.state.cluster_of[words]
        edges = graph.after.starts[words[-1] + 1] - graph.after.starts[words[0]]
        threads = min(pool.size, len(words), 1 + edges * self.k // _LEAST_WORK)
        pool.on_each_thread(
            lambda thread: rating.propose(
                graph, self.state, self.scratch[thread], words, targets, thread, threads
            ),
            threads,
        )
        noise = 1e-12 * self.tokens  # Smaller gains are rounding, and could make sweeps cycle.
        return moves.commit(graph, self.state, self.scratch[0], words, targets, noise)


def _width(k: int) -> int:
    return -(-(k + 2) // LANES) * LANES


def _tabulated(problem: Problem, cluster_of: Ids, context_row: Ids, width: int) -> Floats:
    graph = problem.graph
    by_class = np.zeros((width, 2 * width + 1 + len(problem.contexts.weights)))
    for edges, row_of in (graph.before, cluster_of), (graph.contexts, context_row):
        fill = partial(tabulate, edges, row_of, cluster_of, by_class, step=problem.pool.size)
        problem.pool.on_each_thread(fill)
    by_class[:, width : 2 * width] = by_class[:, :width].T
    by_class[:, 2 * width] = np.bincount(cluster_of, graph.frequency, width)
    return np.ascontiguousarray(by_class.T)


def _batches(words: Ids) -> Iterator[Ids]:
    """Frequent words affect each other most, so batches start small and grow by an eighth.

    By Zipf's law that makes them about equal work. They never depend on the number of threads.
    """
    first = 0
    while first < len(words):
        last = first + 1 + first // 8
        yield words[first:last]
        first = last
