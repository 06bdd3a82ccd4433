"""Decode a linear-chain CRF in compiled code, whichever learner found its weights."""

from collections.abc import Sequence

import numpy as np

from nerclust.compiled.arrays import Bytes, Singles
from nerclust.compiled.simd import aligned_zeros
from nerclust.features.matrix import FeatureMatrix, split_names
from nerclust.tagging.learners.lattice import FORBIDDEN, Lattice, Weights, decode
from nerclust.tagging.learners.learner import Decoded, Model
from nerclust.tagging.learners.scoring import score_tokens, score_vectors, score_words


class ChainModel(Model):
    """`states` has a row for each feature, and `transitions` one for each label and the start."""

    def __init__(
        self, feature_names: Bytes, labels: Sequence[str], states: Singles, transitions: Singles
    ) -> None:
        self.feature_names, self.labels = feature_names, list(labels)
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
        slots = np.searchsorted(offsets, matrix.offsets).astype(np.int32)
        dense_slots = np.searchsorted(offsets, dense).astype(np.int32)
        word_scores = aligned_zeros(len(matrix.word_features) * len(offsets), count)
        scores = aligned_zeros(len(matrix.words), count)
        if len(word_scores):
            score_words(matrix.word_features, slots, states, word_scores)
        if len(dense):
            score_vectors(matrix.vectors, matrix.vector_features, dense_slots, states, word_scores)
        score_tokens(matrix, offsets, word_scores, states, scores)
        return scores

    def state_weights(self) -> tuple[list[str], list[str], Singles]:
        return list(map(bytes.decode, split_names(self.feature_names))), self.labels, self.states


def padded(weights: Singles, padding: float) -> Singles:
    """A copy whose rows are whole vectors."""
    copy = aligned_zeros(*weights.shape)
    copy[:, : weights.shape[1]], copy[:, weights.shape[1] :] = weights, padding
    return copy


def new_lattice(matrix: FeatureMatrix, labels: int) -> Lattice:
    longest = matrix.longest_sentence
    return Lattice(
        *(aligned_zeros(rows, labels) for rows in (longest, longest, labels + 1, labels))
    )
