"""All that stands between a text and a CRF."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from nerclust.compiled.arrays import Ints
from nerclust.documents.batch import Batch
from nerclust.documents.document import Document
from nerclust.features.featurizer import Featurizer
from nerclust.features.group import FeatureGroup, spellings_in
from nerclust.features.states import States
from nerclust.tokenization.normalizer import Normalizer, common_words
from nerclust.tokenization.tokenizer import Tokenizer
from nerclust.transformer.transformer import Transformer


class Frontend(NamedTuple):
    """Splits text into tokens, reads each as a word, and numbers the words' features."""

    tokenizer: Tokenizer
    normalizer: Normalizer
    featurizer: Featurizer

    @classmethod
    def of(cls, tokenizer: Tokenizer, groups: Sequence[FeatureGroup], words: Ints) -> Self:
        """The frontend with these feature groups, to which these `words` are common."""
        return cls(tokenizer, Normalizer(spellings_in(groups), words), Featurizer(groups))

    @classmethod
    def fitted(
        cls,
        tokenizer: Tokenizer,
        groups: Sequence[FeatureGroup],
        documents: Sequence[Document],
        transformer: Transformer | None = None,
    ) -> Self:
        """The frontend for these tokenised documents, with the states of any `transformer`."""
        batch = Batch.of(documents)
        frontend = cls.of(tokenizer, groups, common_words(batch))
        if transformer is None:
            return frontend
        states = States.fitted(transformer, batch, frontend.normalizer.words(batch))
        return frontend.with_groups([states])

    @property
    def groups(self) -> Sequence[FeatureGroup]:
        return self.featurizer.groups

    def with_groups(self, groups: Sequence[FeatureGroup]) -> Self:
        return self._replace(featurizer=Featurizer([*self.groups, *groups]))
