"""Features of a token from what is known of each word around it."""

from collections.abc import Callable, Sequence
from functools import lru_cache

Features = dict[str, str]  # Values are strings: CRFsuite would read a number as a weight.

_CACHED_WORDS = 1 << 16


class Window:
    """`describe(word)` gives the features that a word lends to the token at each offset from it.

    Entry `reach + d` of its result is for the token that sees the word at offset `d`.
    """

    def __init__(self, describe: Callable[[str], list[Features]], reach: int) -> None:
        self._describe, self._reach = lru_cache(_CACHED_WORDS)(describe), reach

    def add_to(self, features: Sequence[Features], words: Sequence[str]) -> None:
        described = [self._describe(word) for word in words]
        for slot in range(2 * self._reach + 1):
            offset = slot - self._reach
            receivers, lenders = features[max(-offset, 0) :], described[max(offset, 0) :]
            for receiver, lender in zip(receivers, lenders, strict=False):
                receiver.update(lender[slot])
