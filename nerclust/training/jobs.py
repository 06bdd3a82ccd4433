"""Train models side by side, in threads or in processes, and let each tag held-out data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from threading import Event
from typing import NamedTuple

from nerclust.crf.cascade import Advance, Cascade
from nerclust.crf.frontend import Frontend
from nerclust.documents.document import Document
from nerclust.io.executors import ThreadPool, Turns, map_in_processes
from nerclust.io.progress import progress
from nerclust.taggers.crf import CrfStep
from nerclust.taggers.step import Request

Splits = Mapping[str, Sequence[Document]]


class Job(NamedTuple):
    """How to learn the models of one seed, and the documents that they are then to tag."""

    learn: Callable[[Advance], Cascade]  # It reports each share of its work that is done.
    frontend: Frontend
    held_out: Splits


class Trained(NamedTuple):
    """The models of one seed, and the documents of each held-out split with their predictions."""

    cascade: Cascade
    predictions: dict[str, list[Document]]


def run_jobs(
    description: str, jobs: Sequence[Job], workers: int, in_threads: bool
) -> list[Trained]:
    """Do the jobs under a progress bar. Only those that release the GIL gain by threads."""
    workers = max(min(workers, len(jobs)), 1)
    with progress(description, len(jobs)) as advance:
        if workers == 1 or in_threads:
            return list(_in_threads(jobs, workers, advance))
        results = []
        for result in map_in_processes(_finished, jobs, workers):
            results.append(result)
            advance(1)
        return results


def _in_threads(jobs: Sequence[Job], cores: int, advance: Advance) -> Iterator[Trained]:
    """Yield each job's result. After Ctrl-C or an error, a job ends when it next reports.

    The jobs that would be left over at the end take turns with the others, so that no core idles.
    """
    stopped, turns = Event(), Turns(cores)

    def report(amount: float) -> None:
        if stopped.is_set():
            raise CancelledError
        advance(amount)
        turns.pass_on()

    def finished(job: Job) -> Trained:
        with turns:
            return _finished(job, report)

    last = cores + len(jobs) % cores
    for own, threads in (jobs[:-last], cores), (jobs[-last:], last):
        with ThreadPool(threads) as pool:
            try:
                yield from pool.map(finished, own)
            except BaseException:
                stopped.set()
                raise


def _finished(job: Job, advance: Advance = lambda _: None) -> Trained:
    return tested(job.learn(advance), job.frontend, job.held_out)


def tested(cascade: Cascade, frontend: Frontend, held_out: Splits) -> Trained:
    """The models with their predictions for each split."""
    crf, request = CrfStep(frontend, cascade), Request(confidence=False)
    return Trained(cascade, {name: crf(split, request) for name, split in held_out.items()})
