"""The compiled CRF: first order, trained online by AdaGrad with dropout and a softmax margin."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np

from nerclust.compiled.arrays import Bytes, Ids, Ints, Singles
from nerclust.compiled.simd import aligned_zeros
from nerclust.documents.iob import OUTSIDE, UNKNOWN_TAG
from nerclust.errors import DataError
from nerclust.features.matrix import (
    NAME_END,
    FeatureMatrix,
    feature_counts,
    new_token_features,
    select_names,
    split_names,
)
from nerclust.io.npz import load_arrays, save_arrays
from nerclust.tagging.learners.adagrad_kernels import UNLABELLED, Optimizer, Weights, learn
from nerclust.tagging.learners.lattice import FORBIDDEN, Lattice, decode
from nerclust.tagging.learners.learner import Algorithm, Decoded, History, Model, TrainingSet
from nerclust.tagging.learners.scoring import score_tokens, score_vectors, score_words

_FILE = "model.npz"
_STEP_TOKENS = 50_000  # in one call of the kernel, so that the progress bar and Ctrl-C work
_PATIENCE = 3  # epochs without a new lowest loss, after which training stops
_LEAST_GRADIENT = 0.007
_LEAST_WEIGHT = 0.02  # Most features stay below it, and leaving them out costs no accuracy.
_PRECISION = 2.0**-10  # of stored weights. It spares float16's subnormal numbers, which are slow.
# The margin makes the weights overconfident. Scaling them changes no tag, and calibrates marginals.
_CALIBRATION = 0.7


class AdagradModel(Model):
    """`states` has a row for each feature, and `transitions` one for each label and the start."""

    releases_gil = True
    feature_names: Bytes

    def __init__(
        self, feature_names: Bytes, labels: Sequence[str], states: Singles, transitions: Singles
    ) -> None:
        self.feature_names, self.labels = feature_names, list(labels)
        self._weights = Weights(_padded(states, 0), _padded(transitions, FORBIDDEN))
        self.states, self.transitions = (each[:, : len(labels)] for each in self._weights)

    def __reduce__(self) -> tuple[object, ...]:
        arrays = self.feature_names, self.labels, self.states, self.transitions
        return AdagradModel, arrays, {"history": self.history}

    @classmethod
    def train(
        cls, data: TrainingSet, algorithm: Algorithm, seed: int, advance: Callable[[float], None]
    ) -> Self:
        matrix, random = data.features, np.random.default_rng(seed)
        tags = [data.tags[sentence] for sentence in data.sentences]
        tokens = sum(map(len, tags))
        counts, squares = feature_counts(matrix, np.array(data.sentences))
        settings = {**default_settings(tokens, squares / tokens), **algorithm.settings}
        epochs = int(settings["epochs"])
        labels = sorted({*chain(*tags)} - {UNKNOWN_TAG})
        number = {label: at for at, label in enumerate(labels)}
        gold = np.array([number.get(tag, UNLABELLED) for tag in chain(*data.tags)], np.int32)
        weights = Weights(
            aligned_zeros(matrix.feature_count, len(labels)),
            _padded(_first_transitions(labels, tags), FORBIDDEN),
        )
        optimizer = _new_optimizer(matrix, counts, labels, settings, random)
        workspace = new_token_features(matrix), _new_lattice(matrix, len(labels))
        steps = 1 + tokens * max(len(labels) ** 2 // 2000, 1) // _STEP_TOKENS
        losses, sums, summed = list[float](), list(map(np.zeros_like, weights)), 0
        while len(losses) < epochs and not _has_converged(losses):
            losses.append(0.0)
            for part in np.array_split(
                random.permutation(np.array(data.sample(random), np.int64)), steps
            ):
                losses[-1] += learn(matrix, gold, part, weights, optimizer, *workspace)
                advance(1 / (epochs * steps))
            # The model is the mean of the weights after each epoch of the second half.
            if 2 * len(losses) > epochs or _has_converged(losses):
                sums, summed = list(map(np.add, sums, weights, sums)), summed + 1
        states, transitions = (each[:, : len(labels)] for each in sums)
        states *= _CALIBRATION / summed
        transitions *= _CALIBRATION / summed
        kept = np.abs(states).max(axis=1) >= _LEAST_WEIGHT
        rounded = (
            (np.rint(states[kept] / _PRECISION) * _PRECISION).astype(np.float16).astype(np.float32)
        )
        model = cls(select_names(matrix.names, kept), labels, rounded, transitions)
        model.history = History.of(losses, epochs)
        return model

    def decode(self, features: FeatureMatrix, marginals: bool) -> Decoded:
        path, table = self.best_path(features, marginals)
        tags = np.array(self.labels, object)[path].tolist()
        return Decoded(tags, table[np.arange(len(path)), path].tolist() if marginals else None)

    def best_path(self, matrix: FeatureMatrix, marginals: bool) -> tuple[Ids, Singles]:
        """The number of each token's label and, if asked for, its marginal for every label."""
        return self.search(matrix, self.scores(matrix), marginals)

    def search(
        self, matrix: FeatureMatrix, scores: Singles, marginals: bool
    ) -> tuple[Ids, Singles]:
        """`best_path`, given the result of `scores`, which it uses up."""
        path, lattice = np.zeros_like(matrix.words), _new_lattice(matrix, len(self.labels))
        transitions = self._weights.transitions
        decode(matrix.sentence_starts, scores, transitions, lattice, path, marginals)
        return path, scores[:, : len(self.labels)]

    def scores(self, matrix: FeatureMatrix) -> Singles:
        """The sum of each token's weights for each label, padded to whole vectors."""
        states, count = self._weights.states, len(self.labels)
        dense = np.array([-1, 0, 1] if matrix.vectors.size else [], np.int32)
        offsets = np.union1d(matrix.offsets, dense)
        slots, dense_slots = (
            np.searchsorted(offsets, each).astype(np.int32) for each in (matrix.offsets, dense)
        )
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

    def save(self, folder: Path, name: str = _FILE) -> None:
        arrays = {"features": self.feature_names, "labels": np.array(self.labels)}
        arrays |= {"states": self.states.astype(np.float16), "transitions": self.transitions}
        save_arrays(folder / name, arrays)

    @classmethod
    def load(cls, folder: Path, name: str = _FILE) -> Self:
        """Kernels check no bounds, so every shape is checked here."""
        arrays = load_arrays(folder / name) or {}
        names, labels, states, transitions = (
            arrays.get(key, np.zeros(())) for key in ("features", "labels", "states", "transitions")
        )
        if not (
            (names.dtype.char, names.ndim, labels.dtype.char, labels.ndim) == ("B", 1, "U", 1)
            and len(labels)
            and states.shape == (np.count_nonzero(names == NAME_END), len(labels))
            and transitions.shape == (len(labels) + 1, len(labels))
            and all(each.dtype.kind == "f" and _is_finite(each) for each in (states, transitions))
        ):
            raise DataError(f"{folder / name}: its arrays are no model; copy or train it again")
        return cls(names, labels.tolist(), states, transitions)


