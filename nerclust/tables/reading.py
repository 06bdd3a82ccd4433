"""Read tables of words and clusters: ours, mkcls's, ClusterCat's and Brown paths."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from nerclust.corpus.columns import split_cells
from nerclust.errors import DataError, excerpt
from nerclust.files import StrPath, read_lines
from nerclust.tables.folder import open_clusters, read_rows

_BITS = re.compile("[01]+")
_HEADER = re.compile(r"(word|token|form)s?\s+(cluster|class|id)(_?id)?(\s+\w+)?\s*", re.IGNORECASE)


class Lookup(NamedTuple):
    """Each word's cluster, with words in NFC. `hierarchical` clusters are Brown bit strings."""

    cluster_of: dict[str, str]
    hierarchical: bool


def read_lookups(sources: Sequence[StrPath], language: str | None, encoding: str) -> list[Lookup]:
    """Each source is a table, or a cluster folder, which gives all its tables of one language."""
    lookups = []
    for source in sources:
        if Path(source).is_dir():
            tables = open_clusters(source).tables(language).values()
            lookups += [read_own_table(path) for path in tables]
        else:
            lookups.append(read_table(source, encoding))
    return lookups


def read_own_table(path: Path, hierarchical: bool = False) -> Lookup:
    return Lookup({row[0]: row[1] for row in read_rows(path)}, hierarchical)


def read_table(path: StrPath, encoding: str = "utf-8") -> Lookup:
    name, rows = os.fspath(path), dict[int, list[str]]()
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip() and (rows or not _HEADER.fullmatch(line)):
            rows[number] = split_cells(normalize("NFC", line), tabbed=True)
    if not rows:
        raise DataError(f"{name}: the file has no words")
    paths = 2 * sum(bool(_BITS.fullmatch(cells[0])) for cells in rows.values()) > len(rows)
    width = len(next(iter(rows.values())))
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
    return Lookup(cluster_of, paths or _are_paths(set(cluster_of.values())))


def _are_paths(clusters: set[str]) -> bool:
    return len(clusters) > 4 and all(map(_BITS.fullmatch, clusters))
