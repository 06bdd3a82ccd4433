"""Tokens as they are compared."""

from collections.abc import Sequence
from unicodedata import normalize

from nerclust.errors import UsageError, excerpt


def normalized(tokens: Sequence[str]) -> list[str]:
    if isinstance(tokens, str):
        raise UsageError(f"a sentence is a list of tokens, not a string such as {excerpt(tokens)}")
    return [normalize("NFC", token) for token in tokens]
