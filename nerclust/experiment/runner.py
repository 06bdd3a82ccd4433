"""Run an experiment plan: cluster, train, select the best settings on dev, and test them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Any

from nerclust.errors import log
from nerclust.evaluation.results import Results
from nerclust.experiment.findings import Findings, tally_of
from nerclust.experiment.steps import ExperimentStep, pending
from nerclust.experiment.study import Study
from nerclust.io.executors import dask_pool, map_in_processes, thread_count
from nerclust.io.files import StrPath
from nerclust.io.progress import progress
from nerclust.report.experiment import write_report

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


def run_experiment(
    plan: StrPath,
    output: StrPath,
    *,
    data: StrPath | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    scheduler: str | None = None,
) -> Results:
    """Run the plan's steps that are not yet done, and write its tables and plots.

    Args:
        plan: The TOML file of the corpora, language pairs and settings to try.
        output: The folder for the steps, tables and plots.
        data: Where the plan's relative paths start; by default its own folder.
        encoding: The encoding of the plan.
        threads: How many steps run at once; by default one on each core.
        scheduler: The address of a Dask scheduler, whose workers run the steps.

    >>> _ = Path("plan.toml").write_text('''
    ... ner = {train = "test.conll", dev = "test.conll", test = "test.conll"}
    ... rows = [{name = "En-De", files = ["text.de", "text.en"], k = 4}]''')
    >>> run_experiment("plan.toml", "study", threads=1).rows[0].name
    'En-De'
    """
    study = Study(plan, output, data, encoding)
    study.check_inputs()
    with _workers(threads, scheduler) as map_steps:
        study.folder.mkdir(parents=True, exist_ok=True)
        _run_pending("Clustering", study.cluster_steps(), map_steps)
        _run_pending("Training", study.train_steps(), map_steps)
        if study.plan.curve:
            _run_pending("Training for the curve", study.curve_steps(), map_steps)
        _run_pending("Testing", study.score_steps(), map_steps)
        log.info("comparing the taggers")
        paths = study.reported_predictions()
        tallies = dict(zip(paths, map_steps(tally_of, paths), strict=True))
    results = Findings(study, tallies).results()
    write_report(Path(output), results)
    return results


def dry_run(study: Study) -> Iterator[str]:
    """Yield a line for each pending step.

    The list is provisional: which cluster tables are duplicates, or best on dev, is not yet known.
    """
    clusterings, trainings = pending(study.cluster_steps()), pending(study.train_steps())
    yield from (f"cluster  {step.label}" for step in clusterings)
    yield from (f"train    {step.label}" for step in trainings)
    for step in clusterings:
        yield f"train    {step.label}, each seed"
    if clusterings or trainings:
        yield "test     the baselines, and each row's best setting on dev for each column"
    else:
        yield from (f"train    {step.label}" for step in pending(study.curve_steps()))
        yield from (f"test     {step.label}" for step in pending(study.score_steps()))


@contextmanager
def _workers(threads: int | None, scheduler: str | None) -> Iterator[Map]:
    if scheduler:
        with dask_pool(scheduler) as pool:
            yield pool.map
    else:
        yield partial(map_in_processes, processes=thread_count(threads))


def _run_pending(description: str, steps: Iterable[ExperimentStep], map_steps: Map) -> None:
    todo = pending(steps)
    log.info(f"{description.lower()}: {len(todo)} steps to run")
    with progress(description, len(todo)) as advance:
        for _ in map_steps(methodcaller("run"), todo):
            advance(1)
