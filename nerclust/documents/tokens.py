"""Check and normalise sentences that are lists of tokens."""

from collections.abc import Iterable, Mapping, Sequence, Set
from unicodedata import is_normalized, normalize

from nerclust.errors import UsageError, kind_of


def check_sentence(tokens: Sequence[str]) -> Sequence[str]:
    if type(tokens) is not list:
        is_other = isinstance(tokens, str | Mapping | bytes | Set) or hasattr(tokens, "columns")
        if is_other or not isinstance(tokens, Iterable):
            raise UsageError(
                f'a sentence is a list of tokens, as in `["In", "Ulm"]`, not {kind_of(tokens)}; '
                "give texts and tables to `run.pipe(texts)`"
            )
        tokens = list(tokens)
    try:
        "".join(tokens)
    except TypeError:
        wrong = next(token for token in tokens if not isinstance(token, str))
        raise UsageError(f"a token is a string, not {kind_of(wrong)}") from None
    return tokens


def check_not_texts(tokens: Sequence[str]) -> Sequence[str]:
    """A token may hold a space, as `New York` does, but most do not and none is a sentence."""
    lengths = [len(token.split()) for token in tokens]
    mostly_spaced = 2 * sum(length > 1 for length in lengths) > len(tokens) > 1
    sentences = (len(token.split()) > 2 and token.rstrip()[-1] in ".!?" for token in tokens)
    if mostly_spaced or any(sentences):
        raise UsageError(
            "expected one text, or the tokens of one sentence, but these look like several texts; "
            "give those to `Run.pipe`"
        )
    return tokens


def normalized(tokens: Sequence[str]) -> list[str]:
    """The tokens in Unicode NFC, which is how words are compared."""
    tokens = check_sentence(tokens)
    if is_normalized("NFC", " ".join(tokens)):
        return list(tokens)
    return [normalize("NFC", token) for token in tokens]
