"""The mean and the deviation of states. A few components are far larger than all others."""

from collections.abc import Iterable, Sequence

import numpy as np

from nerclust.compiled.arrays import Singles
from nerclust.transformer.transformer import Halves, Sentence, Transformer

_SAMPLE = 30_000  # words


def moments(transformer: Transformer, sentences: Sequence[Sentence]) -> Singles:
    """A row of each, from sentences that are spread evenly over these."""
    sample = sentences[:: 1 + sum(map(len, sentences)) // _SAMPLE]
    return moments_of(states for _, states in transformer.states(sample))


def moments_of(parts: Iterable[Halves]) -> Singles:
    sums, count = np.zeros(()), 0
    for states in parts:
        sums = sums + np.array([states.sum(0, float), np.square(states, dtype=float).sum(0)])
        count += len(states)
    mean, square = sums / count
    return np.array([mean, np.sqrt(np.maximum(square - mean**2, 1e-6))], np.float32)
