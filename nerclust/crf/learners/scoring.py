"""Sum the weights of each token's features for tagging, once for each word type where possible.

Feature `f` has row `f + 1` of `states`, and `NO_FEATURE` a row of zeros. A branch on whether a
feature is known would often be mispredicted.
"""

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Signed, Singles
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import kernel
from nerclust.compiled.simd import LANES, fill, load, store
from nerclust.features.matrix import DENSE_UNIT, FeatureMatrix


@kernel
def score_words(word_features: Ids, bounds: Ints, states: Singles, word_scores: Singles) -> None:
    """Sum the weights of each word type's features, into a row for each of its offsets.

    Its row `n` is for the columns of `word_features` from `bounds[n]` to `bounds[n + 1]`.
    """
    rows = len(bounds) - 1
    for word in range(len(word_features)):
        for feature in word_features[min(word + 2, len(word_features) - 1)]:
            prefetch(states, (feature + 1) * states.shape[1])
        for row in range(rows):
            for column in range(0, states.shape[1], LANES):
                total = fill(0)
                for entry in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
                    total = total + load(states, word_features[word, entry] + 1, column)
                store(word_scores, word * rows + row, column, total)


@kernel
def score_vectors(
    vectors: Singles, features: Ids, slot: int, states: Singles, word_scores: Singles
) -> None:
    """Add dense features to each word's row `slot`. Four words share each load of a weight."""
    rows, last = len(word_scores) // len(vectors), len(vectors) - 1
    for a in range(0, len(vectors), 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        for column in range(0, states.shape[1], LANES):
            first, second, third, fourth = fill(0), fill(0), fill(0), fill(0)
            for at in range(vectors.shape[1]):
                weights = load(states, features[at] + 1, column)
                first, second = first + weights * vectors[a, at], second + weights * vectors[b, at]
                third, fourth = third + weights * vectors[c, at], fourth + weights * vectors[d, at]
            totals = first, second, third, fourth
            for word in range(a, d + 1):
                row = word * rows + slot
                store(word_scores, row, column, load(word_scores, row, column) + totals[word - a])


@kernel
def score_tokens(
    matrix: FeatureMatrix, offsets: Ids, word_scores: Singles, states: Singles, scores: Singles
) -> None:
    """Score each label of each token, from `score_words` and the token's own features."""
    starts, features, values = matrix.token_starts, matrix.token_features, matrix.token_values
    for sentence in range(len(matrix.sentence_starts) - 1):
        first, stop = matrix.sentence_starts[sentence], matrix.sentence_starts[sentence + 1]
        size = len(offsets) * states.shape[1]
        for token in range(first, stop):
            for at in range(matrix.words[token] * size, (matrix.words[token] + 1) * size, LANES):
                prefetch(word_scores, at)
        for entry in range(starts[first], starts[stop]):
            prefetch(states, (features[entry] + 1) * states.shape[1])
        for token in range(first, stop):
            for column in range(0, states.shape[1], LANES):
                total = fill(0)
                for slot in range(len(offsets)):
                    if first <= token + offsets[slot] < stop:
                        row = matrix.words[token + offsets[slot]] * len(offsets) + slot
                        total = total + load(word_scores, row, column)
                for entry in range(np.uint64(starts[token]), np.uint64(starts[token + 1])):
                    value = values[entry] if len(values) else np.float32(1)
                    total = total + load(states, features[entry] + 1, column) * value
                store(scores, token, column, total)


@kernel
def score_dense(dense: Signed, features: Ids, states: Singles, scores: Singles) -> None:
    """Add each token's own dense features, of which most may be 0."""
    for token in range(len(dense)):
        bits = np.int8(0)
        for value in dense[token]:
            bits |= value
        for at in range(len(features) if bits else 0):
            if dense[token, at]:
                share = dense[token, at] * np.float32(DENSE_UNIT)
                for column in range(0, states.shape[1], LANES):
                    weights = load(states, features[at] + 1, column)
                    store(scores, token, column, load(scores, token, column) + weights * share)
