"""The M-step: turn expected counts into translation probabilities."""

from typing import NamedTuple

import numpy as np

from nerclust.alignment.lexicon import FLOOR, Lexicon
from nerclust.alignment.spelling import signatures
from nerclust.compiled.arrays import Floats, Ids, Ints, Singles
from nerclust.compiled.jit import helper, kernel
from nerclust.io.executors import ThreadPool

_DIRICHLET = 0.01  # as in Dyer et al. 2013
_MIN_DICE = 0.5


class SpellingPrior(NamedTuple):
    """Identically spelled stems get `weight` pseudo-counts, and similar ones a fraction of that."""

    weight: float
    left: Ints  # each stem's character-bigram bit set, from `signatures`
    right: Ints


def spelling_prior(weight: float, left: list[str], right: list[str]) -> SpellingPrior | None:
    return SpellingPrior(float(weight), signatures(left), signatures(right)) if weight else None


def estimate(
    counts: Lexicon, prior: SpellingPrior | None, bayes: bool, least: float, pool: ThreadPool
) -> Lexicon:
    """Normalise `counts` in place, and drop the pairs that are below `least` in both directions.

    With `bayes`, variational Bayes stops rare words from acting as garbage collectors.
    """
    if prior:
        pool.on_each_thread(lambda thread: _add_prior(counts, prior, thread, pool.size))
    totals = np.zeros(len(counts.left_null)), np.zeros(len(counts.right_null))
    extra = _DIRICHLET if bayes else 0.0
    _add_up(counts, extra, *totals)
    pool.split_range(
        lambda _, first, last: _divide(counts, extra, *totals, first, last), len(counts.columns)
    )
    size = _prune(counts.starts, counts.columns, counts.values, least)
    nulls = (np.maximum(null / max(null.sum(), FLOOR), FLOOR) for null in counts[3:])
    return Lexicon(counts.starts, counts.columns[:size], counts.values[:size], *nulls)


@helper
def _bit_count(bits: int) -> int:
    bits -= bits >> 1 & 0x5555555555555555
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333)
    return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56


@kernel
def _add_prior(counts: Lexicon, prior: SpellingPrior, first: int, step: int) -> None:
    for stem in range(first, len(counts.starts) - 1, step):
        left = prior.left[stem]
        for entry in range(counts.starts[stem], counts.starts[stem + 1]):
            right = prior.right[counts.columns[entry]]
            shared, both = 2 * _bit_count(left & right), _bit_count(left) + _bit_count(right)
            if shared > _MIN_DICE * both:
                bonus = prior.weight * (shared / both - _MIN_DICE) / (1 - _MIN_DICE)
                counts.values[entry, 0] += bonus
                counts.values[entry, 1] += bonus


@kernel
def _add_up(counts: Lexicon, extra: float, left_totals: Floats, right_totals: Floats) -> None:
    for stem in range(len(left_totals)):
        total = 0.0
        for entry in range(np.uint64(counts.starts[stem]), np.uint64(counts.starts[stem + 1])):
            total += counts.values[entry, 0] + extra
            right_totals[np.uint32(counts.columns[entry])] += counts.values[entry, 1] + extra
        left_totals[stem] = total


@helper
def _bayes_ratio(count: float, total: float) -> float:
    """exp(digamma(count) - digamma(total)), by two recurrence steps and an asymptotic series."""
    exponent = (2 * total + 1) / (total * (total + 1)) - (2 * count + 1) / (count * (count + 1))
    if exponent < -21:
        return 0.0  # below the floor anyway
    top, bottom = count + 1.5, total + 1.5
    return float((top + 1 / (24 * top)) / (bottom + 1 / (24 * bottom)) * np.exp(exponent))


@kernel
def _divide(
    counts: Lexicon, extra: float, left_totals: Floats, right_totals: Floats, first: int, last: int
) -> None:
    stem = 0
    for entry in range(first, last):
        while counts.starts[stem + 1] <= entry:
            stem += 1
        totals = left_totals[stem], right_totals[counts.columns[entry]]
        for direction in range(2):
            count, total = counts.values[entry, direction] + extra, totals[direction]
            ratio = _bayes_ratio(count, total) if extra else count / total if count else 0.0
            counts.values[entry, direction] = max(ratio, FLOOR)


@kernel
def _prune(starts: Ints, columns: Ids, values: Singles, least: float) -> int:
    size, first = 0, 0
    for stem in range(1, len(starts)):
        for entry in range(first, starts[stem]):
            forward, backward = values[entry, 0], values[entry, 1]
            columns[size], values[size, 0], values[size, 1] = columns[entry], forward, backward
            size += max(forward, backward) >= least
        first, starts[stem] = starts[stem], size
    return size
