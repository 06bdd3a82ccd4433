"""The `compare` command, for runs and for the prediction files of any tagger."""

import os
from collections.abc import Sequence
from pathlib import Path

from nerclust.errors import DataError, UsageError, require_choice
from nerclust.evaluation.comparison import Comparison, System, compare_systems
from nerclust.evaluation.predictions import read_predictions
from nerclust.io.files import StrPath, path_list
from nerclust.runs.folder import stored_predictions
from nerclust.runs.run import Run, open_run

SPLITS = "test", "dev"


def compare(
    baseline: StrPath,
    *candidates: StrPath,
    split: str | None = None,
    unit: str = "entity",
    seed: int = 0,
    encoding: str = "utf-8",
) -> list[Comparison]:
    """Test whether each candidate's F1 differs significantly from the baseline's.

    Args:
        baseline: A run, or a file of any tagger's predictions.
        *candidates: One or more of the same, scored on the same data.
        split: `dev` or `test`; by default `test` if all the runs have it.
        unit: The items of McNemar's test: `entity`, `token` or `sentence`.
        seed: The seed of the bootstrap.
        encoding: The encoding of prediction files.

    >>> (comparison,) = compare(run, run)
    >>> comparison.gain, comparison.significant
    (0.0, False)
    """
    if not candidates:
        raise UsageError("give a baseline and at least one candidate")
    (first, *others), split = read_systems([baseline, *candidates], split, encoding)
    return compare_systems(first, others, split, unit, seed)


def read_systems(
    paths: Sequence[StrPath], split: str | None, encoding: str
) -> tuple[list[System], str | None]:
    """Each one's predictions, and the split that those of run folders are for."""
    if split is not None:
        require_choice("--split", split, SPLITS)
    given = path_list(paths)
    runs = {n: open_run(path) for n, path in enumerate(given) if _is_run(path)}
    split = (split or _shared_split(list(runs.values()))) if runs else None
    systems = []
    for number, path in enumerate(given):
        is_unsaved = isinstance(path, Run) and path.path is None
        name = f"run {number + 1}" if is_unsaved else os.fspath(path)
        if split and (run := runs.get(number)):
            systems.append(System(name, stored_predictions(run.files, run.meta, split, name)))
        else:
            systems.append(System(name, [read_predictions(name, encoding)]))
    return systems, split


def _is_run(path: StrPath) -> bool:
    return isinstance(path, Run) or Path(path).is_dir()


def _shared_split(runs: list[Run]) -> str:
    for split in SPLITS:
        if all(split in run.meta["splits"] for run in runs):
            return split
    raise DataError(
        f"{' and '.join(run.name for run in runs)} share no split with predictions; "
        "train each with --dev, --test or --folds"
    )
