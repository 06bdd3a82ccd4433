"""What all models that label each token share: tokenise, decode, and take the spans and chances."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, pairwise, repeat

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
from nerclust.documents.span import Span, spans_in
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
        marginals = Marginals.ALL if wants_chances else marginals
        layers: list[list[list[Span]]] = [[[] for _ in documents] for _ in self.labels]
        chances = []
        for part, paths in self._decoded(batch, documents, marginals):
            firsts = part.first_tokens
            shifts = part.document_starts[:-1].repeat(firsts[1:] - firsts[:-1])
            places = part.token_starts - shifts, part.token_ends - shifts
            for found, decoded, labels in zip(layers, paths, self.labels, strict=True):
                own = entities_on(decoded.path, labels, part.sentence_starts, path_chances(decoded))
                for earlier, more in zip(
                    found, spans_by_document(documents, own, firsts, *places), strict=True
                ):
                    earlier += more
            if wants_chances:
                chances.append(self._chances(part, places, paths, request))
        spans = layers[0]
        if self.nests:
            spans = [merged(found, self.nestings) for found in zip(*layers, strict=True)]
        if self.tokenizer.splitter and documents[0].is_raw:
            spans = [[_stripped(span) for span in found if span.text.strip()] for found in spans]
        tagged = [doc.with_predicted(found) for doc, found in zip(documents, spans, strict=True)]
        if wants_chances:
            _add_chances(tagged, Chances.joined(chances), batch.first_tokens, request.doubts)
        return tagged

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
) -> list[list[Span]]:
    """`firsts` are the documents' first tokens. The tokens' places count in their documents."""
    edges = entities.firsts.searchsorted(firsts)
    texts = chain.from_iterable(
        map(repeat, (d.text for d in documents), (edges[1:] - edges[:-1]).tolist())
    )
    places = starts[entities.firsts].tolist(), ends[entities.stops - 1].tolist()
    spans = spans_in(texts, *places, entities.types, entities.confidences)
    return [spans[first:stop] for first, stop in pairwise(edges.tolist())]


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
