"""Train a model for each setting, seed and cross-validation fold, side by side."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from itertools import pairwise
from threading import Event
from typing import NamedTuple

from nerclust.documents.document import Document, Sentence
from nerclust.evaluation.predictions import Predictions
from nerclust.features.encoder import Encoder
from nerclust.features.vocabulary import FeatureVocabulary
from nerclust.io.executors import ThreadPool, map_in_processes
from nerclust.io.progress import progress
from nerclust.tagging.learners.learner import Algorithm, Model, TrainingSet
from nerclust.tagging.learners.registry import learner_named
from nerclust.tagging.tagger import Tagger
from nerclust.tokenization.tokenizer import Tokenizer

Advance = Callable[[float], None]
Splits = Mapping[str, Sequence[Document]]


class Trained(NamedTuple):
    """A model, and its predictions for each held-out split."""

    model: Model
    predictions: dict[str, Predictions]


def training_set(
    encoder: Encoder, sentences: Sequence[Sequence[str]], tags: Sequence[Sequence[str]]
) -> TrainingSet:
    return TrainingSet(encoder.encode(sentences, FeatureVocabulary()), tags, range(len(tags)))


class Trainer:
    """With `folds`, the cross-validated predictions on `train` are the split `dev`."""

    def __init__(
        self,
        train: Sequence[Sentence],
        weights: Sequence[float],
        held_out: Splits,
        folds: int,
        encoder: Encoder,
        tokenizer: Tokenizer,
        workers: int,
    ) -> None:
        self._reading, self._workers = (encoder, tokenizer), workers
        tokens, tags = [each.tokens for each in train], [each.tags for each in train]
        whole = training_set(encoder, tokens, tags)._replace(weights=weights)
        self._parts = [(whole, held_out)]
        # Folds are unbroken stretches, so that a document's names are seldom on both sides.
        for a, b in pairwise(len(train) * fold // max(folds, 1) for fold in range(folds + 1)):
            others = whole._replace(sentences=[*range(a), *range(b, len(train))])
            fold = [Document.from_tokens(each.tokens, each.tags) for each in train[a:b]]
            self._parts.append((others, {"dev": fold}))

    def train(self, description: str, settings: Sequence[tuple[Algorithm, int]]) -> list[Trained]:
        """Train on all the data, and on each fold, with each algorithm and seed."""
        jobs = [_Job(*part, *self._reading, *each) for each in settings for part in self._parts]
        results = []
        for number, result in enumerate(self._run(description, jobs)):
            if number % len(self._parts) == 0:
                results.append(result)
            else:
                joined = results[-1].predictions.setdefault("dev", Predictions([], [], []))
                for field, part in vars(result.predictions["dev"]).items():
                    getattr(joined, field).extend(part)
        return results

    def _run(self, description: str, jobs: Sequence["_Job"]) -> Iterator[Trained]:
        workers = max(min(self._workers, len(jobs)), 1)
        in_threads = all(learner_named(job.algorithm.learner).releases_gil for job in jobs)
        with progress(description, len(jobs)) as advance:
            if in_threads or workers == 1:
                yield from run_in_threads([job.run for job in jobs], workers, advance)
                return
            for result in map_in_processes(_Job.run, jobs, workers):
                yield result
                advance(1)


def run_in_threads(
    jobs: Sequence[Callable[[Advance], Trained]], threads: int, advance: Advance
) -> Iterator[Trained]:
    """After Ctrl-C or an error, each job ends when it next reports progress."""
    stopped = Event()

    def report(amount: float) -> None:
        if stopped.is_set():
            raise CancelledError
        advance(amount)

    with ThreadPool(threads) as pool:
        try:
            yield from pool.map(lambda job: job(report), jobs)
        finally:
            stopped.set()


def scored(tagger: Tagger, held_out: Splits) -> Trained:
    splits = held_out.items()
    return Trained(
        tagger.model, {name: Predictions.of(part, tagger.tag_copies(part)) for name, part in splits}
    )


@dataclass(frozen=True)
class _Job:
    """Train one model, and tag the held-out sentences of each split."""

    data: TrainingSet
    held_out: Splits
    encoder: Encoder
    tokenizer: Tokenizer
    algorithm: Algorithm
    seed: int

    def run(self, advance: Advance = lambda _: None) -> Trained:
        learner = learner_named(self.algorithm.learner)
        model = learner.train(self.data, self.algorithm, self.seed, advance)
        return scored(Tagger(self.encoder, model, self.tokenizer), self.held_out)
