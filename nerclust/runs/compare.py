"""Compare what is on disk: run folders, and prediction files from any tagger."""

import os
from collections.abc import Sequence
from pathlib import Path

from nerclust.errors import DataError, UsageError, require_choice
from nerclust.evaluation.comparison import Comparison, System, compare_systems
from nerclust.evaluation.predictions import read_predictions
from nerclust.io.files import StrPath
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
        baseline: A run folder, or a file of any tagger's predictions.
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
    names = [os.fspath(path) for path in paths]
    runs = {name: open_run(name) for name in names if Path(name).is_dir()}
    split = (split or _shared_split(list(runs.values()))) if runs else None
    systems = [
        System(name, stored_predictions(runs[name].path, runs[name].meta, split))
        if split and name in runs
        else System(name, [read_predictions(name, encoding)])
        for name in names
    ]
    return systems, split


def _shared_split(runs: list[Run]) -> str:
    for split in SPLITS:
        if all(split in run.meta["splits"] for run in runs):
            return split
    raise DataError(
        f"{' and '.join(str(run.path) for run in runs)} share no split with predictions; "
        "train each with --dev, --test or --folds"
    )
