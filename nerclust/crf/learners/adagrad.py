"""The compiled CRF: first order, trained online by AdaGrad with dropout and a softmax margin."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, pairwise, repeat
from typing import Self

import numpy as np

from nerclust.compiled.arrays import Ints, Singles
from nerclust.compiled.hashing import HashIndex
from nerclust.compiled.simd import aligned_zeros
from nerclust.crf.learners.adagrad_kernels import UNLABELLED, Optimizer, find_strong, learn
from nerclust.crf.learners.chain import ChainModel, padded
from nerclust.crf.learners.dropout import Dropout
from nerclust.crf.learners.lattice import FORBIDDEN, Weights, new_lattice
from nerclust.crf.learners.learner import Algorithm, History, TrainingSet
from nerclust.documents.tags import OUTSIDE, UNKNOWN_TAG
from nerclust.features.matrix import (
    FeatureMatrix,
    feature_counts,
)
from nerclust.io.executors import ahead

_STEP_TOKENS = 50_000  # in one call of the kernel, so that the progress bar and Ctrl-C work
_PATIENCE = 3  # epochs without a new lowest loss, after which training stops
_LEAST_GRADIENT = 0.007
_LEAST_WEIGHT = 0.02  # Most features stay below it, and leaving them out costs no accuracy.
_PRECISION = 2.0**-10  # of stored weights. It spares float16's subnormal numbers, which are slow.
_EXACT = 2  # up to which float16 holds every multiple of that
# The margin makes the weights overconfident. Scaling them changes no tag, and calibrates marginals.
_CALIBRATION = 0.7


class AdagradModel(ChainModel):
    """A CRF that the kernels of adagrad_kernels.py have trained."""

    precision = np.float16
    releases_gil = takes_rich_features = trains_further = True

    @classmethod
    def train(
        cls,
        data: TrainingSet,
        algorithm: Algorithm,
        seed: int,
        advance: Callable[[float], None],
        start: ChainModel | None = None,
    ) -> Self:
        """Train a model, which has only the features of `data`.

        The weights begin as those of `start`. Its frequent features have been learned well, and the
        setting `inertia` slows them down.
        """
        matrix, random = data.features, np.random.default_rng(seed)
        tags = [data.tags[sentence] for sentence in data.sentences]
        tokens = sum(map(len, tags))
        counts, squares = feature_counts(matrix, np.array(data.sentences))
        settings = {**default_settings(tokens, squares / tokens), **algorithm.settings}
        epochs = int(settings["epochs"])
        labels = sorted({*chain(*tags, start.labels if start else ())} - {UNKNOWN_TAG})
        number = {label: at for at, label in enumerate(labels)}
        gold = np.fromiter(map(number.get, chain(*data.tags), repeat(UNLABELLED)), np.int32)
        weights = Weights(
            aligned_zeros(matrix.feature_count, len(labels)),
            padded(_first_transitions(labels, tags), FORBIDDEN),
        )
        optimizer = _new_optimizer(matrix, labels, settings)
        if start:
            known = _take_over(start, matrix.keys, labels, weights)
            optimizer.state_squares[known] += settings["inertia"] * counts[known] / tokens
        step_tokens = _STEP_TOKENS // max(len(labels) ** 2 // 2000, 1)
        dropout = Dropout(
            matrix, _keep(counts, settings), int(random.integers(1 << 62)), step_tokens
        )
        lattice = new_lattice(matrix.longest_sentence, len(labels))
        losses, sums, summed = list[float](), [aligned_zeros(*own.shape) for own in weights], 0
        while len(losses) < epochs and not _has_converged(losses):
            order = random.permutation(np.array(data.sample(random), np.int64))
            losses.append(0.0)
            for step in ahead(dropout.steps(order), data.has_spare_core):
                losses[-1] += learn(
                    matrix.sentence_starts, gold, *step, weights, optimizer, lattice
                )
                advance(len(step.sentences) / (epochs * len(order)))
            # The model is the mean of the weights after each epoch of the second half.
            if 2 * len(losses) > epochs or _has_converged(losses):
                sums[0] += weights.states
                sums[1] += weights.transitions
                summed += 1
        del weights, dropout  # Several seeds may be at this peak at once.
        for total in sums:
            total *= _CALIBRATION / summed
        states, transitions = (total[:, : len(labels)] for total in sums)
        model = cls.pruned(matrix.keys, labels, states, transitions)
        model.history = History.of(losses, epochs)
        return model

    @classmethod
    def pruned(
        cls, keys: Ints, labels: Sequence[str], states: Singles, transitions: Singles
    ) -> Self:
        kept = np.empty(len(states), bool)
        find_strong(states, np.float32(_LEAST_WEIGHT), kept)
        rounded = np.rint(states[kept] / _PRECISION) * _PRECISION
        is_inexact = np.abs(rounded) > _EXACT  # Converting to float16 is slow.
        rounded[is_inexact] = rounded[is_inexact].astype(np.float16)
        return cls(keys[kept], labels, rounded, transitions)


def _take_over(start: ChainModel, keys: Ints, labels: Sequence[str], weights: Weights) -> Ints:
    """Copy the weights of `start` into `weights`, and return the features that it has."""
    rows = HashIndex(start.feature_keys).rows(keys)
    columns = np.array([labels.index(label) for label in start.labels])
    known = np.flatnonzero(rows >= 0)
    weights.states[np.ix_(known, columns)] = start.states[rows[known]] / _CALIBRATION
    befores = np.append(columns, len(labels))
    weights.transitions[np.ix_(befores, columns)] = start.transitions / _CALIBRATION
    return known


def default_settings(tokens: int, density: float) -> dict[str, float]:
    """The settings for so many tokens with `density` features each, as chosen on eval/suite.py.

    The more features a token has, the more of them can be dropped, and the less each must move.
    """
    return {
        "epochs": round(np.interp(tokens, [100_000, 400_000], [20, 9])),
        "rate": float(np.clip(8 / max(density, 1), 0.1, 0.7)),
        "dropout": float(np.interp(density, [10, 55], [0, 0.3])),
        "rare_count": float(np.interp(density, [10, 55], [1, 3])),
        "miss_cost": 2,
    }


def _first_transitions(labels: Sequence[str], tags: Sequence[Sequence[str]]) -> Singles:
    """Zeros, but if the training tags are IOB2, `I-X` may follow only `B-X` and `I-X`."""

    def is_iob2(before: str, after: str) -> bool:
        return not after.startswith("I-") or before in (after, f"B{after[1:]}", UNKNOWN_TAG)

    seen = set(chain.from_iterable(pairwise([OUTSIDE, *row]) for row in tags))
    allowed = np.array([[is_iob2(a, b) for b in labels] for a in (*labels, OUTSIDE)])
    enforced = all(is_iob2(*pair) for pair in seen)
    return np.where(~allowed & enforced, FORBIDDEN, 0).astype(np.float32)


def _new_optimizer(
    matrix: FeatureMatrix, labels: Sequence[str], settings: Mapping[str, float]
) -> Optimizer:
    costs = 1 - np.eye(len(labels), dtype=np.float32)
    costs[:, np.array(labels) == OUTSIDE] *= settings["miss_cost"]
    return Optimizer(
        float(settings["rate"]),
        _LEAST_GRADIENT,
        padded(costs, 0),
        np.ones(matrix.feature_count, np.float32),
        np.ones(len(labels), np.float32),
        aligned_zeros(len(labels), len(labels)),
        aligned_zeros(2 * matrix.longest_sentence, len(labels)),
    )


def _keep(counts: Ints, settings: Mapping[str, float]) -> Singles:
    """Rare features are dropped more often, or the model would learn its names by heart."""
    keep = (1 - settings["dropout"]) * counts / np.maximum(counts + settings["rare_count"], 1)
    return np.asarray(keep, np.float32)


def _has_converged(losses: Sequence[float]) -> bool:
    return len(losses) > _PATIENCE and min(losses[-_PATIENCE:]) >= min(losses[:-_PATIENCE])
