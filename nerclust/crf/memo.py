"""Remember what a run makes of the first word types that it meets, among them all common ones."""

from threading import Lock

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Singles
from nerclust.compiled.hashing import HashIndex
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import kernel
from nerclust.compiled.simd import LANES, aligned_empty, load, store
from nerclust.crf.cascade import Cascade
from nerclust.documents.strings import Strings
from nerclust.features.featurizer import WORDS_AT_ONCE, Featurizer
from nerclust.features.matrix import Described

_BYTES = 64_000_000  # for each model


class WordMemo:
    """A cache of the scores of word types, which changes no result.

    Threads may share it, as a row that has been written stays as it is.
    """

    def __init__(self, featurizer: Featurizer, cascade: Cascade) -> None:
        self._featurizer, self._cascade = featurizer, cascade
        blank, scores = self._made(Strings.of([]))
        widths, columns = [table.shape[1] for table in scores], len(blank.windows)
        self._room = len(widths) * _BYTES // (4 * sum(widths) + 16 * columns + 24)
        self._scores = [aligned_empty(self._room, width) for width in widths]
        self._windows = np.empty((columns, self._room + 2, 2), np.int64)
        self._windows[:, -2:] = blank.windows
        self._described = blank._replace(windows=self._windows)
        self._index, self._lock = HashIndex(), Lock()

    def recall(self, types: Strings) -> tuple[Described, list[Singles], Ids]:
        """The `windows` of words, each model's `word_scores`, and the row of each word in them.

        If the models have no scores, the words are described in full.
        """
        if not self._room:
            return *self._made(types), np.arange(types.size, dtype=np.int32)
        codes = types.hashes() + 1  # An empty word is remembered too.
        with self._lock:
            rows = self._index.rows(codes)
        if not len(new := (rows < 0).nonzero()[0]):
            return self._described, self._scores, rows

        # The batch gets tables of its own, with the new words first. They have room for all.
        scores = [aligned_empty(types.size, table.shape[1]) for table in self._scores]
        windows = np.empty((len(self._windows), types.size + 2, 2), np.int64)
        self._describe(types.take(new), windows, scores)
        if len(remembered := self._remember(codes[new], windows, scores)) == len(new):
            rows[new] = remembered
            return self._described, self._scores, rows
        (known,) = (rows >= 0).nonzero()
        windows[:, len(new) :] = self._windows.take(np.append(rows[known], [-2, -1]), axis=1)
        for table, own in zip(self._scores, scores, strict=True):
            _copy_rows(table, rows[known], own[len(new) :])
        rows[np.concatenate([new, known])] = np.arange(types.size)
        return self._described._replace(windows=windows), scores, rows

    def _describe(self, types: Strings, windows: Ints, scores: list[Singles]) -> None:
        """Fill in the first rows of the tables."""
        for first in range(0, types.size, WORDS_AT_ONCE):
            part = slice(first, min(first + WORDS_AT_ONCE, types.size))
            described, made = self._made(types.take(part))
            windows[:, part] = described.windows[:, :-2]
            for table, own in zip(scores, made, strict=True):
                table[part] = own

    def _remember(self, codes: Ints, windows: Ints, scores: list[Singles]) -> Ids:
        """Keep the first rows of the tables, as far as there is room, and return where."""
        with self._lock:
            rows = self._index.add(codes[: self._room - len(self._index.keys)])
            self._windows[:, rows] = windows[:, : len(rows)]
            for table, own in zip(self._scores, scores, strict=True):
                table[rows] = own[: len(rows)]
        return rows

    def _made(self, types: Strings) -> tuple[Described, list[Singles]]:
        described = self._featurizer.describe(types, self._cascade.features.rows)
        return described, self._cascade.word_scores(described)


@kernel
def _copy_rows(table: Singles, rows: Ids, copy: Singles) -> None:
    """`take`, which also loads the later rows ahead of time."""
    for at in range(len(rows)):
        later = rows[min(at + 4, len(rows) - 1)]
        for column in range(0, table.shape[1], LANES):
            prefetch(table, later * table.shape[1] + column)
            store(copy, at, column, load(table, rows[at], column))
