"""What an experiment found. Tables and plots are views of this."""

from dataclasses import dataclass

SPLITS = "dev", "test"
COLUMNS = "only bilingual", "beta 0", "unrefined", "refined"
MONOLINGUAL, BILINGUAL = COLUMNS[1], COLUMNS[2:]
CURVE_COLUMNS = MONOLINGUAL, COLUMNS[-1]


@dataclass(frozen=True)
class Setting:
    """Options of `cluster`, under their names there. Several `k` are repeats, with a table each."""

    recipe: str
    k: int | tuple[int, ...]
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
    `low` and `high` are the 95% interval of the gain over it, and `p` is the bootstrap's.
    """

    f1: float
    significance: int
    gain: float
    low: float
    high: float
    p: float
    mcnemar_p: float


Cells = dict[str, dict[str, Cell]]  # by split, and then by column


@dataclass(frozen=True)
class CurvePoint:
    """A row's `CURVE_COLUMNS` with another number of labelled sentences, or documents."""

    row: str
    sentences: int
    cells: Cells


@dataclass(frozen=True)
class RowResult:
    """`chosen` and `cells[split]` have a key for each of `COLUMNS`."""

    name: str
    average: bool
    trials: list[Trial]
    chosen: dict[str, Setting]
    cells: Cells
    clusterings: int


@dataclass(frozen=True)
class Results:
    """`baselines[name][split]` starts with the tagger that has no clusters.

    `seeds` counts those of one clustering. `average` is empty unless it is of several rows.
    """

    seeds: int
    baselines: dict[str, dict[str, Cell]]
    rows: list[RowResult]
    average: Cells
    curve: list[CurvePoint]
