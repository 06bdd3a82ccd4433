from typing import Annotated

import nerclust
from nerclust.cli import shared
from nerclust.cli.shared import argument, option


def restore(
    key: Annotated[str, argument("KEY", "The file of redact's --key.")],
    inputs: Annotated[
        list[str],
        argument("INPUT...", "Redacted files or folders, or text with their placeholders."),
    ],
    output: Annotated[
        str, option("--output", "-o", metavar="PATH", help="A file for a file, or a new folder.")
    ],
    id: Annotated[
        str | None,
        option("--id", metavar="ID", help="The document whose placeholders the input has."),
    ] = None,
    encoding: shared.Encoding = "utf-8",
) -> None:
    """Put the names back in the place of the placeholders."""
    nerclust.restore(key, inputs, output, id=id, encoding=encoding)
