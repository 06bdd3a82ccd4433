"""Schedules of exchange sweeps and merges."""

from collections.abc import Mapping
from itertools import count
from typing import NamedTuple

import numpy as np

from nerclust.clustering.exchange.joint import Joint
from nerclust.clustering.exchange.merging import merge_down
from nerclust.clustering.exchange.partition import UNPLACED, Partition, Problem
from nerclust.compiled.arrays import Ids
from nerclust.io.progress import progress


class Stage(NamedTuple):
    classes: float  # as a multiple of K
    share: float  # of the words, the most frequent first; at least `_FIRST_WORDS` for each class
    sweeps: int  # at most


# Rare words join late, because they would only lock in the first classes of their neighbours.
_WIDE = (2, 0, 2), (2, 0.06, 2), (1.6, 0.14, 1), (1.3, 0.28, 1), (1.1, 0.56, 1)
_SCHEDULES = {
    "merge": [*map(Stage._make, _WIDE), Stage(1, 1, 5)],
    # Here they join before classes merge, which suits a tagger: names get classes of their own.
    "quick": [Stage(1.5, 0, 2), Stage(1.5, 0.2, 1), Stage(1.5, 1, 1)],
}
_FIRST_WORDS = 20
_LEAST_GAIN = 3e-4  # nats per token; a sweep that gains less is the last
_JOINT_SWEEPS = 8
_RESTART_WORDS = 200  # A joint search gets this many random restarts, divided by its word count.
_MOST_SURPLUS = 1500  # the most classes beyond K; merging takes cubic time in their number


def most_classes(k: int, search: str) -> int:
    """The peak number of classes during a search."""
    return k if search == "exchange" else _widened(k, _SCHEDULES[search][0].classes)


def _widened(k: int, factor: float) -> int:
    return min(int(factor * k), k + _MOST_SURPLUS)


def round_robin(problem: Problem, k: int) -> Ids:
    """Assign words to classes round robin, in order of frequency."""
    clusters = (np.arange(len(problem.graph.frequency), dtype=np.int32) - 1) % k
    clusters[problem.words + 1 :] = UNPLACED
    return clusters


def paper_search(joint: Joint, k: int) -> dict[str, Ids]:
    """Exchange from round robin, until five rounds are done and under 0.1% of the words move."""
    clusters = {name: round_robin(problem, k) for name, problem in joint.problems.items()}
    words = sum(problem.words for problem in joint.problems.values())
    with progress(f"Clustering {', '.join(clusters)} into {k}"):
        for rounds in count(1):
            if _round(joint, clusters, k)[0] < 0.001 * words and rounds >= 5:
                break
    return clusters


def merge_search(problem: Problem, k: int, search: str, seed: int, language: str) -> Ids:
    """Cluster one language into more than `k` classes, and merge some between sweeps.

    `merge` ends with `k` classes. `quick` leaves the last merges to `narrow`.
    """
    stages, swept = _SCHEDULES[search], 0
    sizes = [min(_widened(k, stage.classes), problem.words) for stage in stages]
    clusters = _shuffled_round_robin(problem, sizes[0], np.random.default_rng(seed), fixed=sizes[0])
    clusters[_FIRST_WORDS * k + 1 :] = UNPLACED
    partition = Partition(problem, clusters, sizes[0])
    with progress(f"Clustering {language} into {k}", len(stages)) as advance:
        for size, stage in zip(sizes, stages, strict=True):
            words = max(_FIRST_WORDS * k, int(stage.share * problem.words))
            if words > swept or stage.classes < stages[0].classes:
                partition, swept = merge_down(partition, size)[0], words
                _sweep_until_stable(partition, stage.sweeps, words)
            advance(1)
    return partition.clusters()


def narrow(joint: Joint, start: Mapping[str, Ids], k: int) -> dict[str, Ids]:
    """End the quick search with any bilingual term: sweep, merge down to `k`, and sweep again."""
    clusters = dict(start)
    with progress(f"Merging the classes of {', '.join(start)} down to {k}"):
        for language in clusters:
            partition = joint.partition(language, clusters, int(clusters[language].max()) + 1)
            partition.sweep()
            partition, _ = merge_down(partition, k)
            partition.sweep()
            clusters[language] = partition.clusters()
    return clusters


def join(joint: Joint, start: Mapping[str, Ids], k: int, seed: int) -> dict[str, Ids]:
    """Optimise the languages jointly, starting from their monolingual classes.

    Tiny vocabularies also get random restarts: they are prone to local optima, and cheap to rerun.
    """
    random, problems = np.random.default_rng(seed), joint.problems
    restarts = _RESTART_WORDS // sum(problem.words for problem in problems.values())
    with progress(f"Clustering {', '.join(start)} jointly into {k}"):
        results = [_improve(joint, dict(start), k, random)]
        for _ in range(restarts):
            shuffled = {
                name: _shuffled_round_robin(problem, k, random, 0)
                for name, problem in problems.items()
            }
            results.append(_improve(joint, shuffled, k, random))
    return min(results, key=lambda each: joint.objective(each, k)) if restarts else results[0]


def _shuffled_round_robin(problem: Problem, k: int, random: np.random.Generator, fixed: int) -> Ids:
    """Round robin, shuffled after the first `fixed` words."""
    clusters = round_robin(problem, k)
    random.shuffle(clusters[fixed + 1 : problem.words + 1])
    return clusters


def _improve(
    joint: Joint, clusters: dict[str, Ids], k: int, random: np.random.Generator
) -> dict[str, Ids]:
    _round(joint, clusters, k)
    for language in clusters:
        clusters[language] = _split_and_merge(joint.partition(language, clusters, k), random)
    for _ in range(_JOINT_SWEEPS):
        if _round(joint, clusters, k)[1] < _LEAST_GAIN:
            break
    return clusters


def _round(joint: Joint, clusters: dict[str, Ids], k: int) -> tuple[int, float]:
    """Sweep each language once. Returns the number of moves, and their gain in nats."""
    all_moved, all_gain = 0, 0.0
    for language in clusters:
        partition = joint.partition(language, clusters, k)
        moved, gain = partition.sweep()
        clusters[language] = partition.clusters()
        all_moved, all_gain = all_moved + moved, all_gain + gain / partition.tokens
    return all_moved, all_gain


def _sweep_until_stable(partition: Partition, sweeps: int, words: int | None = None) -> None:
    for _ in range(sweeps):
        placing = partition.clusters()[1 : (words or partition.problem.words) + 1] == UNPLACED
        if partition.sweep(words)[1] < _LEAST_GAIN * partition.tokens and not placing.any():
            break


def _split_and_merge(partition: Partition, random: np.random.Generator) -> Ids:
    """Split each class in two at random, sweep, and merge back. Keep the result if it is better.

    Moving single words cannot regroup whole classes to match another language's.
    """
    before = partition.clusters()
    clusters, words = before.copy(), slice(1, partition.problem.words + 1)
    coins = random.integers(2, size=partition.problem.words)
    halves = 2 * clusters[words] + coins * (clusters[words] < _MOST_SURPLUS)
    used, clusters[words] = np.unique(halves, return_inverse=True)
    trial = Partition(partition.problem, clusters, len(used))
    _sweep_until_stable(trial, 2)
    trial, _ = merge_down(trial, partition.k)
    _sweep_until_stable(trial, 1)
    return trial.clusters() if trial.score() > partition.score() else before
