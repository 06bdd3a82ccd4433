"""Decode a linear-chain CRF in compiled code, whichever learner found its weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from nerclust.compiled.arrays import Ints, Singles
from nerclust.compiled.simd import aligned_zeros
from nerclust.documents.strings import Strings
from nerclust.errors import DataError
from nerclust.features.matrix import FeatureMatrix
from nerclust.io.npz import load_arrays, save_arrays
from nerclust.tagging.learners.lattice import FORBIDDEN, Lattice, Weights, decode
from nerclust.tagging.learners.learner import Decoded, Model
from nerclust.tagging.learners.scoring import score_tokens, score_vectors, score_words

_FILE = "model.npz"


class ChainModel(Model):
    """`states` has a row for each feature, and `transitions` one for each label and the start."""

    precision: ClassVar[type] = np.float32  # of stored states

    def __init__(
        self, feature_keys: Ints, labels: Sequence[str], states: Singles, transitions: Singles
    ) -> None:
        self.feature_keys, self.labels = feature_keys, list(labels)
        self._weights = Weights(padded(states, 0), padded(transitions, FORBIDDEN))
        self.states, self.transitions = (matrix[:, : len(labels)] for matrix in self._weights)

    def decode(self, features: FeatureMatrix, marginals: bool) -> Decoded:
        return self.search(features, self.scores(features), marginals)

    def search(self, matrix: FeatureMatrix, scores: Singles, marginals: bool) -> Decoded:
        """`decode`, given the result of `scores`, which it uses up."""
        path, lattice = np.zeros_like(matrix.words), new_lattice(matrix, len(self.labels))
        decode(matrix.sentence_starts, scores, self._weights.transitions, lattice, path, marginals)
        return Decoded(path, scores[:, : len(self.labels)] if marginals else None)

    def scores(self, matrix: FeatureMatrix) -> Singles:
        """The sum of each token's weights for each label, padded to whole vectors."""
        states, count = self._weights.states, len(self.labels)
        dense = np.array([-1, 0, 1] if matrix.vectors.size else [], np.int32)
        offsets = np.union1d(matrix.offsets, dense)
        bounds = np.append(np.searchsorted(matrix.offsets, offsets), len(matrix.offsets))
        word_scores = aligned_zeros(len(matrix.word_features) * len(offsets), count)
        scores = aligned_zeros(len(matrix.words), count)
        if len(word_scores):
            score_words(matrix.word_features, bounds, states, word_scores)
        for slot, features in zip(
            np.searchsorted(offsets, dense), matrix.vector_features, strict=False
        ):
            score_vectors(matrix.vectors, features, slot, states, word_scores)
        score_tokens(matrix, offsets, word_scores, states, scores)
        return scores

    def state_weights(self) -> tuple[Ints, Singles]:
        return self.feature_keys, self.states

    def __reduce__(self) -> tuple[object, ...]:
        arrays = self.feature_keys, self.labels, self.states, self.transitions
        return type(self), arrays, {"history": self.history}

    def save(self, folder: Path, name: str = _FILE) -> None:
        arrays = {"features": self.feature_keys, "labels": np.array(self.labels)}
        arrays |= {"states": self.states.astype(self.precision), "transitions": self.transitions}
        save_arrays(folder / name, arrays)

    @classmethod
    def load(cls, folder: Path, name: str = _FILE) -> Self:
        """Kernels check no bounds, so every shape is checked here."""
        arrays = load_arrays(folder / name) or {}
        keys, labels, states, transitions = (
            arrays.get(key, np.zeros(())) for key in ("features", "labels", "states", "transitions")
        )
        if (keys.dtype.char, keys.ndim) == ("B", 1):  # Before format version 3, these were names.
            keys = keys_of(keys.tobytes().split(b"\xff")[:-1])
        if not (
            (keys.dtype.name, keys.ndim, labels.dtype.char, labels.ndim) == ("int64", 1, "U", 1)
            and len(labels)
            and states.shape == (len(keys), len(labels))
            and transitions.shape == (len(labels) + 1, len(labels))
            and _is_finite(states)
            and _is_finite(transitions)
        ):
            raise DataError(f"{folder / name}: its arrays are no model; copy or train it again")
        return cls(keys, labels.tolist(), states, transitions)


def keys_of(names: Sequence[bytes]) -> Ints:
    return Strings.of([name.decode(errors="replace") for name in names]).hashes()


def _is_finite(weights: NDArray[Any]) -> bool:
    return weights.dtype.kind == "f" and bool(np.isfinite(weights).all())


def padded(weights: Singles, padding: float) -> Singles:
    """A copy whose rows are whole vectors, and which has a row of zeros before it in memory."""
    copy = aligned_zeros(1 + len(weights), weights.shape[1])[1:]
    copy[:, : weights.shape[1]], copy[:, weights.shape[1] :] = weights, padding
    return copy


def new_lattice(matrix: FeatureMatrix, labels: int) -> Lattice:
    longest = matrix.longest_sentence
    return Lattice(
        *(aligned_zeros(rows, labels) for rows in (longest, longest, labels + 1, labels))
    )
