"""The one way to tag: tokenise, encode, decode, and read the spans off the path."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nerclust.documents.batch import Batch
from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.documents.tags import OUTSIDE
from nerclust.features.encoder import Encoder, Word
from nerclust.features.vocabulary import FeatureVocabulary
from nerclust.tagging.learners.learner import Decoded, Model
from nerclust.tokenization.tokenizer import Tokenizer


class Tagger:
    """A tokeniser, feature groups and a model. Threads may share it."""

    def __init__(self, encoder: Encoder, model: Model, tokenizer: Tokenizer) -> None:
        self.encoder, self.model, self.tokenizer = encoder, model, tokenizer
        self._vocabulary = FeatureVocabulary(model.feature_names)
        self._seen: dict[str, Word] = {}

    def predict(
        self, documents: Sequence[Document], confidence: bool = True, language: str | None = None
    ) -> list[Document]:
        """Copies of the documents with their `predicted` spans. Raw ones stay raw."""
        batch = Batch.of(list(map(self.tokenizer.for_language(language).tokenized, documents)))
        found: list[list[Span]] = [[] for _ in documents]
        for part in batch.parts():
            features = self.encoder.encode(part, self._vocabulary, self._seen)
            decoded = self.model.decode(features, marginals=confidence)
            for number, span in _spans(part, decoded, self.model.labels):
                found[number].append(span)
        return [replace(doc, predicted=spans) for doc, spans in zip(documents, found, strict=True)]


def _spans(batch: Batch, decoded: Decoded, labels: Sequence[str]) -> Iterator[tuple[int, Span]]:
    """Yield each entity with the number of its document. A stray `I-` starts an entity."""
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
        confidences = [round(value, 4) for value in weakest[is_entity].tolist()]
    starts, ends = batch.token_starts[firsts], batch.token_ends[stops - 1]
    numbers = np.searchsorted(batch.document_starts, starts, side="right") - 1
    columns = numbers, batch.document_starts[numbers], starts, ends, types[firsts]
    rows = zip(*(column.tolist() for column in columns), confidences, strict=True)
    for number, shift, start, end, type, confidence in rows:
        yield (
            number,
            Span(start - shift, end - shift, names[type], batch.text[start:end], confidence),
        )
