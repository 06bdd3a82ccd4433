"""A token's clusters, and its neighbours', as features."""

from collections.abc import Iterator, Sequence

from nerclust.features.window import Features, Window
from nerclust.tables.reading import Lookup

_REACH = 1
_PATH_LENGTHS = 4, 6, 10  # prefixes of Brown bit strings, beside the whole string
_UNKNOWN = "?"
_LONGEST_HEAD, _SHORTEST_HEAD = 30, 5


def cluster_window(lookups: Sequence[Lookup]) -> Window:
    """Its words must be in NFC."""

    def describe(word: str) -> list[Features]:
        found: Features = {}
        for number, lookup in enumerate(lookups):
            known = next((form for form in _forms(word) if form in lookup.cluster_of), None)
            cluster = _UNKNOWN if known is None else lookup.cluster_of[known]
            found[f"cluster{number}"] = cluster
            if lookup.hierarchical:
                found |= {f"cluster{number}/{size}": cluster[:size] for size in _PATH_LENGTHS}
            if known != word:
                found[f"unseen{number}"] = "1"
        return [
            {f"{name}[{offset}]": value for name, value in found.items()}
            for offset in range(-_REACH, _REACH + 1)
        ]

    return Window(describe, _REACH)


def _forms(word: str) -> Iterator[str]:
    """The word, then stand-ins for it if a table lacks it: another case, its stem, its head."""
    yield word
    yield word.lower()
    yield word.capitalize()
    if len(word) > 4:
        yield word[:-1]
        yield word[:-2]
    yield word.rpartition("-")[2]
    for start in range(max(3, len(word) - _LONGEST_HEAD), len(word) - _SHORTEST_HEAD + 1):
        yield word[start:].capitalize() if word[0].isupper() else word[start:]
