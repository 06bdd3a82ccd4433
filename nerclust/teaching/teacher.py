"""Let a tagger label plain text, here or on Dask's workers, in steps that outlast a kill."""

import hashlib
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from math import isnan, nan
from typing import Any

import numpy as np

from nerclust.documents.document import Document, document_batches
from nerclust.documents.span import Span
from nerclust.formats.options import ReadOptions, chosen_types
from nerclust.io.checkpoints import Checkpoints, open_checkpoints
from nerclust.io.executors import DaskPool, dask_pool
from nerclust.io.files import StrPath
from nerclust.io.npz import Arrays
from nerclust.io.progress import progress
from nerclust.runs.run import Run
from nerclust.taggers.step import Request
from nerclust.taggers.tagger import Tagger
from nerclust.tagging.tag import SentRun

_BATCH_CHARACTERS = 20_000  # A slow teacher needs some seconds for so many.


@dataclass(frozen=True)
class Teacher:
    """A tagger whose entities become labels, as the `options` rename and choose them."""

    tagger: Tagger
    options: ReadOptions
    checkpoints: Checkpoints
    workers: DaskPool | None = None

    @property
    def types(self) -> list[str] | None:
        """The types that its labels are complete for, or None if it does not say."""
        if not self.tagger.model.types:
            return None
        spans = chosen_types((Span(0, 0, type) for type in self.tagger.types), self.options)
        return sorted({span.type for span in spans})

    def label(self, documents: Sequence[Document]) -> list[Document]:
        """Copies of the documents that have the teacher's entities as their gold spans."""
        if not self.tagger.model.keeps_to_tokens:
            documents = list(map(as_it_came, documents))
        batches = list(document_batches(documents, _BATCH_CHARACTERS))
        identity = [step.identity for step in self.tagger.steps]
        keys = [(identity, _checksum(batch)) for batch in batches]
        is_new = [not self.checkpoints.has("tags", key) for key in keys]
        new = [batch for batch, wanted in zip(batches, is_new, strict=True) if wanted]
        labelled = list[Document]()
        with (
            progress("The teacher is tagging", len(batches)) as advance,
            closing(self._answers(new)) as answers,
        ):
            for batch, key, wanted in zip(batches, keys, is_new, strict=True):
                if wanted:
                    found = self.checkpoints.put("tags", key, next(answers))
                else:
                    found = self.checkpoints.get("tags", key, partial(_found, self.tagger, batch))
                labelled += self._with_entities(batch, found)
                advance(1)
        return labelled

    def _answers(self, batches: Sequence[Sequence[Document]]) -> Generator[Arrays, None, None]:
        if self.workers:
            sent: Any = SentRun(self.tagger) if isinstance(self.tagger, Run) else self.tagger
            yield from self.workers.map_shared(partial(_found, sent), batches)
        else:
            yield from (_found(self.tagger, batch) for batch in batches)

    def _with_entities(self, documents: Sequence[Document], found: Arrays) -> Iterator[Document]:
        spans: list[list[Span]] = [[] for _ in documents]
        columns = (found[name].tolist() for name in ("places", "types", "confidences"))
        for (number, start, end), type, confidence in zip(*columns, strict=True):
            spans[number].append(
                Span(start, end, type, confidence=None if isnan(confidence) else confidence)
            )
        types = self.types
        for document, entities in zip(documents, spans, strict=True):
            chosen = chosen_types(entities, self.options)
            yield replace(document, spans=chosen, predicted=None, labelled_types=types)


@contextmanager
def open_teacher(
    tagger: Tagger, options: ReadOptions, output: StrPath | None, scheduler: str | None
) -> Iterator[Teacher]:
    """The tagger as a teacher. Its answers lie beside the `output` until the block ends."""
    with ExitStack() as stack:
        workers = stack.enter_context(dask_pool(scheduler)) if scheduler else None
        yield Teacher(tagger, options, stack.enter_context(open_checkpoints(None, output)), workers)


def teachable_types(tagger: Tagger, options: ReadOptions) -> list[str]:
    """The types that the `options` may name. A function does not say which it has, so any."""
    return tagger.types if tagger.model.types else [*options.types, *options.rename]


def as_it_came(document: Document) -> Document:
    """The document without the tokens that a tokeniser gave it. Given tokens stay."""
    if not document.was_raw:
        return document
    return replace(document, token_starts=(), token_ends=(), sentence_ends=(), was_raw=False)


def _checksum(documents: Sequence[Document]) -> str:
    content = [(d.text, d.token_starts, d.token_ends, d.sentence_ends) for d in documents]
    return hashlib.sha256(ascii(content).encode()).hexdigest()


def _found(tagger: Tagger, documents: Sequence[Document]) -> Arrays:
    """The offsets, types and confidences of the entities. No text is left on the disk."""
    tagged = tagger.apply(documents, Request())
    spans = [(number, span) for number, one in enumerate(tagged) for span in one.entities]
    return {
        "places": np.array([(number, span.start, span.end) for number, span in spans], np.int64),
        "types": np.array([span.type for _, span in spans], str),
        "confidences": np.array([nan if s.confidence is None else s.confidence for _, s in spans]),
    }
