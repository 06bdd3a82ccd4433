"""A CRF that also sees what other CRFs, its teachers, make of each token (Wolpert 1992).

The teachers may have other labels. `transfer --train` stacks a few labels on projected ones so.
"""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np

from nerclust.compiled.arrays import Ints, Singles
from nerclust.compiled.hashing import HashIndex
from nerclust.crf.learners.adagrad import AdagradModel
from nerclust.crf.learners.learner import Algorithm, Decoded, Marginals, SequenceModel, TrainingSet
from nerclust.documents.strings import Strings
from nerclust.features.matrix import FeatureMatrix, Renumbering, numbers_in
from nerclust.io.stored import Files, NewFiles

# The values of the teachers' features, beside the 1 of others. Stored runs depend on them.
_MARGINAL_SCALE, _SCORE_SCALE = 3, 0.4


class StackedModel(SequenceModel):
    """A `student` with its `teachers`, whose scores and marginals are among its features."""

    releases_gil = takes_rich_features = True

    def __init__(self, student: AdagradModel, teachers: Sequence[AdagradModel]) -> None:
        self.student, self.teachers = student, teachers
        self.labels, self.history = student.labels, student.history
        models = student, *teachers
        self.feature_keys = np.unique(np.concatenate([model.feature_keys for model in models]))
        self._numbers = [numbers_in(model.feature_keys, self.feature_keys) for model in models]
        self._taught = HashIndex(student.feature_keys).rows(_taught_keys(teachers))

    @classmethod
    def train(
        cls,
        data: TrainingSet,
        algorithm: Algorithm,
        seed: int,
        advance: Callable[[float], None],
        teachers: Sequence[AdagradModel] = (),
    ) -> Self:
        numbers = [numbers_in(teacher.feature_keys, data.features.keys) for teacher in teachers]
        opinions = _opinions(data.features, teachers, numbers)
        data = data._replace(features=data.features.with_outputs(opinions, _taught_keys(teachers)))
        return cls(AdagradModel.train(data, algorithm, seed, advance), teachers)

    def __reduce__(self) -> tuple[object, ...]:
        return StackedModel, (self.student, self.teachers)

    def decode(self, features: FeatureMatrix, marginals: Marginals) -> Decoded:
        values = _opinions(features, self.teachers, self._numbers[1:])
        matrix = features.renumbered(self._numbers[0])
        return self.student.decode(matrix.with_values(values, self._taught), marginals)

    def state_weights(self) -> tuple[Ints, Singles]:
        return self.student.state_weights()

    def save(self, files: NewFiles, name: str) -> None:
        self.student.save(files, name)
        for number, teacher in enumerate(self.teachers):
            teacher.save(files, f"teacher.{number}.npz")

    @classmethod
    def load(cls, files: Files, name: str) -> Self:
        names = name, *sorted(other for other in files if other.startswith("teacher."))
        student, *teachers = (AdagradModel.load(files, other) for other in names)
        return cls(student, teachers)


def _taught_keys(teachers: Sequence[AdagradModel]) -> Ints:
    names = [
        f"teacher{number}.{kind}={label}"
        for number, teacher in enumerate(teachers)
        for kind in ("score", "marginal")
        for label in teacher.labels
    ]
    return Strings.of(names).hashes()


def _opinions(
    matrix: FeatureMatrix, teachers: Sequence[AdagradModel], numbers: Sequence[Renumbering]
) -> Singles:
    """For each token, the values of the features of `_taught_keys`."""
    columns = [np.zeros((len(matrix.words), 0), np.float32)]
    for teacher, renumbering in zip(teachers, numbers, strict=True):
        padded = teacher.scores(matrix.renumbered(renumbering))
        scores = padded[:, : len(teacher.labels)]
        columns.append(_SCORE_SCALE * (scores - scores.mean(axis=1, keepdims=True)))
        teacher.search(matrix, padded, Marginals.ALL)  # This turns the scores into marginals.
        columns.append(_MARGINAL_SCALE * scores)
    return np.hstack(columns)
