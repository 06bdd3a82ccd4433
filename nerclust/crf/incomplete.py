"""Find the entities that incomplete labels miss, so that a learner is not told that they are `O`.

Each half of the sentences is scored by a judge, which is a model of the other half that must go by
a word's kind and its context. Of the unseen words that it is sure of, most are entities. So the
share of them that is labelled shows how much the labels cover, and thus how many of its other
suspects to believe. Each round's judges learn from what the last round has found.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nerclust.compiled.arrays import Floats, Ids, Ints, Mask, Singles
from nerclust.crf.learners.adagrad import AdagradModel
from nerclust.crf.learners.adagrad_kernels import UNLABELLED
from nerclust.crf.learners.learner import TrainingSet
from nerclust.crf.learners.registry import ADAGRAD
from nerclust.documents.tags import OUTSIDE, UNKNOWN_TAG
from nerclust.features.matrix import NO_FEATURE, FeatureMatrix

_JUDGE = replace(ADAGRAD, settings={"epochs": 3, "miss_cost": 4})
_LEAST_SHARING = 8  # word types that must have a feature, so that a judge cannot learn names by it
_FREQUENT = 4  # mentions. A judge would learn such a word by heart, so one of the two is denied it.
_GRAMMAR = 0.004  # Words with a larger share of the tokens have no like to be judged by.
# The words that a judge is sure of, and surest of, hold these shares of the labelled ones.
_SURE, _SUREST = 0.6, 0.15
_LEAST_IN_BAND = 10  # labelled words
_COMPLETE = 0.85  # Labels that cover so many of the surest words stay as they are.
_GROWTH = 3  # The suspects of a round are at most so many times those of the last.
_ROUNDS, _MOST_ROUNDS = 4, 12  # Rounds in which `_GROWTH` holds the suspects back do not count.
_TAGGED = 0.5  # the suspects that get a tag, as a share of the missing words
# The same for those that stay open, at two coverages. An `O` of fuller labels is likelier right.
_COVERAGES, _OPEN = (0.1, 0.45), (1.3, 0.95)
_SURE_OF_TAG = 0.9  # of a suspect's chance of being in an entity, its tag must have so much
_DISBELIEVED = 0.15  # of the usual chance of a name. A word with less is taken for an ordinary one.

_O = 0  # the number of `O` among the labels


class Doubtful(NamedTuple):
    """Where labels may miss entities."""

    tokens: Mask
    words: Ids  # the number of each token's word, whatever its case


def completed(
    data: TrainingSet, doubtful: Doubtful, seed: int, advance: Callable[[float], None]
) -> TrainingSet:
    """The data with a tag, or with none, for those `doubtful` tokens that seem to be entities."""
    labels, random = _Labels(data, doubtful), np.random.default_rng(seed)
    if not labels.is_found.any() or len(data.sentences) < 2:
        return data
    shared = data._replace(features=_shared_features(data.features), weights=())
    bands, verdict, rounds = labels.bands(), None, 0
    for _ in range(_MOST_ROUNDS):
        latest = _judged(shared, labels, random, advance)
        if not verdict and bands[0].covered(labels, latest, _SUREST) > _COMPLETE:
            return data
        verdict = verdict.revised(latest) if verdict else latest
        are_settled = [band.estimate(labels, latest) for band in bands]
        shared = shared._replace(tags=labels.guessed(verdict, bands))
        if (rounds := rounds + all(are_settled)) == _ROUNDS:
            break
    return data._replace(tags=shared.tags)


class _Verdict(NamedTuple):
    """What the judges make of each token."""

    chances: Singles  # of each label
    is_fair: Mask  # Its judge has seen no label of its word.
    of_word: Floats  # the chance of being in an entity, as a mean of its word's fair mentions

    @property
    def inside(self) -> Floats:
        return np.asarray(self.chances[:, 1:].sum(axis=1, dtype=float))

    def revised(self, later: "_Verdict") -> "_Verdict":
        chances, of_word = (self.chances + later.chances) / 2, (self.of_word + later.of_word) / 2
        return _Verdict(chances, later.is_fair, of_word)


@dataclass
class _Band:
    """The tokens of rare words or of frequent ones, which a list may cover very differently."""

    tokens: Mask
    missing: float = 0  # the words of entities that have no label
    coverages: list[float] = field(default_factory=list)  # as each round has measured it

    @property
    def coverage(self) -> float:
        return fmean(self.coverages[-3:])

    def covered(self, labels: "_Labels", verdict: _Verdict, share: float) -> float:
        """How many of the likeliest words are labelled, down to this `share` of all that are."""
        fair = self.tokens & verdict.is_fair
        tokens = np.flatnonzero(fair if (fair & labels.is_found).any() else self.tokens)
        tokens = tokens[np.argsort(-verdict.inside[tokens], kind="stable")]
        weights = labels.weights[tokens]
        words, found = np.cumsum(weights), np.cumsum(weights * labels.is_found[tokens])
        last = np.searchsorted(found, max(share * found[-1], min(_LEAST_IN_BAND, found[-1])))
        return float(found[last] / words[last])

    def estimate(self, labels: "_Labels", verdict: _Verdict) -> bool:
        """Measure again how many words are missing, and say whether that has stopped growing."""
        self.coverages.append(self.covered(labels, verdict, _SURE))
        labelled = labels.weights[self.tokens & labels.is_found].sum()
        most = _GROWTH * max(self.missing, labelled)
        self.missing = min(labelled * (1 / self.coverage - 1), most)
        return bool(self.missing < most)


class _Labels:
    """The given labels, as numbers among `names`, with an entry for each token.

    A word's mentions share a weight of 1, since a list has either all of them or none.
    """

    def __init__(self, data: TrainingSet, doubtful: Doubtful) -> None:
        matrix, tags = data.features, list(chain(*data.tags))
        self.names = [OUTSIDE, *sorted({*tags} - {OUTSIDE, UNKNOWN_TAG})]
        number = {name: at for at, name in enumerate(self.names)}
        self._given = np.array([number.get(tag, UNLABELLED) for tag in tags], np.int32)
        self._starts, self.words = matrix.sentence_starts, doubtful.words
        counts = np.bincount(self.words)[self.words]
        self.weights, self._is_frequent = 1 / counts, counts >= _FREQUENT
        tokens = doubtful.tokens & _tokens_of(data.sentences, matrix)
        self.is_found = tokens & (self._given > _O)
        self._is_suspect = tokens & (self._given == _O)
        self.may_be_hidden = tokens & self._is_frequent & (counts < _GRAMMAR * len(tags))

    def bands(self) -> list[_Band]:
        tokens = self.is_found | self._is_suspect
        parts = [tokens & ~self._is_frequent, tokens & self._is_frequent]
        if min(self.weights[part & self.is_found].sum() for part in parts) < _LEAST_IN_BAND:
            parts = [tokens]
        return list(map(_Band, parts))

    def guessed(self, verdict: _Verdict, bands: Sequence[_Band]) -> list[list[str]]:
        """Tags in which the likeliest suspects have a tag, and the next likeliest none."""
        inside, ranks = verdict.inside, np.full(len(self._given), np.inf)
        scores = verdict.of_word + np.where(verdict.is_fair, inside, inside.clip(verdict.of_word))
        is_unlikely = verdict.of_word < _DISBELIEVED * np.median(verdict.of_word[self.is_found])
        # In form letters, few words are left to suspect, and `the` must not fill up their number.
        is_grammar = self._is_frequent & ~self.may_be_hidden & is_unlikely
        is_open = np.zeros(len(ranks), bool)
        for band in bands:
            suspects = np.flatnonzero(band.tokens & self._is_suspect & ~is_grammar)
            suspects = suspects[np.argsort(-scores[suspects], kind="stable")]
            ranks[suspects] = np.cumsum(self.weights[suspects]) / max(band.missing, 1e-9)
            is_open[suspects] = ranks[suspects] < np.interp(band.coverage, _COVERAGES, _OPEN)
        begins = self.is_found & self._has_prefix(self._given, "B")
        may_be_longer = begins & self._shifted(is_open, 1, False)
        is_alone = begins & ~self._has_prefix(self._shifted(self._given, -1, _O), "I")
        is_ordinary = is_alone & self.may_be_hidden & is_unlikely
        labels = np.where(is_open | may_be_longer | is_ordinary, UNLABELLED, self._given)

        surest = np.flatnonzero(ranks < _TAGGED)
        best = 1 + verdict.chances[surest, 1:].argmax(axis=1)
        is_sure = verdict.chances[surest, best] > _SURE_OF_TAG * inside[surest]
        labels[surest[is_sure]] = best[is_sure]
        before, types = self._shifted(labels, 1, _O), np.array([name[2:] for name in self.names])
        is_loose = (before != UNLABELLED) & (types[before] != types[labels])
        labels[is_loose & self._has_prefix(labels, "I")] = UNLABELLED
        return _rows(np.array([*self.names, UNKNOWN_TAG], object)[labels], self._starts)

    def _shifted(self, values: NDArray[Any], step: int, outside: int) -> NDArray[Any]:
        """For each token, the value of the one before it (1) or after it (-1) in its sentence."""
        shifted = np.roll(values, step)
        shifted[self._starts[:-1] - (step < 0)] = outside
        return shifted

    def _has_prefix(self, labels: Ids, prefix: str) -> Mask:
        return np.array([*(name[0] == prefix for name in self.names), False])[labels]


def _rows(tags: NDArray[Any], starts: Ints) -> list[list[str]]:
    listed = tags.tolist()
    return [listed[first:stop] for first, stop in pairwise(starts.tolist())]


def _tokens_of(sentences: "Ids | Sequence[int]", matrix: FeatureMatrix) -> Mask:
    is_chosen = np.isin(np.arange(matrix.sentence_count), sentences)
    return np.repeat(is_chosen, np.diff(matrix.sentence_starts))


def _judged(
    data: TrainingSet,
    labels: _Labels,
    random: np.random.Generator,
    advance: Callable[[float], None],
) -> _Verdict:
    """Let a model of each half of the sentences judge the other half."""
    matrix, halves = data.features, np.array_split(random.permutation(data.sentences), 2)
    words, tags = labels.words, np.array(list(chain(*data.tags)), object)
    chances = np.zeros((len(words), len(labels.names)), np.float32)
    is_fair, half_of = np.zeros(len(words), bool), random.integers(2, size=words.max() + 1)[words]
    for half, (learned, judged) in enumerate([halves, halves[::-1]]):
        is_hidden = labels.may_be_hidden & (half_of == half)
        rows = _rows(np.where(is_hidden, UNKNOWN_TAG, tags), matrix.sentence_starts)
        part, seed = data._replace(tags=rows, sentences=learned.tolist()), random.integers(1 << 31)
        model = AdagradModel.train(part, _JUDGE, int(seed), lambda _: advance(0))
        tokens, columns = (
            _tokens_of(judged, matrix),
            np.array([*map(labels.names.index, model.labels)]),
        )
        marginals = model.marginals(matrix.for_model(model.feature_keys))
        chances[np.ix_(tokens, columns)] = marginals[tokens, : len(columns)]
        is_fair |= tokens & ~np.isin(words, words[_tokens_of(learned, matrix) & ~is_hidden])
    words = matrix.words  # `Essen` is judged apart from `essen`.
    counts = is_fair | (np.bincount(words, is_fair) == 0)[words]
    sums = np.bincount(words, counts * chances[:, 1:].sum(axis=1))
    return _Verdict(chances, is_fair, sums[words] / np.bincount(words, counts)[words])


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
