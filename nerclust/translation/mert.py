"""Minimum error rate training (Och 2003): the weights whose best candidates have the most BLEU."""

from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Floats, Ints
from nerclust.compiled.jit import kernel, vector_kernel
from nerclust.translation.bleu import bleu

_LEAST_GAIN = 1e-3  # BLEU
_BEYOND = 0.1  # how far to go into a stretch of the line that has no other end
_NARROWEST = 1e-9  # A stretch below this is rounding, between crossings that coincide.


class NBestLists(NamedTuple):
    """Sentence `s` has the candidates `starts[s]` to `starts[s + 1]`, at least one."""

    starts: Ints
    features: Floats
    statistics: Ints


def optimize(
    n_best: NBestLists, weights: Floats, random: np.random.Generator
) -> tuple[Floats, float]:
    """Climb along the axes and as many random directions, until none helps.

    Returns weights whose sizes sum to 1, and their BLEU. A feature that never varies keeps its own.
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
    """The distance along `direction` with the highest BLEU, and that BLEU. It is exact.

    Each candidate's score is a straight line, so a sentence's best changes only at the corners of
    their upper envelope.
    """
    heights, slopes, corners = np.empty((3, len(n_best.features)))
    firsts = np.empty(len(n_best.starts) - 1, np.int64)
    changes = np.empty((len(corners), 2), np.int64)
    _project(n_best.features, weights, direction, heights, slopes)
    found = _envelopes(n_best.starts, heights, slopes, firsts, corners, changes)
    order = np.argsort(corners[:found], kind="stable")
    old, new = changes[order].T
    steps = np.vstack(
        [n_best.statistics[firsts].sum(axis=0), n_best.statistics[new] - n_best.statistics[old]]
    )
    inner = corners[order]
    outer = inner.min(initial=0) - 2 * _BEYOND, inner.max(initial=0) + 2 * _BEYOND
    bounds = np.concatenate([outer[:1], inner, outer[1:]])
    scores = np.where(np.diff(bounds) > _NARROWEST, bleu(np.cumsum(steps, axis=0)), -1)
    middles = (bounds[:-1] + bounds[1:]) / 2
    tied = np.flatnonzero(scores == scores.max())
    return float(middles[tied[np.abs(middles[tied]).argmin()]]), float(scores.max())


@vector_kernel
def _project(
    features: Floats, weights: Floats, direction: Floats, heights: Floats, slopes: Floats
) -> None:
    for candidate in range(len(features)):
        height, slope = 0.0, 0.0
        for feature in range(len(weights)):
            height += features[candidate, feature] * weights[feature]
            slope += features[candidate, feature] * direction[feature]
        heights[candidate], slopes[candidate] = height, slope


@kernel
def _envelopes(
    starts: Ints, heights: Floats, slopes: Floats, firsts: Ints, corners: Floats, changes: Ints
) -> int:
    """Walk each envelope from the left. Writes its first line, and each corner with its two."""
    found = 0
    for sentence in range(len(firsts)):
        top = starts[sentence]
        for line in range(top, starts[sentence + 1]):
            rise = slopes[line] - slopes[top]
            if rise < -_NARROWEST or (rise <= _NARROWEST and heights[line] > heights[top]):
                top = line
        firsts[sentence] = top
        while True:
            following, nearest = top, np.inf
            for line in range(starts[sentence], starts[sentence + 1]):
                rise = slopes[line] - slopes[top]
                if rise > _NARROWEST and heights[top] - heights[line] < nearest * rise:
                    following, nearest = line, (heights[top] - heights[line]) / rise
            if following == top:
                break
            corners[found], changes[found, 0], changes[found, 1] = nearest, top, following
            top, found = following, found + 1
    return found
