"""Remember what a run makes of the first word types that it meets, among them all common ones."""

from threading import Lock

import numpy as np

from nerclust.compiled.arrays import Singles
from nerclust.compiled.hashing import HashIndex
from nerclust.crf.cascade import Cascade
from nerclust.documents.strings import Strings
from nerclust.features.featurizer import Featurizer
from nerclust.features.matrix import Described

_BYTES = 80_000_000  # for each model


class WordMemo:
    """A cache of the scores of word types, which changes no result.

    Threads may share it, as a row that has been written stays as it is.
    """

    def __init__(self, featurizer: Featurizer, cascade: Cascade) -> None:
        self._featurizer, self._cascade = featurizer, cascade
        described, scores = self._made(Strings.of([]))
        widths = [table.shape[1] for table in scores]
        self._room = len(widths) * _BYTES // (4 * sum(widths) + 16 * len(described.windows) + 24)
        self._scores = [np.empty((self._room, width), np.float32) for width in widths]
        self._windows = np.empty((len(described.windows), self._room, 2), np.int64)
        self._index, self._lock = HashIndex(), Lock()

    def recall(self, types: Strings) -> tuple[Described, list[Singles]]:
        """The `windows` of the words and, in place of their features, each model's `word_scores`.

        If the models have none, the words are described in full.
        """
        if not self._room:
            return self._made(types)
        codes = types.hashes() + 1  # An empty word is remembered too.
        with self._lock:
            rows = self._index.rows(codes)
        new = np.flatnonzero(rows < 0)
        described, new_scores = self._made(types.take(new))
        scores = [table.take(rows, axis=0, mode="clip") for table in self._scores]
        for recalled, made in zip(scores, new_scores, strict=True):
            recalled[new] = made
        windows = self._windows.take(rows, axis=1, mode="clip")
        windows[:, new] = described.windows
        with self._lock:
            kept = new[: self._room - len(self._index.keys)]
            rows = self._index.add(codes[kept])
            self._windows[:, rows] = windows[:, kept]
            for table, recalled in zip(self._scores, scores, strict=True):
                table[rows] = recalled[kept]
        return described._replace(features=described.features[:0], windows=windows), scores

    def _made(self, types: Strings) -> tuple[Described, list[Singles]]:
        described = self._featurizer.describe(types, self._cascade.features.rows)
        return described, self._cascade.word_scores(described)
