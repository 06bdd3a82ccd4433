"""A token's clusters, and its neighbours', as features."""

from collections.abc import Iterator, Mapping, Sequence

from nerclust.features.spelling import shape
from nerclust.features.window import Features, Window
from nerclust.tables.reading import Lookup

_PATH_LENGTHS = 4, 6, 10  # prefixes of Brown bit strings, beside the whole string
_UNKNOWN = "?"
_LONGEST_PART = 30  # letters, of a compound


def cluster_window(lookups: Sequence[Lookup]) -> Window:
    """Its words must be in NFC."""

    def describe(word: str) -> list[Features]:
        shared: Features = {}
        own: Features = {}
        for number, (table, hierarchical) in enumerate(lookups):
            name = f"cluster{number}"
            found = ((table[form], how) for form, how in _forms(word) if form in table)
            cluster, how = next(found, (_UNKNOWN, "unknown"))
            shared[name] = cluster
            if hierarchical:
                shared |= {f"{name}/{size}": cluster[:size] for size in _PATH_LENGTHS}
            own |= {f"{name}.{key}": value for key, value in _details(word, cluster, how, table)}
        slots = [{f"{key}[{at}]": value for key, value in shared.items()} for at in (-1, 0, 1)]
        slots[1] |= own
        return slots

    return Window(describe, reach=1)


def _forms(word: str) -> Iterator[tuple[str, str]]:
    """The word, then stand-ins for it if a table lacks it, each with its kind."""
    yield word, "word"
    yield word.lower(), "case"
    yield word.capitalize(), "case"
    if len(word) > 4:
        yield word[:-1], "stem"
        yield word[:-2], "stem"
    yield word.rpartition("-")[2], "hyphen"
    for start in range(max(3, len(word) - _LONGEST_PART), len(word) - 4):
        yield word[start:].capitalize() if word[0].isupper() else word[start:], "head"


def _details(
    word: str, cluster: str, how: str, table: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """Features of the token alone. One class may hold `Berlin`, `Berlins` and `Berliner`."""
    yield "found", how
    yield "by", f"{cluster} {how}"
    yield "shape", f"{cluster} {shape(word)[:2]}"
    yield "ending", f"{cluster} {word[-2:]}"
    if not word.islower():  # A name is seldom also written in lower case.
        yield "lower", table.get(word.lower(), _UNKNOWN)
    if how != "word" and word[:1].isupper():
        for end in range(min(len(word) - 1, _LONGEST_PART), 3, -1):
            if word[:end] in table:
                yield "start", table[word[:end]]
                yield "rest", f"{table[word[:end]]} {word[end:] if len(word) - end < 5 else '+'}"
                break
