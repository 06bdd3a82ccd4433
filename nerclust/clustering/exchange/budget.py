"""Estimate peak memory, and fail early if the job cannot fit."""

from collections.abc import Iterable

from nerclust.errors import DataError
from nerclust.io.memory import memory_limit

# Peak bytes, rounded up from the runs of eval/scaling.py.
_BASE = 250e6
_PER_WORD = 200
_PER_BIGRAM = 60
_PER_CELL = 100  # of a table of class bigrams


class MemoryBudget:
    def __init__(self, most_classes: int) -> None:
        self._limit = memory_limit()
        self._tables = _PER_CELL * most_classes**2
        self._held = 0  # bytes held by the languages counted so far
        self._require(self._tables, "the tables of class bigrams", "lower -k")

    def check(self, words: int, bigrams: int) -> None:
        need = self._held + self._tables + _PER_WORD * words + _PER_BIGRAM * bigrams
        what = f"{words:,} words and {bigrams:,} bigrams so far"
        self._require(need, what, "cut rare words with --max-vocabulary or --min-count")

    def hold(self, words: int, bigrams: int) -> None:
        self.check(words, bigrams)
        self._held += (_PER_WORD * words + _PER_BIGRAM * bigrams) // 2

    def has_room_for(self, classes: Iterable[int]) -> bool:
        """Whether searches with so many classes can all run at once."""
        tables = _PER_CELL * sum(count**2 for count in classes)
        return _BASE + 2 * self._held + tables <= self._limit

    def _require(self, need: float, what: str, remedy: str) -> None:
        if _BASE + need > self._limit:
            raise DataError(
                f"{what} need about {(_BASE + need) / 1e9:.2f} GB of memory, and there is "
                f"{self._limit / 1e9:.2f} GB; {remedy}"
            )
