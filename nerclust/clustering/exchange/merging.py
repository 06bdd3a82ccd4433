"""Merge classes greedily, the cheapest pair first (Brown et al. 1992)."""

from collections.abc import Iterator

import numpy as np

from nerclust.clustering.exchange import moves, rating
from nerclust.clustering.exchange.partition import Partition
from nerclust.compiled.arrays import Ids

_RESCORE_AT = 0.65  # All pairs are rescored when this fraction of the classes is left.


def merge_down(partition: Partition, k: int) -> tuple[Partition, list[tuple[int, int]]]:
    """Merge down to `k` classes, and return the new partition and the merges.

    `partition` is mutated and cannot be used afterwards. Each merge is a pair of original class
    ids, the first of which names the merged class from then on.
    """
    merges, original = [], np.arange(partition.k)
    while partition.k > k:
        owner = np.arange(partition.k, dtype=np.int32)
        for kept, gone in _merges(partition, partition.k - max(k, int(_RESCORE_AT * partition.k))):
            owner[owner == gone] = kept
            merges.append((int(original[kept]), int(original[gone])))
        original, partition = original[np.unique(owner)], partition.merged(owner)
    return partition, merges


def bit_strings(partition: Partition) -> list[str]:
    """Each class's path from the root of the merge tree. `partition` is unusable afterwards."""
    paths = [""] * partition.k
    for kept, gone in reversed(merge_down(partition, 1)[1]):
        paths[kept], paths[gone] = paths[kept] + "0", paths[kept] + "1"
    return paths


def _merges(partition: Partition, count: int) -> Iterator[tuple[int, int]]:
    """Make and yield `count` greedy merges.

    A merge hardly changes the cost of other pairs, so only the merged class is rescored.
    """
    state, scratch, k = partition.state, partition.scratch, partition.k
    rated = np.empty((k, k), np.float32)
    clusters: Ids = np.arange(k, dtype=np.int32)
    partition.problem.pool.split_range(
        lambda thread, a, b: rating.rate_merges(state, scratch[thread], clusters[a:b], rated), k
    )
    gains = (rated + rated.T) / 2
    np.fill_diagonal(gains, -np.inf)
    partner = gains.argmax(axis=1)
    for _ in range(count):
        best = int(gains[clusters, partner].argmax())
        kept, gone = sorted((best, int(partner[best])))
        yield kept, gone
        moves.merge(state, kept, gone)
        rating.rate_merges(state, scratch[0], clusters[kept : kept + 1], rated)
        gains[gone] = gains[:, gone] = -np.inf
        gains[kept] = gains[:, kept] = np.where(gains[kept] == -np.inf, -np.inf, rated[kept])
        stale = (partner == kept) | (partner == gone) | (clusters == kept)
        stale &= gains[clusters, kept] > -np.inf
        stale[kept] = True
        partner[stale] = gains[stale].argmax(axis=1)
