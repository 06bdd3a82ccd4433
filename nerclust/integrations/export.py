"""Cluster tables in other tools' formats."""

import json
from collections.abc import Iterator
from pathlib import Path

from nerclust.clusters.folder import Table, open_clusters, read_whole_table
from nerclust.errors import log, require_choice
from nerclust.integrations.export_formats import EXPORT_FORMATS
from nerclust.io.files import StrPath, write_text
from nerclust.io.folders import check_output_file


def export(
    clusters: StrPath,
    output: StrPath,
    *,
    format: str,
    language: str | None = None,
    k: int | None = None,
) -> None:
    """Write one table of a cluster folder for another tool, and log how to set that tool up.

    Args:
        clusters: A cluster folder.
        output: The file to write. `-` is standard output.
        format: `mkcls`, `brown`, `stanford`, `opennlp` or `spacy`.
        language: The table's language; by default the folder's first.
        k: Its number of clusters; by default the largest.

    >>> export(clusters, "de.distsim", format="stanford")
    >>> Path("de.distsim").read_text().split()[0]
    '.'
    """
    require_choice("--format", format, EXPORT_FORMATS)
    folder = open_clusters(clusters)
    table = read_whole_table(folder, language, folder.size(k, language))
    check_output_file(output)
    write_text(output, ["".join(_lines(table, format))])
    file = Path("FILE" if str(output) == "-" else output)
    log.info(EXPORT_FORMATS[format].replace("NAME", file.name).replace("FILE", str(file)))


def _lines(table: Table, format: str) -> Iterator[str]:
    rows = zip(table.words, table.clusters.tolist(), table.counts.tolist(), strict=True)
    if format == "brown":
        bits = table.bit_strings
        in_order = sorted(rows, key=lambda row: bits[row[1]])
        yield from (f"{bits[cluster]}\t{word}\t{count}\n" for word, cluster, count in in_order)
        return
    numbers = {word: cluster + 1 for word, cluster, _ in rows}  # 0 is for unknown words.
    if format == "spacy":
        yield json.dumps(numbers, indent=0) + "\n"
    else:
        separator = " " if format == "opennlp" else "\t"
        yield from (f"{word}{separator}{number}\n" for word, number in numbers.items())
