"""Sum the weights of each token's features for tagging, once for each word type where possible."""

import numpy as np

from nerclust.compiled.arrays import Ids, Singles
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import helper, kernel
from nerclust.compiled.simd import (
    LANES,
    Vector,
    fill,
    load,
    store,
)
from nerclust.features.matrix import NO_FEATURE, FeatureMatrix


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
                    value = (
                        matrix.token_values[entry] if len(matrix.token_values) else np.float32(1)
                    )
                    total = _add_weighted(
                        total, states, matrix.token_features[entry], column, value
                    )
                store(scores, token, column, total)
