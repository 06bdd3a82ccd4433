import json
from dataclasses import asdict
from typing import Annotated, Any

from nerclust.cli import shared
from nerclust.cli.output import show
from nerclust.cli.shared import argument


@shared.reads_labels
def check(
    file: Annotated[str, argument("FILE", "A labelled file or folder.")],
    clusters: shared.Clusters = None,
    language: shared.Language = None,
    as_json: shared.Json = False,
    **reading: Any,
) -> None:
    """Show how a labelled file is read, and how much of it the clusters know."""
    from nerclust.formats.options import read_options
    from nerclust.report.terminal import file_report_text
    from nerclust.training.checks import check_file

    report = check_file(file, read_options(reading, check), clusters or (), language)
    show(json.dumps(asdict(report), indent=2) if as_json else file_report_text(report))
