"""The inner loops of a linear-chain CRF (Lafferty et al. 2001): decoding, and training by AdaGrad.

Every matrix here has a column for each label, and is padded to whole vectors.
"""

from typing import Any, NamedTuple

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Singles
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import SCRAMBLE, helper, kernel
from nerclust.compiled.simd import (
    LANES,
    Vector,
    exp,
    fill,
    lane_max,
    lane_sum,
    load,
    maximum,
    store,
)
from nerclust.features.matrix import NO_FEATURE, FeatureMatrix, TokenFeatures, gather

FORBIDDEN = -1e9  # the weight of a transition that must not occur, and of one to a padding column
UNLABELLED = -1  # as a token's gold label
# These floors keep every product far from underflow, and from denormal numbers, which are slow.
_LEAST_SCORE = -30
_LEAST_SHARE = 1e-11
_f32 = np.float32


class Weights(NamedTuple):
    states: Singles  # a row for each feature
    transitions: Singles  # a row for each label before, and a last one for the sentence's start


class Lattice(NamedTuple):
    """Working space for one sentence. The first two have a row for each token."""

    forward: Singles
    backward: Singles
    factors: Singles  # the transitions, exponentiated
    transposed: Singles  # the same, with a row for each label after


class Optimizer(NamedTuple):
    rate: float
    least_gradient: float  # A token whose gradient is shorter than this is not learned from.
    costs: Singles  # for each gold label, what softmax-margin adds to the score of each label
    state_squares: Singles  # for each row of weights, the sum of its squared gradients
    transition_squares: Singles
    gradient: Singles  # working space, shaped as the transitions
    scores: Singles  # working space, with two rows for each token of a sentence
    keep: Singles  # the probability that dropout keeps a feature
    random: Ints  # one number, the state of dropout's generator


@helper
def _score(states: Singles, features: TokenFeatures, scores: Singles) -> None:
    for token in range(len(scores)):
        first, stop = np.uint64(features.starts[token]), np.uint64(features.starts[token + 1])
        for column in range(0, states.shape[1], LANES):
            total = fill(0)
            for entry in range(first, stop):
                total = total + load(states, features.ids[entry], column) * features.values[entry]
            store(scores, token, column, total)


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
def _exponentiate_transitions(transitions: Singles, lattice: Lattice) -> np.float32:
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
def _forward_backward(scores: Singles, lattice: Lattice) -> float:
    """Replace a sentence's scores by its marginals, and return log Z, given the factors.

    Each row is scaled to a sum of 1 (Rabiner 1989). A row of `backward` includes its own token.
    """
    forward, backward, factors, transposed = lattice
    (length, width), labels, log_z = scores.shape, len(transposed), 0.0
    for token in range(length):
        best = _row_max(scores, token)
        for column in range(0, width, LANES):
            emission = exp(maximum(load(scores, token, column) - best, _LEAST_SCORE))
            arriving = fill(0) if token else load(factors, labels, column)
            for before in range(labels if token else 0):
                arriving = arriving + load(factors, before, column) * forward[token - 1, before]
            store(scores, token, column, emission)
            store(forward, token, column, arriving * emission)
        log_z += best + np.log(_normalize(forward, token))
    for token in range(length - 1, -1, -1):
        is_last = token == length - 1
        for column in range(0, width, LANES):
            leaving = fill(1 if is_last else 0)
            for after in range(0 if is_last else labels):
                leaving = leaving + load(transposed, after, column) * backward[token + 1, after]
            store(backward, token, column, leaving * load(scores, token, column))
            store(scores, token, column, leaving * load(forward, token, column))
        _normalize(backward, token)
        _normalize(scores, token)
    return log_z


@helper
def _viterbi(scores: Singles, transitions: Singles, best: Singles, path: Ids) -> None:
    """Fill `path` with the best labels. Of equally good ones, the first wins."""
    labels = len(transitions) - 1
    for token in range(len(path)):
        # Only differences count, and small numbers keep their precision in a long sentence.
        lead = _row_max(best, token - 1) if token else _f32(0)
        for column in range(0, transitions.shape[1], LANES):
            arriving = fill(4 * FORBIDDEN) if token else load(transitions, labels, column)
            for before in range(labels if token else 0):
                path_score = load(transitions, before, column) + best[token - 1, before]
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
def score_words(word_features: Ids, slots: Ids, states: Singles, word_scores: Singles) -> None:
    """Sum the weights of each word type's features, into a row for each of its offsets.

    `slots` says which of a word's rows each column of `word_features` adds to.
    """
    rows = len(word_scores) // len(word_features)
    for word in range(len(word_features)):
        for feature in word_features[min(word + 1, len(word_features) - 1)]:
            prefetch(states, feature * states.shape[1])
        for entry in range(len(slots)):
            feature, row = word_features[word, entry], word * rows + slots[entry]
            for column in range(0, states.shape[1] * (feature != NO_FEATURE), LANES):
                total = load(word_scores, row, column) + load(states, feature, column)
                store(word_scores, row, column, total)


@kernel
def score_vectors(
    vectors: Singles, features: Ids, slots: Ids, states: Singles, word_scores: Singles
) -> None:
    """Add the dense features to `score_words`. `slots` is for the three rows of `features`."""
    rows = len(word_scores) // len(vectors)
    for word in range(len(vectors)):
        for column in range(0, states.shape[1], LANES):
            before, own, after = fill(0), fill(0), fill(0)
            for at in range(vectors.shape[1]):
                before = _add_weighted(before, states, features[0, at], column, vectors[word, at])
                own = _add_weighted(own, states, features[1, at], column, vectors[word, at])
                after = _add_weighted(after, states, features[2, at], column, vectors[word, at])
            for slot, total in (slots[0], before), (slots[1], own), (slots[2], after):
                row = word * rows + slot
                store(word_scores, row, column, load(word_scores, row, column) + total)


