"""Cluster folders: `LANG.K.tsv`, `LANG.K.tree` and meta.json."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nerclust.arrays import Ids, Ints
from nerclust.errors import UsageError
from nerclust.files import StrPath, write_text
from nerclust.folders import FolderFormat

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
        language = language or self.languages[0]
        if language not in self.languages:
            raise UsageError(
                f"{self.path} has no language {language!r}; it has {', '.join(self.languages)}"
            )
        return {k: self.path / f"{language}.{k}.tsv" for k in self.meta["options"]["k"]}


def open_clusters(path: StrPath) -> Clusters:
    return Clusters(Path(path), CLUSTERS.open(path))


def read_rows(path: Path) -> Iterator[list[str]]:
    """The cells of a tab-separated file that nerclust wrote, and whose checksum is right."""
    return (line.split("\t") for line in path.read_bytes().decode().split("\n")[:-1])


def write_clusters(path: StrPath, tables: Sequence[Table], meta: dict[str, Any]) -> Clusters:
    sizes = {t.language: {"words": len(t.words), "tokens": int(t.counts.sum())} for t in tables}
    with CLUSTERS.create(path, {"languages": sizes} | meta) as folder:
        for table in tables:
            rows = zip(table.words, table.clusters.tolist(), table.counts.tolist(), strict=True)
            text = "".join([f"{word}\t{cluster}\t{count}\n" for word, cluster, count in rows])
            write_text(folder / f"{table.language}.{table.k}.tsv", [text])
            tree = (f"{cluster}\t{bits}\n" for cluster, bits in enumerate(table.bit_strings))
            write_text(folder / f"{table.language}.{table.k}.tree", tree)
    return open_clusters(path)
