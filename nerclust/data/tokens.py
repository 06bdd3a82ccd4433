"""Check, normalise and batch sentences that are lists of tokens."""

from collections.abc import Iterator, Sequence
from unicodedata import normalize

from nerclust.errors import UsageError, excerpt

_BATCH_TOKENS = 200_000


def check_sentence(tokens: Sequence[str]) -> Sequence[str]:
    if isinstance(tokens, str):
        raise UsageError(f"a sentence is a list of tokens, not a string such as {excerpt(tokens)}")
    return tokens


def normalized(tokens: Sequence[str]) -> list[str]:
    """The tokens in Unicode NFC, which is how words are compared."""
    return [normalize("NFC", token) for token in check_sentence(tokens)]


def batches(sentences: Sequence[Sequence[str]]) -> Iterator[Sequence[Sequence[str]]]:
    """Cut sentences into batches, so that the memory for their features stays small."""
    first = tokens = 0
    for stop, sentence in enumerate(sentences, 1):
        tokens += len(sentence)
        if tokens >= _BATCH_TOKENS or stop == len(sentences):
            yield sentences[first:stop]
            first, tokens = stop, 0
