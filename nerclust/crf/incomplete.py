"""Find the entities that incomplete labels miss, so that a learner is not told that they are `O`.

Each half of the sentences is scored by a model of the other half, which must judge a word by its
kind and its context. Of the unseen words that it is surest of, nearly all are entities. So the
share of them that is labelled shows how much the labels cover (Garg et al. 2021), and thus how
many of its other suspects to believe. Each round learns from what the last one has found.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from statistics import fmean

import numpy as np

from nerclust.compiled.arrays import Floats, Ids, Mask, Singles
from nerclust.crf.learners.adagrad import AdagradModel
from nerclust.crf.learners.adagrad_kernels import UNLABELLED
from nerclust.crf.learners.learner import TrainingSet
from nerclust.crf.learners.registry import ADAGRAD
from nerclust.documents.tags import OUTSIDE, UNKNOWN_TAG
from nerclust.features.matrix import NO_FEATURE, FeatureMatrix

_JUDGE = replace(ADAGRAD, settings={"epochs": 3, "miss_cost": 4})
_LEAST_SHARING = 8  # word types that must have a feature, so that a judge cannot learn names by it
_SUREST, _LEAST_SUREST = 0.15, 30  # the share and the number of labelled words among the surest
_COMPLETE = 0.9  # Labels that seem to cover so much stay as they are.
_GROWTH = 3  # The suspects of a round are at most so many times those of the last.
_ROUNDS, _MOST_ROUNDS = 4, 12  # Rounds in which `_GROWTH` holds the suspects back do not count.
# As shares of the words that are missing: those that get a tag, and those that stay open at last.
_TAGGED, _OPEN = 0.5, 1.2
_SURE_OF_TAG = 0.7

_O = 0  # the number of `O` among the labels


def completed(
    data: TrainingSet, doubtful: Mask, seed: int, advance: Callable[[float], None]
) -> TrainingSet:
    """The data with a tag, or with none, for those `doubtful` tokens that seem to be entities."""
    labels, random = _Labels(data, doubtful), np.random.default_rng(seed)
    if not labels.is_found.any() or len(data.sentences) < 2:
        return data
    shared = data._replace(features=_shared_features(data.features), weights=())
    found = labels.weights[labels.is_found].sum()
    coverages, chances, missing, rounds = list[float](), None, 0.0, 0
    while rounds < _ROUNDS and len(coverages) < _MOST_ROUNDS:
        latest, is_unseen = _judged(shared, labels.names, random, advance)
        coverages.append(labels.coverage(latest, is_unseen))
        chances = latest if chances is None else (chances + latest) / 2
        most = _GROWTH * max(missing, found)
        missing = min(found * (1 / fmean(coverages[-3:]) - 1), most)
        if len(coverages) > 1 and fmean(coverages) > _COMPLETE:
            return data
        rounds += missing < most
        shared = shared._replace(tags=labels.guessed(chances, _TAGGED * missing, missing))
    assert chances is not None
    return data._replace(tags=labels.guessed(chances, _TAGGED * missing, _OPEN * missing))


class _Labels:
    """The given labels, as numbers among `names`, with an entry for each token.

    A word's mentions share a weight of 1, since a list has either all of them or none.
    """

    def __init__(self, data: TrainingSet, doubtful: Mask) -> None:
        matrix, tags = data.features, list(chain(*data.tags))
        self.names = [OUTSIDE, *sorted({*tags} - {OUTSIDE, UNKNOWN_TAG})]
        number = {name: at for at, name in enumerate(self.names)}
        self._given = np.array([number.get(tag, UNLABELLED) for tag in tags], np.int32)
        self._words, self._starts = matrix.words, matrix.sentence_starts
        self._counts = np.bincount(self._words)[self._words]
        self.weights = 1 / self._counts
        doubtful = doubtful & _tokens_of(data.sentences, matrix)
        self.is_found = doubtful & (self._given > _O)
        self._is_suspect = doubtful & (self._given == _O)

    def coverage(self, chances: Singles, is_unseen: Mask) -> float:
        """The share of the entities' words that is labelled."""
        fair = is_unseen if (is_unseen & self.is_found).any() else True
        tokens = np.flatnonzero(fair & (self.is_found | self._is_suspect))
        tokens = tokens[np.argsort(-_inside(chances)[tokens], kind="stable")]
        weights = self.weights[tokens]
        words, found = np.cumsum(weights), np.cumsum(weights * self.is_found[tokens])
        last = np.searchsorted(found, max(_SUREST * found[-1], min(_LEAST_SUREST, found[-1] / 2)))
        return float(found[last] / words[last])

    def guessed(self, chances: Singles, tagged: float, opened: float) -> list[list[str]]:
        """Tags in which so many words of the likeliest suspects are `opened`, and `tagged`."""
        inside = _inside(chances)
        of_word = np.bincount(self._words, inside)[self._words] / self._counts
        suspects = np.flatnonzero(self._is_suspect)
        suspects = suspects[np.argsort(-(inside + of_word)[suspects], kind="stable")]
        words = np.cumsum(self.weights[suspects])
        is_open = np.zeros(len(inside), bool)
        is_open[suspects[words < opened]] = True
        # A labelled name may be the end of a longer one.
        follows = self._before(is_open, False) & self.is_found & self._has_prefix(self._given, "B")
        labels = np.where(is_open | follows, UNLABELLED, self._given)

        surest = suspects[words < tagged]
        best = 1 + chances[surest, 1:].argmax(axis=1)
        is_sure = chances[surest, best] > _SURE_OF_TAG * inside[surest]
        labels[surest[is_sure]] = best[is_sure]
        before, types = self._before(labels, _O), np.array([name[2:] for name in self.names])
        is_loose = (before != UNLABELLED) & (types[before] != types[labels])
        labels[is_loose & self._has_prefix(labels, "I")] = UNLABELLED
        tags = np.array([*self.names, UNKNOWN_TAG], object)[labels].tolist()
        return [tags[first:stop] for first, stop in pairwise(self._starts.tolist())]

    def _before(self, values: "Ids | Mask", at_start: int) -> "Ids | Mask":
        """For each token, the value of the one before it in its sentence."""
        shifted = np.roll(values, 1)
        shifted[self._starts[:-1]] = at_start
        return shifted

    def _has_prefix(self, labels: Ids, prefix: str) -> Mask:
        return np.array([*(name[0] == prefix for name in self.names), False])[labels]


