"""CRFsuite's training algorithms, with settings chosen on GermEval's dev set."""

from typing import Any

ALGORITHMS: dict[str, dict[str, Any]] = {
    "ap": {"max_iterations": 20, "all_possible_transitions": True},
    "pa": {"max_iterations": 15, "all_possible_transitions": True},
    "lbfgs": {"max_iterations": 100, "c1": 0.05, "c2": 0.05, "all_possible_transitions": True},
}
DEFAULT_ALGORITHM = "pa"
