"""The numbered features of a batch of sentences, which is all that a learner sees of them."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Signed, Singles
from nerclust.compiled.hashing import HashIndex
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import kernel

NO_FEATURE = -1
DENSE_UNIT = 1 / 64  # the value of a 1 in `FeatureMatrix.dense`. Stored runs depend on it.

Renumbering = Callable[[Ids], Ids]


class Described(NamedTuple):
    """Word types apart from any text. The first four are as in `FeatureMatrix`."""

    features: Ids
    offsets: Ids
    vectors: Singles
    vector_features: Ids
    # For each column that templates over several tokens read: each word's cell, and then those
    # before and after a sentence.
    windows: Ints


class FeatureMatrix(NamedTuple):
    """Most features depend on one word type and an offset, so they are held once for each type.

    For each column `c`, token `t` has the feature `word_features[words[t + offsets[c]], c]`, if
    that neighbour is in its sentence. Its other features are its row of a CSR matrix. Any entry
    may be `NO_FEATURE`.

    Dense features have a row of `vector_features` for the token before, the token itself and the
    one after. Their values are the `vectors` of those tokens' words. A token also has
    `dense_features` with its own row of `dense`.
    """

    sentence_starts: Ints  # the first token of each sentence, and then the number of tokens
    words: Ids  # each token's word type
    word_features: Ids
    offsets: Ids  # in rising order
    token_starts: Ints  # Token `t` has `token_features[token_starts[t]:token_starts[t + 1]]`.
    token_features: Ids
    token_values: Singles  # of `token_features`; empty if, like all others, they are 1
    keys: Ints  # the hash of each feature's name, in training
    vectors: Singles = np.zeros((0, 0), np.float32)  # a row for each word type
    vector_features: Ids = np.zeros((0, 0), np.int32)
    dense: Signed = np.zeros((0, 0), np.int8)
    dense_features: Ids = np.zeros(0, np.int32)
    # If a model has made these of the word types, they stand in for their features and vectors.
    word_scores: Singles = np.zeros((0, 0), np.float32)

    @property
    def sentence_count(self) -> int:
        return len(self.sentence_starts) - 1

    @property
    def longest_sentence(self) -> int:
        return _longest(self.sentence_starts)

    @property
    def feature_count(self) -> int:
        return len(self.keys)

    def renumbered(self, number: Renumbering) -> "FeatureMatrix":
        return self._replace(
            word_features=number(self.word_features),
            token_features=number(self.token_features),
            vector_features=number(self.vector_features),
            dense_features=number(self.dense_features),
        )

    def with_dense(self, values: Signed, features: Ids) -> "FeatureMatrix":
        """Give each token further features, with its row of `values`."""
        return self._replace(
            dense=np.hstack([self.dense, values]) if len(self.dense_features) else values,
            dense_features=np.append(self.dense_features, features),
        )

    def with_values(self, values: Singles, features: Ids) -> "FeatureMatrix":
        """The same for exact values. The tokens' own features must all have the value 1."""
        places, ones = np.repeat(self.token_starts[1:], len(features)), len(self.token_features)
        return self._replace(
            token_starts=self.token_starts + len(features) * np.arange(len(values) + 1),
            token_features=np.insert(self.token_features, places, np.tile(features, len(values))),
            token_values=np.insert(np.ones(ones, np.float32), places, values.ravel()),
        )

    def with_outputs(self, values: "Signed | Singles", keys: Ints) -> "FeatureMatrix":
        """Give each token another model's output as new features, to train on.

        `values` has a row for each token, and `keys` the hash of each column's name.
        """
        numbers = self.feature_count + np.arange(len(keys), dtype=np.int32)
        add: Callable[..., FeatureMatrix] = self.with_values
        if values.dtype == np.int8:
            add = self.with_dense
        return add(values, numbers)._replace(keys=np.append(self.keys, keys))

    def for_model(self, feature_keys: Ints) -> "FeatureMatrix":
        """A training matrix, numbered as a model with these features expects it."""
        return self.renumbered(numbers_in(feature_keys, self.keys))


@kernel
def _longest(starts: Ints) -> int:
    longest = 0
    for sentence in range(len(starts) - 1):
        longest = max(longest, starts[sentence + 1] - starts[sentence])
    return longest


