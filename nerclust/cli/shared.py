"""Options that several commands have."""

from collections.abc import Callable
from functools import wraps
from inspect import Signature, signature
from itertools import chain
from typing import Annotated, Any, TypeVar

import typer

from nerclust.cli.help import GroupedHelp
from nerclust.errors import UsageError

Number = TypeVar("Number")

FORMATS = (
    "conll, jsonl, spans, doccano, doccano-relations, prodigy, label-studio, brat, spacy, docbin "
    "or parquet"
)


def option(*names: str, metavar: str | None = None, help: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


def argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help, show_default=False)


Encoding = Annotated[str, option(metavar="NAME", help="The encoding of the input files.")]
MaxWords = Annotated[
    int | None,
    option(metavar="N", help="The teacher reads at most so many words, which a student chooses."),
]
Scheduler = Annotated[
    str | None, option(metavar="ADDRESS", help="Tag on the workers of this Dask scheduler.")
]
TeacherScheduler = Annotated[
    str | None, option(metavar="ADDRESS", help="The teacher tags on this Dask scheduler's workers.")
]
Threads = Annotated[int | None, option(metavar="N", help="Cores to use; all by default.")]
Seed = Annotated[int, option(metavar="N", help="Seed for all random choices.")]
Seeds = Annotated[
    int | None, option(metavar="N", help="Train N models; 3 by default if they are scored, else 1.")
]
KeepText = Annotated[
    bool, option("--keep-text", help="Let the run hold the text of its predictions.")
]
Tokenize = Annotated[bool, option("--tokenize", help="The text is raw, whatever it looks like.")]
Json = Annotated[bool, option("--json", help="Print JSON.")]
OutputFile = Annotated[str, option("--output", "-o", metavar="FILE", help="- is standard output.")]
Html = Annotated[str | None, option(metavar="FILE", help="Write a page that works offline.")]
Size = Annotated[int | None, option("-k", metavar="K", help="By default the largest.")]
Language = Annotated[
    str | None, option(metavar="LANG", help="Which of the cluster folder's languages.")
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
TextKey = Annotated[
    str | None, option(metavar="NAME", help="The key or column with each text, if not `text`.")
]
TextLanguage = Annotated[
    str | None, option(metavar="LANG", help="The language of the text, and of the tables to use.")
]
RawLanguage = Annotated[
    str | None,
    option(metavar="LANG", help="Split raw text by this language's rules, if it is not the run's."),
]
Rules = Annotated[
    list[str] | None,
    option(
        metavar="FILE",
        help="Lines of `name TAB type` or `/pattern/ TAB type` that always hold; the type O means "
        "never an entity. Repeatable.",
    ),
]
Tagger = Annotated[str, argument("TAGGER", "A run folder, rules:FILE, spacy:NAME or hf:NAME.")]
Types = Annotated[
    str | None, option(metavar="PER,LOC,...", help="Of the tagger's types, find only these.")
]
Rename = Annotated[
    list[str] | None, option(metavar="OLD=NEW", help="Rename a type, before --types. Repeatable.")
]
OutputOffsets = Annotated[
    str | None, option(metavar="HOW", help="What the doccano project counts, if not utf-16.")
]
Threshold = Annotated[
    float | None,
    option(metavar="P", help="Mark every token whose chance of being in an entity is above P."),
]
OutputFormat = Annotated[
    str | None,
    option(
        metavar="NAME", help=f"One of {FORMATS}. By default conll, unless -o has another's suffix."
    ),
]
TextFormat = Annotated[
    str,
    option(metavar="NAME", help="columns, lines (a sentence each), text (prose), or any format."),
]
Encoder = Annotated[
    str | None,
    option(
        metavar="MODEL", help="A Hugging Face encoder's name or folder, such as xlm-roberta-base."
    ),
]
Cache = Annotated[
    str | None, option(metavar="DIR", help="Keep an encoder's states here for later commands.")
]
Bitexts = Annotated[
    list[str] | None, option(metavar="FILE1 FILE2", help="A further bitext. Repeatable.")
]


class PairedOptions(GroupedHelp):
    """typer cannot repeat an option that takes two values, so `--bitext A B` becomes one value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        joined: list[str] = []
        split = (arg.split("=", 1) if arg.startswith("--bitext=") else [arg] for arg in args)
        for word in chain.from_iterable(split):
            if joined[-2:-1] == ["--bitext"] and "\0" not in joined[-1] and word[:1] != "-":
                joined[-1] += f"\0{word}"
            else:
                joined.append(word)
        return super().parse_args(ctx, joined)


def pairs(values: list[str] | None) -> list[list[str]]:
    return [pair.split("\0") for pair in values or ()]


def comma_list(flag: str, text: str | None, parse: Callable[[str], Number]) -> list[Number] | None:
    try:
        return None if text is None else [parse(part.strip()) for part in text.split(",")]
    except ValueError:
        raise UsageError(f"{flag} takes numbers with commas between them, not {text!r}") from None


def _reading(
    input_format: Annotated[
        str, option(metavar="NAME", help="Such as conll, doccano or brat, in place of the guess.")
    ] = "auto",
    types: Annotated[
        str | None, option(metavar="PER,LOC,...", help="Keep only entities of these types.")
    ] = None,
    rename: Rename = None,
    empty: Annotated[
        str | None,
        option(
            metavar="WHICH",
            help="Whether documents without entities are labelled, unlabelled, or unlabelled "
            "only if trailing.",
        ),
    ] = None,
    text_key: TextKey = None,
    keys: Annotated[
        str | None,
        option(
            metavar="text=A,spans=B,...",
            help="What other JSON calls its text, spans, start, end and type.",
        ),
    ] = None,
    offsets: Annotated[
        str | None,
        option(
            metavar="HOW",
            help="What spans count: code-points, utf-16, crlf-as-one, utf-16-crlf-as-one or "
            "graphemes.",
        ),
    ] = None,
    encoding: Encoding = "utf-8",
    token_column: TokenColumn = None,
    tag_column: Annotated[
        str | None,
        option(metavar="N,...", help="The tags' column, from 1. Several are layers that nest."),
    ] = None,
    tag_names: TagNames = None,
) -> None:
    """The flags of every command that reads labels."""


def reads_labels(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags of `_reading`. It takes them as `**reading`."""
    flags = signature(_reading).parameters
    others = [flag for flag in signature(command).parameters.values() if flag.name != "reading"]

    @wraps(command)
    def with_flags(**given: Any) -> None:
        command(**given)

    with_flags.__signature__ = Signature([*others, *flags.values()])  # type: ignore[attr-defined]
    with_flags.__annotations__ = command.__annotations__ | _reading.__annotations__
    return with_flags
