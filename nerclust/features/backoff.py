"""Back-off for out-of-vocabulary (OOV) words: find a related word that a table does have.

table.py does the same in compiled code.
"""

from collections.abc import Container
from functools import lru_cache

LONGEST_PART = 30  # letters, of a compound
LONGEST_ENDING = 6
KINDS = "case", "case", "stem", "stem", "hyphen"
# For each length of a word, what cuts its prefixes of four letters or more, the longest first.
_PREFIXES = [
    [slice(end) for end in range(min(length - 1, LONGEST_PART), 3, -1)]
    for length in range(LONGEST_PART + 2)
]


def back_off(word: str, known: Container[str]) -> tuple[str, str]:
    """Return the closest known word and the kind of back-off, which is `unknown` if there is none.

    For example, `Sportverein` gives `("Verein", "head")`.
    """
    if word in known:
        return word, "word"
    forms = _related_forms(word)
    for form in filter(known.__contains__, forms):
        place = forms.index(form)
        return form, KINDS[place] if place < len(KINDS) else "head"
    return word, "unknown"


def first_part(word: str, known: Container[str]) -> tuple[str, str] | None:
    """Return the known word that this one starts with, and the rest: `-`, an ending or `+`.

    `Berliner` gives `("Berlin", "er")`, `Berlin-Besuch` gives `("Berlin", "-")`, and `+` stands for
    a rest that is too long to be an ending.
    """
    if "-" in word and "-" in word.strip("-"):
        first = word.partition("-")[0]
        return (first, "-") if first in known else None
    prefixes = _prefixes(word)
    for prefix in filter(known.__contains__, prefixes):
        rest = word[min(len(word) - 1, LONGEST_PART) - prefixes.index(prefix) :]
        return prefix, rest if len(rest) <= LONGEST_ENDING else "+"
    return None


@lru_cache(1)  # Each table of a run asks for the same word in turn.
def _prefixes(word: str) -> list[str]:
    start = word[:LONGEST_PART].capitalize()
    return [start[prefix] for prefix in _PREFIXES[min(len(word), LONGEST_PART + 1)]]


@lru_cache(1)
def _related_forms(word: str) -> list[str]:
    """One of each of `KINDS`, and then the possible heads of a compound, the longest first."""
    lower, length = word.lower(), len(word)
    stems = (word[:-1], word[:-2]) if length > 4 else (lower, lower)
    forms = [lower, word.capitalize(), *stems, word.rpartition("-")[2]]
    if length > 7:
        heads = [word[start:] for start in range(max(3, length - LONGEST_PART), length - 4)]
        forms += map(str.capitalize, heads) if word[0].isupper() else heads
    return forms
