"""What a word looks like."""

import re
from functools import lru_cache

_REPEATS = re.compile(r"(.)\1\1+")


@lru_cache(1 << 16)
def shape(word: str) -> str:
    """`Baden-Württemberg` is `Xxx-Xxx`."""
    kinds = (
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word
    )
    return _REPEATS.sub(r"\1\1", "".join(kinds))
