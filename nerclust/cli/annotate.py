from typing import Annotated, Any

from nerclust.cli import shared
from nerclust.cli.shared import argument, option
from nerclust.errors import require_choice

FORMATS = "columns", "crfsuite", "moses"


@shared.reads_labels
def annotate(
    clusters: Annotated[str, argument("DIR|TABLE", "A cluster folder, or a table.")],
    file: Annotated[str, argument("FILE", "A token a line; for moses, a sentence a line.")],
    output: shared.OutputFile = "-",
    format: Annotated[
        str, option(metavar="|".join(FORMATS), help="More columns, CRFsuite's data, or factors.")
    ] = "columns",
    template: Annotated[
        str | None, option(metavar="FILE", help="Also write a template for CRF++ and Wapiti.")
    ] = None,
    language: shared.Language = None,
    cache: shared.Cache = None,
    **reading: Any,
) -> None:
    """Add each token's clusters to a file, for another tagger."""
    from nerclust.formats.options import read_options
    from nerclust.integrations.annotate import annotate

    require_choice("--format", format, FORMATS)
    options = read_options(reading, annotate)
    annotate(clusters, file, output, format, template, language, options, cache)
