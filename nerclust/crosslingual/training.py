"""Train the target language's tagger on projected, glossed, self-labelled and real labels."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from nerclust.documents.document import Document
from nerclust.documents.tags import UNKNOWN_TAG, token_spans
from nerclust.features.matrix import numbers_in
from nerclust.tagging.cascade import Advance, Cascade
from nerclust.tagging.learners.adagrad import AdagradModel
from nerclust.tagging.learners.learner import Model, TrainingSet
from nerclust.tagging.learners.registry import ALGORITHMS
from nerclust.tagging.learners.stacked import StackedModel
from nerclust.tagging.trainer import Trainer

ADAGRAD = ALGORITHMS["adagrad"]
_NOISY = {"dropout": 0.45, "rare_count": 8, "miss_cost": 1.5}  # for labels that have errors
_STEPS = 200_000  # sentences that a model learns from, over 4 to 20 epochs
_SURE = 0.7  # the least marginal of a tag that self-training keeps


class TargetRecipe:
    """Encodes the sentences once for all seeds. `labelled` are real labels in the target."""

    def __init__(
        self,
        trainer: Trainer,
        projected: Sequence[Document],
        glossed: Sequence[Document],
        unlabelled: Sequence[Document],
        labelled: Sequence[Document],
    ) -> None:
        self._projected, self._first_unlabelled = len(projected), len(projected) + len(glossed)
        self._noisy = trainer.lessons([*projected, *glossed, *unlabelled]).data
        self._gold = trainer.lessons(labelled).data if labelled else None
        self._self_trains = bool(unlabelled)

    def learn(self, seed: int, advance: Advance) -> Cascade:
        models = 1 + self._self_trains + (2 if self._gold else 0)

        def advance_part(share: float) -> None:
            advance(share / models)

        model = _fit(self._noisy, seed, advance_part)
        if self._self_trains:
            model = _fit(self._self_labelled(model), seed, advance_part)
        if not self._gold:
            return Cascade([model])
        # A teacher that saw only real target text errs in other ways, and so adds to the first.
        native = _fit(self._noisy._replace(sentences=range(self._projected)), seed, advance_part)
        teachers = [model, native]
        return Cascade([StackedModel.train(self._gold, ADAGRAD, seed, advance_part, teachers)])

    def _self_labelled(self, model: Model) -> TrainingSet:
        """Add the unlabelled sentences in which the model is sure of an entity."""
        data, first = self._noisy, self._first_unlabelled
        matrix = data.features.from_sentence(first)
        numbers = numbers_in(model.feature_keys, matrix.keys)
        path, marginals = model.decode(matrix.renumbered(numbers), marginals=True)
        is_sure = (np.asarray(marginals)[np.arange(len(path)), path] >= _SURE).tolist()
        best = [model.labels[label] for label in path.tolist()]
        sure = [tag if kept else UNKNOWN_TAG for tag, kept in zip(best, is_sure, strict=True)]
        for start, stop, _ in token_spans(best):
            if not all(is_sure[start:stop]):
                sure[start:stop] = [UNKNOWN_TAG] * (stop - start)
        rows = [sure[start:stop] for start, stop in pairwise(matrix.sentence_starts.tolist())]
        added = [number for number, row in enumerate(rows, first) if token_spans(row)]
        return data._replace(tags=[*data.tags[:first], *rows], sentences=[*data.sentences, *added])


def _fit(data: TrainingSet, seed: int, advance: Advance) -> AdagradModel:
    epochs = min(max(_STEPS // len(data.sentences), 4), 20)
    return AdagradModel.train(
        data, replace(ADAGRAD, settings=_NOISY | {"epochs": epochs}), seed, advance
    )
