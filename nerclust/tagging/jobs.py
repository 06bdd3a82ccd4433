"""Train many models at once: one for each setting, seed and fold."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from nerclust.corpus.labelled import Sentence
from nerclust.evaluation.predictions import Predictions
from nerclust.features.extractor import Extractor
from nerclust.parallel import map_in_processes
from nerclust.progress import progress
from nerclust.tagging.algorithms import Algorithm
from nerclust.tagging.crf import Tagger, train_model

Splits = Mapping[str, Sequence[Sentence]]


class Outcome(NamedTuple):
    model: bytes
    predictions: dict[str, Predictions]


@dataclass(frozen=True)
class _Job:
    """Train one model, and tag the held-out sentences of each split."""

    train: Sequence[Sentence]
    held_out: Splits
    extractor: Extractor
    algorithm: Algorithm
    seed: int

    def run(self, advance: Callable[[float], None] = lambda _: None) -> Outcome:
        model = train_model(self.train, self.extractor, self.algorithm, self.seed, advance)
        tagger, predictions = Tagger(model, self.extractor), {}
        for split, part in self.held_out.items():
            tokens, gold = [each.tokens for each in part], [each.tags for each in part]
            predictions[split] = Predictions(tokens, gold, list(map(tagger.tag, tokens)))
        return Outcome(model, predictions)


@dataclass(frozen=True)
class Trainer:
    """With `folds`, cross-validated predictions on `train` are the split `dev`."""

    train: list[Sentence]
    held_out: Splits
    folds: int
    extractor: Extractor
    processes: int

    def run(self, description: str, settings: Sequence[tuple[Algorithm, int]]) -> list[Outcome]:
        """An outcome for each algorithm and seed."""
        tasks = [(self.train, self.held_out), *self._folds()]
        jobs = [_Job(*task, self.extractor, *each) for each in settings for task in tasks]
        outcomes = []
        for number, outcome in enumerate(_run_all(description, jobs, self.processes)):
            if number % len(tasks) == 0:
                outcomes.append(outcome)
            else:
                whole = outcomes[-1].predictions.setdefault("dev", Predictions([], [], []))
                for field, part in vars(outcome.predictions["dev"]).items():
                    getattr(whole, field).extend(part)
        return outcomes

    def _folds(self) -> Iterator[tuple[list[Sentence], Splits]]:
        """Unbroken stretches, so that a document's names are seldom on both sides."""
        train, count = self.train, self.folds
        for a, b in pairwise(len(train) * fold // max(count, 1) for fold in range(count + 1)):
            yield train[:a] + train[b:], {"dev": train[a:b]}


def _run_all(description: str, jobs: Sequence[_Job], processes: int) -> Iterator[Outcome]:
    with progress(description, len(jobs)) as advance:
        if min(processes, len(jobs)) <= 1:
            yield from (job.run(advance) for job in jobs)
            return
        for outcome in map_in_processes(_Job.run, jobs, processes):
            yield outcome
            advance(1)
