"""The table of feature groups, and the choice of those that a new tagger gets."""

from collections.abc import Sequence
from typing import Any

from nerclust.clusters.lookups import Lookups
from nerclust.errors import DataError
from nerclust.features.clusters import ClusterGroup
from nerclust.features.group import FeatureGroup
from nerclust.features.lookup import LookupGroup
from nerclust.features.spelling import Characters, Context, Ngrams, Spelling, Surroundings
from nerclust.features.translations import TranslationGroup
from nerclust.features.vectors import VectorGroup
from nerclust.io.stored import Files, NewFiles

_GROUPS = (
    Spelling,
    Context,
    Ngrams,
    Characters,
    Surroundings,
    ClusterGroup,
    TranslationGroup,
    VectorGroup,
)


def lookup_groups(lookups: Lookups, dense: bool = False) -> list[FeatureGroup]:
    groups: list[LookupGroup] = [
        *(ClusterGroup(table, number) for number, table in enumerate(lookups.clusters)),
        *(TranslationGroup(table, number) for number, table in enumerate(lookups.translations)),
        *(VectorGroup(table, number, dense) for number, table in enumerate(lookups.vectors)),
    ]
    for group in groups:
        group.frequent = lookups.frequent
    return [*groups]


def default_groups(
    lookups: Lookups, gazetteers: Sequence[FeatureGroup] = (), rich: bool = False
) -> list[FeatureGroup]:
    """The groups of a new tagger. `rich` adds the vectors themselves, and n-grams of letters."""
    groups = [Spelling(), *lookup_groups(lookups, dense=rich), Context(), *gazetteers]
    if rich:
        groups.append(Ngrams())
    return groups


def save_groups(groups: Sequence[FeatureGroup], files: NewFiles) -> list[dict[str, Any]]:
    """Add the groups' files to those of a run, and return the list for its meta.json."""
    return [{"name": group.name, "version": group.version, **group.save(files)} for group in groups]


def load_groups(listed: Sequence[dict[str, Any]], files: Files) -> list[FeatureGroup]:
    # These load numba, unlike the others.
    from nerclust.features.gazetteer import Gazetteer, GazetteerInContext
    from nerclust.features.layout import Layout
    from nerclust.features.states import States, UnpinnedStates

    classes = *_GROUPS, Gazetteer, GazetteerInContext, Layout, States, UnpinnedStates
    known = {(group.name, group.version): group for group in classes}
    groups: list[FeatureGroup] = []
    for settings in listed:
        name, version = settings["name"], settings["version"]
        if (name, version) not in known:
            raise DataError(
                f"the run needs version {version} of the feature group {name!r}; upgrade nerclust"
            )
        groups.append(known[name, version].load(files, settings))
    return groups