def numbers_in(known: Ints, keys: Ints) -> Renumbering:
    """From features' numbers among `keys` to those among `known`. `NO_FEATURE` stays."""
    return np.append(HashIndex(known).rows(keys), np.int32(NO_FEATURE)).take


class TokenFeatures(NamedTuple):
    """The features of one sentence, as a CSR matrix with a row for each token."""

    ids: Ids
    values: Singles
    starts: Ints


def new_token_features(matrix: FeatureMatrix, sentences: slice = slice(None)) -> TokenFeatures:
    """Make room for any one of the sentences."""
    starts = matrix.sentence_starts[sentences]
    lengths = np.diff(starts)
    size = 1 + (
        lengths * (len(matrix.offsets) + matrix.vector_features.size + len(matrix.dense_features))
        + np.diff(matrix.token_starts[starts])
    ).max(initial=0)
    rows = np.zeros(1 + lengths.max(initial=0), np.int64)
    return TokenFeatures(np.empty(size, np.int32), np.empty(size, np.float32), rows)


def feature_ids(matrix: FeatureMatrix, sentence: int) -> list[Ids]:
    """The features of each token of a sentence."""
    bounds = slice(sentence, sentence + 2)
    features = new_token_features(matrix, bounds)
    first, stop = matrix.sentence_starts[bounds].tolist()
    gather(matrix, first, stop, features)
    return [features.ids[start:end] for start, end in pairwise(features.starts.tolist())]


@kernel
def gather(matrix: FeatureMatrix, first: int, stop: int, features: TokenFeatures) -> None:
    """Fill in the features of the tokens from `first` to `stop`, which are one sentence."""
    ids, values, starts = features
    width, count = len(matrix.offsets), np.uint64(0)
    for word in matrix.words[first:stop]:
        for column in range(0, width + 15, 16):
            prefetch(matrix.word_features, word * width + column)
    low, high = width, width  # the columns whose offsets lie in the sentence
    for token in range(first, stop):
        while low and token + matrix.offsets[low - 1] >= first:
            low -= 1
        while high and token + matrix.offsets[high - 1] >= stop:
            high -= 1
        begun = count
        for column in range(np.uint64(low), np.uint64(high)):
            word = np.uint32(matrix.words[np.uint64(token + matrix.offsets[column])])
            feature = ids[count] = matrix.word_features[word, column]
            count += np.uint64(feature != NO_FEATURE)
        for at in range(begun, count):
            values[at] = 1
        for entry in range(matrix.token_starts[token], matrix.token_starts[token + 1]):
            feature = ids[count] = matrix.token_features[np.uint64(entry)]
            values[count] = matrix.token_values[entry] if len(matrix.token_values) else 1
            count += np.uint64(feature != NO_FEATURE)
        for slot in range(len(matrix.vector_features)):
            if first <= token + slot - 1 < stop and matrix.vector_features.shape[1]:
                word = np.uint32(matrix.words[token + slot - 1])
                for column in range(np.uint64(matrix.vector_features.shape[1])):
                    feature = ids[count] = matrix.vector_features[slot, column]
                    values[count] = matrix.vectors[word, column]
                    count += np.uint64(feature != NO_FEATURE)
        for column in range(np.uint64(len(matrix.dense_features))):
            feature = ids[count] = matrix.dense_features[column]
            values[count] = matrix.dense[token, column] * np.float32(DENSE_UNIT)
            count += np.uint64((feature != NO_FEATURE) & (matrix.dense[token, column] != 0))
        starts[token - first + 1] = count


def feature_counts(matrix: FeatureMatrix, sentences: Ints) -> tuple[Ints, float]:
    """How many tokens of these sentences have each feature, and the sum of all squared values."""
    counts = np.zeros(matrix.feature_count, np.int64)
    return counts, _count(matrix, sentences, new_token_features(matrix), counts)


@kernel
def _count(matrix: FeatureMatrix, sentences: Ints, features: TokenFeatures, counts: Ints) -> float:
    squares = 0.0
    for sentence in sentences:
        first, stop = matrix.sentence_starts[sentence], matrix.sentence_starts[sentence + 1]
        gather(matrix, first, stop, features)
        for entry in range(features.starts[stop - first]):
            counts[features.ids[entry]] += 1
            squares += features.values[entry] * features.values[entry]
    return squares
