"""The one way to tag: tokenise, read, encode, decode, and take the spans off the path."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nerclust.compiled.hashing import HashIndex
from nerclust.documents.batch import Batch, Words
from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.documents.tags import OUTSIDE
from nerclust.features.encoder import Encoder
from nerclust.features.reading import Reader, as_given
from nerclust.tagging.learners.chain import ChainModel
from nerclust.tagging.learners.learner import Decoded, Model
from nerclust.tagging.memo import WordMemo
from nerclust.tokenization.tokenizer import Tokenizer


class Tagger:
    """Threads may share it, and it can be pickled.

    With `trusts_tokens`, only raw text is tidied, as runs before format version 3 need.
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        reader: Reader,
        encoder: Encoder,
        model: Model,
        trusts_tokens: bool = False,
    ) -> None:
        self.tokenizer, self.reader, self.encoder, self.model = tokenizer, reader, encoder, model
        self._trusts_tokens, self._features = trusts_tokens, HashIndex(model.feature_keys)
        number = self._features.rows
        self._memo = WordMemo(encoder, model, number) if isinstance(model, ChainModel) else None

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle holds nothing of the texts that were tagged."""
        return Tagger, (self.tokenizer, self.reader, self.encoder, self.model, self._trusts_tokens)

    def predict(
        self,
        documents: Sequence[Document],
        confidence: bool = True,
        language: str | None = None,
        tokens: bool = False,
    ) -> list[Document]:
        """Copies of the documents with their `predicted` spans. Raw ones get `tokens` if asked."""
        raw = [document for document in documents if document.is_raw]
        given = [document for document in documents if not document.is_raw]
        if raw:
            batch = self.tokenizer.for_language(language).batch([document.text for document in raw])
            raw = self._tagged(batch.with_tokens(raw) if tokens else raw, batch, True, confidence)
        if given:
            given = self._tagged(given, Batch.of(given), not self._trusts_tokens, confidence)
        tagged = {True: iter(raw), False: iter(given)}
        return [next(tagged[document.is_raw]) for document in documents]

    def _tagged(
        self, documents: Sequence[Document], batch: Batch, tidy: bool, confidence: bool
    ) -> list[Document]:
        found: list[list[Span]] = [[] for _ in documents]
        for part in batch.parts():
            words = self.reader.words(part) if tidy else as_given(part)
            decoded = self._decode(part, words, confidence)
            for number, start, end, type, sureness in _spans(part, decoded, self.model.labels):
                found[number].append(
                    Span(start, end, type, documents[number].text[start:end], sureness)
                )
        return [replace(doc, predicted=spans) for doc, spans in zip(documents, found, strict=True)]

    def _decode(self, batch: Batch, words: Words, marginals: bool) -> Decoded:
        number = self._features.rows
        if not (self._memo and isinstance(self.model, ChainModel)):
            return self.model.decode(self.encoder.encode(batch, words, number), marginals)
        described, word_scores = self._memo.recall(words.types)
        matrix = self.encoder.in_context(batch, words, described, number)
        return self.model.search(matrix, self.model.scores(matrix, word_scores), marginals)


def _spans(
    batch: Batch, decoded: Decoded, labels: Sequence[str]
) -> Iterator[tuple[int, int, int, str, float | None]]:
    """Each entity's document, start, end, type and confidence. A stray `I-` starts an entity."""
    path, marginals = decoded
    names = [label[2:] for label in labels]
    types = np.array([names.index(name) for name in names])[path]
    goes_on = np.array([label.startswith("I-") for label in labels])[path]
    goes_on[1:] &= types[1:] == types[:-1]
    goes_on[batch.sentence_starts[:-1]] = False
    edges = np.append(np.flatnonzero(~goes_on), len(path))  # of entities, and of each other token
    is_entity = np.array([label != OUTSIDE for label in labels])[path[edges[:-1]]]
    firsts, stops = edges[:-1][is_entity], edges[1:][is_entity]
    confidences: list[float | None] = [None] * len(firsts)
    if marginals is not None:
        weakest = np.minimum.reduceat(marginals[np.arange(len(path)), path], edges[:-1])
        confidences = weakest[is_entity].astype(float).round(4).tolist()
    starts, ends = batch.token_starts[firsts], batch.token_ends[stops - 1]
    numbers = np.searchsorted(batch.document_starts, starts, side="right") - 1
    shifts = batch.document_starts[numbers]
    columns = numbers, starts - shifts, ends - shifts, np.array(names, object)[types[firsts]]
    return zip(*(column.tolist() for column in columns), confidences, strict=True)
