"""Read tables of words and clusters: ours, mkcls's, ClusterCat's and Brown paths."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from statistics import mode
from typing import NamedTuple
from unicodedata import normalize

from nerclust.clusters.folder import (
    is_folder,
    open_clusters,
    source_name,
    sources_of,
    table_files,
    translation_files,
)
from nerclust.clusters.translations import TranslationColumns, Translations
from nerclust.clusters.vectors import Vectors
from nerclust.errors import DataError, excerpt
from nerclust.formats.columns.quoting import unquoted_lines
from nerclust.formats.columns.rows import split_cells
from nerclust.io.files import StrPath, read_lines

_BITS = re.compile("[01]+")
_FREQUENT = 20
_PATH_LENGTHS = None, 4, 6, 10
_HEADER = re.compile(r"(word|token|form)s?\s+(cluster|class|id)(_?id)?(\s+\w+)?\s*", re.IGNORECASE)


class Lookups(NamedTuple):
    """All that is known of one language's words, which are in NFC.

    Each entry of `clusters` gives a word's cluster in each table of one source, with spaces
    between them. One string for all takes far less memory.
    """

    clusters: list[dict[str, str]]
    translations: list[Translations]
    vectors: Sequence[Vectors] = ()
    frequent: Collection[str] = ()  # the words that the clustered texts have many times


def read_lookups(sources: Sequence[StrPath], language: str | None, encoding: str) -> Lookups:
    """Each source is a table, or a cluster folder, which gives all its tables of one language."""
    clusters, translations, vectors = [], list[Translations](), list[Vectors]()
    frequent = set[str]()
    for source in sources:
        if is_folder(source):
            folder = open_clusters(source)
            files, (text, names) = folder.files, sources_of(folder, language)
            if text:
                tables = (files[name] for name in table_files(folder, text).values())
                clusters.append(_side_by_side(tables, frequent))
            for name in translation_files(folder, language).values():
                translations.append(TranslationColumns.read(files[name]))
            vectors += (Vectors.load(files, f"{name}.vectors") for name in names)
        else:
            clusters.append(read_table(source, encoding))
    return Lookups(clusters, translations, vectors, frequent)


def vocabularies(
    sources: Sequence[StrPath], language: str | None, lookups: Lookups
) -> Iterator[tuple[str, Collection[str], bool]]:
    """For each table and each set of vectors: a name, its words, and whether it is vectors."""
    tables, vectors = iter(lookups.clusters), iter(lookups.vectors)
    for source in sources:
        name = source_name(source)
        text, names = (
            sources_of(open_clusters(source), language) if is_folder(source) else (name, [])
        )
        if text:
            yield name, next(tables), False
        for inner in names:
            alone = not text and len(names) == 1
            yield name if alone else f"{name} ({inner})", next(vectors).row_of, True


def _side_by_side(tables: Iterable[bytes], frequent: set[str]) -> dict[str, str]:
    """A folder's tables of one language list the same words in the same order.

    Those with a high count are added to `frequent`.
    """
    columns = []
    for table in tables:
        cells = table.decode().split()
        columns.append(cells[1::3])
    frequent.update(w for w, n in zip(cells[::3], cells[2::3], strict=True) if int(n) >= _FREQUENT)
    return dict(zip(cells[::3], map(" ".join, zip(*columns, strict=True)), strict=True))


def read_table(path: StrPath, encoding: str = "utf-8") -> dict[str, str]:
    """Brown bit strings are followed by their prefixes, as if those were further tables."""
    name, rows = os.fspath(path), dict[int, list[str]]()
    for number, line in enumerate(unquoted_lines(list(read_lines(path, encoding))), 1):
        if line.strip() and (rows or not _HEADER.fullmatch(line)):
            rows[number] = split_cells(normalize("NFC", line), tabbed=True)
    if not rows:
        raise DataError(f"{name}: the file has no words")
    paths = 2 * sum(bool(_BITS.fullmatch(cells[0])) for cells in rows.values()) > len(rows)
    width = mode(map(len, rows.values()))
    cluster_of: dict[str, str] = {}
    for number, cells in rows.items():
        word, cluster = (cells[1::-1] if paths else cells[:2]) if len(cells) > 1 else ("", "")
        fits = len(cells) == width <= 3 and all(map(str.isdecimal, [cluster, *cells[2:]]))
        if not fits or (paths and not _BITS.fullmatch(cluster)):
            expected = "bits TAB word TAB count" if paths else "word TAB number [TAB count]"
            found = excerpt("\t".join(cells))
            raise DataError(f"{name}:{number}: expected `{expected}` on every line, found {found}")
        # Spellings that are one word in NFC may differ in cluster: the first, commonest one counts.
        cluster_of.setdefault(word, cluster)
    if all(map(str.isdecimal, cluster_of)):
        raise DataError(f"{name}:{min(rows)}: has only numbers where its words should be")
    if paths or _are_paths(set(cluster_of.values())):
        return {
            w: " ".join(bits[:size] for size in _PATH_LENGTHS) for w, bits in cluster_of.items()
        }
    return cluster_of


def _are_paths(clusters: set[str]) -> bool:
    return len(clusters) > 4 and all(map(_BITS.fullmatch, clusters))
