"""A trained CRF as a step: tokenise, look the words up, decode, and take the spans."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from nerclust.compiled.arrays import Ints
from nerclust.crf.cascade import Cascade
from nerclust.crf.frontend import Frontend
from nerclust.crf.learners.learner import Decoded
from nerclust.crf.memo import WordMemo
from nerclust.crf.nesting import merged
from nerclust.crf.paths import chance_inside, entities_on, entity_tags, token_doubts
from nerclust.crf.signs import Signs
from nerclust.documents.batch import Batch
from nerclust.documents.chances import Chances, doubts_between
from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.documents.tags import OUTSIDE
from nerclust.features.mentions import Mentions
from nerclust.taggers.step import Request, Step
from nerclust.tokenization.normalizer import as_given


class CrfStep(Step):
    """Finds the entities in documents with a trained CRF.

    With `trusts_tokens`, only raw text is tidied, as runs before format version 3 need.
    """

    has_chances = keeps_to_tokens = True

    def __init__(self, frontend: Frontend, cascade: Cascade, trusts_tokens: bool = False) -> None:
        self.frontend, self.cascade, self._trusts_tokens = frontend, cascade, trusts_tokens
        self.tokenizer, self.types = frontend.tokenizer, cascade.types
        self.reads_documents, self.nests = cascade.first_pass is not None, len(cascade.layers) > 1

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the cache, so that a pickle holds nothing of the texts that were tagged."""
        return {name: value for name, value in vars(self).items() if name != "_memo"}

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        raw = [document for document in documents if document.is_raw]
        given = [document for document in documents if not document.is_raw]
        if raw:
            batch = self.tokenizer.for_language(request.language).batch([d.text for d in raw])
            raw = self._tagged(raw, batch, request)
            if request.tokens:
                raw = batch.with_tokens(raw)
        if given:
            given = self._tagged(given, Batch.of(given), request)
        next_raw, next_given = iter(raw), iter(given)
        return [next(next_raw if document.is_raw else next_given) for document in documents]

    def _tagged(self, documents: list[Document], batch: Batch, request: Request) -> list[Document]:
        """Tag documents that are all raw, or that all have their tokens."""
        models, wants_chances = self.cascade.layers, request.chances or request.doubts
        marginals = request.confidence or wants_chances or self.nests
        layers: list[list[list[Span]]] = [[[] for _ in documents] for _ in models]
        chances = []
        for part, paths in self._decoded(batch, documents, marginals):
            for found, path, model in zip(layers, paths, models, strict=True):
                for number, start, end, type, confidence in entities_on(part, path, model.labels):
                    text = documents[number].text[start:end]
                    found[number].append(Span(start, end, type, text, confidence))
            if wants_chances:
                chances.append(self._chances(part, paths, request))
        spans = layers[0]
        if self.nests:
            spans = [merged(found, self.cascade.nestings) for found in zip(*layers, strict=True)]
        if self.tokenizer.splitter and documents[0].is_raw:
            spans = [[_stripped(span) for span in found if span.text.strip()] for found in spans]
        tagged = [doc.with_predicted(found) for doc, found in zip(documents, spans, strict=True)]
        if wants_chances:
            _add_chances(tagged, Chances.joined(chances), batch.first_tokens, request.doubts)
        return tagged

    def _decoded(
        self, batch: Batch, documents: Sequence[Document], marginals: bool
    ) -> Iterator[tuple[Batch, list[Decoded]]]:
        """Each part of the batch with the path of each layer."""
        _, normalizer, featurizer = self.frontend
        is_raw, were_raw = documents[0].is_raw, [doc.is_raw or doc.was_raw for doc in documents]
        for part in batch.parts():
            words = as_given(part) if self._trusts_tokens and not is_raw else normalizer.words(part)
            raw_tokens = np.repeat(were_raw, np.diff(part.first_tokens))
            signs = Signs.among(words, raw_tokens, part.sentence_starts, normalizer.common_words)
            words = signs.words
            described, word_scores = self._memo.recall(words.types)
            matrix = featurizer.in_context(part, words, described, self.cascade.features.rows)
            mentions = Mentions.of(part, words) if self.reads_documents else None
            paths = self.cascade.decode(matrix, mentions, word_scores, marginals)
            for trimmer, path in zip(self.cascade.trimmers, paths, strict=True):
                trimmer.trim(path, signs, part.sentence_starts)
            yield part, paths

    def _chances(self, part: Batch, paths: Sequence[Decoded], request: Request) -> Chances:
        labels = [model.labels for model in self.cascade.layers]
        layers = list(zip(paths, labels, strict=True))
        inside = np.max([chance_inside(*layer, request.types) for layer in layers], axis=0)
        doubt = np.zeros_like(inside)
        if request.doubts:
            doubt = np.max([token_doubts(*layer, request.types) for layer in layers], axis=0)
        is_first = np.zeros(len(inside), bool)
        is_first[part.sentence_starts[:-1]] = True
        shifts = np.repeat(part.document_starts[:-1], np.diff(part.first_tokens))
        places = part.token_starts - shifts, part.token_ends - shifts, is_first
        tags = entity_tags(*layers[0], request.types)
        return Chances([*labels[0], OUTSIDE], *places, inside, *tags, doubt)

    @cached_property  # Two threads may both make one, which does no harm.
    def _memo(self) -> WordMemo:
        return WordMemo(self.frontend.featurizer, self.cascade)


def _stripped(span: Span) -> Span:
    """The span without any spaces at its edges, which may be tokens."""
    text = span.text.strip()
    start = span.start + span.text.index(text)
    return (
        span
        if text == span.text
        else Span(start, start + len(text), span.type, text, span.confidence)
    )


def _add_chances(documents: list[Document], chances: Chances, firsts: Ints, doubts: bool) -> None:
    """Give each document its share of a batch's chances. `firsts` are their first tokens."""
    for document, tokens in zip(documents, pairwise(firsts.tolist()), strict=True):
        document.chances = chances.part(*tokens)
    if doubts:
        all_doubts = doubts_between(chances.doubt, firsts).tolist()
        for document, doubt in zip(documents, all_doubts, strict=True):
            document.doubt = doubt
