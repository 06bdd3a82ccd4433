from typing import Annotated

from nerclust.cli import shared
from nerclust.cli.shared import argument, option
from nerclust.errors import require_choice

FORMATS = "columns", "crfsuite", "moses"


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
    encoding: shared.Encoding = "utf-8",
    token_column: shared.TokenColumn = None,
    tag_column: shared.TagColumn = None,
    tag_names: shared.TagNames = None,
) -> None:
    """Add each token's clusters to a file, for another tagger."""
    from nerclust.integrations.annotate import annotate

    require_choice("--format", format, FORMATS)
    options = shared.read_options(encoding, token_column, tag_column, tag_names)
    annotate(clusters, file, output, format, template, language, options)
