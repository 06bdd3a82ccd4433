"""Remember what a run makes of the word types that it meets."""

from threading import Lock

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Singles
from nerclust.compiled.hashing import HashIndex
from nerclust.compiled.simd import aligned_empty
from nerclust.crf.cascade import Cascade
from nerclust.documents.strings import Strings
from nerclust.features.featurizer import WORDS_AT_ONCE, Featurizer
from nerclust.features.matrix import Described

_BYTES = 80_000_000  # for each model
_KEPT = 1 / 4  # of the rows, when they have run out. The common words are among the first.


class _Shelf:
    """Rows for so many words. A row is reserved, then written, then listed, and never changed."""

    def __init__(self, room: int, blank: Described, widths: list[int]) -> None:
        self.room, self.reserved = room, 0
        self.scores = [aligned_empty(room, width) for width in widths]
        self.described = blank._replace(windows=np.empty((len(blank.windows), room + 2, 2), int))
        self.described.windows[:, -2:] = blank.windows
        self._index, self._rows = HashIndex(), np.full(room + 1, -1, np.int32)

    def rows(self, codes: Ints) -> Ids:
        """Negative for a word that is not listed."""
        return self._rows.take(self._index.rows(codes))

    def list(self, codes: Ints, rows: Ids) -> None:
        self._rows[self._index.add(codes)] = rows

    def take_over(self, other: "_Shelf", count: int) -> None:
        """Begin with the words that the other has listed first."""
        codes = other._index.keys[:count]
        rows, self.reserved = other.rows(codes), len(codes)
        self.described.windows[:, : len(rows)] = other.described.windows[:, rows]
        for own, theirs in zip(self.scores, other.scores, strict=True):
            theirs.take(rows, axis=0, out=own[: len(rows)], mode="clip")
        self.list(codes, np.arange(len(rows), dtype=np.int32))


class WordMemo:
    """A cache of the scores of word types, which changes no result. Threads may share it."""

    def __init__(self, featurizer: Featurizer, cascade: Cascade) -> None:
        self._featurizer, self._cascade = featurizer, cascade
        self._blank, scores = self._made(Strings.of([]))
        self._widths = [table.shape[1] for table in scores]
        row_bytes = 4 * sum(self._widths) + 16 * len(self._blank.windows) + 24
        self._room = len(scores) * _BYTES // row_bytes
        self._shelf, self._lock = _Shelf(self._room, self._blank, self._widths), Lock()

    def recall(self, types: Strings) -> tuple[Described, list[Singles], Ids]:
        """The `windows` of words, each model's `word_scores`, and the row of each word in them.

        If the models have no scores, the words are described in full.
        """
        if not self._widths:
            return *self._made(types), np.arange(types.size, dtype=np.int32)
        codes = types.hashes() + 1  # An empty word is remembered too.
        with self._lock:
            shelf = self._shelf
            (new,) = ((rows := shelf.rows(codes)) < 0).nonzero()
            if shelf.reserved + len(new) > shelf.room:
                kept = int(_KEPT * self._room)
                shelf = _Shelf(max(self._room, kept + types.size), self._blank, self._widths)
                shelf.take_over(self._shelf, kept)
                self._shelf = shelf
                (new,) = ((rows := shelf.rows(codes)) < 0).nonzero()
            first, shelf.reserved = shelf.reserved, shelf.reserved + len(new)
        if len(new):
            self._write(shelf, first, types.take(new))
            rows[new] = new_rows = np.arange(first, first + len(new), dtype=np.int32)
            with self._lock:
                shelf.list(codes[new], new_rows)
        return shelf.described, shelf.scores, rows

    def _write(self, shelf: _Shelf, first: int, types: Strings) -> None:
        for start in range(0, types.size, WORDS_AT_ONCE):
            described, scores = self._made(types.take(slice(start, start + WORDS_AT_ONCE)))
            rows = slice(first + start, first + start + len(described.features))
            shelf.described.windows[:, rows] = described.windows[:, :-2]
            for table, made in zip(shelf.scores, scores, strict=True):
                table[rows] = made

    def _made(self, types: Strings) -> tuple[Described, list[Singles]]:
        described = self._featurizer.describe(types, self._cascade.features.rows)
        return described, self._cascade.word_scores(described)
