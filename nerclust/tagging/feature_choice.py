"""Choose the feature groups of a new run, and warn if what they look up fits its data badly."""

from collections.abc import Sequence

from nerclust.clusters.lookups import read_lookups
from nerclust.documents.document import Document
from nerclust.features.gazetteer import read_gazetteer
from nerclust.features.group import FeatureGroup
from nerclust.features.layout import Layout
from nerclust.features.registry import default_groups
from nerclust.features.spelling import Surroundings
from nerclust.io.files import StrPath
from nerclust.tagging.checks import report_coverage, warn_of_no_match


def read_groups(
    clusters: Sequence[StrPath],
    gazetteers: Sequence[StrPath],
    language: str | None,
    encoding: str,
    learner: str,
    train: Sequence[Document],
) -> list[FeatureGroup]:
    lookups = read_lookups(clusters, language, encoding)
    lists = [read_gazetteer(path, encoding, n, learner) for n, path in enumerate(gazetteers)]
    report_coverage(clusters, language, lookups, train)
    for name, gazetteer in zip(gazetteers, lists, strict=True):
        warn_of_no_match(name, gazetteer, train)
    return default_groups(lookups, lists, learner)


def context_groups(documents: Sequence[Document], is_raw: bool) -> list[FeatureGroup]:
    """None, unless most sentences stand among others. A sentence on its own may be split in two."""
    sentences = [len(document.sentence_ends) for document in documents]
    if 2 * sum(count for count in sentences if count > 2) <= sum(sentences):
        return []
    return [Surroundings(), Layout()] if is_raw else [Surroundings()]
