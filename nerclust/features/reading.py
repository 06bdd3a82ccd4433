"""The word that each token is looked up as: tidy, in its usual case, and without OCR's slips."""

from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from nerclust.compiled.arrays import Ints
from nerclust.documents.batch import Batch, Words
from nerclust.documents.strings import END, Strings
from nerclust.features.case import recased
from nerclust.features.group import FeatureGroup
from nerclust.features.ocr import mended
from nerclust.features.vocabulary import Vocabulary
from nerclust.tokenization.tidy import tidy_words

# A word of these characters is tidy. The last entry stands for all that follow.
_LATIN = map(chr, range(0x17F))
_IS_PLAIN = np.array([*(c.isalpha() or c.isdecimal() or c in f"{END}-." for c in _LATIN), False])


class Reader:
    """A sentence's words depend on no other sentence."""

    def __init__(self, groups: Sequence[FeatureGroup], common_words: Ints) -> None:
        self.common_words, self._vocabulary = common_words, Vocabulary(groups, common_words)

    def words(self, batch: Batch) -> Words:
        types, ids = Words.of(batch.tokens)
        words = Words(_tidied(Strings.split(types.joined())), ids)
        if not (self._vocabulary.size and len(ids)):
            return words
        types, ids = recased(words, batch.sentence_starts, self._vocabulary)
        return Words(mended(types, self._vocabulary), ids)


def as_given(batch: Batch) -> Words:
    """The tokens in NFC, and no more."""
    types, ids = Words.of(batch.tokens)
    return Words(Strings.split(normalize("NFC", types.joined())), ids)


def common_words(batch: Batch) -> Ints:
    """The hashes of the words that occur more than once, the commonest first."""
    types, ids = as_given(batch)
    counts = np.bincount(ids, minlength=types.size)
    return types.hashes()[np.argsort(-counts, kind="stable")[: np.count_nonzero(counts > 1)]]


def _tidied(words: Strings) -> Strings:
    is_odd = ~_IS_PLAIN.take(words.characters, mode="clip")
    odd = np.flatnonzero(np.logical_or.reduceat(is_odd, words.starts))
    tidy = Strings.split(tidy_words(words.take(odd).joined()))
    return Strings.split(words.replaced(odd, tidy).joined())