def default_settings(tokens: int, density: float) -> dict[str, float]:
    """The rule that was chosen on the suite of eval/suite.py. `density` is features per token.

    The more features a token has, the more of them can be dropped, and the less each must move.
    """
    return {
        "epochs": round(np.interp(tokens, [100_000, 400_000], [20, 9])),
        "rate": float(np.clip(8 / max(density, 1), 0.1, 0.7)),
        "dropout": float(np.interp(density, [10, 55], [0, 0.3])),
        "rare_count": float(np.interp(density, [10, 55], [1, 3])),
        "miss_cost": 2,
    }


def _is_finite(weights: Singles) -> bool:
    return bool(np.isfinite(weights).all())


def _padded(weights: Singles, padding: float) -> Singles:
    padded = aligned_zeros(*weights.shape)
    padded[:, : weights.shape[1]], padded[:, weights.shape[1] :] = weights, padding
    return padded


def _first_transitions(labels: Sequence[str], tags: Sequence[Sequence[str]]) -> Singles:
    """Zeros, but if the training tags are IOB2, `I-X` may follow only `B-X` and `I-X`."""

    def is_iob2(before: str, after: str) -> bool:
        return not after.startswith("I-") or before in (after, f"B{after[1:]}", UNKNOWN_TAG)

    seen = {pair for each in tags for pair in zip([OUTSIDE, *each], each, strict=False)}
    allowed = np.array([[is_iob2(a, b) for b in labels] for a in (*labels, OUTSIDE)])
    enforced = all(is_iob2(*pair) for pair in seen)
    return np.where(~allowed & enforced, FORBIDDEN, 0).astype(np.float32)


def _new_lattice(matrix: FeatureMatrix, labels: int) -> Lattice:
    longest = _longest_sentence(matrix)
    return Lattice(*(aligned_zeros(n, labels) for n in (longest, longest, labels + 1, labels)))


def _longest_sentence(matrix: FeatureMatrix) -> int:
    return int(np.diff(matrix.sentence_starts).max(initial=0))


def _new_optimizer(
    matrix: FeatureMatrix,
    counts: Ints,
    labels: Sequence[str],
    settings: Mapping[str, float],
    random: np.random.Generator,
) -> Optimizer:
    costs = 1 - np.eye(len(labels), dtype=np.float32)
    costs[:, np.array(labels) == OUTSIDE] *= settings["miss_cost"]
    # Rare features are dropped more often, or the model would learn its training names by heart.
    keep = (1 - settings["dropout"]) * counts / np.maximum(counts + settings["rare_count"], 1)
    return Optimizer(
        float(settings["rate"]),
        _LEAST_GRADIENT,
        _padded(costs, 0),
        np.ones(len(counts), np.float32),
        np.ones(len(labels), np.float32),
        aligned_zeros(len(labels), len(labels)),
        aligned_zeros(2 * _longest_sentence(matrix), len(labels)),
        keep.astype(np.float32),
        random.integers(1 << 62, size=1),
    )


def _has_converged(losses: Sequence[float]) -> bool:
    return len(losses) > _PATIENCE and min(losses[-_PATIENCE:]) >= min(losses[:-_PATIENCE])
