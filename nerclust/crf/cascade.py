"""The models of a run: a first pass over the document, and then one for each layer of entities."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, cast

import numpy as np

from nerclust.compiled.arrays import Ints, Singles
from nerclust.compiled.hashing import HashIndex
from nerclust.crf.incomplete import Doubtful, completed
from nerclust.crf.learners.adagrad import AdagradModel
from nerclust.crf.learners.adapted import adapted
from nerclust.crf.learners.chain import ChainModel
from nerclust.crf.learners.learner import Algorithm, Decoded, Marginals, SequenceModel, TrainingSet
from nerclust.crf.learners.registry import learner_named
from nerclust.crf.nesting import Nesting
from nerclust.crf.open_types import filled_in
from nerclust.crf.signs import Trimmer
from nerclust.documents.strings import Strings
from nerclust.documents.tags import OUTSIDE, UNKNOWN_TAG
from nerclust.features.matrix import Described, FeatureMatrix, Renumbering, numbers_in
from nerclust.features.mentions import Mentions, mention_names
from nerclust.io.stored import Files, NewFiles

Advance = Callable[[float], None]

_LAYERS, _FIRST_PASS = ("model.npz", "inner.1.npz", "inner.2.npz"), "first_pass.npz"
_FOLDS = 3
_SPARSE = 500_000  # keys, for which the index of features has room at most
_QUICK = {"epochs": 5}  # for the first pass
# A name recurs in its document, so its count overstates how well it is known.
_OF_DOCUMENTS = {"rare_count": 8}
# Each layer proposes entities, so none needs to be bold.
_OF_LAYERS = {"miss_cost": 1}


class Lessons(NamedTuple):
    """What a cascade learns from. `data` has the tags of the outer layer."""

    data: TrainingSet
    inner_tags: Sequence[Sequence[Sequence[str]]] = ()  # for each further layer
    nestings: Collection[Nesting] = ()
    mentions: Mentions | None = None  # With these, there is a first pass.
    open_types: Sequence[frozenset[str]] = ()  # for each sentence, those that nobody looked for
    doubtful: Doubtful | None = None

    def limited_to(self, sentences: Sequence[int]) -> "Lessons":
        labelled = set(self.data.sentences)
        return self._replace(
            data=self.data._replace(sentences=[*filter(labelled.__contains__, sentences)])
        )

    def completed(self, seed: int, advance: Advance) -> "Lessons":
        """The lessons with guesses at the outer entities that their labels miss."""
        if self.doubtful is None:
            return self
        return self._replace(data=completed(self.data, self.doubtful, seed, advance), doubtful=None)


@dataclass(frozen=True)
class Cascade:
    """The models of a run. Its `layers` see what a `first_pass` makes of other mentions."""

    layers: Sequence[SequenceModel]
    nestings: Collection[Nesting] = ()
    first_pass: AdagradModel | None = None

    @classmethod
    def train(cls, lessons: Lessons, algorithm: Algorithm, seed: int, advance: Advance) -> Self:
        data, inner_tags, nestings, mentions, open_types, _ = lessons.completed(seed, advance)
        first_pass = None
        learner = learner_named(algorithm.learner)
        all_tags = [
            filled_in(data._replace(tags=tags), open_types, seed, advance).tags
            for tags in (data.tags, *inner_tags)
        ]

        def advance_one(share: float) -> None:
            advance(share / (len(all_tags) + bool(mentions)))

        if learner.takes_rich_features:
            algorithm = _fitting(algorithm, lessons)
        if mentions:
            innermost = data._replace(tags=list(map(_as_types, all_tags[-1])))
            first_pass, marginals = _jackknifed(innermost, mentions, algorithm, seed, advance_one)
            data = _with_mentions(data, mentions, first_pass, marginals)
        sets = [data._replace(tags=tags) for tags in all_tags]
        layers = [learner.train(layer, algorithm, seed, advance_one) for layer in sets]
        if first_pass:  # With the same features, the two need no renumbering.
            first_pass = first_pass.over(layers[0].feature_keys)
        return cls(layers, nestings, first_pass)

    def adapted(
        self, lessons: Lessons, algorithm: Algorithm, seed: int, advance: Advance
    ) -> "Cascade":
        """Train the layers further. They must be `ChainModel`s. The first pass stays as it is."""
        data, inner_tags, nestings, mentions, open_types, _ = lessons.completed(seed, advance)
        if self.first_pass and mentions:
            matrix = data.features.for_model(self.first_pass.feature_keys)
            marginals = self.first_pass.marginals(matrix)
            data = _with_mentions(data, mentions, self.first_pass, marginals)
        all_tags, algorithm = [data.tags, *inner_tags], _fitting(algorithm, lessons)
        olds = cast(list[ChainModel], [*self.layers, *[self.layers[-1]] * len(inner_tags)])
        layers = [
            adapted(
                old,
                filled_in(data._replace(tags=tags), open_types, seed, advance, old),
                algorithm,
                seed,
                lambda share: advance(share / len(all_tags)),
            )
            for old, tags in zip(olds, all_tags, strict=False)
        ]
        return Cascade(layers, {*self.nestings, *nestings}, self.first_pass)

    @property
    def types(self) -> list[str]:
        return sorted({tag[2:] for model in self.layers for tag in model.labels if tag != OUTSIDE})

    @cached_property
    def features(self) -> HashIndex:
        """Numbers the features of all the models."""
        keys = self.layers[0].feature_keys
        if not self._have_same_features:
            keys = np.unique(np.concatenate([model.feature_keys for model in self._models]))
        return HashIndex(keys, room=min(4 * len(keys), _SPARSE))

    @cached_property
    def trimmers(self) -> list[Trimmer]:
        """One for each layer."""
        return [Trimmer(model.labels, model) for model in self.layers]

    def word_scores(self, described: Described) -> list[Singles]:
        """The `word_scores` of each model, or none if their learner has none."""
        features, offsets, vectors, vector_features, _ = described
        scores = [
            model.word_scores(number(features), offsets, vectors, number(vector_features))
            for model, number in zip(self._models, self._renumberings, strict=True)
        ]
        return [table for table in scores if table is not None]

    def decode(
        self,
        matrix: FeatureMatrix,
        mentions: Mentions | None,
        word_scores: Sequence[Singles],
        marginals: Marginals,
    ) -> list[Decoded]:
        """Decode each layer. `word_scores` may be empty."""

        def for_model(number: int, matrix: FeatureMatrix) -> FeatureMatrix:
            if not self._have_same_features:
                matrix = matrix.renumbered(self._renumberings[number])
            return matrix._replace(word_scores=word_scores[number]) if word_scores else matrix

        if self.first_pass and mentions:
            first = self.first_pass.marginals(for_model(-1, matrix))
            values = mentions.values(first, self.first_pass.labels)
            matrix = matrix.with_dense(values, self.features.rows(_mention_keys(self.first_pass)))
        return [
            model.decode(for_model(number, matrix), marginals)
            for number, model in enumerate(self.layers)
        ]

    def save(self, files: NewFiles) -> None:
        for name, model in zip(_LAYERS, self.layers, strict=False):
            model.save(files, name)
        if self.first_pass:
            self.first_pass.save(files, _FIRST_PASS)

    @classmethod
    def load(cls, files: Files, learner: str, nestings: Collection[Nesting]) -> Self:
        names = [_LAYERS[0], *(name for name in _LAYERS[1:] if name in files)]
        first_pass = AdagradModel.load(files, _FIRST_PASS) if _FIRST_PASS in files else None
        layers = [learner_named(learner).load(files, name) for name in names]
        return cls(layers, nestings, first_pass)

    def __reduce__(self) -> tuple[object, ...]:
        return Cascade, (self.layers, self.nestings, self.first_pass)

    @cached_property
    def _models(self) -> list[SequenceModel]:
        return [*self.layers, *filter(None, [self.first_pass])]

    @cached_property
    def _have_same_features(self) -> bool:
        return all(
            np.array_equal(m.feature_keys, self.layers[0].feature_keys) for m in self._models
        )

    @cached_property
    def _renumberings(self) -> list[Renumbering]:
        """For each model, from the numbers of `features` to those that it expects."""
        if self._have_same_features:
            return [lambda numbers: numbers] * len(self._models)
        return [numbers_in(model.feature_keys, self.features.keys) for model in self._models]


def _fitting(algorithm: Algorithm, lessons: Lessons) -> Algorithm:
    """The algorithm, with the defaults that suit whole documents or nested entities."""
    defaults = dict(_OF_DOCUMENTS) if lessons.mentions else {}
    if lessons.inner_tags:
        defaults |= _OF_LAYERS
    return replace(algorithm, settings={**defaults, **algorithm.settings})


def _as_types(tags: Sequence[str]) -> list[str]:
    """Tags without `I-`. A first pass needs no more, and is much quicker with fewer labels."""
    return [f"B-{tag[2:]}" if tag.startswith("I-") else tag for tag in tags]


def _with_mentions(
    data: TrainingSet, mentions: Mentions, first_pass: SequenceModel, marginals: Singles
) -> TrainingSet:
    values = mentions.values(marginals, first_pass.labels)
    return data._replace(features=data.features.with_outputs(values, _mention_keys(first_pass)))


def _mention_keys(first_pass: SequenceModel) -> Ints:
    return Strings.of(mention_names(first_pass.labels)).hashes()


def _jackknifed(
    data: TrainingSet, mentions: Mentions, algorithm: Algorithm, seed: int, advance: Advance
) -> tuple[AdagradModel, Singles]:
    """A first pass, and each token's marginals from a model that has not seen its section.

    The second pass would trust a model too much that knew the answers. With too few sections, the
    folds are stretches of sentences.
    """
    matrix, learned = data.features, np.array(data.sentences)
    sections = np.searchsorted(mentions.section_starts, matrix.sentence_starts[:-1], "right")
    if len(different := np.unique(sections[learned])) >= _FOLDS:
        fold_of = np.searchsorted(different, sections) % _FOLDS
    else:
        fold_of = np.searchsorted(learned, np.arange(len(sections))) * _FOLDS // (len(learned) + 1)
    quick = replace(algorithm, settings={**algorithm.settings, **_QUICK})
    labels = sorted({tag for n in data.sentences for tag in data.tags[n]} - {UNKNOWN_TAG})
    marginals, models = np.zeros((len(matrix.words), len(labels)), np.float32), []
    for fold in range(_FOLDS):
        others = data._replace(
            sentences=learned[fold_of[learned] != fold].tolist() or data.sentences
        )
        model = AdagradModel.train(others, quick, seed, lambda share: advance(share / _FOLDS))
        found = model.marginals(matrix.for_model(model.feature_keys))
        tokens = np.repeat(fold_of == fold, np.diff(matrix.sentence_starts))
        columns = np.array([labels.index(label) for label in model.labels])
        marginals[np.ix_(tokens, columns)] = found[tokens, : len(columns)]
        models.append(model)
    return AdagradModel.mean(models), marginals
