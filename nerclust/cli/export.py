from typing import Annotated

import nerclust
from nerclust.cli.shared import OutputFile, argument, option


def export(
    clusters: Annotated[str, argument("DIR", "A cluster folder.")],
    format: Annotated[str, option(metavar="brown|mkcls", help="Bit strings, or numbered classes.")],
    output: OutputFile = "-",
    language: Annotated[str | None, option(metavar="LANG", help="By default the first.")] = None,
    k: Annotated[int | None, option("-k", metavar="K", help="By default the largest.")] = None,
) -> None:
    """Write a cluster table in another tool's format."""
    nerclust.export(clusters, output, format=format, language=language, k=k)
