"""`Recipe`, which says how to train."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import index

from nerclust.crf.cascade import Advance, Cascade, Lessons
from nerclust.crf.frontend import Frontend
from nerclust.crf.learners.learner import Algorithm
from nerclust.crf.learners.registry import ADAGRAD
from nerclust.errors import require_at_least
from nerclust.runs.run import Run
from nerclust.training.feature_choice import FeatureChoice
from nerclust.transformer.transformer import Transformer

# Trains the models of one seed, and reports each share of its work that is done.
Learn = Callable[[Lessons, Algorithm, int, Advance], Cascade]


def seed_count(seeds: int | None, is_scored: bool) -> int:
    """`seeds`, or by default three if there is something to score, as one may be lucky."""
    if seeds is not None:
        return seeds
    return 3 if is_scored else 1


@dataclass
class Recipe:
    """All that a training depends on, other than its documents.

    Attributes:
        features: What the user has asked for.
        transformer: The encoder that `features` names, once it is open.
        frontend: Features that are ready, in place of those. They see single, flat sentences.
        start: A run to train further, in place of `features` and `learn`. It keeps its types.
        learn: What learns, if it is not the algorithm's learner alone.
        keep_text: Whether the run's predictions have their words.
        weights: How much each source counts; by default 1.
    """

    features: FeatureChoice = field(default_factory=FeatureChoice)
    transformer: Transformer | None = None
    frontend: Frontend | None = None
    start: Run | None = None
    algorithm: Algorithm = ADAGRAD
    learn: Learn = Cascade.train
    weights: Sequence[float] = ()
    seed: int = 0
    seeds: int = 1
    folds: int | None = None
    tune: bool = False
    curve: bool = False
    threads: int = 1
    keep_text: bool = False

    def __post_init__(self) -> None:
        self.seed, self.seeds = index(self.seed), index(self.seeds)  # from NumPy, say
        require_at_least("--seed", self.seed, 0)
        require_at_least("--seeds", self.seeds, 1)
        if self.folds is not None:
            self.folds = index(self.folds)
            require_at_least("--folds", self.folds, 2)
