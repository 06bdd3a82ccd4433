"""Sum the weights of each token's features for tagging, once for each word type where possible.

Feature `f` has row `f + 1` of `states`, and `NO_FEATURE` a row of zeros. A branch on whether a
feature is known would often be mispredicted.

A word's scores are one row, whose `layout` is a reach and a number of labels: for each offset
within that reach, a score for each label. Only its end is padded, so vectors may run into the
scores for the next offset.
"""

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Signed, Singles
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import helper, kernel
from nerclust.compiled.simd import LANES, fill, load, store
from nerclust.features.matrix import DENSE_UNIT

_AHEAD = 4  # tokens


@kernel
def score_words(
    features: Ids,
    offsets: Ids,
    vectors: Singles,
    vector_features: Ids,
    states: Singles,
    layout: tuple[int, int],
    word_scores: Singles,
) -> None:
    """Sum the weights of each word type's features."""
    reach, labels = layout
    for word in range(len(features)):
        for feature in features[min(word + 2, len(features) - 1)]:
            for column in range(0, states.shape[1], LANES):
                prefetch(states, (feature + 1) * states.shape[1] + column)
        first = stop = np.uint64(0)
        for offset in range(-reach, reach + 1):
            while stop < np.uint64(len(offsets)) and offsets[stop] == offset:
                stop += np.uint64(1)
            for column in range(0, states.shape[1], LANES):
                total = fill(0)
                for entry in range(first, stop):
                    total = total + load(states, features[word, entry] + 1, column)
                store(word_scores, word, (offset + reach) * labels + column, total)
            first = stop
    for slot in range(len(vector_features) if vectors.shape[1] else 0):
        place = (reach + slot - 1) * labels
        _score_vectors(vectors, vector_features[slot], place, states, word_scores)


@helper
def _score_vectors(
    vectors: Singles, features: Ids, place: int, states: Singles, word_scores: Singles
) -> None:
    """Add dense features at a place in each word's row. Four words share each load of a weight."""
    last = len(vectors) - 1
    for word in range(0, len(vectors), 4):
        a, b = vectors[word], vectors[min(word + 1, last)]
        c, d = vectors[min(word + 2, last)], vectors[min(word + 3, last)]
        for column in range(0, states.shape[1], LANES):
            first, second, third, fourth = fill(0), fill(0), fill(0), fill(0)
            for at in range(np.uint64(vectors.shape[1])):
                weights = load(states, features[at] + 1, column)
                first, second = first + weights * a[at], second + weights * b[at]
                third, fourth = third + weights * c[at], fourth + weights * d[at]
            totals = first, second, third, fourth
            for own in range(min(4, len(vectors) - word)):
                before = load(word_scores, word + own, place + column)
                store(word_scores, word + own, place + column, before + totals[own])


@kernel
def score_tokens(
    sentence_starts: Ints,
    words: Ids,
    word_scores: Singles,
    layout: tuple[int, int],
    own: tuple[Ints, Ids, Singles],
    states: Singles,
    is_label: Singles,
    scores: Singles,
) -> None:
    """Score each label of each token, from `score_words` and the CSR matrix of its `own` features.

    `is_label` is one row, with a 1 for each label and a 0 for the padding.
    """
    (starts, features, values), (reach, labels) = own, layout
    size, width = word_scores.shape[1], states.shape[1]
    for sentence in range(len(sentence_starts) - 1):
        first, stop = sentence_starts[sentence], sentence_starts[sentence + 1]
        for token in range(first, stop):
            later = np.uint64(min(token + reach + _AHEAD, len(words) - 1))
            for at in range(words[later] * size, (words[later] + 1) * size, LANES):
                prefetch(word_scores, at)
            for entry in range(np.uint64(starts[later]), np.uint64(starts[later + np.uint64(1)])):
                prefetch(states, (features[entry] + 1) * width)
            for column in range(0, width, LANES):
                total = fill(0)
                for other in range(max(token - reach, first), min(token + reach + 1, stop)):
                    place = (other - token + reach) * labels + column
                    total = total + load(word_scores, words[np.uint64(other)], place)
                for entry in range(np.uint64(starts[token]), np.uint64(starts[token + 1])):
                    weights = load(states, features[entry] + 1, column)
                    total = total + (weights * values[entry] if len(values) else weights)
                store(scores, token, column, total * load(is_label, 0, column))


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
