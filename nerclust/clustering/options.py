"""The clustering options, and the recipes, which are named presets of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from nerclust.errors import UsageError, require_at_least, require_choice

MAX_K = 5000
SEARCHES = "exchange", "merge", "quick"


@dataclass(frozen=True)
class Options:
    k: Sequence[int] = (100,)
    beta: float = 0.1
    min_association: float = 0.1
    bilingual_only: bool = False
    drop_diagonal: bool = False
    search: str = "merge"
    spelling_weight: float = 0.0
    translation_weight: float = 0.0
    min_count: int = 1
    max_vocabulary: int | None = None
    aligner: str = "hmm"
    link_weights: Sequence[float] = ()
    agreement_bonus: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("--search", self.search, SEARCHES)
        if not self.k or not all(isinstance(k, int) and 2 <= k <= MAX_K for k in self.k):
            raise UsageError(f"-k must be from 2 to {MAX_K}, not {','.join(map(str, self.k))}")
        if not 0 <= self.min_association <= 1:
            raise UsageError(f"--min-association must be from 0 to 1, not {self.min_association}")
        if not 0 <= self.beta <= 1e6:
            raise UsageError(f"--beta must be from 0 to 1000000, not {self.beta}")

        require_at_least("--spelling-weight", self.spelling_weight, 0)
        require_at_least("--translation-weight", self.translation_weight, 0)
        require_at_least("--min-count", self.min_count, 1)
        require_at_least("--agreement-bonus", self.agreement_bonus, 0)
        require_at_least("--seed", self.seed, 0)
        if self.max_vocabulary is not None:
            require_at_least("--max-vocabulary", self.max_vocabulary, max(self.k))
        if not all(0 < weight < float("inf") for weight in self.link_weights):
            raise UsageError("--link-weights must all be above 0")
        if self.bilingual_only and not self.beta:
            raise UsageError("--bilingual-only with --beta 0 leaves nothing to optimise")


RECIPES = {
    "ner": Options(
        k=(32, 100, 400),
        search="quick",
        spelling_weight=1.0,
        translation_weight=2.0,
        aligner="quick",
    ),
    "likelihood": Options(),
    # The paper's beta of 0.1 is on another scale. docs/method.md derives this one.
    "paper": Options(beta=0.01, search="exchange", aligner="diagonal"),
}
DEFAULT_RECIPE = "ner"


def from_recipe(recipe: str, **overrides: Any) -> Options:
    """The recipe's options, updated with each override that is not None."""
    require_choice("--recipe", recipe, RECIPES)
    given = {name: _plain(value) for name, value in overrides.items() if value is not None}
    return replace(RECIPES[recipe], **given)


def _plain(value: Any) -> Any:
    """Convert NumPy scalars and arrays to Python values, so that JSON can hold them."""
    return value.tolist() if hasattr(value, "tolist") else value
