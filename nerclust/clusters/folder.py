"""Cluster folders, whose files docs/formats.md describes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nerclust.clusters.translations import Translations, translation_lines
from nerclust.compiled.arrays import Ids, Ints
from nerclust.errors import UsageError
from nerclust.io.files import StrPath, read_rows, write_text
from nerclust.io.folders import FolderFormat

CLUSTERS = FolderFormat("clusters", 1)


@dataclass(frozen=True)
class Table:
    """One language's words, most frequent first, in `k` classes."""

    language: str
    k: int
    words: list[str]
    clusters: Ids
    counts: Ints
    bit_strings: list[str]  # per class, its path in the merge tree


@dataclass(frozen=True)
class Clusters:
    """A cluster folder. It can stand wherever its path can."""

    path: Path
    meta: dict[str, Any]

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def languages(self) -> list[str]:
        return list(self.meta["languages"])

    def tables(self, language: str | None = None) -> dict[int, Path]:
        """The table for each K, of the first language unless another is named."""
        language = self._choose(language)
        return {k: self.path / f"{language}.{k}.tsv" for k in self.meta["options"]["k"]}

    def translations(self, language: str | None = None) -> dict[str, Path]:
        """For each language that it was translated into, a language's table of translations."""
        names = {to: f"{self._choose(language)}-{to}.translations" for to in self.languages}
        return {to: self.path / name for to, name in names.items() if name in self.meta["files"]}

    def _choose(self, language: str | None) -> str:
        if language and language not in self.languages:
            raise UsageError(
                f"{self.path} has no language {language!r}; it has {', '.join(self.languages)}"
            )
        return language or self.languages[0]

    def size(self, k: int | None = None) -> int:
        """`k` if the folder has it; by default its largest K."""
        sizes: list[int] = self.meta["options"]["k"]
        if k is not None and k not in sizes:
            raise UsageError(
                f"{self.path} has no table for -k {k}; it has {','.join(map(str, sizes))}"
            )
        return k or max(sizes)


def open_clusters(path: StrPath) -> Clusters:
    return Clusters(Path(path), CLUSTERS.open(path))


def read_whole_table(clusters: Clusters, language: str, k: int) -> Table:
    path = clusters.tables(language)[k]
    cells = path.read_bytes().decode().split()
    ids, counts = np.array(cells[1::3], np.int32), np.array(cells[2::3], np.int64)
    tree = [bits for _, bits in read_rows(path.with_suffix(".tree"))]
    return Table(language, k, cells[::3], ids, counts, tree)


def read_class_links(clusters: Clusters, k: int) -> dict[tuple[str, str], Ints]:
    """For each language pair, how many links join each class of the first to each of the second."""
    tables = {}
    for pair in clusters.meta["objective"][str(k)]["avi"]:
        first, second = pair.split("-")
        counts = tables[first, second] = np.zeros((k, k), np.int64)
        for left, right, count in read_rows(clusters.path / f"{pair}.{k}.links"):
            counts[int(left), int(right)] = count
    return tables


def write_clusters(
    path: StrPath,
    tables: Sequence[Table],
    links: Mapping[tuple[str, str, int], Ints],
    translations: Mapping[tuple[str, str], Translations],
    meta: dict[str, Any],
) -> Clusters:
    """`links` has, for two languages and a K, the number of links between each two clusters."""
    sizes = {t.language: {"words": len(t.words), "tokens": int(t.counts.sum())} for t in tables}
    with CLUSTERS.create(path, {"languages": sizes} | meta) as folder:
        for table in tables:
            rows = zip(table.words, table.clusters.tolist(), table.counts.tolist(), strict=True)
            text = "".join([f"{word}\t{cluster}\t{count}\n" for word, cluster, count in rows])
            write_text(folder / f"{table.language}.{table.k}.tsv", [text])
            tree = (f"{cluster}\t{bits}\n" for cluster, bits in enumerate(table.bit_strings))
            write_text(folder / f"{table.language}.{table.k}.tree", tree)
        for (left, right, k), counts in links.items():
            cells = zip(*counts.nonzero(), counts[counts > 0], strict=True)
            write_text(
                folder / f"{left}-{right}.{k}.links", (f"{a}\t{b}\t{n}\n" for a, b, n in cells)
            )
        for (source, target), words in translations.items():
            write_text(folder / f"{source}-{target}.translations", translation_lines(words))
    return open_clusters(path)
