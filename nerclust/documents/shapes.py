"""What a word looks like."""

import re
from functools import lru_cache

_REPEATS = re.compile(r"(.)\1\1+")


class _Kinds(dict[int, str]):
    """A table for `str.translate` that fills as characters are met."""

    def __missing__(self, code: int) -> str:
        c = chr(code)
        self[code] = "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c
        return self[code]


_KINDS = _Kinds()


@lru_cache(1)  # Each feature group asks for the same word in turn.
def shape(word: str) -> str:
    """`Baden-Württemberg` is `Xxx-Xxx`."""
    return _shortened(word.translate(_KINDS))


@lru_cache(1 << 12)
def _shortened(kinds: str) -> str:
    return _REPEATS.sub(r"\1\1", kinds)
