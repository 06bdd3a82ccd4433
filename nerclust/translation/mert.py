"""Minimum error rate training (Och 2003): maximise the BLEU of the 1-best over n-best lists."""

from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Floats, Ints
from nerclust.compiled.jit import kernel, vector_kernel
from nerclust.translation.bleu import bleu

_LEAST_GAIN = 1e-3  # BLEU
_UNBOUNDED_STEP = 0.1  # how far the line search steps into an unbounded interval
_EPSILON = 1e-9  # A narrower interval is rounding error between coinciding breakpoints.


class NBestLists(NamedTuple):
    """Sentence `s` has the candidates `starts[s]` to `starts[s + 1]`, at least one."""

    starts: Ints
    features: Floats
    statistics: Ints


def optimize(
    n_best: NBestLists, weights: Floats, random: np.random.Generator
) -> tuple[Floats, float]:
    """Run line searches along each axis and as many random directions, until none raises BLEU.

    Returns the L1-normalised weights and their BLEU. The weight of a feature that never varies
    within an n-best list is only rescaled.
    """
    firsts = np.repeat(n_best.features[n_best.starts[:-1]], np.diff(n_best.starts), axis=0)
    axes = np.eye(len(weights))[np.abs(n_best.features - firsts).max(axis=0) > 1e-9]
    best, gained = 0.0, True
    while gained:
        weights, gained = weights / np.abs(weights).sum(), False
        mixtures = random.normal(size=(len(axes), len(weights))) * axes.sum(axis=0)
        for direction in random.permutation(np.vstack([axes, mixtures])):
            distance, score = line_search(n_best, weights, direction)
            if score > best + _LEAST_GAIN:
                weights, best, gained = weights + distance * direction, score, True
    return weights / np.abs(weights).sum(), best


def line_search(n_best: NBestLists, weights: Floats, direction: Floats) -> tuple[float, float]:
    """Och's exact line search: return the best step along `direction`, and its BLEU.

    Each candidate's score is linear in the step, so a sentence's 1-best changes only at the
    breakpoints of the upper envelope of those lines.
    """
    intercepts, slopes, breakpoints = np.empty((3, len(n_best.features)))
    firsts = np.empty(len(n_best.starts) - 1, np.int64)
    changes = np.empty((len(breakpoints), 2), np.int64)
    _project(n_best.features, weights, direction, intercepts, slopes)
    found = _envelopes(n_best.starts, intercepts, slopes, firsts, breakpoints, changes)
    order = np.argsort(breakpoints[:found], kind="stable")
    old, new = changes[order].T
    steps = np.vstack(
        [n_best.statistics[firsts].sum(axis=0), n_best.statistics[new] - n_best.statistics[old]]
    )
    inner = breakpoints[order]
    outer = inner.min(initial=0) - 2 * _UNBOUNDED_STEP, inner.max(initial=0) + 2 * _UNBOUNDED_STEP
    bounds = np.concatenate([outer[:1], inner, outer[1:]])
    scores = np.where(np.diff(bounds) > _EPSILON, bleu(np.cumsum(steps, axis=0)), -1)
    middles = (bounds[:-1] + bounds[1:]) / 2
    tied = np.flatnonzero(scores == scores.max())
    return float(middles[tied[np.abs(middles[tied]).argmin()]]), float(scores.max())


@vector_kernel
def _project(
    features: Floats, weights: Floats, direction: Floats, intercepts: Floats, slopes: Floats
) -> None:
    for candidate in range(len(features)):
        intercept, slope = 0.0, 0.0
        for feature in range(len(weights)):
            intercept += features[candidate, feature] * weights[feature]
            slope += features[candidate, feature] * direction[feature]
        intercepts[candidate], slopes[candidate] = intercept, slope


@kernel
def _envelopes(
    starts: Ints,
    intercepts: Floats,
    slopes: Floats,
    firsts: Ints,
    breakpoints: Floats,
    changes: Ints,
) -> int:
    """Trace each sentence's upper envelope from the left, and return the number of breakpoints.

    `firsts` gets each sentence's leftmost 1-best, and `changes` the old and new 1-best at each of
    the `breakpoints`.
    """
    found = 0
    for sentence in range(len(firsts)):
        top = starts[sentence]
        for line in range(top, starts[sentence + 1]):
            rise = slopes[line] - slopes[top]
            if rise < -_EPSILON or (rise <= _EPSILON and intercepts[line] > intercepts[top]):
                top = line
        firsts[sentence] = top
        while True:
            following, nearest = top, np.inf
            for line in range(starts[sentence], starts[sentence + 1]):
                rise = slopes[line] - slopes[top]
                if rise > _EPSILON and intercepts[top] - intercepts[line] < nearest * rise:
                    following, nearest = line, (intercepts[top] - intercepts[line]) / rise
            if following == top:
                break
            breakpoints[found], changes[found, 0], changes[found, 1] = nearest, top, following
            top, found = following, found + 1
    return found
