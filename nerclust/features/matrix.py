"""The numbered features of a batch of sentences, which is all that a learner sees of them."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Bytes, Ids, Ints
from nerclust.compiled.jit import helper, kernel

NO_FEATURE = -1
NAME_END = 0xFF  # a byte that UTF-8 never uses


class FeatureMatrix(NamedTuple):
    """Most features depend on one word type and an offset, so they are held once for each type.

    For each column `c`, token `t` has the feature `word_features[words[t + offsets[c]], c]`, if
    that neighbour is in its sentence. Its other features are its row of a CSR matrix. Any entry
    may be `NO_FEATURE`.
    """

    sentence_starts: Ints  # the first token of each sentence, and then the number of tokens
    words: Ids  # each token's word type
    word_features: Ids
    offsets: Ids  # in rising order
    token_starts: Ints  # Token `t` has `token_features[token_starts[t]:token_starts[t + 1]]`.
    token_features: Ids
    names: Bytes  # of all features in order, in UTF-8, each followed by `NAME_END`

    @property
    def sentence_count(self) -> int:
        return len(self.sentence_starts) - 1

    @property
    def feature_count(self) -> int:
        return int(np.count_nonzero(self.names == NAME_END))


def split_names(names: Bytes) -> list[bytes]:
    return names.tobytes().split(bytes([NAME_END]))[:-1]


def sentence_features(matrix: FeatureMatrix, sentence: int) -> list[Ids]:
    """The features of each token of a sentence."""
    first, stop = matrix.sentence_starts[sentence : sentence + 2].tolist()
    most = (stop - first) * len(matrix.offsets) + np.ptp(matrix.token_starts[[first, stop]])
    features, starts = np.empty(most + 1, np.int32), np.empty(stop - first + 1, np.int64)
    _gather_sentence(matrix, first, stop, features, starts)
    return [features[start:end] for start, end in pairwise(starts.tolist())]


def named_features(matrix: FeatureMatrix, sentences: Iterable[int]) -> Iterator[list[list[bytes]]]:
    """For each of these sentences, yield the names of each token's features."""
    names = np.array(split_names(matrix.names), object)
    for sentence in sentences:
        yield [names.take(token).tolist() for token in sentence_features(matrix, sentence)]


@kernel
def _gather_sentence(
    matrix: FeatureMatrix, first: int, stop: int, features: Ids, starts: Ints
) -> None:
    """Fill a CSR matrix with the features of tokens `first` to `stop`, which are a sentence."""
    count = starts[0] = 0
    for token in range(first, stop):
        for column in range(len(matrix.offsets)):
            neighbour = token + matrix.offsets[column]
            if first <= neighbour < stop:
                feature = matrix.word_features[matrix.words[neighbour], column]
                count = _append(features, count, feature)
        for entry in range(matrix.token_starts[token], matrix.token_starts[token + 1]):
            count = _append(features, count, matrix.token_features[entry])
        starts[token - first + 1] = count


@helper
def _append(features: Ids, count: int, feature: int) -> int:
    features[count] = feature
    return count + (feature != NO_FEATURE)
