"""An encoder's states, as dense features of each token."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np

from nerclust.compiled.arrays import Signed, Singles
from nerclust.documents.batch import Batch, Words
from nerclust.features.group import FeatureGroup
from nerclust.features.matrix import DENSE_UNIT
from nerclust.io.stored import Files, NewFiles, npy_bytes, read_npy
from nerclust.transformer.scale import moments
from nerclust.transformer.source import Source
from nerclust.transformer.transformer import Transformer

_FILE = "states.npy"
_DEVIATION = 0.35  # of each component, beside the 1 of other features. Stored runs depend on it.


class States(FeatureGroup):
    """`scale` has the mean and the deviation of each component, in the language of the run."""

    name, version = "states", 2

    def __init__(self, transformer: Transformer, scale: Singles) -> None:
        self.transformer, self._scale = transformer, scale
        self.token_components = [f"state{number}" for number in range(scale.shape[1])]

    @classmethod
    def fitted(cls, transformer: Transformer, batch: Batch, words: Words) -> Self:
        return cls(transformer, moments(transformer, _sentences(batch, words)))

    def token_values(self, batch: Batch, words: Words) -> Signed:
        values = np.empty((len(words.ids), len(self.token_components)), np.int8)
        mean, factor = self._scale[0], np.float32(_DEVIATION / DENSE_UNIT) / self._scale[1]
        for number, states in self.transformer.states(_sentences(batch, words)):
            first = batch.sentence_starts[number]
            values[first : first + len(states)] = np.rint((states - mean) * factor).clip(-127, 127)
        return values

    def save(self, files: NewFiles) -> dict[str, Any]:
        files[_FILE] = npy_bytes(self._scale)
        return self.transformer.source.settings()

    @classmethod
    def load(cls, files: Files, settings: dict[str, Any]) -> Self:
        return cls(Transformer(Source.stored(settings)), read_npy(files, _FILE))


class UnpinnedStates(States):
    """The states of older runs, which do not record their encoder's tokeniser."""

    version = 1


def transformers_in(groups: Sequence[FeatureGroup]) -> list[Transformer]:
    return [group.transformer for group in groups if isinstance(group, States)]


def _sentences(batch: Batch, words: Words) -> list[list[str]]:
    tokens = np.array(words.types.tolist(), object)[words.ids].tolist()
    return [tokens[first:stop] for first, stop in pairwise(batch.sentence_starts.tolist())]
