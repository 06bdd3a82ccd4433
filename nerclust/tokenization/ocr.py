"""Mend the words that OCR has misread."""

import numpy as np

from nerclust.compiled.jit import SCRAMBLE
from nerclust.documents.strings import Strings
from nerclust.tokenization.frequencies import KnownWords

# What is seen, and what is meant. So is `rn` for `m`.
_LOOK_ALIKES = "ce ec un nu 1l 1i li il Il lI 0o fs 5s bh hb".split()  # noqa: SIM905
_SHORTEST, _LONGEST = 3, 30  # letters
_COMMON = 1e-5  # the least frequency of a word that is meant
_ENOUGH_WORDS = 50_000  # With fewer, an unknown `Hans` may well be right, and no misread `Haus`.
_POWERS = SCRAMBLE ** np.arange(_LONGEST)


def mended(words: Strings, known: KnownWords) -> Strings:
    """Replace an unknown word by the commonest that differs in one letter which looks alike."""
    if known.size < _ENOUGH_WORDS:
        return words
    codes, fits = words.hashes(), (words.lengths >= _SHORTEST) & (words.lengths <= _LONGEST)
    unknown = np.flatnonzero(fits & (known.frequencies(codes) == 0))
    joined = words.take(unknown).joined()
    misread, merged = Strings.split(joined), Strings.split(joined.replace("rn", "m"))

    found = [np.flatnonzero(misread.characters == ord(pair[0])) for pair in _LOOK_ALIKES]
    places = np.concatenate(found)
    letters = np.repeat([ord(pair[1]) for pair in _LOOK_ALIKES], list(map(len, found)))
    numbers = np.searchsorted(misread.ends, places)
    changes = (letters - misread.characters[places]) * _POWERS[misread.ends[numbers] - 1 - places]
    scores = known.frequencies(codes[unknown[numbers]] + changes)
    likely = np.flatnonzero(scores > _COMMON)
    likely = likely[np.argsort(-scores[likely], kind="stable")]
    changed, firsts = np.unique(numbers[likely], return_index=True)
    misread.characters[places[likely[firsts]]] = letters[likely[firsts]]

    is_merged = known.frequencies(merged.hashes()) > _COMMON
    is_merged[changed] = False
    return words.replaced(unknown, misread).replaced(unknown[is_merged], merged.take(is_merged))
