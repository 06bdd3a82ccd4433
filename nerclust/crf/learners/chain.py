"""Decode a linear-chain CRF in compiled code, whichever learner found its weights."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from nerclust.compiled.arrays import Ids, Ints, Singles
from nerclust.compiled.hashing import HashIndex
from nerclust.compiled.simd import aligned_empty, aligned_zeros
from nerclust.crf.learners.lattice import FORBIDDEN, NO_LABEL, Weights, decode, new_lattice
from nerclust.crf.learners.learner import Decoded, Marginals, SequenceModel
from nerclust.crf.learners.scoring import score_dense, score_tokens, score_words
from nerclust.documents.strings import Strings
from nerclust.documents.tags import OUTSIDE
from nerclust.errors import DataError
from nerclust.features.group import VECTOR_OFFSETS
from nerclust.features.matrix import FeatureMatrix
from nerclust.io.stored import Files, NewFiles, npz_bytes, read_npz


class ChainModel(SequenceModel):
    """A linear-chain CRF.

    `states` has a row for each feature, and `transitions` one for each label and the start.
    """

    precision: ClassVar[type] = np.float32  # of stored states
    can_be_continued = True

    def __init__(
        self, feature_keys: Ints, labels: Sequence[str], states: Singles, transitions: Singles
    ) -> None:
        self.feature_keys, self.labels = feature_keys, list(labels)
        self._weights = Weights(
            aligned_zeros(1 + len(states), len(labels)), padded(transitions, FORBIDDEN)
        )
        self.states = self._weights.states[1:, : len(labels)]  # as scoring.py needs them
        self.transitions = self._weights.transitions[:, : len(labels)]
        self.states[:] = states
        self._is_label = padded(np.ones((1, len(labels)), np.float32), 0)
        self._outside = self.labels.index(OUTSIDE) if OUTSIDE in labels else NO_LABEL

    @classmethod
    def mean(cls, models: Sequence["ChainModel"]) -> Self:
        """The model with the mean of their weights. They may differ in features and labels."""
        keys = np.unique(np.concatenate([model.feature_keys for model in models]))
        labels = sorted({label for model in models for label in model.labels})
        states = np.zeros((len(keys), len(labels)), np.float32)
        transitions = np.zeros((len(labels) + 1, len(labels)), np.float32)
        for model in models:
            columns = np.array([labels.index(label) for label in model.labels])
            states[np.ix_(np.searchsorted(keys, model.feature_keys), columns)] += model.states
            transitions[np.ix_(np.append(columns, len(labels)), columns)] += model.transitions
        states /= len(models)
        transitions /= len(models)
        return cls(keys, labels, states.astype(cls.precision).astype(np.float32), transitions)

    def over(self, keys: Ints) -> Self:
        """The model with just these features. Those that it lacks weigh nothing."""
        states = self._weights.states[HashIndex(self.feature_keys).rows(keys) + 1]
        return type(self)(keys, self.labels, states[:, : len(self.labels)], self.transitions)

    def decode(self, features: FeatureMatrix, marginals: Marginals) -> Decoded:
        return self.search(features, self.scores(features), marginals)

    def search(self, matrix: FeatureMatrix, scores: Singles, marginals: Marginals) -> Decoded:
        """`decode`, given the result of `scores`, which it uses up."""
        path = np.empty_like(matrix.words)
        lattice = new_lattice(matrix.longest_sentence, len(self.labels))
        dull = self._outside if marginals == Marginals.OF_ENTITIES else NO_LABEL
        decode(
            matrix.sentence_starts,
            scores,
            self._weights.transitions,
            lattice,
            path,
            bool(marginals),
            dull,
        )
        return Decoded(path, scores[:, : len(self.labels)] if marginals else None)

    def marginals(self, matrix: FeatureMatrix) -> Singles:
        """As from `decode`, without the time that the path takes. Rows are padded."""
        scores, lattice = (
            self.scores(matrix),
            new_lattice(matrix.longest_sentence, len(self.labels)),
        )
        no_path = matrix.words[:0].copy()
        decode(
            matrix.sentence_starts,
            scores,
            self._weights.transitions,
            lattice,
            no_path,
            True,
            NO_LABEL,
        )
        return scores

    def scores(self, matrix: FeatureMatrix) -> Singles:
        """The sum of each token's weights for each label, padded to whole vectors."""
        word_scores, states = matrix.word_scores, self._weights.states
        if not word_scores.size:
            dense = matrix.vectors, matrix.vector_features
            word_scores = self.word_scores(matrix.word_features, matrix.offsets, *dense)
        scores = aligned_empty(len(matrix.words), len(self.labels))
        own = matrix.token_starts, matrix.token_features, matrix.token_values
        of_words = matrix.words, word_scores, self._layout(matrix.offsets, matrix.vector_features)
        score_tokens(matrix.sentence_starts, *of_words, own, states, self._is_label, scores)
        if len(matrix.dense_features):
            score_dense(matrix.dense, matrix.dense_features, states, scores)
        return scores

    def word_scores(
        self, features: Ids, offsets: Ids, vectors: Singles, vector_features: Ids
    ) -> Singles:
        states, (reach, labels) = self._weights.states, self._layout(offsets, vector_features)
        sums = aligned_empty(len(features), 2 * reach * labels + states.shape[1])
        score_words(features, offsets, vectors, vector_features, states, (reach, labels), sums)
        return sums

    def _layout(self, offsets: Ids, vector_features: Ids) -> tuple[int, int]:
        """That of scoring.py, for words whose features have these rising offsets."""
        reach = max(-int(offsets[0]), int(offsets[-1])) if len(offsets) else 0
        return max(reach, VECTOR_OFFSETS[-1]) if vector_features.size else reach, len(self.labels)

    def state_weights(self) -> tuple[Ints, Singles]:
        return self.feature_keys, self.states

    def __reduce__(self) -> tuple[object, ...]:
        arrays = self.feature_keys, self.labels, self.states, self.transitions
        return type(self), arrays, {"history": self.history}

    def save(self, files: NewFiles, name: str) -> None:
        arrays = {"features": self.feature_keys, "labels": np.array(self.labels)}
        arrays |= {"states": self.states.astype(self.precision), "transitions": self.transitions}
        files[name] = npz_bytes(arrays)

    @classmethod
    def load(cls, files: Files, name: str) -> Self:
        """Read a model, and check every shape, since kernels check no bounds."""
        try:
            arrays = read_npz(files[name])
        except ValueError:  # It holds pickled objects.
            arrays = {}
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
            raise DataError(f"{name}: its arrays are no model; copy or train it again")
        return cls(keys, labels.tolist(), states, transitions)


def keys_of(names: Sequence[bytes]) -> Ints:
    return Strings.of([name.decode(errors="replace") for name in names]).hashes()


def _is_finite(weights: NDArray[Any]) -> bool:
    return weights.dtype.kind == "f" and bool(np.isfinite(weights).all())


def padded(weights: Singles, padding: float) -> Singles:
    """A copy whose rows are whole vectors."""
    copy = aligned_zeros(*weights.shape)
    copy[:, : weights.shape[1]], copy[:, weights.shape[1] :] = weights, padding
    return copy