@helper
def _add_weighted(
    total: Vector, states: Singles, feature: int, column: int, value: np.float32
) -> Vector:
    return total if feature == NO_FEATURE else total + load(states, feature, column) * value


@kernel
def score_tokens(
    matrix: FeatureMatrix, offsets: Ids, word_scores: Singles, states: Singles, scores: Singles
) -> None:
    """Score each label of each token, from `score_words` and the token's own features."""
    for sentence in range(len(matrix.sentence_starts) - 1):
        first, stop = matrix.sentence_starts[sentence], matrix.sentence_starts[sentence + 1]
        for word in matrix.words[first:stop]:
            size = len(offsets) * states.shape[1]
            for at in range(word * size, (word + 1) * size, LANES):
                prefetch(word_scores, at)
        for token in range(first, stop):
            for column in range(0, states.shape[1], LANES):
                total = fill(0)
                for slot in range(len(offsets)):
                    if first <= token + offsets[slot] < stop:
                        row = matrix.words[token + offsets[slot]] * len(offsets) + slot
                        total = total + load(word_scores, row, column)
                for entry in range(matrix.token_starts[token], matrix.token_starts[token + 1]):
                    value = matrix.token_values[entry] if len(matrix.token_values) else _f32(1)
                    total = _add_weighted(
                        total, states, matrix.token_features[entry], column, value
                    )
                store(scores, token, column, total)


@kernel
def decode(
    sentence_starts: Ints,
    scores: Singles,
    transitions: Singles,
    lattice: Lattice,
    path: Ids,
    marginals: bool,
) -> None:
    """Fill in the best label of each token. With `marginals`, these replace the scores."""
    _exponentiate_transitions(transitions, lattice)
    for sentence in range(len(sentence_starts) - 1):
        first, stop = sentence_starts[sentence], sentence_starts[sentence + 1]
        _viterbi(scores[first:stop], transitions, lattice.forward, path[first:stop])
        if marginals:
            _forward_backward(scores[first:stop], lattice)


@helper
def _drop_out(features: TokenFeatures, length: int, states: Singles, optimizer: Optimizer) -> None:
    """Remove features at random, scale up the others, and start to load their weights."""
    ids, values, starts = features
    random, kept, first = optimizer.random[0], np.uint64(0), np.uint64(0)
    for token in range(length):
        stop = np.uint64(starts[token + 1])
        for entry in range(first, stop):
            random = random * SCRAMBLE + 1
            feature = ids[kept] = ids[entry]
            keep = optimizer.keep[np.uint32(feature)]
            values[kept] = values[entry] / keep
            kept += np.uint64(_f32(np.int32(random >> 40 & 0xFFFFFF)) < keep * _f32(1 << 24))
        starts[token + 1], first = kept, stop
    optimizer.random[0] = random
    for feature in ids[:kept]:
        for column in range(0, states.shape[1], LANES):
            prefetch(states, feature * states.shape[1] + column)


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
    forward, backward, factors, transposed = lattice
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
    log_z = _forward_backward(allowed, lattice)
    for token in range(len(gold)):
        _descend(marginals, token, allowed, token, _f32(1))
        if token:
            _add_pairs(lattice, token, -1, optimizer.gradient)
    return log_z


@helper
def _update_transitions(transitions: Singles, optimizer: Optimizer) -> None:
    """The start keeps its weights of 0: a token's features say whether it is the first."""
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
    matrix: FeatureMatrix,
    labels: Ids,
    sentences: Ints,
    weights: Weights,
    optimizer: Optimizer,
    features: TokenFeatures,
    lattice: Lattice,
) -> float:
    """Take a step for each of `sentences`, whose tokens have these `labels`. Return their loss."""
    loss = 0.0
    for sentence in sentences:
        first, stop = matrix.sentence_starts[sentence], matrix.sentence_starts[sentence + 1]
        gold, before, is_partial = labels[first:stop], len(weights.transitions) - 1, False
        scores, copy = optimizer.scores[: len(gold)], optimizer.scores[len(gold) : 2 * len(gold)]
        gather(matrix, first, stop, features)
        _drop_out(features, len(gold), weights.states, optimizer)
        _score(weights.states, features, scores)
        gold_score = 0.0
        for token in range(len(gold)):
            is_partial |= gold[token] == UNLABELLED
            if gold[token] != UNLABELLED:
                _descend(scores, token, optimizer.costs, gold[token], _f32(-1))
                gold_score += scores[token, gold[token]] + weights.transitions[before, gold[token]]
                before = gold[token]
        for token in range(len(gold) * is_partial):
            for column in range(0, scores.shape[1], LANES):
                store(copy, token, column, load(scores, token, column))
        largest = _exponentiate_transitions(weights.transitions, lattice)
        loss += _forward_backward(scores, lattice)
        if is_partial:
            loss -= _subtract_partial_gold(gold, scores, copy, lattice, optimizer)
        else:
            loss -= gold_score - len(gold) * float(largest)
            _subtract_gold(gold, scores, lattice, optimizer)
        _update_transitions(weights.transitions, optimizer)
        _update_states(weights.states, features, scores, optimizer)
    return loss
