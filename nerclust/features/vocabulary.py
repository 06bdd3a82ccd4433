"""How common a spelling is, as far as a run can tell from the hashes that it holds."""

from collections.abc import Sequence

import numpy as np

from nerclust.compiled.arrays import Floats, Ints
from nerclust.compiled.hashing import HashIndex
from nerclust.features.group import FeatureGroup


class Vocabulary:
    """The groups' tables, and the `common_words` of the training data. Each is in order of rank."""

    def __init__(self, groups: Sequence[FeatureGroup], common_words: Ints) -> None:
        self._lists = [table.index for group in groups if (table := group.spellings)]
        self._lists += [HashIndex(common_words)] if len(common_words) else []
        self.size = max((len(words.keys) for words in self._lists), default=0)

    def frequencies(self, codes: Ints) -> Floats:
        """By Zipf's law, summed over the lists; 0 for an unknown word."""
        rows = np.array([words.rows(codes) for words in self._lists])
        frequencies: Floats = ((rows >= 0) / (rows + 10)).sum(axis=0)
        return frequencies
