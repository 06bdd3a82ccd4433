"""Back-off for out-of-vocabulary (OOV) words: find a related word that a table does have."""

from collections.abc import Container, Iterator

_LONGEST_PART = 30  # letters, of a compound
_LONGEST_ENDING = 6


def back_off(word: str, known: Container[str]) -> tuple[str, str]:
    """Return the closest known word and the kind of back-off, which is `unknown` if there is none.

    For example, `Sportverein` gives `("Verein", "head")`.
    """
    if word in known:
        return word, "word"
    for form, kind in _forms(word):
        if form in known:
            return form, kind
    return word, "unknown"


def first_part(word: str, known: Container[str]) -> tuple[str, str] | None:
    """Return the known word that this one starts with, and the rest: `-`, an ending or `+`.

    `Berliner` gives `("Berlin", "er")`, `Berlin-Besuch` gives `("Berlin", "-")`, and `+` stands for
    a rest that is too long to be an ending.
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
