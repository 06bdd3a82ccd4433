"""Let a tagger label plain text, in steps that outlast a kill."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nerclust.documents.document import Document, document_batches
from nerclust.documents.span import Span
from nerclust.errors import log
from nerclust.io.checkpoints import Checkpoints
from nerclust.io.npz import Arrays
from nerclust.io.progress import progress
from nerclust.taggers.step import Request
from nerclust.taggers.tagger import Tagger

MOST_TOKENS = 10_000_000  # The student holds all that it learns from.

_BATCH_CHARACTERS = 200_000


def taught(
    teacher: Tagger, text: Iterable[Document], language: str | None, checkpoints: Checkpoints
) -> Iterator[Document]:
    """The documents with the teacher's entities as their gold spans, and labelled for its types."""
    identity, tokens = [language, *(step.identity for step in teacher.steps)], 0
    tokenizer = teacher.model.tokenizer.for_language(language)
    with progress("The teacher is tagging") as advance:
        for batch in document_batches(text, _BATCH_CHARACTERS):
            if tokens >= MOST_TOKENS:
                log.info(f"the student learns from the first {tokens:,} tokens, and no more")
                return
            if teacher.model.keeps_to_tokens:  # Its student then has the same ones.
                batch = tokenizer.tokenized(batch)
            key = identity, _checksum(batch)
            found = checkpoints.get("tags", key, partial(_entities, teacher, batch))
            yield from _with_entities(batch, found, teacher.types if teacher.model.types else None)
            tokens += sum(len(d.token_starts or d.text.split()) for d in batch)
            advance(1)


def _checksum(documents: Sequence[Document]) -> str:
    content = [(d.text, d.token_starts, d.token_ends, d.sentence_ends) for d in documents]
    return hashlib.sha256(ascii(content).encode()).hexdigest()


def _entities(teacher: Tagger, documents: Sequence[Document]) -> Arrays:
    """The offsets and types of the teacher's entities. No text is left on the disk."""
    tagged = teacher.apply(documents, Request(confidence=False))
    places = [(n, s.start, s.end) for n, document in enumerate(tagged) for s in document.entities]
    types = [span.type for document in tagged for span in document.entities]
    return {"places": np.array(places, np.int64), "types": np.array(types, str)}


def _with_entities(
    documents: Sequence[Document], found: Arrays, types: Sequence[str] | None
) -> Iterator[Document]:
    spans: list[list[Span]] = [[] for _ in documents]
    rows = zip(found["places"].tolist(), found["types"].tolist(), strict=True)
    for (number, start, end), type in rows:
        spans[number].append(Span(start, end, type))
    for document, entities in zip(documents, spans, strict=True):
        if document.text.strip():
            yield replace(
                document,
                spans=entities,
                predicted=None,
                labelled_types=types,
                extra={},
                original=None,
            )
