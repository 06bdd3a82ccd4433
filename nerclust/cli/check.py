import json
from dataclasses import asdict
from typing import Annotated

from nerclust.cli import shared
from nerclust.cli.shared import argument, comma_list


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
    from nerclust.corpus.labelled import read_labelled_file
    from nerclust.report.terminal import findings_text
    from nerclust.tagging.checks import examine

    names = comma_list("--tag-names", tag_names, str) or ()
    labelled = read_labelled_file(file, encoding, token_column, tag_column, names)
    findings = examine(labelled, clusters or (), language, encoding)
    print(json.dumps(asdict(findings), indent=2) if as_json else findings_text(findings))
