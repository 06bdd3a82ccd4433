"""The one way to tag: tokenise, read, encode, decode, take the spans, and apply the rules."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Singles
from nerclust.crf.cascade import Cascade
from nerclust.crf.learners.learner import Decoded
from nerclust.crf.memo import WordMemo
from nerclust.crf.nesting import merged
from nerclust.crf.paths import (
    Chances,
    chance_inside,
    doubts_between,
    entities_on,
    path_over,
    token_doubts,
)
from nerclust.documents.batch import Batch
from nerclust.documents.document import Document
from nerclust.documents.span import Span, in_order, overlapping
from nerclust.documents.tags import OUTSIDE
from nerclust.features.featurizer import Featurizer
from nerclust.features.mentions import Mentions
from nerclust.taggers.rules import Rules
from nerclust.tokenization.normalizer import Normalizer, as_given
from nerclust.tokenization.tokenizer import Tokenizer


class Examined(NamedTuple):
    document: Document
    chances: Chances


class _Part(NamedTuple):
    batch: Batch
    layers: list[Decoded]


@dataclass(frozen=True)
class Tagger:
    """Threads may share it, and it can be pickled.

    With `trusts_tokens`, only raw text is tidied, as runs before format version 3 need. With a
    `threshold`, the entities are the tokens that have more than that chance of being in one of the
    `types`, by default in any.
    """

    tokenizer: Tokenizer
    normalizer: Normalizer
    featurizer: Featurizer
    cascade: Cascade
    trusts_tokens: bool = False
    rules: Rules | None = None
    threshold: float | None = None
    types: Collection[str] = ()

    @cached_property  # Two threads may both make one, which does no harm.
    def _memo(self) -> WordMemo:
        return WordMemo(self.featurizer, self.cascade)

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle holds nothing of the texts that were tagged."""
        return Tagger, tuple(value for name, value in vars(self).items() if name != "_memo")

    @property
    def reads_documents(self) -> bool:
        """Whether a sentence's entities depend on the other sentences of its document."""
        return self.cascade.first_pass is not None

    @property
    def all_types(self) -> list[str]:
        """Those of the models, and those of the rules."""
        ruled = [*self.rules.types, *(p.type for p in self.rules.patterns)] if self.rules else []
        return sorted({*self.cascade.types, *ruled} - {OUTSIDE})

    def predict(
        self,
        documents: Sequence[Document],
        confidence: bool = True,
        language: str | None = None,
        tokens: bool = False,
    ) -> list[Document]:
        """Copies of the documents with their `predicted` spans. Raw ones get `tokens` if asked."""
        marginals = confidence or self.threshold is not None or len(self.cascade.layers) > 1
        tagged = {}
        for is_raw, own, batch in self._batches(documents, language):
            done = self._tagged(own, self._parts(batch, is_raw, marginals))
            if is_raw and tokens:
                done = batch.with_tokens(done)
                done = [doc.fitted(doc.entities) for doc in done] if self.rules else done
            tagged[is_raw] = iter(done)
        return [next(tagged[document.is_raw]) for document in documents]

    def examine(self, documents: Sequence[Document], language: str | None = None) -> list[Examined]:
        """As `predict`, with each document's `doubt`, and the chances of its tokens."""
        examined = {}
        for is_raw, own, batch in self._batches(documents, language):
            columns = [np.zeros((2, 0), np.float32)]

            def noted(part: _Part, columns: list[Singles] = columns) -> _Part:
                labels = (model.labels for model in self.cascade.layers)
                doubts = list(map(token_doubts, part.layers, labels))
                columns.append(np.stack([self._inside(part), np.max(doubts, axis=0)]))
                return part

            done = self._tagged(own, map(noted, self._parts(batch, is_raw, True)))
            inside, doubt = np.hstack(columns)
            doubts = doubts_between(doubt, batch.first_tokens).tolist()
            for document, own_doubt in zip(done, doubts, strict=True):
                document.doubt = own_doubt
            examined[is_raw] = map(Examined, done, _chances(batch, inside, doubt))
        return [next(examined[document.is_raw]) for document in documents]

    def _batches(
        self, documents: Sequence[Document], language: str | None
    ) -> Iterator[tuple[bool, list[Document], Batch]]:
        """The raw documents, and those whose tokens are given."""
        if raw := [document for document in documents if document.is_raw]:
            yield True, raw, self.tokenizer.for_language(language).batch([d.text for d in raw])
        if given := [document for document in documents if not document.is_raw]:
            yield False, given, Batch.of(given)

    def _parts(self, batch: Batch, is_raw: bool, marginals: bool) -> Iterator[_Part]:
        for part in batch.parts():
            words = (
                as_given(part) if self.trusts_tokens and not is_raw else self.normalizer.words(part)
            )
            described, word_scores = self._memo.recall(words.types)
            matrix = self.featurizer.in_context(part, words, described, self.cascade.features.rows)
            mentions = Mentions.of(part, words) if self.reads_documents else None
            yield _Part(part, self.cascade.decode(matrix, mentions, word_scores, marginals))

    def _tagged(self, documents: Sequence[Document], parts: Iterator[_Part]) -> list[Document]:
        models = self.cascade.layers
        layers: list[list[list[Span]]] = [[[] for _ in documents] for _ in models]
        for part in parts:
            paths = list(zip(part.layers, (model.labels for model in models), strict=True))
            if self.threshold is not None:
                paths[0] = path_over(self._inside(part) > self.threshold, *paths[0], self.types)
            for found, path in zip(layers, paths, strict=True):
                for number, start, end, type, sureness in entities_on(part.batch, *path):
                    text = documents[number].text[start:end]
                    found[number].append(Span(start, end, type, text, sureness))
        spans = layers[0] if len(layers) == 1 else map(self._nested, *layers)
        tagged = [replace(doc, predicted=own) for doc, own in zip(documents, spans, strict=True)]
        return self.rules.apply(tagged, may_nest=len(layers) > 1) if self.rules else tagged

    def _nested(self, *layers: list[Span]) -> list[Span]:
        """Under a threshold the outer layer has all the marked tokens, and so none of it may go."""
        spans = merged(layers, self.cascade.nestings)
        if self.threshold is None:
            return spans
        met = zip(spans, overlapping(spans, layers[0]), strict=True)
        inner = (
            span
            for span, around in met
            if any(outer.holds(span) and not span.holds(outer) for outer in around)
            and (not self.types or span.type in self.types)
        )
        return in_order([*layers[0], *inner])

    def _inside(self, part: _Part) -> Singles:
        layers = zip(part.layers, self.cascade.layers, strict=True)
        chances = [chance_inside(layer, model.labels, self.types) for layer, model in layers]
        return np.maximum.reduce(chances)  # type: ignore[no-any-return]


def _chances(batch: Batch, inside: Singles, doubt: Singles) -> Iterator[Chances]:
    firsts, is_first = batch.first_tokens, np.zeros(len(inside) + 1, bool)
    is_first[batch.sentence_starts] = True
    shifts = np.repeat(batch.document_starts[:-1], np.diff(firsts))
    columns = batch.token_starts - shifts, batch.token_ends - shifts, inside, doubt, is_first
    for first, stop in pairwise(firsts.tolist()):
        yield Chances._make(column[first:stop] for column in columns)
