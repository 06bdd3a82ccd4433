"""A trained CRF as a step: look the words up, and decode."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from nerclust.crf.cascade import Cascade
from nerclust.crf.frontend import Frontend
from nerclust.crf.learners.learner import Decoded, Marginals
from nerclust.crf.memo import WordMemo
from nerclust.crf.signs import Signs
from nerclust.documents.batch import Batch
from nerclust.documents.document import Document
from nerclust.features.mentions import Mentions
from nerclust.taggers.tokenwise import TokenwiseStep
from nerclust.tokenization.normalizer import as_given


class CrfStep(TokenwiseStep):
    """Finds the entities in documents with a trained CRF.

    With `trusts_tokens`, only raw text is tidied, as runs before format version 3 need.
    """

    def __init__(self, frontend: Frontend, cascade: Cascade, trusts_tokens: bool = False) -> None:
        self.frontend, self.cascade, self._trusts_tokens = frontend, cascade, trusts_tokens
        self.tokenizer, self.types = frontend.tokenizer, cascade.types
        self.reads_documents, self.nests = cascade.first_pass is not None, len(cascade.layers) > 1
        self.labels, self.nestings = [model.labels for model in cascade.layers], cascade.nestings

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the cache, so that a pickle holds nothing of the texts that were tagged."""
        return {name: value for name, value in vars(self).items() if name != "_memo"}

    def _decoded(
        self, batch: Batch, documents: Sequence[Document], marginals: Marginals
    ) -> Iterator[tuple[Batch, list[Decoded]]]:
        _, normalizer, featurizer = self.frontend
        is_raw = documents[0].is_raw
        were_raw = np.array([is_raw or document.was_raw for document in documents])
        for part in batch.parts():
            words = as_given(part) if self._trusts_tokens and not is_raw else normalizer.words(part)
            firsts = part.first_tokens
            raw_tokens = were_raw.repeat(firsts[1:] - firsts[:-1])
            signs = Signs.among(words, raw_tokens, part.sentence_starts, normalizer.common_words)
            words = signs.words
            described, word_scores, rows = self._memo.recall(words.types)
            number = self.cascade.features.rows
            matrix = featurizer.in_context(part, words, described, rows.take(words.ids), number)
            mentions = Mentions.of(part, words) if self.reads_documents else None
            paths = self.cascade.decode(matrix, mentions, word_scores, marginals)
            for trimmer, path in zip(self.cascade.trimmers, paths, strict=True):
                trimmer.trim(path, signs, part.sentence_starts)
            yield part, paths

    @cached_property  # Two threads may both make one, which does no harm.
    def _memo(self) -> WordMemo:
        return WordMemo(self.frontend.featurizer, self.cascade)
