import json
from dataclasses import asdict
from typing import Annotated

from nerclust.cli import shared
from nerclust.cli.shared import argument


def check(
    file: Annotated[str, argument("FILE", "Labelled sentences.")],
    clusters: shared.Clusters = None,
    language: shared.Language = None,
    as_json: shared.Json = False,
    encoding: shared.Encoding = "utf-8",
    token_column: shared.TokenColumn = None,
    tag_column: shared.TagColumn = None,
    tag_names: shared.TagNames = None,
) -> None:
    """Show how a labelled file is read, and how much of it the clusters know."""
    from nerclust.data.formats.format import InputFile
    from nerclust.report.terminal import file_report_text
    from nerclust.tagging.checks import check_file

    options = shared.read_options(encoding, token_column, tag_column, tag_names)
    report = check_file(InputFile(file, options), clusters or (), language)
    print(json.dumps(asdict(report), indent=2) if as_json else file_report_text(report))
