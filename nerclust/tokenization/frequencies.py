"""How common a spelling is, as far as a run can tell from the hashes that it holds."""

from collections.abc import Sequence

import numpy as np

from nerclust.compiled.arrays import Bytes, Floats, Ints
from nerclust.compiled.hashing import HashIndex, find_rare, prefetch_slot
from nerclust.compiled.jit import kernel

_AHEAD = 16  # words


class KnownWords:
    """Lists of a language's words, each with the commonest first."""

    def __init__(self, lists: Sequence[HashIndex]) -> None:
        self._lists = [words for words in lists if len(words.keys)]
        self.size = max((len(words.keys) for words in self._lists), default=0)

    def frequencies(self, codes: Ints) -> Floats:
        """Each word's frequency by Zipf's law, summed over the lists; 0 for an unknown word."""
        frequencies = np.zeros(len(codes))
        for words in self._lists:
            _add_frequencies(words.slots, words.sieve, codes, frequencies)
        return frequencies


@kernel
def _add_frequencies(slots: Ints, sieve: Bytes, codes: Ints, frequencies: Floats) -> None:
    for at in range(len(codes)):
        prefetch_slot(slots, sieve, codes[min(at + _AHEAD, len(codes) - 1)])
        row = find_rare(slots, sieve, codes[at])
        frequencies[at] += (row >= 0) / (row + 10)
