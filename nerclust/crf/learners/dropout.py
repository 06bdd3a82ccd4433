"""List the features that dropout leaves to some sentences. A second thread can do that ahead."""

from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Ints, Singles
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import SCRAMBLE, helper, kernel
from nerclust.features.matrix import FeatureMatrix, TokenFeatures, gather, new_token_features

_STEP_FEATURES = 1 << 19
_f32 = np.float32


class Step(NamedTuple):
    """Sentences to learn from, and the features of all their tokens."""

    sentences: Ints
    features: TokenFeatures


class Dropout:
    """Keeps each feature with the probability `keep`, and scales it up to make up for that.

    A step has about `tokens` at most. It stays valid while the next one is made.
    """

    def __init__(self, matrix: FeatureMatrix, keep: Singles, seed: int, tokens: int) -> None:
        self._matrix, self._keep, self._random = matrix, keep, np.array([seed])
        self._sentence = new_token_features(matrix)
        size, rows = _STEP_FEATURES + len(self._sentence.ids), tokens + len(self._sentence.starts)
        self._rooms = cycle(
            TokenFeatures(np.empty(size, np.int32), np.empty(size, _f32), np.zeros(rows, np.int64))
            for _ in range(2)
        )

    def steps(self, sentences: Ints) -> Iterator[Step]:
        while len(sentences):
            features = next(self._rooms)
            count = _draw(
                self._matrix, sentences, self._keep, self._random, self._sentence, features
            )
            yield Step(sentences[:count], features)
            sentences = sentences[count:]


@kernel
def _draw(
    matrix: FeatureMatrix,
    sentences: Ints,
    keep: Singles,
    random: Ints,
    whole: TokenFeatures,
    kept: TokenFeatures,
) -> int:
    """Fill `kept` with as many sentences as it has room for, and return their number."""
    tokens = 0
    for number in range(len(sentences)):
        is_full = kept.starts[tokens] + len(whole.ids) > len(kept.ids)
        if is_full or tokens + len(whole.starts) > len(kept.starts):
            return number
        later = sentences[min(number + 1, len(sentences) - 1)]
        prefetch(matrix.words, matrix.sentence_starts[later])
        prefetch(matrix.token_starts, matrix.sentence_starts[later])
        first, stop = (
            matrix.sentence_starts[sentences[number]],
            matrix.sentence_starts[sentences[number] + 1],
        )
        gather(matrix, first, stop, whole)
        for feature in whole.ids[: whole.starts[stop - first]]:
            prefetch(keep, feature)
        for token in range(stop - first):
            kept.starts[tokens + 1] = _drop_out(
                whole, token, keep, random, kept, kept.starts[tokens]
            )
            tokens += 1
    return len(sentences)


@helper
def _drop_out(
    whole: TokenFeatures, token: int, keep: Singles, random: Ints, kept: TokenFeatures, size: int
) -> int:
    """Add what is left of a token's features to the `size` that are kept. Return their new size."""
    state, count = random[0], np.uint64(size)
    for entry in range(np.uint64(whole.starts[token]), np.uint64(whole.starts[token + 1])):
        state = state * SCRAMBLE + 1
        feature = kept.ids[count] = whole.ids[entry]
        chance = keep[np.uint32(feature)]
        kept.values[count] = whole.values[entry] / chance
        count += np.uint64(_f32(np.int32(state >> 40 & 0xFFFFFF)) < chance * _f32(1 << 24))
    random[0] = state
    return int(count)
