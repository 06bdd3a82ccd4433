"""Notice labelled data that was read without an error, but cannot be what was meant."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

from nerclust.documents.iob import Sentence
from nerclust.documents.tags import OUTSIDE, is_tag
from nerclust.errors import excerpt

_LEAST_TOKENS, _SAMPLE = 15, 20_000


def doubts(sentences: Sequence[Sentence]) -> Iterator[tuple[str, str | None]]:
    """Each doubt, with the flag that chooses the column in doubt."""
    tokens = list(islice(chain.from_iterable(sentence.tokens for sentence in sentences), _SAMPLE))
    tags = Counter(islice(chain.from_iterable(sentence.tags for sentence in sentences), _SAMPLE))
    if len(tokens) < _LEAST_TOKENS:
        return
    shares = {
        "repeat the one before, as IDs do": sum(a == b for a, b in pairwise(tokens)),
        "have digits, as IDs do": sum(any(map(str.isdigit, token)) for token in tokens),
        "are tags": sum(map(is_tag, tokens)),
        "have several spaces, as sentences do": sum(token.count(" ") > 2 for token in tokens),
        **{
            f"hold {sign!r}, as joined columns do": sum(sign in t for t in tokens)
            for sign in "/|_:"
        },
    }
    if kind := next((kind for kind, count in shares.items() if count > 0.7 * len(tokens)), None):
        yield f"most tokens {kind}.", "--token-column"
    elif (
        len({*tokens}) < min(60, len(tokens) / 5)
        and all(map(str.isascii, tokens))
        and sum(map(str.isupper, tokens)) > 0.7 * len(tokens)
    ):
        yield "the tokens look like parts of speech.", "--token-column"
    if tags[OUTSIDE] < 0.15 * len(tokens):
        yield (
            "nearly every token is in an entity; are the tags parts of speech or chunks?",
            "--tag-column",
        )
    single_words = sum(len(sentence.tokens) == 1 for sentence in sentences)
    if len(sentences) > 10 and single_words > 0.9 * len(sentences):
        yield "nearly every sentence has one token; is there an empty line after each?", None


def twin_types(types: Iterable[str]) -> tuple[str, str] | None:
    """Two types that differ only in case."""
    ordered = sorted(types, key=lambda name: (name.lower(), name))
    return next(((a, b) for a, b in pairwise(ordered) if a.lower() == b.lower()), None)


def first_rows(sentences: Sequence[Sentence]) -> str:
    rows = chain.from_iterable(zip(s.tokens, s.tags, strict=True) for s in sentences)
    return ", ".join(f"{excerpt(token)} {excerpt(tag)}" for token, tag in islice(rows, 4))
