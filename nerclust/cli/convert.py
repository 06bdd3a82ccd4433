from typing import Annotated, Any

import nerclust
from nerclust.cli import shared
from nerclust.cli.shared import argument, option


@shared.reads_labels
def convert(
    inputs: Annotated[list[str], argument("INPUT...", "Labelled files or folders.")],
    output: shared.OutputFile = "-",
    format: Annotated[
        str | None, option(metavar="NAME", help=f"One of {shared.FORMATS}. By default as -o ends.")
    ] = None,
    language: Annotated[
        str | None, option(metavar="LANG", help="Whose rules split raw text; by default a guess.")
    ] = None,
    **reading: Any,
) -> None:
    """Write labelled data in another format."""
    nerclust.convert(inputs, output, format=format, language=language, **reading)
