"""Remember what a model makes of the first word types that it meets, among them all common ones."""

from threading import Lock

import numpy as np

from nerclust.compiled.arrays import Singles
from nerclust.compiled.hashing import HashIndex
from nerclust.documents.strings import Strings
from nerclust.features.encoder import Encoder, Numbering
from nerclust.features.matrix import Described
from nerclust.tagging.learners.chain import ChainModel

_BYTES = 80_000_000


class WordMemo:
    """It changes no result. Threads may share it, as a row that has been written stays as it is."""

    def __init__(self, encoder: Encoder, model: ChainModel, number: Numbering) -> None:
        self._encoder, self._model, self._number = encoder, model, number
        described, scores = self._made(Strings.of([]))
        room = _BYTES // (4 * scores.shape[1] + 16 * len(described.windows) + 24)
        self._scores = np.empty((room, scores.shape[1]), np.float32)
        self._windows = np.empty((len(described.windows), room, 2), np.int64)
        self._index, self._lock = HashIndex(), Lock()

    def recall(self, types: Strings) -> tuple[Described, Singles]:
        """The `windows` of the words, and in place of their features their `word_scores`."""
        codes = types.hashes() + 1  # An empty word is remembered too.
        with self._lock:
            rows = self._index.rows(codes)
        new = np.flatnonzero(rows < 0)
        described, new_scores = self._made(types.take(new))
        scores = self._scores.take(rows, axis=0, mode="clip")
        windows = self._windows.take(rows, axis=1, mode="clip")
        scores[new], windows[:, new] = new_scores, described.windows
        with self._lock:
            kept = new[: len(self._scores) - len(self._index.keys)]
            rows = self._index.add(codes[kept])
            self._scores[rows], self._windows[:, rows] = scores[kept], windows[:, kept]
        return described._replace(windows=windows), scores

    def _made(self, types: Strings) -> tuple[Described, Singles]:
        described = self._encoder.describe(types, self._number)
        return described, self._model.word_scores(*described[:4])
