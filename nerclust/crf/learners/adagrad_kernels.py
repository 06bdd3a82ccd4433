"""Train a linear-chain CRF by AdaGrad (Duchi et al. 2011). Matrices are as in lattice.py."""

from typing import Any, NamedTuple

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Mask, Singles
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import helper, kernel
from nerclust.compiled.simd import (
    LANES,
    fill,
    lane_sum,
    load,
    store,
)
from nerclust.crf.learners.lattice import (
    FORBIDDEN,
    Lattice,
    Weights,
    exponentiate_transitions,
    forward_backward,
)
from nerclust.features.matrix import TokenFeatures

UNLABELLED = -1  # as a token's gold label
_AHEAD = 128  # features
_f32 = np.float32


class Optimizer(NamedTuple):
    """The settings and the state of one training."""

    rate: float
    least_gradient: float  # A token whose gradient is shorter than this is not learned from.
    costs: Singles  # for each gold label, what softmax-margin adds to the score of each label
    state_squares: Singles  # for each row of weights, the sum of its squared gradients
    transition_squares: Singles
    gradient: Singles  # working space, shaped as the transitions
    scores: Singles  # working space, with two rows for each token of a sentence


@helper
def _score(states: Singles, features: TokenFeatures, scores: Singles) -> None:
    """Most rows of weights are far from the cache, so they are asked for long before their turn."""
    last = np.uint64(len(features.ids) - 1)
    for token in range(len(scores)):
        first, stop = np.uint64(features.starts[token]), np.uint64(features.starts[token + 1])
        for column in range(0, states.shape[1], LANES):
            total = fill(0)
            for entry in range(first, stop):
                later = features.ids[min(entry + np.uint64(_AHEAD), last)]
                prefetch(states, later * states.shape[1] + column)
                total = total + load(states, features.ids[entry], column) * features.values[entry]
            store(scores, token, column, total)


@helper
def _squared_norm(matrix: Singles, row: int) -> np.float32:
    squares = fill(0)
    for column in range(0, matrix.shape[1], LANES):
        squares = squares + load(matrix, row, column) * load(matrix, row, column)
    return lane_sum(squares)


@helper
def _descend(weights: Singles, row: Any, gradient: Singles, source: int, step: np.float32) -> None:
    for column in range(0, weights.shape[1], LANES):
        moved = load(weights, row, column) - load(gradient, source, column) * step
        store(weights, row, column, moved)


@helper
def _add_pairs(lattice: Lattice, token: int, sign: float, gradient: Singles) -> None:
    """Add the marginals of the transitions into a token, from the last forward-backward pass."""
    forward, backward, _, factors, transposed = lattice
    totals = fill(1e-37)
    for column in range(0, factors.shape[1], LANES):
        for before in range(len(transposed)):
            ahead = load(factors, before, column) * load(backward, token, column)
            totals = totals + ahead * forward[token - 1, before]
    scale = _f32(sign) / lane_sum(totals)
    for column in range(0, factors.shape[1], LANES):
        for before in range(len(transposed)):
            ahead = load(factors, before, column) * load(backward, token, column)
            pair = ahead * (forward[token - 1, before] * scale)
            store(gradient, before, column, load(gradient, before, column) + pair)


@helper
def _subtract_gold(gold: Ids, marginals: Singles, lattice: Lattice, optimizer: Optimizer) -> None:
    """Turn the marginals into the gradient of the scores, and fill in that of the transitions."""
    for token in range(1, len(gold)):
        missing = 2 - marginals[token - 1, gold[token - 1]] - marginals[token, gold[token]]
        if missing >= optimizer.least_gradient:
            _add_pairs(lattice, token, 1, optimizer.gradient)
            optimizer.gradient[gold[token - 1], gold[token]] -= 1
    for token in range(len(gold)):
        marginals[token, gold[token]] -= 1


