"""The interface of all learners."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import product
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

if TYPE_CHECKING:  # `--help` imports this module, and must load neither numpy nor numba.
    from numpy.random import Generator

    from nerclust.compiled.arrays import Ids, Ints, Singles
    from nerclust.features.matrix import FeatureMatrix
    from nerclust.io.stored import Files, NewFiles


@dataclass(frozen=True)
class Algorithm:
    """A value of `--algorithm`: a learner with its settings."""

    name: str
    learner: str
    settings: Mapping[str, float]
    grid: Mapping[str, Sequence[float]]  # the settings that `--tune` tries

    def variants(self) -> list["Algorithm"]:
        return [
            replace(self, settings={**self.settings, **dict(zip(self.grid, values, strict=True))})
            for values in product(*self.grid.values())
        ]


class TrainingSet(NamedTuple):
    """The features and the tags of sentences, which is all that a learner is given."""

    features: "FeatureMatrix"
    tags: Sequence[Sequence[str]]  # for each sentence of `features`; IOB2, or `UNKNOWN_TAG`
    sentences: Sequence[int]  # those to learn from
    weights: Sequence[float] = ()  # for each sentence of `features`; by default 1
    has_spare_core: bool = False  # whether the learner may use a second thread

    def sample(self, random: "Generator") -> list[int]:
        """One epoch's sentences. One of weight 2.5 is drawn twice, and half of the time thrice."""
        if not self.weights:
            return list(self.sentences)
        draws = zip(self.sentences, random.random(len(self.sentences)).tolist(), strict=True)
        return [number for number, draw in draws for _ in range(int(self.weights[number] + draw))]


class Marginals(IntEnum):
    """Which tokens need their marginals. A learner may give those of all."""

    NONE, OF_ENTITIES, ALL = range(3)


class Decoded(NamedTuple):
    """The best label of each token in a batch, as its number among the model's `labels`."""

    path: "Ids"
    marginals: "Singles | None"  # if asked for, each token's probability for every label


class History(NamedTuple):
    """The loss of each epoch, and why training stopped: `max_epochs` or `converged`."""

    losses: list[float]
    stopped: str

    @classmethod
    def of(cls, losses: Sequence[float], max_epochs: int) -> Self:
        reason = "converged" if len(losses) < max_epochs else "max_epochs"
        return cls([float(f"{loss:.6g}") for loss in losses], reason)


class SequenceModel(ABC):
    """A trained model. Its class is the learner. Threads may share it, and it can be pickled."""

    feature_keys: "Ints"  # the hashes of the features that `decode` expects, in their order
    labels: list[str]  # tags in IOB2
    history: History | None = None  # of a model that was just trained

    # What the learner can do.
    releases_gil: ClassVar[bool] = False  # Its models train in threads, and not in processes.
    takes_rich_features: ClassVar[bool] = False  # vectors, states, n-grams and a document's context
    trains_further: ClassVar[bool] = False  # from the weights of `--init`
    can_be_continued: ClassVar[bool] = False  # Its weights can be those of `--init`.

    @classmethod
    @abstractmethod
    def train(
        cls, data: TrainingSet, algorithm: Algorithm, seed: int, advance: Callable[[float], None]
    ) -> Self:
        """Train a model, and call `advance` with each share of the work that is done."""

    @abstractmethod
    def decode(self, features: "FeatureMatrix", marginals: Marginals) -> Decoded: ...

    def word_scores(
        self, features: "Ids", offsets: "Ids", vectors: "Singles", vector_features: "Ids"
    ) -> "Singles | None":
        """All that each word type gives the tokens around it, if the model can say so."""
        return None

    def state_weights(self) -> tuple["Ints", "Singles"] | None:
        """The features' hashes and their weights for each label, if there are any to inspect."""
        return None

    @abstractmethod
    def save(self, files: "NewFiles", name: str) -> None:
        """Add the model to the files of a run, under a `name` that ends in .npz."""

    @classmethod
    @abstractmethod
    def load(cls, files: "Files", name: str) -> Self:
        """Read what `save` has stored. The checksums of the files have been verified."""
