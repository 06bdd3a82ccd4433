"""Viterbi and forward-backward for a linear-chain CRF (Lafferty et al. 2001).

Every matrix here has a column for each label, and is padded to whole vectors.
"""

from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Singles
from nerclust.compiled.jit import helper, kernel
from nerclust.compiled.simd import (
    LANES,
    aligned_zeros,
    exp,
    fill,
    lane_max,
    lane_sum,
    load,
    maximum,
    store,
)

FORBIDDEN = -1e9  # the weight of a transition that must not occur, and of one to a padding column
# These floors keep every product far from underflow, and from denormal numbers, which are slow.
_LEAST_SCORE = -30
_LEAST_SHARE = 1e-11
_LEAST_SCALE = 1e-200
NO_LABEL = -1
_f32 = np.float32


class Weights(NamedTuple):
    states: Singles  # a row for each feature
    transitions: Singles  # a row for each label before, and a last one for the sentence's start


class Lattice(NamedTuple):
    """Working space for one sentence. The first three have a row for each token."""

    forward: Singles
    backward: Singles
    onward: Singles  # `backward` without the token itself
    factors: Singles  # the transitions, exponentiated
    transposed: Singles  # the same, with a row for each label after


def new_lattice(tokens: int, labels: int) -> Lattice:
    """For sentences of up to so many tokens."""
    rows = aligned_zeros(3 * tokens + 2 * labels + 1, labels)
    forward, backward, onward = (
        rows[:tokens],
        rows[tokens : 2 * tokens],
        rows[2 * tokens : 3 * tokens],
    )
    return Lattice(forward, backward, onward, rows[3 * tokens : -labels], rows[-labels:])


@helper
def _row_max(matrix: Singles, row: int) -> np.float32:
    best = load(matrix, row, 0)
    for column in range(LANES, matrix.shape[1], LANES):
        best = maximum(best, load(matrix, row, column))
    return lane_max(best)


@helper
def _normalize(matrix: Singles, row: int) -> np.float32:
    """Scale a row to a sum of 1, and return its former sum."""
    totals = fill(1e-37)
    for column in range(0, matrix.shape[1], LANES):
        totals = totals + load(matrix, row, column)
    total = lane_sum(totals)
    for column in range(0, matrix.shape[1], LANES):
        share = load(matrix, row, column) * (_f32(1) / total)
        store(matrix, row, column, maximum(share, _LEAST_SHARE))
    return total


@helper
def exponentiate_transitions(transitions: Singles, lattice: Lattice) -> np.float32:
    """Return the largest weight, which the factors are relative to."""
    labels, best = len(transitions) - 1, _f32(FORBIDDEN)
    for label in range(labels + 1):
        best = max(best, _row_max(transitions, label))
    for label in range(labels + 1):
        for column in range(0, transitions.shape[1], LANES):
            factor = exp(maximum(load(transitions, label, column) - best, _LEAST_SCORE - 1))
            store(lattice.factors, label, column, maximum(factor - np.exp(_LEAST_SCORE), 0))
    for before in range(labels):
        for after in range(labels):
            lattice.transposed[after, before] = lattice.factors[before, after]
    return best


@kernel
def forward_backward(scores: Singles, lattice: Lattice) -> float:
    """Replace a sentence's scores by its marginals, and return log Z, given the factors.

    Each row is scaled to a sum of 1 (Rabiner 1989). A row of `backward` includes its own token.
    Each direction waits for its last step, so the two take their steps together.
    """
    forward, backward, onward, factors, transposed = lattice
    (length, width), labels, log_z, scale = scores.shape, len(transposed), 0.0, 1.0
    for token in range(length):
        best = _row_max(scores, token)
        log_z += float(best)
        for column in range(0, width, LANES):
            emission = exp(maximum(load(scores, token, column) - best, _LEAST_SCORE))
            store(scores, token, column, emission)
    for early in range(length):
        late = length - 1 - early
        before, after = np.uint64(early - 1), np.uint64(late + 1)
        for column in range(0, width, LANES):
            arriving = fill(0) if early else load(factors, labels, column)
            leaving = fill(0 if early else 1)
            for label in range(np.uint64(labels if early else 0)):
                arriving = arriving + load(factors, label, column) * forward[before, label]
                leaving = leaving + load(transposed, label, column) * backward[after, label]
            store(forward, early, column, arriving * load(scores, early, column))
            store(backward, late, column, leaving * load(scores, late, column))
            store(onward, late, column, leaving)
        scale *= float(_normalize(forward, early))
        _normalize(backward, late)
        if not _LEAST_SCALE < scale < 1 / _LEAST_SCALE:
            log_z, scale = log_z + np.log(scale), 1.0
    for token in range(length):
        for column in range(0, width, LANES):
            store(scores, token, column, load(onward, token, column) * load(forward, token, column))
        _normalize(scores, token)
    return float(log_z + np.log(scale))


@helper
def _viterbi(scores: Singles, transitions: Singles, best: Singles, path: Ids) -> None:
    """Fill `path` with the best labels. Of equally good ones, the first wins."""
    labels = len(transitions) - 1
    for token in range(len(path)):
        # Only differences count, and small numbers keep their precision in a long sentence.
        lead = _row_max(best, token - 1) if token else _f32(0)
        for column in range(0, transitions.shape[1], LANES):
            arriving = fill(4 * FORBIDDEN) if token else load(transitions, labels, column)
            for before in range(np.uint64(labels if token else 0)):
                path_score = load(transitions, before, column) + best[np.uint64(token - 1), before]
                arriving = maximum(arriving, path_score)
            store(best, token, column, arriving - lead + load(scores, token, column))
    for token in range(len(path) - 1, -1, -1):
        winner, highest = 0, _f32(-np.inf)
        for label in range(labels):
            total = best[token, label]
            if token < len(path) - 1:
                total += transitions[label, np.uint32(path[token + 1])]
            if total > highest:
                winner, highest = label, total
        path[token] = winner


@kernel
def decode(
    sentence_starts: Ints,
    scores: Singles,
    transitions: Singles,
    lattice: Lattice,
    path: Ids,
    marginals: bool,
    dull: int,
) -> None:
    """Fill in `path`, unless it is empty. With `marginals`, these replace the scores.

    A sentence whose path has only the label `dull` gets none.
    """
    exponentiate_transitions(transitions, lattice)
    for sentence in range(len(sentence_starts) - 1):
        first, stop = sentence_starts[sentence], sentence_starts[sentence + 1]
        _viterbi(scores[first:stop], transitions, lattice.forward, path[first:stop])
        is_dull = len(path) > 0
        for label in path[first:stop]:
            is_dull &= label == dull
        if marginals and not is_dull:
            forward_backward(scores[first:stop], lattice)