@kernel
def _subtract_partial_gold(
    gold: Ids, marginals: Singles, allowed: Singles, lattice: Lattice, optimizer: Optimizer
) -> float:
    """The same for the likelihood of all paths that agree with the known labels (Tsuboi et al.
    2008). `allowed` comes as the scores. Returns log Z of those paths.
    """
    for token in range(1, len(gold)):
        _add_pairs(lattice, token, 1, optimizer.gradient)
    for token in range(len(gold)):
        if gold[token] != UNLABELLED:
            score = allowed[token, gold[token]]
            for column in range(0, allowed.shape[1], LANES):
                store(allowed, token, column, fill(FORBIDDEN))
            allowed[token, gold[token]] = score
    log_z = forward_backward(allowed, lattice)
    for token in range(len(gold)):
        _descend(marginals, token, allowed, token, _f32(1))
        if token:
            _add_pairs(lattice, token, -1, optimizer.gradient)
    return log_z


@helper
def _update_transitions(transitions: Singles, optimizer: Optimizer) -> None:
    """Take a step for the transitions. The start keeps its 0, as features mark a first token."""
    gradient = optimizer.gradient
    for label in range(len(gradient)):
        optimizer.transition_squares[label] += _squared_norm(gradient, label)
        step = _f32(optimizer.rate) / np.sqrt(optimizer.transition_squares[label])
        _descend(transitions, label, gradient, label, step)
        for column in range(0, transitions.shape[1], LANES):
            store(gradient, label, column, fill(0))


@helper
def _update_states(
    states: Singles, features: TokenFeatures, gradient: Singles, optimizer: Optimizer
) -> None:
    squares, rate = optimizer.state_squares, _f32(optimizer.rate)
    for token in range(len(gradient)):
        norm = _squared_norm(gradient, token)
        if norm < optimizer.least_gradient**2:
            continue
        for entry in range(
            np.uint64(features.starts[token]), np.uint64(features.starts[token + 1])
        ):
            feature, value = np.uint32(features.ids[entry]), features.values[entry]
            squares[feature] += value * value * norm
            _descend(states, feature, gradient, token, rate * value / np.sqrt(squares[feature]))


@kernel
def learn(
    sentence_starts: Ints,
    labels: Ids,
    sentences: Ints,
    listed: TokenFeatures,
    weights: Weights,
    optimizer: Optimizer,
    lattice: Lattice,
) -> float:
    """Take a step for each of `sentences`, whose tokens have these `labels`. Return their loss.

    `listed` has the features of just those sentences.
    """
    loss, done = 0.0, 0
    for sentence in sentences:
        first, stop = sentence_starts[sentence], sentence_starts[sentence + 1]
        gold, before, is_partial = labels[first:stop], len(weights.transitions) - 1, False
        scores, copy = optimizer.scores[: len(gold)], optimizer.scores[len(gold) : 2 * len(gold)]
        features, done = (
            TokenFeatures(listed.ids, listed.values, listed.starts[done:]),
            done + len(gold),
        )
        _score(weights.states, features, scores)
        gold_score = 0.0
        for token in range(len(gold)):
            is_partial |= gold[token] == UNLABELLED
            if gold[token] != UNLABELLED:
                _descend(scores, token, optimizer.costs, gold[token], _f32(-1))
                gold_score += scores[token, gold[token]] + weights.transitions[before, gold[token]]
                before = gold[token]
        if is_partial:
            for token in range(len(gold)):
                for column in range(0, scores.shape[1], LANES):
                    store(copy, token, column, load(scores, token, column))
        largest = exponentiate_transitions(weights.transitions, lattice)
        loss += forward_backward(scores, lattice)
        if is_partial:
            loss -= _subtract_partial_gold(gold, scores, copy, lattice, optimizer)
        else:
            loss -= gold_score - len(gold) * float(largest)
            _subtract_gold(gold, scores, lattice, optimizer)
        _update_transitions(weights.transitions, optimizer)
        _update_states(weights.states, features, scores, optimizer)
    return loss


@kernel
def find_strong(states: Singles, least: np.float32, is_strong: Mask) -> None:
    """Mark the rows that have a weight of at least this size."""
    for row in range(len(states)):
        found = False
        for column in range(states.shape[1]):
            found |= abs(states[row, column]) >= least
        is_strong[row] = found
