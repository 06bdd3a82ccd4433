"""What all models that label each token share: tokenise, decode, and take the spans and chances."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, starmap
from typing import cast

import numpy as np

from nerclust.compiled.arrays import Ints
from nerclust.crf.learners.learner import Decoded, Marginals
from nerclust.crf.nesting import Nesting, merged
from nerclust.crf.paths import (
    Entities,
    chance_inside,
    entities_on,
    entity_tags,
    path_chances,
    token_doubts,
)
from nerclust.documents.batch import Batch
from nerclust.documents.chances import Chances, doubts_between
from nerclust.documents.document import Document
from nerclust.documents.span import Span, SpanColumns
from nerclust.documents.tags import OUTSIDE
from nerclust.taggers.step import Request, Step


class TokenwiseStep(Step):
    """Finds entities with a model that gives each token a label, in one layer or in several."""

    has_chances = keeps_to_tokens = True
    labels: Sequence[Sequence[str]]  # for each layer, its tags in IOB2
    nestings: Collection[Nesting] = ()

    @abstractmethod
    def _decoded(
        self, batch: Batch, documents: Sequence[Document], marginals: Marginals
    ) -> Iterator[tuple[Batch, list[Decoded]]]:
        """Each part of the batch with the path of each layer."""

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
        wants_chances = request.chances or request.doubts
        marginals = Marginals.OF_ENTITIES if request.confidence or self.nests else Marginals.NONE
        parts, chances = list[list[list[SpanColumns]]](), list[Chances]()
        for part, paths in self._decoded(
            batch, documents, Marginals.ALL if wants_chances else marginals
        ):
            firsts = part.first_tokens
            shifts = part.document_starts[:-1].repeat(firsts[1:] - firsts[:-1])
            places = part.token_starts - shifts, part.token_ends - shifts
            layers = [
                entities_on(decoded.path, labels, part.sentence_starts, path_chances(decoded))
                for decoded, labels in zip(paths, self.labels, strict=True)
            ]
            parts.append([spans_by_document(documents, layer, firsts, *places) for layer in layers])
            if wants_chances:
                chances.append(self._chances(part, places, paths, request))
        strips = bool(self.tokenizer.splitter) and documents[0].is_raw
        if request.columns and len(parts) == 1 and not (self.nests or strips):
            spans = cast(list[list[Span]], parts[0][0])
        else:
            spans = [self._joined(parts, number, strips) for number in range(len(documents))]
        tagged = [doc.with_predicted(found) for doc, found in zip(documents, spans, strict=True)]
        if wants_chances:
            _add_chances(tagged, Chances.joined(chances), batch.first_tokens, request.doubts)
        return tagged

    def _joined(
        self, parts: list[list[list[SpanColumns]]], document: int, strips: bool
    ) -> list[Span]:
        """One document's spans from all parts of its batch, and from all layers."""
        layers = [
            [span for part in parts for span in part[layer][document]]
            for layer in range(len(self.labels))
        ]
        spans = merged(layers, self.nestings) if self.nests else layers[0]
        return [_stripped(span) for span in spans if span.text.strip()] if strips else spans

    def _chances(
        self, part: Batch, places: tuple[Ints, Ints], paths: Sequence[Decoded], request: Request
    ) -> Chances:
        layers = list(zip(paths, self.labels, strict=True))
        inside = np.max([chance_inside(*layer, request.types) for layer in layers], axis=0)
        doubt = np.zeros_like(inside)
        if request.doubts:
            doubt = np.max([token_doubts(*layer, request.types) for layer in layers], axis=0)
        is_first = np.zeros(len(inside), bool)
        is_first[part.sentence_starts[:-1]] = True
        tags = entity_tags(*layers[0], request.types)
        return Chances([*self.labels[0], OUTSIDE], *places, is_first, inside, *tags, doubt)


def spans_by_document(
    documents: Sequence[Document], entities: Entities, firsts: Ints, starts: Ints, ends: Ints
) -> list[SpanColumns]:
    """`firsts` are the documents' first tokens. The tokens' places count in their documents."""
    begun, ended = starts[entities.firsts].tolist(), ends[entities.stops - 1].tolist()
    types, confidences = entities.types, entities.confidences
    ranges = starmap(slice, pairwise(entities.firsts.searchsorted(firsts).tolist()))
    return [
        SpanColumns(document.text, begun[own], ended[own], types[own], confidences[own])
        for document, own in zip(documents, ranges, strict=True)
    ]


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
