from typing import Annotated

import nerclust
from nerclust.cli.shared import Language, OutputFile, Size, argument, option
from nerclust.integrations.export_formats import EXPORT_FORMATS


def export(
    clusters: Annotated[str, argument("DIR", "A cluster folder.")],
    format: Annotated[str, option(metavar="|".join(EXPORT_FORMATS), help="The tool to write for.")],
    output: OutputFile = "-",
    language: Language = None,
    k: Size = None,
) -> None:
    """Write a cluster table in another tool's format."""
    nerclust.export(clusters, output, format=format, language=language, k=k)
