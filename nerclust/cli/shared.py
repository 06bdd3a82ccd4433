"""Options that several commands have."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer

from nerclust.errors import UsageError

Number = TypeVar("Number")


def option(*names: str, metavar: str | None = None, help: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


def argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help, show_default=False)


Encoding = Annotated[str, option(metavar="NAME", help="The encoding of the input files.")]
Threads = Annotated[int | None, option(metavar="N", help="Cores to use; all by default.")]
Seed = Annotated[int, option(metavar="N", help="Seed for all random choices.")]
Tokenize = Annotated[bool, option("--tokenize", help="The text is raw: split it into tokens.")]
Json = Annotated[bool, option("--json", help="Print JSON.")]
OutputFile = Annotated[str, option("--output", "-o", metavar="FILE", help="- is standard output.")]
Html = Annotated[str | None, option(metavar="FILE", help="Write a page that works offline.")]
Size = Annotated[int | None, option("-k", metavar="K", help="By default the largest.")]
Language = Annotated[
    str | None, option(metavar="LANG", help="The cluster folder's language; by default its first.")
]
Clusters = Annotated[
    list[str] | None,
    option(metavar="DIR|FILE", help="A cluster folder, or another tool's table. Repeatable."),
]
GoldBase = Annotated[
    int, option(metavar="0|1", help="The number of the first token in gold links.")
]
TokenColumn = Annotated[int | None, option(metavar="N", help="The tokens' column, from 1.")]
TagColumn = Annotated[int | None, option(metavar="N", help="The tags' column, from 1.")]
TagNames = Annotated[
    str | None, option(metavar="O,B-PER,...", help="The tags that the numbers 0, 1, ... stand for.")
]


def comma_list(flag: str, text: str | None, parse: Callable[[str], Number]) -> list[Number] | None:
    try:
        return None if text is None else [parse(part.strip()) for part in text.split(",")]
    except ValueError:
        raise UsageError(f"{flag} takes numbers with commas between them, not {text!r}") from None
