"""CRFsuite's training algorithms, with settings chosen on GermEval's dev set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product


@dataclass(frozen=True)
class Algorithm:
    name: str
    settings: Mapping[str, float]  # CRFsuite's
    grid: Mapping[str, Sequence[float]]  # what --tune tries
    scale: float = 1  # of the weights, so that an entity's confidence is near its precision

    def variants(self) -> list["Algorithm"]:
        return [
            replace(self, settings={**self.settings, **dict(zip(self.grid, values, strict=True))})
            for values in product(*self.grid.values())
        ]


_ALL = (
    Algorithm("pa", {"max_iterations": 12, "c": 1}, {"c": [0.003, 0.01, 0.03, 1]}, scale=8),
    Algorithm("ap", {"max_iterations": 10}, {"max_iterations": [5, 10, 20, 40]}, scale=1 / 8),
    Algorithm("l2sgd", {"max_iterations": 15, "c2": 0.5}, {"c2": [0.03, 0.1, 0.5, 2]}),
    Algorithm(
        "lbfgs",
        {"max_iterations": 100, "c1": 0.05, "c2": 0.05},
        {"c1": [0, 0.05], "c2": [0.05, 0.3, 1]},
    ),
)
ALGORITHMS = {each.name: each for each in _ALL}
DEFAULT_ALGORITHM = "pa"
