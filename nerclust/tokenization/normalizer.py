"""The word that each token is looked up as: tidy, in its usual case, and without OCR's slips."""

from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Mask
from nerclust.compiled.hashing import HashIndex
from nerclust.compiled.jit import kernel
from nerclust.documents.batch import Batch, Words
from nerclust.documents.strings import Strings
from nerclust.tokenization.case import recased
from nerclust.tokenization.frequencies import KnownWords
from nerclust.tokenization.ocr import mended
from nerclust.tokenization.tidy import tidy_words

# A word of these characters is tidy. The last entry stands for all that follow.
_LETTERS = (c for c in map(chr, range(0x17F)) if c.isalpha() or c.isdecimal())
_SIGNS = "!\"#$%'()*+,-./:;=>?@[]^_`{|}~§«°»–—‘’‚“”„…"
_IS_PLAIN = np.isin(np.arange(ord(max(_SIGNS)) + 2), list(map(ord, [*_LETTERS, *_SIGNS])))


class Normalizer:
    """Gives each token the word that it is looked up as. That depends on no other sentence.

    It goes by the `spellings` of a run's tables, and by the `common_words` of its training data.
    Unless it `mends`, a word that they lack is not taken for a slip of OCR.
    """

    def __init__(
        self, spellings: Sequence[HashIndex], common_words: Ints, mends: bool = True
    ) -> None:
        self.common_words, self._mends = common_words, mends
        self._known = KnownWords([*spellings, HashIndex(common_words)])

    def words(self, batch: Batch) -> Words:
        types, ids = Words.of(batch.tokens)
        words = Words(_tidied(types.packed()), ids)
        if not (self._known.size and len(ids)):
            return words
        types, ids = recased(words, batch.sentence_starts, self._known)
        return Words(mended(types, self._known) if self._mends else types, ids)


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
    odd = np.empty(words.size, np.int64)
    if not len(odd := odd[: _find_odd(*words, _IS_PLAIN, odd)]):
        return words
    return words.replaced(odd, Strings.split(tidy_words(words.take(odd).joined())))


@kernel
def _find_odd(characters: Ids, starts: Ints, ends: Ints, is_plain: Mask, odd: Ints) -> int:
    """List the words that have a character which is not plain, and return their number."""
    count = 0
    for word in range(len(starts)):
        is_tidy = True
        for at in range(np.uint64(starts[word]), np.uint64(ends[word])):
            is_tidy &= is_plain[np.uint64(min(characters[at], len(is_plain) - 1))]
        odd[count], count = word, count + (not is_tidy)
    return count
