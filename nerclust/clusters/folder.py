"""Cluster folders, whose files docs/formats.md describes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from nerclust.clusters.translations import Translations, translation_lines
from nerclust.clusters.vectors import Vectors
from nerclust.compiled.arrays import Ids, Ints
from nerclust.errors import UsageError
from nerclust.io.files import StrPath, read_rows, write_text
from nerclust.io.folders import FolderFormat
from nerclust.io.npz import Arrays, save_arrays

CLUSTERS = FolderFormat("clusters", 2)  # Version 1 has no vectors, and is otherwise the same.
_ROWS_AT_ONCE = 10_000
ANY_LANGUAGE = "und"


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
        """The table for each K, of the first language unless another is named.

        The vectors of a language that also has text have tables of their own, such as `de_vectors`.
        """
        name = _chosen(self, language)
        sizes = self.meta.get("vectors", {}).get(name, self.meta["options"])["k"]
        return {k: self.path / f"{name}.{k}.tsv" for k in sizes}

    def translations(self, language: str | None = None) -> dict[str, Path]:
        """For each language that it was translated into, a language's table of translations."""
        names = {to: f"{_chosen(self, language)}-{to}.translations" for to in self.languages}
        return {to: self.path / name for to, name in names.items() if name in self.meta["files"]}

    def size(self, k: int | None = None, language: str | None = None) -> int:
        """`k` if the folder has it; by default its largest K."""
        sizes = list(self.tables(language))
        if k is not None and k not in sizes:
            raise UsageError(
                f"{self.path} has no table for -k {k}; it has {','.join(map(str, sizes))}"
                + "".join(
                    f", and more with --language {name}"
                    for name in table_names(self)[len(self.languages) :]
                )
            )
        return k or max(sizes)


def table_names(clusters: Clusters) -> list[str]:
    """The languages, and then the further sets of tables that were made from vectors."""
    return list(clusters.meta["languages"] | clusters.meta.get("vectors", {}))


def _chosen(clusters: Clusters, language: str | None) -> str:
    names = table_names(clusters)
    if language and language not in names and clusters.languages != [ANY_LANGUAGE]:
        raise UsageError(f"{clusters.path} has no language {language!r}; it has {', '.join(names)}")
    return language if language in names else names[0]


def sources_of(clusters: Clusters, language: str | None) -> tuple[str | None, list[str]]:
    """The name of a language's tables from text, if it has any, and the names of its vectors."""
    name, vectors = _chosen(clusters, language), clusters.meta.get("vectors", {})
    own = [key for key, each in vectors.items() if name in (key, each["language"])]
    return None if name in vectors else name, own


def has_states(path: StrPath) -> bool:
    """Whether this is a cluster folder that was made with an encoder."""
    return CLUSTERS.holds(path) and "encoder" in CLUSTERS.header(path)


def states_file(clusters: Clusters, language: str | None) -> Path | None:
    name = f"{_chosen(clusters, language)}.states.npz"
    return clusters.path / name if name in clusters.meta["files"] else None


def open_clusters(path: StrPath) -> Clusters:
    """Open a cluster folder, and check that its files are whole.

    Args:
        path: A folder that `cluster` wrote, in this release or an earlier one.

    >>> open_clusters(clusters.path).languages
    ['de', 'en']
    """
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
    for pair in clusters.meta["objective"].get(str(k), {}).get("avi", ()):
        first, second = pair.split("-")
        counts = tables[first, second] = np.zeros((k, k), np.int64)
        for left, right, count in read_rows(clusters.path / f"{pair}.{k}.links"):
            counts[int(left), int(right)] = count
    return tables


@dataclass
class Contents:
    """`links` has, for two languages and a K, the number of links between each two clusters."""

    meta: dict[str, Any]
    tables: list[Table] = field(default_factory=list)
    links: Mapping[tuple[str, str, int], Ints] = field(default_factory=dict)
    translations: Mapping[tuple[str, str], Translations] = field(default_factory=dict)
    vectors: dict[str, Vectors] = field(default_factory=dict)
    states: dict[str, Arrays] = field(default_factory=dict)


def write_clusters(path: StrPath, contents: Contents) -> Clusters:
    meta, tables, links, translations, vectors, states = vars(contents).values()
    sizes = {
        table.language: {"words": len(table.words), "tokens": int(table.counts.sum())}
        for table in tables
        if meta["vectors"].get(table.language, {}).get("language", table.language) == table.language
    }
    with CLUSTERS.create(path, {"languages": sizes} | meta) as folder:
        for name, each in vectors.items():
            each.save(folder, f"{name}.vectors")
        for language, arrays in states.items():
            save_arrays(folder / f"{language}.states.npz", arrays)
        for table in tables:
            write_text(folder / f"{table.language}.{table.k}.tsv", _table_text(table))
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


def _table_text(table: Table) -> Iterator[str]:
    for first in range(0, len(table.words), _ROWS_AT_ONCE):
        part = slice(first, first + _ROWS_AT_ONCE)
        columns = table.words[part], table.clusters[part].tolist(), table.counts[part].tolist()
        rows = zip(*columns, strict=True)
        yield "".join([f"{word}\t{cluster}\t{count}\n" for word, cluster, count in rows])