def _inside(chances: Singles) -> Floats:
    return np.asarray(chances[:, 1:].sum(axis=1, dtype=float))


def _tokens_of(sentences: "Ids | Sequence[int]", matrix: FeatureMatrix) -> Mask:
    is_chosen = np.isin(np.arange(matrix.sentence_count), sentences)
    return np.repeat(is_chosen, np.diff(matrix.sentence_starts))


def _judged(
    data: TrainingSet,
    names: list[str],
    random: np.random.Generator,
    advance: Callable[[float], None],
) -> tuple[Singles, Mask]:
    """Each token's chances by a model of the other half, and whether that half lacks its word."""
    matrix, halves = data.features, np.array_split(random.permutation(data.sentences), 2)
    chances = np.zeros((len(matrix.words), len(names)), np.float32)
    is_unseen = np.zeros(len(matrix.words), bool)
    for learned, judged in halves, halves[::-1]:
        half, seed = data._replace(sentences=learned.tolist()), int(random.integers(1 << 31))
        model = AdagradModel.train(half, _JUDGE, seed, lambda _: advance(0))
        tokens, columns = _tokens_of(judged, matrix), list(map(names.index, model.labels))
        marginals = model.marginals(matrix.for_model(model.feature_keys))
        chances[np.ix_(tokens, columns)] = marginals[tokens, : len(columns)]
        seen = matrix.words[_tokens_of(learned, matrix)]
        is_unseen |= tokens & ~np.isin(matrix.words, seen)
    return chances, is_unseen


def _shared_features(matrix: FeatureMatrix) -> FeatureMatrix:
    """The matrix without the features of a token's own word that few other words have."""
    columns = matrix.offsets == 0
    own, of_tokens = matrix.word_features[:, columns], matrix.token_features.astype(np.int64)
    words = np.repeat(matrix.words, np.diff(matrix.token_starts))
    once_a_word = np.unique(of_tokens * len(own) + words) // len(own)
    features = np.append(own, once_a_word)
    counts = np.bincount(features[features != NO_FEATURE], minlength=matrix.feature_count)
    is_kept = (counts == 0) | (counts >= _LEAST_SHARING)
    numbers = np.append(np.where(is_kept, np.cumsum(is_kept) - 1, NO_FEATURE), NO_FEATURE)
    return matrix.renumbered(numbers.astype(np.int32).take)._replace(keys=matrix.keys[is_kept])
