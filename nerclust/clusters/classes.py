"""What a cluster folder holds for one K: each class's words, and the classes aligned to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nerclust.clusters.folder import Clusters, Table, read_class_links, read_whole_table
from nerclust.compiled.arrays import Ints

_LEAST_SHARE = 0.05


class AlignedClass(NamedTuple):
    """A class of another language, with its share of a class's links to that language."""

    language: str
    cluster: int
    share: float


@dataclass(frozen=True)
class Classes:
    clusters: Clusters
    k: int
    languages: Sequence[str]  # those whose tables are wanted

    @cached_property
    def tables(self) -> dict[str, Table]:
        names = self.languages
        return {name: read_whole_table(self.clusters, name, self.k) for name in names}

    @cached_property
    def links(self) -> dict[tuple[str, str], Ints]:
        links = read_class_links(self.clusters, self.k)
        return {pair: counts for pair, counts in links.items() if {*pair} <= {*self.languages}}

    def members(self, language: str, cluster: int) -> list[str]:
        """Most frequent first."""
        table = self.tables[language]
        return [table.words[row] for row in np.flatnonzero(table.clusters == cluster)]

    def aligned(self, language: str, cluster: int) -> Iterator[AlignedClass]:
        for pair, counts in self.links.items():
            if language in pair:
                side = pair.index(language)
                row = (counts.T if side else counts)[cluster]
                shares = row / max(row.sum(), 1)
                for other in np.argsort(-shares, kind="stable")[:3].tolist():
                    if shares[other] >= _LEAST_SHARE:
                        yield AlignedClass(pair[1 - side], other, float(shares[other]))
