"""Estimate peak memory, and fail early if the job cannot fit."""

from collections.abc import Sequence

from nerclust.errors import DataError
from nerclust.io.memory import memory_limit

# Peak bytes, rounded up from the runs of eval/scaling.py.
_BASE = 250e6
_PER_WORD = 200
_PER_BIGRAM = 60
_PER_CELL = 100  # of a table of class bigrams


class MemoryBudget:
    def __init__(self, most_classes: Sequence[int]) -> None:
        """`most_classes` are those of the searches that may run at once."""
        self._limit = memory_limit()
        self._tables = _PER_CELL * sum(classes**2 for classes in most_classes)
        self._held = 0  # bytes held by the languages counted so far
        self._require(self._tables, "the tables of class bigrams", "lower -k")

    def check(self, words: int, bigrams: int) -> None:
        need = self._held + self._tables + _PER_WORD * words + _PER_BIGRAM * bigrams
        what = f"{words:,} words and {bigrams:,} bigrams so far"
        self._require(need, what, "cut rare words with --max-vocabulary or --min-count")

    def hold(self, words: int, bigrams: int) -> None:
        self.check(words, bigrams)
        self._held += (_PER_WORD * words + _PER_BIGRAM * bigrams) // 2

    def _require(self, need: float, what: str, remedy: str) -> None:
        if _BASE + need > self._limit:
            raise DataError(
                f"{what} need about {(_BASE + need) / 1e9:.2f} GB of memory, and there is "
                f"{self._limit / 1e9:.2f} GB; {remedy}"
            )
