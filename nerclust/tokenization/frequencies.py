"""How common a spelling is, as far as a run can tell from the hashes that it holds."""

from collections.abc import Sequence

import numpy as np

from nerclust.compiled.arrays import Floats, Ints
from nerclust.compiled.hashing import HashIndex


class KnownWords:
    """Lists of a language's words, each with the commonest first."""

    def __init__(self, lists: Sequence[HashIndex]) -> None:
        self._lists = [words for words in lists if len(words.keys)]
        self.size = max((len(words.keys) for words in self._lists), default=0)

    def frequencies(self, codes: Ints) -> Floats:
        """Each word's frequency by Zipf's law, summed over the lists; 0 for an unknown word."""
        rows = np.array([words.rows(codes) for words in self._lists])
        frequencies: Floats = ((rows >= 0) / (rows + 10)).sum(axis=0)
        return frequencies
