"""Cluster folders, whose files docs/formats.md describes."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerclust.clusters.translations import TranslationColumns
from nerclust.clusters.vectors import Vectors
from nerclust.compiled.arrays import Ids, Ints
from nerclust.errors import UsageError
from nerclust.io.files import StrPath
from nerclust.io.folders import FolderFormat
from nerclust.io.npz import Arrays
from nerclust.io.stored import (
    Files,
    FilesOnDisk,
    NewFiles,
    npz_bytes,
    read_rows,
)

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
    """Word clusters, from `cluster` or `open_clusters`. They can stand wherever their path can.

    Attributes:
        path: Their folder, or None while they are only in memory.
        meta: The content of its meta.json.
    """

    path: Path | None
    meta: dict[str, Any]
    _files: Files | None = field(default=None, repr=False)
    _is_chosen: bool = field(default=False, repr=False)  # They are open, with a language chosen.

    def __fspath__(self) -> str:
        if self.path is None:
            raise UsageError(
                "these clusters have no folder; use those that `clusters.save(path)` returns"
            )
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path or "<clusters>")

    @property
    def files(self) -> Files:
        return self._files or FilesOnDisk(Path(self), self.meta["files"])

    @property
    def languages(self) -> list[str]:
        return list(self.meta["languages"])

    def save(self, path: StrPath) -> "Clusters":
        """Write a cluster folder, and return the clusters that it holds."""
        CLUSTERS.save(path, self.meta, self.files.items())
        return open_clusters(path)

    def tables(self, language: str | None = None) -> dict[int, Path]:
        """The table for each K, of the first language unless another is named.

        The vectors of a language that also has text have tables of their own, such as `de_vectors`.
        """
        return {k: Path(self, name) for k, name in table_files(self, language).items()}

    def translations(self, language: str | None = None) -> dict[str, Path]:
        """For each language that it was translated into, a language's table of translations."""
        return {to: Path(self, name) for to, name in translation_files(self, language).items()}

    def size(self, k: int | None = None, language: str | None = None) -> int:
        """`k` if the folder has it; by default its largest K."""
        sizes = list(table_files(self, language))
        if k is not None and k not in sizes:
            raise UsageError(
                f"{self} has no table for -k {k}; it has {','.join(map(str, sizes))}"
                + "".join(
                    f", and more with --language {name}"
                    for name in table_names(self)[len(self.languages) :]
                )
            )
        return k or max(sizes)


def table_files(clusters: Clusters, language: str | None) -> dict[int, str]:
    name = _chosen(clusters, language)
    sizes = clusters.meta.get("vectors", {}).get(name, clusters.meta["options"])["k"]
    return {k: f"{name}.{k}.tsv" for k in sizes}


def translation_files(clusters: Clusters, language: str | None) -> dict[str, str]:
    names = {to: f"{_chosen(clusters, language)}-{to}.translations" for to in clusters.languages}
    return {to: name for to, name in names.items() if name in clusters.meta["files"]}


def table_names(clusters: Clusters) -> list[str]:
    """The languages, and then the further sets of tables that were made from vectors."""
    return list(clusters.meta["languages"] | clusters.meta.get("vectors", {}))


def _chosen(clusters: Clusters, language: str | None) -> str:
    names = table_names(clusters)
    if language and language not in names and clusters.languages != [ANY_LANGUAGE]:
        raise UsageError(f"{clusters} has no language {language!r}; it has {', '.join(names)}")
    return language if language in names else names[0]


def sources_of(clusters: Clusters, language: str | None) -> tuple[str | None, list[str]]:
    """The name of a language's tables from text, if it has any, and the names of its vectors."""
    name, vectors = _chosen(clusters, language), clusters.meta.get("vectors", {})
    own = [key for key, each in vectors.items() if name in (key, each["language"])]
    return None if name in vectors else name, own


def is_folder(source: StrPath) -> bool:
    """Whether a value of `--clusters` is a cluster folder, and not another tool's table."""
    return isinstance(source, Clusters) or Path(source).is_dir()


def source_name(source: StrPath) -> str:
    """What to call a value of `--clusters`, which may have no path."""
    return str(source) if isinstance(source, Clusters) else os.fspath(source)


def paths_of(sources: Iterable[StrPath]) -> list[StrPath]:
    """The values of `--clusters` that are on disk."""
    return [source for source in sources if not isinstance(source, Clusters) or source.path]


def has_states(source: StrPath) -> bool:
    """Whether this is a cluster folder that was made with an encoder."""
    if isinstance(source, Clusters):
        return "encoder" in source.meta
    return CLUSTERS.holds(source) and "encoder" in CLUSTERS.header(source)


