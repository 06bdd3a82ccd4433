"""Let a run label plain text, in steps that outlast a kill."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from nerclust.documents.document import Document, document_batches
from nerclust.documents.span import Span
from nerclust.errors import log
from nerclust.io.checkpoints import Checkpoints
from nerclust.io.files import digest
from nerclust.io.npz import Arrays
from nerclust.io.progress import progress
from nerclust.runs.run import Run
from nerclust.taggers.crf import Tagger

MOST_TOKENS = 10_000_000  # The student holds all that it learns from.

_STEP = 200_000  # characters


def taught(teacher: Run, text: Iterable[Document], checkpoints: Checkpoints) -> Iterator[Document]:
    """The documents with tokens, and with the teacher's entities as their gold spans."""
    tagger, tokens = teacher.tagger, 0
    identity = teacher.meta["files"], teacher.threshold, [digest(Path(p)) for p in teacher.rules]
    with progress("The teacher is tagging") as advance:
        for batch in document_batches(text, _STEP):
            if tokens >= MOST_TOKENS:
                log.info(f"the student learns from the first {tokens:,} tokens, and no more")
                return
            batch = tagger.tokenizer.tokenized(batch)
            key = identity, _checksum(batch)
            found = checkpoints.get("tags", key, partial(_entities, tagger, batch))
            yield from _with_entities(batch, found)
            tokens += sum(len(document.token_starts) for document in batch)
            advance(1)


def _checksum(documents: Sequence[Document]) -> str:
    content = [(d.text, d.token_starts, d.token_ends, d.sentence_ends) for d in documents]
    return hashlib.sha256(ascii(content).encode()).hexdigest()


def _entities(tagger: Tagger, documents: Sequence[Document]) -> Arrays:
    """Only offsets and types, so that no text is left on the disk."""
    tagged = tagger.predict(documents, confidence=False)
    places = [(n, s.start, s.end) for n, document in enumerate(tagged) for s in document.entities]
    types = [span.type for document in tagged for span in document.entities]
    return {"places": np.array(places, np.int64), "types": np.array(types, str)}


def _with_entities(documents: Sequence[Document], found: Arrays) -> Iterator[Document]:
    spans: list[list[Span]] = [[] for _ in documents]
    for (number, *place), type in zip(
        *(found[k].tolist() for k in ("places", "types")), strict=True
    ):
        spans[number].append(Span(place[0], place[1], type))
    for document, own in zip(documents, spans, strict=True):
        if document.sentence_ends:
            yield replace(document, spans=own, unlabelled=(), extra={}, original=None)
