"""A tagger: feature groups and a model, applied to sentences or documents."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from nerclust.documents.document import Document
from nerclust.documents.tokens import batches
from nerclust.features.encoder import Encoder, Word
from nerclust.features.vocabulary import FeatureVocabulary
from nerclust.tagging.learners.learner import Decoded, Model
from nerclust.tokenization.tokenizer import Tokenizer


class Tagger:
    """Tokenises raw text, encodes sentences as features, and decodes tags. Threads may share it."""

    def __init__(self, encoder: Encoder, model: Model, tokenizer: Tokenizer) -> None:
        self.encoder, self.model, self.tokenizer = encoder, model, tokenizer
        names = model.feature_names
        # CRFsuite looks features up by name, so each of its batches gets a fresh vocabulary.
        self._vocabulary = None if names is None else FeatureVocabulary(names)
        self._seen: dict[str, Word] = {}

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        tags = self.decode(sentences, marginals=False).tags
        return [tags[a:b] for a, b in pairwise(accumulate(map(len, sentences), initial=0))]

    def tag_copies(
        self, documents: Sequence[Document], confidence: bool = False, language: str | None = None
    ) -> list[Document]:
        copies = [replace(document) for document in documents]
        self.tag_documents(copies, confidence, language)
        return copies

    def tag_documents(
        self, documents: Sequence[Document], confidence: bool = True, language: str | None = None
    ) -> None:
        """Replace the spans of each document by the entities that are found in it."""
        tokenizer = self.tokenizer.for_language(language)
        for document in documents:
            document.predicted = True
            if document.is_raw:
                tokenizer.fill(document)
        sentences = [tokens for document in documents for tokens in document.sentence_tokens()]
        (tags, marginals), start = self.decode(sentences, confidence), 0
        for document in documents:
            tokens = slice(start, start := start + len(document.tokens))
            document.set_tags(tags[tokens], None if marginals is None else marginals[tokens])

    def decode(self, sentences: Sequence[Sequence[str]], marginals: bool) -> Decoded:
        """The tags of all tokens in a row."""
        tags, probabilities = [], []
        for batch in batches(sentences):
            if self._vocabulary is None:
                features = self.encoder.encode(batch, FeatureVocabulary())
            else:
                features = self.encoder.encode(batch, self._vocabulary, self._seen)
            decoded = self.model.decode(features, marginals)
            tags += decoded.tags
            probabilities += decoded.marginals or []
        return Decoded(tags, probabilities if marginals else None)