def states_file(clusters: Clusters, language: str | None) -> bytes | None:
    return clusters.files.get(f"{_chosen(clusters, language)}.states.npz")


def open_clusters(path: StrPath) -> Clusters:
    """Open a cluster folder, and check that its files are whole.

    Args:
        path: A folder that `cluster` wrote, in this release or an earlier one.

    >>> open_clusters(clusters.path).languages
    ['de', 'en']
    """
    if isinstance(path, Clusters) and (path.path is None or path._is_chosen):
        return path
    return Clusters(Path(path), CLUSTERS.open(path))


def read_whole_table(clusters: Clusters, language: str | None, k: int) -> Table:
    name = table_files(clusters, language)[k]
    cells = clusters.files[name].decode().split()
    ids, counts = np.array(cells[1::3], np.int32), np.array(cells[2::3], np.int64)
    tree = [bits for _, bits in read_rows(clusters.files[f"{name.removesuffix('.tsv')}.tree"])]
    return Table(_chosen(clusters, language), k, cells[::3], ids, counts, tree)


def read_class_links(clusters: Clusters, k: int) -> dict[tuple[str, str], Ints]:
    """For each language pair, how many links join each class of the first to each of the second."""
    tables = {}
    for pair in clusters.meta["objective"].get(str(k), {}).get("avi", ()):
        first, second = pair.split("-")
        counts = tables[first, second] = np.zeros((k, k), np.int64)
        for left, right, count in read_rows(clusters.files[f"{pair}.{k}.links"]):
            counts[int(left), int(right)] = count
    return tables


@dataclass
class Contents:
    """What a cluster folder is to hold.

    `links` has, for two languages and a K, the number of links between each two clusters.
    """

    meta: dict[str, Any]
    tables: list[Table] = field(default_factory=list)
    links: Mapping[tuple[str, str, int], Ints] = field(default_factory=dict)
    translations: Mapping[tuple[str, str], TranslationColumns] = field(default_factory=dict)
    vectors: dict[str, Vectors] = field(default_factory=dict)
    states: dict[str, Arrays] = field(default_factory=dict)


def new_clusters(contents: Contents, path: StrPath | None) -> Clusters:
    """Write a cluster folder or, without a `path`, keep its files in memory."""
    vectors = contents.meta["vectors"]
    sizes = {
        table.language: {"words": len(table.words), "tokens": int(table.counts.sum())}
        for table in contents.tables
        if vectors.get(table.language, {}).get("language", table.language) == table.language
    }
    meta = {"languages": sizes} | contents.meta
    if path is None:
        files = dict(_new_files(contents))
        return Clusters(None, CLUSTERS.described(meta, files), files)
    CLUSTERS.save(path, meta, _new_files(contents))
    return open_clusters(path)


def _new_files(contents: Contents) -> Iterator[tuple[str, bytes]]:
    """Yield the files one at a time, as they may be large."""
    for name, vectors in contents.vectors.items():
        files: NewFiles = {}
        vectors.save(files, f"{name}.vectors")
        yield from files.items()
    for language, arrays in contents.states.items():
        yield f"{language}.states.npz", npz_bytes(arrays)
    for table in contents.tables:
        yield f"{table.language}.{table.k}.tsv", _encoded(_table_text(table))
        tree = (f"{cluster}\t{bits}\n" for cluster, bits in enumerate(table.bit_strings))
        yield f"{table.language}.{table.k}.tree", _encoded(tree)
    for (left, right, k), counts in contents.links.items():
        cells = np.column_stack([*counts.nonzero(), counts[counts > 0]]).tolist()
        yield f"{left}-{right}.{k}.links", _encoded(f"{a}\t{b}\t{n}\n" for a, b, n in cells)
    for (source, target), words in contents.translations.items():
        yield f"{source}-{target}.translations", words.to_bytes()


def _encoded(lines: Iterable[str]) -> bytes:
    return b"".join(map(str.encode, lines))


def _table_text(table: Table) -> Iterator[str]:
    for first in range(0, len(table.words), _ROWS_AT_ONCE):
        part = slice(first, first + _ROWS_AT_ONCE)
        cells = [""] * (3 * len(words := table.words[part]))
        cells[::3] = words
        cells[1::3] = _written(table.clusters[part], "\t{}\t")
        cells[2::3] = _written(table.counts[part], "{}\n")
        yield "".join(cells)


def _written(numbers: NDArray[np.integer], pattern: str) -> list[str]:
    """Each different number is written only once."""
    different, places = np.unique(numbers, return_inverse=True)
    return list(np.array(list(map(pattern.format, different.tolist())), object)[places].tolist())
