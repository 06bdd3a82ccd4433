"""A token's clusters and translations, and its neighbours', as features."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from nerclust.corpus.shapes import shape
from nerclust.features.backoff import first_part, stand_in
from nerclust.tables.reading import Lookups
from nerclust.tables.translations import Translations

Features = dict[str, str]  # Values are strings: CRFsuite would read a number as a weight.

UNKNOWN = "?"
CACHED_WORDS = 1 << 16
_CACHED_CLUSTERS = 1 << 13


def cluster_features(word: str, lookups: Lookups) -> tuple[Features, Features, Features]:
    """What a word in NFC lends to the token after it, to its own, and to the one before it."""
    lent: list[tuple[str, str]] = []
    own: Features = {}
    for shared, alone in _sources(word, lookups):
        lent += shared.items()
        own |= shared
        own |= alone
    to_next, to_previous = _to_neighbours(*lent)
    return to_next, own, to_previous


def word_columns(word: str, lookups: Lookups) -> list[str]:
    """The features that a word lends to its neighbours too. Every word has equally many."""
    return [value for shared, _ in _sources(word, lookups) for value in shared.values()]


@lru_cache(_CACHED_CLUSTERS)
def _to_neighbours(*lent: tuple[str, str]) -> list[Features]:
    return [{_key(key, offset): value for key, value in lent} for offset in ("[-1]", "[1]")]


@cache
def _key(*parts: object) -> str:
    """All words share one string for each key, which makes their dicts quicker to merge."""
    return "".join(map(str, parts))


def _sources(word: str, lookups: Lookups) -> Iterator[tuple[Features, Features]]:
    """From each lookup, what neighbours see of the word, and what only its own token sees."""
    case = shape(word)[:2]
    for number, table in enumerate(lookups.clusters):
        yield _of_clusters(word, case, table, f"cluster{number}")
    for number, translations in enumerate(lookups.translations):
        yield _of_translations(word, case, translations, f"translation{number}")


def _of_clusters(
    word: str, case: str, table: Mapping[str, str], name: str
) -> tuple[Features, Features]:
    form, how = stand_in(word, table)
    clusters = table.get(form) or _unknown(next(iter(table.values())))
    alone = _numbered(name, clusters, ".by", f" {how} {case}")
    if not word.islower():  # A name is seldom also written in lower case.
        alone = alone | _numbered(name, table.get(word.lower()) or _unknown(clusters), ".lower")
    if split := first_part(word, table):
        first, rest = split
        alone = alone | _numbered(name, table[first], ".first", f" {case}{'-' * (rest == '-')}")
        alone |= _numbered(name, table[first], ".rest", f" {rest}")
    return _numbered(name, clusters), alone


@lru_cache(_CACHED_CLUSTERS)
def _numbered(name: str, clusters: str, kind: str = "", note: str = "") -> Features:
    """A feature for the cluster in each table. Words that have the same clusters share it."""
    return {_key(name, ".", n, kind): each + note for n, each in enumerate(clusters.split())}


@lru_cache(_CACHED_CLUSTERS)
def _unknown(clusters: str) -> str:
    return " ".join(UNKNOWN for _ in clusters.split())


def _of_translations(
    word: str, case: str, table: Translations, name: str
) -> tuple[Features, Features]:
    form, how = stand_in(word, table)
    shared = dict.fromkeys((f"{name}.capitalised", f"{name}.name", f"{name}.cluster"), UNKNOWN)
    alone = {}
    if found := table.get(form):
        clusters = found.clusters.split()
        values = found.capitalised, found.name, clusters.pop(len(clusters) // 2)
        shared = dict(zip(shared, values, strict=True))
        alone = {f"{name}.cluster{number}": each for number, each in enumerate(clusters)}
        alone[f"{name}.word"] = found.word.lower()
        for trait in "capitalised", "name", "copied":
            alone[f"{name}.{trait}.by"] = f"{getattr(found, trait)} {how} {case}"
    if split := first_part(word, table):
        first, rest = table[split[0]], split[1]
        clusters, hyphen = first.clusters.split(), "-" * (rest == "-")
        alone[f"{name}.first"] = f"{first.name} {case}{hyphen}"
        alone[f"{name}.first.cluster"] = clusters[len(clusters) // 2] + hyphen
        alone[f"{name}.rest"] = f"{first.name} {rest}"
    return shared, alone
