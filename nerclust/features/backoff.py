"""Words that stand in for those that a table lacks, and the words that others start with."""

from collections.abc import Container, Iterator

_LONGEST_PART = 30  # letters, of a compound
_LONGEST_ENDING = 6


def stand_in(word: str, known: Container[str]) -> tuple[str, str]:
    """The known word that is closest, and how it was found: `unknown` if there is none."""
    if word in known:
        return word, "word"
    for form, kind in _forms(word):
        if form in known:
            return form, kind
    return word, "unknown"


def first_part(word: str, known: Container[str]) -> tuple[str, str] | None:
    """The known word that this one is built on, and what follows: `-`, an ending or `+` for more.

    `Berliner`, `berlinisch` and `Berlin-Besuch` all lead to `Berlin`.
    """
    if "-" in word.strip("-"):
        first = word.partition("-")[0]
        return (first, "-") if first in known else None
    start = word[:_LONGEST_PART].capitalize()
    for end in range(min(len(word) - 1, _LONGEST_PART), 3, -1):
        if start[:end] in known:
            return start[:end], word[end:] if len(word) - end <= _LONGEST_ENDING else "+"
    return None


def _forms(word: str) -> Iterator[tuple[str, str]]:
    yield word.lower(), "case"
    yield word.capitalize(), "case"
    if len(word) > 4:
        yield word[:-1], "stem"
        yield word[:-2], "stem"
    yield word.rpartition("-")[2], "hyphen"
    for start in range(max(3, len(word) - _LONGEST_PART), len(word) - 4):
        yield word[start:].capitalize() if word[0].isupper() else word[start:], "head"
