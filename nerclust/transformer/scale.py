"""The mean and the deviation of states. A few components are far larger than all others."""

from collections.abc import Sequence

import numpy as np

from nerclust.compiled.arrays import Singles
from nerclust.transformer.transformer import Sentence, Transformer

_SAMPLE = 30_000  # words


def moments(transformer: Transformer, sentences: Sequence[Sentence]) -> Singles:
    """A row of each, from sentences that are spread evenly over these."""
    sample = sentences[:: 1 + sum(map(len, sentences)) // _SAMPLE]
    sums = np.zeros((2, transformer.source.dimensions))
    for _, states in transformer.states(sample):
        sums += states.sum(axis=0, dtype=float), np.square(states, dtype=float).sum(axis=0)
    mean, square = sums / sum(map(len, sample))
    return np.array([mean, np.sqrt(np.maximum(square - mean**2, 1e-6))], np.float32)
