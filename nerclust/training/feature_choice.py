"""Choose the feature groups of a new run, and warn if what they look up fits its data badly."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from nerclust.clusters.folder import has_states, open_clusters
from nerclust.clusters.lookups import read_lookups
from nerclust.documents.document import Document
from nerclust.errors import log
from nerclust.features.gazetteer import read_gazetteer
from nerclust.features.group import FeatureGroup
from nerclust.features.layout import Layout
from nerclust.features.registry import default_groups
from nerclust.features.spelling import Surroundings
from nerclust.io.files import StrPath
from nerclust.training.checks import report_coverage, warn_of_no_match


class Features(NamedTuple):
    """What a user has asked for."""

    clusters: Sequence[StrPath] = ()
    gazetteers: Sequence[StrPath] = ()
    language: str | None = None
    encoder: StrPath | None = None
    context: bool = True

    def description(self) -> dict[str, Any]:
        return {
            "clusters": [Path(path).name for path in self.clusters],
            "gazetteers": [Path(path).name for path in self.gazetteers],
            "language": self.language,
            "encoder": self.encoder and Path(self.encoder).name,
        }

    def first_language(self) -> str:
        folders = (path for path in self.clusters if Path(path).is_dir())
        return next((open_clusters(folder).languages[0] for folder in folders), "")

    def groups(self, train: Sequence[Document], encoding: str, learner: str) -> list[FeatureGroup]:
        lookups = read_lookups(self.clusters, self.language, encoding)
        lists = [read_gazetteer(p, encoding, n, learner) for n, p in enumerate(self.gazetteers)]
        for path in filter(has_states, self.clusters if self.encoder is None else ()):
            log.info(f"{path}: its classes of states are for other taggers; here, give --encoder")
        report_coverage(self.clusters, self.language, lookups, train)
        for name, gazetteer in zip(self.gazetteers, lists, strict=True):
            warn_of_no_match(name, gazetteer, train)
        return default_groups(lookups, lists, learner)

    def wider_groups(
        self, train: Sequence[Document], is_raw: bool, learner: str
    ) -> list[FeatureGroup]:
        """None unless most sentences stand among others. One on its own may be split in two."""
        counts = [len(document.sentence_ends) for document in train]
        are_documents = 2 * sum(count for count in counts if count > 2) > sum(counts)
        if not (self.context and learner == "adagrad" and are_documents):
            return []
        return [Surroundings(), Layout()] if is_raw else [Surroundings()]
