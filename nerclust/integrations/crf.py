"""The compiled CRF as a scikit-learn estimator, for feature dicts of your own."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count, pairwise, repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pycrfsuite import ItemSequence
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from nerclust.compiled.arrays import Singles
from nerclust.crf.learners.adagrad import AdagradModel
from nerclust.crf.learners.lattice import FORBIDDEN
from nerclust.crf.learners.learner import Decoded, Marginals, TrainingSet
from nerclust.crf.learners.registry import ADAGRAD
from nerclust.errors import UsageError, require_at_least
from nerclust.features.matrix import NO_FEATURE, FeatureMatrix
from nerclust.io.progress import progress

Sentences = Iterable[Sequence[Any]]

_UNKNOWN = repeat(NO_FEATURE)


class _Ragged(list[Any]):
    """A list that NumPy takes as an item for each sentence, as `cross_val_predict` needs."""

    def __array__(self, dtype: object = None, copy: object = None) -> NDArray[np.object_]:
        return np.fromiter(self, object, len(self))

    def __reduce__(self) -> tuple[object, ...]:
        return list, (list(self),)


class CRF(BaseEstimator):  # type: ignore[misc]
    """A linear-chain CRF that takes what `sklearn_crfsuite.CRF` takes, and trains much faster.

    A token's features are a dict of strings, numbers, booleans, lists and further dicts, or a list
    of strings. Settings that are left at None are chosen by the data, as in `train-ner`.

    Args:
        epochs: The most passes over the data.
        rate: AdaGrad's learning rate.
        dropout: The probability that even a frequent feature is hidden in training.
        rare_count: A feature that occurs this often is kept half as often as a frequent one.
        miss_cost: The cost of `O` for an entity's token, where other errors cost 1.
        seed: The seed of the order and the dropout.

    >>> X, y = [[{"word": "in"}, {"word": "Ulm"}]] * 9, [["O", "B-LOC"]] * 9
    >>> CRF().fit(X, y).predict_single(X[0])
    ['O', 'B-LOC']
    """

    def __init__(
        self,
        epochs: int | None = None,
        rate: float | None = None,
        dropout: float | None = None,
        rare_count: float | None = None,
        miss_cost: float | None = None,
        seed: int = 0,
    ) -> None:
        self.epochs = epochs
        self.rate = rate
        self.dropout = dropout
        self.rare_count = rare_count
        self.miss_cost = miss_cost
        self.seed = seed

    def fit(
        self, X: Sentences, y: Iterable[Sequence[str]], X_dev: object = None, y_dev: object = None
    ) -> Self:
        """`X_dev` and `y_dev` are ignored. sklearn-crfsuite only logs scores on them."""
        settings = {name: value for name, value in self.get_params().items() if value is not None}
        for name, value in settings.items():
            require_at_least(name, value, int(name == "epochs"))
        if (self.dropout or 0) >= 1:
            raise UsageError(f"dropout must be below 1, not {self.dropout}")
        ids = defaultdict[str, int](count().__next__)
        matrix, tags = _encode(X, ids, grow=True), [list(map(str, row)) for row in y]
        if np.diff(matrix.sentence_starts).tolist() != list(map(len, tags)) or not any(tags):
            raise UsageError("y must have a tag for each token of each sentence, and not be empty")
        # AdaGrad takes steps of like size for all features, so large values must be scaled down.
        scales = np.ones(len(ids), np.float32)
        np.maximum.at(scales, matrix.token_features, np.abs(matrix.token_values))
        values = matrix.token_values / scales[matrix.token_features]
        data = TrainingSet(
            matrix._replace(keys=np.arange(len(ids)), token_values=values), tags, range(len(tags))
        )
        algorithm = replace(ADAGRAD, settings=settings)
        with progress("Training", 1) as advance:
            model = AdagradModel.train(data, algorithm, self.seed, advance)
        model.states /= scales[model.feature_keys, None]
        self.classes_ = model.labels
        self.attributes_: list[str] = np.array([*ids], object)[model.feature_keys].tolist()
        # Pickles hold these, and nothing of a class that is not public.
        self._states, self._transitions = model.states.copy(), model.transitions.copy()
        self.losses_ = model.history.losses if model.history else []
        self.__dict__.pop("_cached", None)
        return self

    def predict(self, X: Sentences) -> list[list[str]]:
        bounds, (path, _) = self._decode(X, Marginals.NONE)
        tags = np.array(self.classes_, object)[path].tolist()
        return _Ragged(tags[first:stop] for first, stop in pairwise(bounds))

    def predict_marginals(self, X: Sentences) -> list[list[dict[str, float]]]:
        """For each token of each sentence, the probability of each tag."""
        bounds, (_, table) = self._decode(X, Marginals.ALL)
        rows = [dict(zip(self.classes_, row, strict=True)) for row in np.asarray(table).tolist()]
        return _Ragged(rows[first:stop] for first, stop in pairwise(bounds))

    def predict_single(self, xseq: Sequence[Any]) -> list[str]:
        return self.predict([xseq])[0]

    def predict_marginals_single(self, xseq: Sequence[Any]) -> list[dict[str, float]]:
        return self.predict_marginals([xseq])[0]

    def score(self, X: Sentences, y: Iterable[Sequence[str]]) -> float:
        """Token accuracy, as in sklearn-crfsuite. For entities, use `nerclust.entity_f1`."""
        pairs = zip(self.predict(X), y, strict=True)
        return float(np.mean([a == b for pair in pairs for a, b in zip(*pair, strict=True)]))

    @property
    def state_features_(self) -> dict[tuple[str, str], float]:
        """The weight of each feature for each tag."""
        return _by_names(self._states, self.attributes_, self.classes_)

    @property
    def transition_features_(self) -> dict[tuple[str, str], float]:
        """The weight of each tag after each other, less the pairs that IOB2 rules out."""
        return _by_names(self._transitions[:-1], self.classes_, self.classes_)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_cached"}

    def _decode(self, X: Sentences, marginals: Marginals) -> tuple[list[int], Decoded]:
        check_is_fitted(self, "classes_")
        if not hasattr(self, "_cached"):
            keys = np.arange(len(self.attributes_))
            model = AdagradModel(keys, self.classes_, self._states, self._transitions)
            self._cached = model, dict(zip(self.attributes_, count()))
        model, ids = self._cached
        matrix = _encode(X, ids, grow=False)
        return matrix.sentence_starts.tolist(), model.decode(matrix, marginals)


def _encode(X: Sentences, ids: Mapping[str, int], grow: bool) -> FeatureMatrix:
    """python-crfsuite flattens the dicts, so features have the names that it gives them."""
    features, values, token_starts, sentence_starts = list[int](), list[float](), [0], [0]
    for sentence in X:
        for token in _flattened(sentence):
            features += map(ids.__getitem__, token) if grow else map(ids.get, token, _UNKNOWN)
            values += token.values()
            token_starts.append(len(features))
        sentence_starts.append(len(token_starts) - 1)
    numbers = np.array(values, np.float32)
    if not np.isfinite(numbers).all():
        raise UsageError("a feature's value is NaN or infinite")
    return FeatureMatrix(
        np.array(sentence_starts),
        np.zeros(sentence_starts[-1], np.int32),
        np.zeros((1, 0), np.int32),
        np.zeros(0, np.int32),
        np.array(token_starts),
        np.array(features, np.int32),
        numbers,
        np.zeros(0, np.int64),
    )


def _flattened(sentence: Any) -> list[dict[str, float]]:
    try:
        given = sentence.items() if isinstance(sentence, ItemSequence) else list(sentence)
        if not any(isinstance(token, str) for token in given):
            tokens: list[dict[str, float]] = ItemSequence(given).items()
            return tokens
    except (TypeError, ValueError, SystemError):  # python-crfsuite gives the last for None.
        pass
    raise UsageError(
        "a sentence must have a dict or a list of strings for each token, and a dict's values must "
        "be strings, numbers, lists or dicts"
    )


def _by_names(
    weights: Singles, rows: Sequence[str], columns: Sequence[str]
) -> dict[tuple[str, str], float]:
    cells = np.nonzero((weights != 0) & (weights > FORBIDDEN / 2))
    entries = zip(cells[0].tolist(), cells[1].tolist(), weights[cells].tolist(), strict=True)
    return {(rows[row], columns[column]): weight for row, column, weight in entries}
