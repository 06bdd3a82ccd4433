"""Cluster tables in other tools' formats."""

from nerclust.errors import UsageError, require_choice
from nerclust.files import StrPath, read_rows, write_text
from nerclust.folders import check_output_file
from nerclust.tables.folder import open_clusters

FORMATS = "brown", "mkcls"


def export(
    clusters: StrPath,
    output: StrPath,
    *,
    format: str,
    language: str | None = None,
    k: int | None = None,
) -> None:
    """Write one table of a cluster folder: by default its first language's, with the largest K."""
    require_choice("--format", format, FORMATS)
    tables = open_clusters(clusters).tables(language)
    if k is not None and k not in tables:
        raise UsageError(f"{clusters} has no table for -k {k}; it has {','.join(map(str, tables))}")
    table = tables[k or max(tables)]
    check_output_file(output)
    rows = read_rows(table)
    if format == "mkcls":  # GIZA++ and Moses keep class 0 for unknown words.
        lines = [f"{word}\t{int(cluster) + 1}\n" for word, cluster, _ in rows]
    else:
        bits = {row[0]: row[1] for row in read_rows(table.with_suffix(".tree"))}
        in_order = sorted(rows, key=lambda row: bits[row[1]])
        lines = [f"{bits[cluster]}\t{word}\t{count}\n" for word, cluster, count in in_order]
    write_text(output, ["".join(lines)])
