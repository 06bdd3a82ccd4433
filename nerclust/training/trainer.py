"""The one trainer: it encodes documents, trains models side by side, and tags held-out data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from functools import partial
from threading import Event
from typing import NamedTuple, Self

from nerclust.compiled.hashing import HashIndex
from nerclust.crf.cascade import Advance, Cascade, Lessons
from nerclust.crf.learners.learner import Algorithm, TrainingSet
from nerclust.crf.learners.registry import learner_named
from nerclust.crf.nesting import nested_layers, nestings_in
from nerclust.documents.batch import Batch
from nerclust.documents.document import Document
from nerclust.documents.iob import tags_of
from nerclust.documents.tags import UNKNOWN_TAG
from nerclust.features.featurizer import Featurizer
from nerclust.features.group import spellings_in
from nerclust.features.mentions import Mentions
from nerclust.features.states import States
from nerclust.io.executors import ThreadPool, map_in_processes
from nerclust.io.progress import progress
from nerclust.taggers.crf import Tagger
from nerclust.tokenization.normalizer import Normalizer, common_words
from nerclust.tokenization.tokenizer import Tokenizer
from nerclust.transformer.transformer import Transformer

Splits = Mapping[str, Sequence[Document]]


class Job(NamedTuple):
    """How to learn one model, and the documents that it is then to tag."""

    learn: Callable[[Advance], Cascade]  # It reports each share of its work that is done.
    held_out: Splits
    releases_gil: bool = True


class Trained(NamedTuple):
    """The models, and the documents of each held-out split with its predictions."""

    cascade: Cascade
    predictions: dict[str, list[Document]]


def learning_job(
    lessons: Lessons,
    algorithm: Algorithm,
    seed: int,
    held_out: Splits,
    start: Cascade | None = None,
) -> Job:
    releases_gil = learner_named(algorithm.learner).releases_gil
    learn = start.adapted if start else Cascade.train
    return Job(partial(learn, lessons, algorithm, seed), held_out, releases_gil)


@dataclass(frozen=True)
class Trainer:
    tokenizer: Tokenizer
    normalizer: Normalizer
    featurizer: Featurizer
    workers: int

    @classmethod
    def of(
        cls,
        tokenizer: Tokenizer,
        featurizer: Featurizer,
        documents: Sequence[Document],
        workers: int,
    ) -> Self:
        """The tokenised `documents` show which words and spellings are common."""
        normalizer = Normalizer(spellings_in(featurizer.groups), common_words(Batch.of(documents)))
        return cls(tokenizer, normalizer, featurizer, workers)

    def with_states(self, transformer: Transformer, documents: Sequence[Document]) -> Self:
        """Add an featurizer's states to the features. The `documents` show their usual size."""
        batch = Batch.of(documents)
        states = States.fitted(transformer, batch, self.normalizer.words(batch))
        return replace(self, featurizer=Featurizer([*self.featurizer.groups, states]))

    def lessons(
        self,
        documents: Sequence[Document],
        weights: Sequence[float] = (),
        layers: int = 1,
        context: bool = False,
    ) -> Lessons:
        """Encode tokenised documents, each with its weight. `context` asks for a first pass."""
        all_tags: list[list[list[str]]] = [[] for _ in range(layers)]
        for document in documents:
            for tags, spans in zip(all_tags, nested_layers(document.spans, layers), strict=True):
                row = tags_of(document, spans, UNKNOWN_TAG)
                tags += [row[first:stop] for first, stop in document.sentence_ranges()]
        tags, weighted = all_tags[0], zip(documents, weights, strict=False)
        batch, features = Batch.of(documents), HashIndex()
        words = self.normalizer.words(batch)
        matrix = self.featurizer.encode(batch, words, features.add)
        data = TrainingSet(
            matrix._replace(keys=features.keys),
            tags,
            [number for number, row in enumerate(tags) if any(tag != UNKNOWN_TAG for tag in row)],
            [weight for document, weight in weighted for _ in document.sentence_ends],
        )
        nestings = nestings_in(documents) if layers > 1 else set()
        return Lessons(data, all_tags[1:], nestings, Mentions.of(batch, words) if context else None)

    def tagger(self, cascade: Cascade) -> Tagger:
        return Tagger(self.tokenizer, self.normalizer, self.featurizer, cascade)

    def run(self, description: str, jobs: Sequence[Job]) -> list[Trained]:
        workers = max(min(self.workers, len(jobs)), 1)
        with progress(description, len(jobs)) as advance:
            if workers == 1 or all(job.releases_gil for job in jobs):
                return list(self._in_threads(jobs, workers, advance))
            results = []
            for result in map_in_processes(self._finish, jobs, workers):
                results.append(result)
                advance(1)
            return results

    def _in_threads(self, jobs: Sequence[Job], threads: int, advance: Advance) -> Iterator[Trained]:
        """After Ctrl-C or an error, each job ends when it next reports progress."""
        stopped = Event()

        def report(amount: float) -> None:
            if stopped.is_set():
                raise CancelledError
            advance(amount)

        with ThreadPool(threads) as pool:
            try:
                yield from pool.map(partial(self._finish, advance=report), jobs)
            finally:
                stopped.set()

    def _finish(self, job: Job, advance: Advance = lambda _: None) -> Trained:
        cascade = job.learn(advance)
        if not job.held_out:
            return Trained(cascade, {})
        predict = partial(self.tagger(cascade).predict, confidence=False)
        return Trained(cascade, {name: predict(split) for name, split in job.held_out.items()})
