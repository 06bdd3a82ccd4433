"""An experiment's plan: its TOML file, checked, and spread out into settings."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field

from nerclust.clustering.options import DEFAULT_RECIPE, from_recipe
from nerclust.crf.learners.registry import ALGORITHMS, DEFAULT_ALGORITHM
from nerclust.datasets.names import expand, is_name
from nerclust.errors import DataError, NerclustError, UsageError, require_choice
from nerclust.evaluation.results import COLUMNS, Setting
from nerclust.io.files import StrPath
from nerclust.io.toml import Section, read_toml
from nerclust.text.sources import split_prefix

Item = TypeVar("Item")
Several = Annotated[
    list[Item], BeforeValidator(lambda value: value if isinstance(value, list) else [value])
]
Some = Annotated[Several[Item], Field(min_length=1)]
Label = Annotated[str, Field(pattern=r"^\S[^\x00-\x1f]*$")]

NO_CLUSTERS = "No clusters"


class Ner(Section):
    train: str
    dev: str
    test: str
    encoding: str = "utf-8"
    token_column: int | None = None
    tag_column: int | list[int] | None = None
    tag_names: list[str] = []
    input_format: str = "auto"
    types: list[str] = []
    rename: dict[str, str] = {}
    offsets: str | None = None
    text_key: str | None = None
    keys: dict[str, str] = {}
    empty: str | None = None
    algorithm: str = DEFAULT_ALGORITHM
    seeds: Annotated[int, Field(ge=1)] = 1

    def reading(self) -> dict[str, Any]:
        """The options of `read_documents`."""
        return self.model_dump(exclude={"train", "dev", "test", "algorithm", "seeds"})


class Grid(Section):
    """Beta 0 and a threshold of 0 are always tried, as columns of their own."""

    recipe: Some[str] = [DEFAULT_RECIPE]
    k: Some[int] = [100]
    repeat_k: bool = False  # The values of `k` are repeats of each setting, and not choices.
    beta: Some[float] | None = None
    min_association: Some[float] = [0.1]
    drop_diagonal: bool = False


class Row(Grid):
    """Its grid keys override the plan's."""

    name: Label
    files: Some[str]
    samples: list[Some[str]] = []  # Each stands in for `files` in a further repeat.
    bitexts: list[Some[str]] = []
    mono: Several[str] = []
    links: Several[str] = []
    tokenize: bool = False
    encoding: str = "utf-8"
    average: bool = True

    def settings(self) -> Iterator[tuple[str, Setting]]:
        """Each setting to try, with the column of the table that it competes for."""
        only_bilingual, monolingual, unrefined, refined = COLUMNS
        sizes: Sequence[int | tuple[int, ...]] = [tuple(self.k)] if self.repeat_k else self.k
        for recipe, k in product(self.recipe, sizes):
            betas = self.beta or [from_recipe(recipe).beta]
            plain = Setting(recipe, k, 0.0, 0.0, False)
            yield only_bilingual, replace(plain, beta=1.0, bilingual_only=True)
            yield monolingual, plain
            for beta, least in product(
                filter(None, betas), [0.0, *filter(None, self.min_association)]
            ):
                yield (
                    refined if least else unrefined,
                    replace(plain, beta=beta, min_association=least),
                )

    def repeats(self, setting: Setting) -> Iterator[tuple[list[str], Setting]]:
        """The files and the one K of each clustering that is made for a setting."""
        sizes = [setting.k] if isinstance(setting.k, int) else setting.k
        for files, k in product([self.files, *self.samples], sizes):
            yield files, replace(setting, k=k)

    @property
    def clusterings(self) -> int:
        return (1 + len(self.samples)) * (len(self.k) if self.repeat_k else 1)


class Curve(Section):
    """Rows whose chosen settings are also trained on other numbers of labels."""

    sentences: Some[Annotated[int, Field(ge=1)]]
    rows: Some[str]
    train: str = ""  # by default that of `Ner`


class _File(Section):
    ner: Ner
    grid: Grid = Grid()
    rows: Annotated[list[Row], Field(min_length=1)]
    baselines: dict[Label, str] = {}
    curve: Curve | None = None


@dataclass(frozen=True)
class Plan:
    """Rows have their whole grid, and paths are absolute or registered names."""

    ner: Ner
    rows: list[Row]
    baselines: dict[str, str]
    curve: Curve | None


def read_plan(path: StrPath, data: StrPath | None, encoding: str) -> Plan:
    """Relative paths start from `data`, or else from the plan's folder."""
    file, folder = read_toml(path, _File, encoding), Path(data or Path(path).parent).absolute()

    try:
        require_choice("algorithm", file.ner.algorithm, ALGORITHMS)
        splits = {
            key: _anchored(getattr(file.ner, key), folder) for key in ("train", "dev", "test")
        }
        names = Counter([NO_CLUSTERS, *(row.name for row in file.rows), *file.baselines])
        if twice := [name for name in names if names[name] > 1]:
            raise UsageError(f"two rows are called {twice[0]!r}")
        rows = [_completed(row, file.grid, folder) for row in file.rows]
        if len({row.clusterings for row in rows if row.average}) > 1:
            raise UsageError("the rows of the average differ in repeats; give one average = false")
        if curve := file.curve:
            for name in curve.rows:
                require_choice("curve.rows", name, [row.name for row in rows])
            train = _anchored(curve.train or file.ner.train, folder)
            curve = curve.model_copy(update={"train": train})
        return Plan(
            file.ner.model_copy(update=splits),
            rows,
            {name: _anchored(table, folder) for name, table in file.baselines.items()},
            curve,
        )
    except NerclustError as error:
        raise DataError(f"{os.fspath(path)}: {error}") from None


def _completed(row: Row, grid: Grid, folder: Path) -> Row:
    def anchored(group: list[str]) -> list[str]:
        return [_anchored(str(side), folder) for given in group for side in expand(given)]

    update = {key: value for key, value in grid if key not in row.model_fields_set}
    update |= {key: anchored(getattr(row, key)) for key in ("files", "mono", "links")}
    update |= {key: list(map(anchored, getattr(row, key))) for key in ("bitexts", "samples")}
    row = row.model_copy(update=update)
    if row.samples and row.links:
        raise UsageError(f"row {row.name}: links belong to one text, and cannot go with samples")
    if row.repeat_k and len({*row.k}) < max(len(row.k), 2):
        raise UsageError(f"row {row.name}: repeat_k needs several values of k, each once")
    if not any(row.beta or [1]) or not any(row.min_association):
        raise UsageError(f"row {row.name}: beta and min_association each need a value above 0")
    for _, setting in row.settings():
        from_recipe(**dict[str, Any](asdict(setting), k=row.k))
    return row


def _anchored(argument: str, folder: Path) -> str:
    source = split_prefix(argument)
    prefix = f"{'-'.join(source.languages)}=" if source.languages else ""
    if is_name(source.path):
        expand(source.path)  # An unknown name is an error now.
        return prefix + source.path
    path = folder / Path(source.path).expanduser()
    if not path.exists():
        raise UsageError(f"{path} does not exist; relative paths start from --data or the plan")
    return f"{prefix}{path}"
