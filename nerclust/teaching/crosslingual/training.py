"""Train the target language's tagger on projected, glossed, self-labelled and real labels."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from nerclust.crf.cascade import Advance, Cascade
from nerclust.crf.learners.adagrad import AdagradModel
from nerclust.crf.learners.learner import SequenceModel, TrainingSet
from nerclust.crf.learners.registry import ALGORITHMS
from nerclust.crf.learners.stacked import StackedModel
from nerclust.documents.document import Document
from nerclust.documents.tags import UNKNOWN_TAG, token_spans
from nerclust.features.featurizer import Featurizer
from nerclust.features.matrix import numbers_in
from nerclust.teaching.crosslingual.direct import Direct
from nerclust.training.trainer import Trainer

ADAGRAD = ALGORITHMS["adagrad"]
_NOISY = {"dropout": 0.45, "rare_count": 8, "miss_cost": 1.5}  # for labels that have errors
_STEPS = 200_000  # sentences that a model learns from, over 4 to 20 epochs
_SURE = 0.7  # the least marginal of a tag that self-training keeps


class TargetRecipe:
    """Encodes the sentences once for all seeds. `labelled` are real labels in the target.

    `native` sentences are real target text with noisy labels. The `trainer` knows words alone, and
    `whole` also has the states that `direct` needs.
    """

    def __init__(
        self,
        trainer: Trainer,
        native: Sequence[Document],
        glossed: Sequence[Document],
        unlabelled: Sequence[Document],
        labelled: Sequence[Document],
        direct: Direct | None,
    ) -> None:
        self._native, self._first_unlabelled = len(native), len(native) + len(glossed)
        self._noisy = trainer.lessons([*native, *glossed, *unlabelled]).data
        self._self_trains, self._direct = bool(unlabelled), direct
        groups = [*trainer.featurizer.groups, *(direct.groups if direct else ())]
        self.whole = replace(trainer, featurizer=Featurizer(groups))
        self._gold = self.whole.lessons(labelled).data if labelled else None

    def learn(self, seed: int, advance: Advance) -> Cascade:
        count = bool(self._native) + self._self_trains + bool(self._direct)
        count += 1 + bool(self._native) if self._gold else 0

        def advance_part(share: float) -> None:
            advance(share / count)

        models = [_fit(self._noisy, seed, advance_part)] if self._native else []
        if self._self_trains:
            models = [_fit(self._self_labelled(*models), seed, advance_part)]
        if self._direct:
            direct = self._direct.learn(seed, advance_part)
            models = [AdagradModel.mean([*models, direct, direct])]  # The better one counts twice.
        if not self._gold:
            return Cascade(models)
        if self._native:
            # A teacher that saw only real target text errs in other ways, and so adds to the first.
            native = self._noisy._replace(sentences=range(self._native))
            models.append(_fit(native, seed, advance_part))
        return Cascade([StackedModel.train(self._gold, ADAGRAD, seed, advance_part, models)])

    def _self_labelled(self, model: SequenceModel) -> TrainingSet:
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
