"""What an experiment found. Tables and plots are views of this."""

from dataclasses import dataclass

SPLITS = "dev", "test"
COLUMNS = "only bilingual", "beta 0", "unrefined", "refined"
MONOLINGUAL = COLUMNS[1]


@dataclass(frozen=True)
class Setting:
    """Options of `cluster`, under their names there."""

    recipe: str
    k: int
    beta: float
    min_association: float
    bilingual_only: bool


@dataclass(frozen=True)
class Trial:
    """A setting's mean F1 on dev."""

    column: str
    setting: Setting
    f1: float


@dataclass(frozen=True)
class Cell:
    """Mean F1, and whether it is significantly above (1) or below (-1) its reference, or not (0).

    The reference of `unrefined` and `refined` is their row's `beta 0`; all others' is no clusters.
    """

    f1: float
    significance: int


@dataclass(frozen=True)
class RowResult:
    """`chosen` and `cells[split]` have a key for each of `COLUMNS`."""

    name: str
    average: bool
    trials: list[Trial]
    chosen: dict[str, Setting]
    cells: dict[str, dict[str, Cell]]


@dataclass(frozen=True)
class Results:
    """`baselines[name][split]` starts with the tagger that has no clusters."""

    seeds: int
    baselines: dict[str, dict[str, Cell]]
    rows: list[RowResult]
