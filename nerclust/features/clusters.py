"""A token's clusters and translations, and its neighbours', as features."""

from collections.abc import Iterator, Mapping
from functools import cache

from nerclust.corpus.shapes import shape
from nerclust.features.backoff import first_part, stand_in
from nerclust.tables.reading import Lookups
from nerclust.tables.translations import Translations

Features = dict[str, str]  # Values are strings: CRFsuite would read a number as a weight.

UNKNOWN = "?"
CACHED_WORDS = 1 << 16


def cluster_features(word: str, lookups: Lookups) -> tuple[Features, Features, Features]:
    """What a word in NFC lends to the token after it, to its own, and to the one before it."""
    to_next: Features = {}
    own: Features = {}
    to_previous: Features = {}
    for shared, alone in _sources(word, lookups):
        for key, value in shared.items():
            to_next[_key(key, "[-1]")] = own[key] = to_previous[_key(key, "[1]")] = value
        own |= alone
    return to_next, own, to_previous


def word_columns(word: str, lookups: Lookups) -> list[str]:
    """The features that a word lends to its neighbours too. Every word has equally many."""
    return [value for shared, _ in _sources(word, lookups) for value in shared.values()]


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
    def clusters(form: str) -> list[str]:
        if form in table:
            return table[form].split()
        return [UNKNOWN] * len(next(iter(table.values())).split())

    form, how = stand_in(word, table)
    shared = {_key(name, ".", number): cluster for number, cluster in enumerate(clusters(form))}
    alone = {_key(key, ".by"): f"{cluster} {how} {case}" for key, cluster in shared.items()}
    if not word.islower():  # A name is seldom also written in lower case.
        for key, cluster in zip(shared, clusters(word.lower()), strict=True):
            alone[_key(key, ".lower")] = cluster
    if split := first_part(word, table):
        first, rest = split
        for key, cluster in zip(shared, clusters(first), strict=True):
            alone[_key(key, ".first")] = f"{cluster} {case}{'-' * (rest == '-')}"
            alone[_key(key, ".rest")] = f"{cluster} {rest}"
    return shared, alone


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
