"""Tokens as they are compared."""

from collections.abc import Sequence
from unicodedata import normalize

from nerclust.errors import DataError, UsageError, excerpt

MAX_TOKENS = 50_000  # in a sentence to be tagged; CRFsuite holds several tables of tokens by tags


def check_length(tokens: int, name: str, line: int) -> None:
    if tokens > MAX_TOKENS:
        raise DataError(
            f"{name}:{line}: a sentence of over {MAX_TOKENS:,} tokens starts here; "
            "are the breaks between sentences missing?"
        )


def normalized(tokens: Sequence[str]) -> list[str]:
    if isinstance(tokens, str):
        raise UsageError(f"a sentence is a list of tokens, not a string such as {excerpt(tokens)}")
    return [normalize("NFC", token) for token in tokens]
