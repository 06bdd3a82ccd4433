"""The table of learners, and the algorithms that they offer."""

from pkgutil import resolve_name

from nerclust.crf.learners.learner import Algorithm, SequenceModel
from nerclust.errors import DataError

# Each is imported on first use.
_LEARNERS = {
    "adagrad": "nerclust.crf.learners.adagrad:AdagradModel",
    "crfsuite": "nerclust.crf.learners.crfsuite:CrfsuiteModel",
    "stacked": "nerclust.crf.learners.stacked:StackedModel",
}

# adagrad chooses its settings by the data. CRFsuite's were chosen on GermEval's dev set.
ADAGRAD = Algorithm("adagrad", "adagrad", {}, {"dropout": [0.1, 0.3], "miss_cost": [1, 2, 4]})
_ALGORITHMS = (
    ADAGRAD,
    Algorithm("pa", "crfsuite", {"max_iterations": 12, "c": 1}, {"c": [0.003, 0.01, 0.03, 1]}),
    Algorithm("ap", "crfsuite", {"max_iterations": 10}, {"max_iterations": [5, 10, 20, 40]}),
    Algorithm("l2sgd", "crfsuite", {"max_iterations": 15, "c2": 0.5}, {"c2": [0.03, 0.1, 0.5, 2]}),
    Algorithm(
        "lbfgs",
        "crfsuite",
        {"max_iterations": 100, "c1": 0.05, "c2": 0.05},
        {"c1": [0, 0.05], "c2": [0.05, 0.3, 1]},
    ),
)
ALGORITHMS = {algorithm.name: algorithm for algorithm in _ALGORITHMS}
DEFAULT_ALGORITHM = ADAGRAD.name


def learner_named(name: str) -> type[SequenceModel]:
    if name not in _LEARNERS:
        raise DataError(f"the run needs the learner {name!r}; upgrade nerclust")
    learner: type[SequenceModel] = resolve_name(_LEARNERS[name])
    return learner
