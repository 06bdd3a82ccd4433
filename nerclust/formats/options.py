"""The arguments that say how a file is to be read."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from inspect import signature
from itertools import chain
from typing import Any, TypedDict

from nerclust.documents.span import Span
from nerclust.errors import DataError, UsageError, require_choice
from nerclust.tokenization.tokenizer import Tokenizer

MAX_TOKENS = 50_000  # in a sentence to be learned or tagged
OFFSETS = {
    "code-points": "code points",
    "utf-16": "UTF-16 units",
    "crlf-as-one": "CRLF as one character",
    "utf-16-crlf-as-one": "UTF-16 units, and CRLF as one character",
    "graphemes": "graphemes",
}
KEYS = "text", "spans", "start", "end", "length", "type", "id", "records"
EMPTY = "labelled", "unlabelled", "trailing"

Renaming = Mapping[str, str] | Sequence[str]  # Each of the latter is `OLD=NEW`.


class Reading(TypedDict, total=False):
    """The keyword arguments of every function that reads labels. `read_documents` explains them."""

    input_format: str
    encoding: str
    token_column: int | None
    tag_column: int | Sequence[int] | str | None
    tag_names: Sequence[str]
    types: Collection[str]
    rename: Renaming
    offsets: str | None
    text_key: str | None
    keys: Mapping[str, str] | str | None
    empty: str | None


@dataclass(frozen=True)
class ReadOptions:
    """The checked values of `Reading`, and what a command adds to them."""

    input_format: str = "auto"
    encoding: str = "utf-8"
    token_column: int | None = None
    tag_column: int | None = None
    inner_columns: Sequence[int] = ()  # the further layers of `tag_column`
    tag_names: Sequence[str] = ()
    types: Collection[str] = ()
    rename: Mapping[str, str] = field(default_factory=dict)
    offsets: str | None = None
    text_key: str | None = None
    keys: Mapping[str, str] = field(default_factory=dict)
    empty: str | None = None
    labelled: bool = True  # If False, labels are ignored and may be missing.
    keeps_spans: bool = False  # Labels may be missing, and are read from a file that has them.
    keeps_tables: bool = False  # A table is one document, which can be written with its columns.
    tokenizer: Tokenizer | None = None  # for raw text
    if_raw: Tokenizer | None = None  # for text that turns out to be raw
    whole: bool = False  # A file of plain text is one raw document.
    in_context: bool = False  # The sentences of a document are wanted together.
    by_row: bool = False  # Each row of a table gives just one document.
    max_tokens: float = MAX_TOKENS
    on_bad_record: Callable[[DataError], None] | None = None  # By default the error is raised.


def read_options(reading: Mapping[str, Any], function: Callable[..., object]) -> ReadOptions:
    """Check the `**reading` that `function` was called with."""
    for keyword in reading.keys() - Reading.__optional_keys__:
        known = [*signature(function).parameters, *Reading.__optional_keys__]
        hint = "".join(f"; did you mean {name!r}?" for name in get_close_matches(keyword, known, 1))
        raise TypeError(
            f"{function.__name__}() got an unexpected keyword argument {keyword!r}{hint}"
        )
    given: dict[str, Any] = {name: value for name, value in reading.items() if value is not None}
    for name, choices in ("offsets", OFFSETS), ("empty", EMPTY):
        if name in given:
            require_choice(f"--{name}", given[name], choices)
    for name in given.keys() & {"types", "tag_names"}:
        given[name] = listed(given[name])
    if "tag_column" in given:
        given["tag_column"], *given["inner_columns"] = _columns(given["tag_column"])
    given["rename"] = new_names(given.get("rename", {}))
    given["keys"] = _key_names(given.get("keys", {}))
    return ReadOptions(**given)


def chosen_types(spans: Iterable[Span], options: ReadOptions) -> list[Span]:
    """Apply `--rename`, and then `--types`."""
    if not (options.rename or options.types):
        return list(spans)
    renamed = (replace(span, type=options.rename.get(span.type, span.type)) for span in spans)
    return [span for span in renamed if not options.types or span.type in options.types]


def _columns(given: int | str | Iterable[int]) -> list[int]:
    try:
        columns = list(map(int, listed(given) if isinstance(given, Iterable) else [given]))
    except ValueError:
        columns = []
    if not columns or len({*columns}) < len(columns):
        raise UsageError(f"--tag-column takes a number, or several such as 3,4; not {given!r}")
    return columns


def listed(names: str | Iterable[Any]) -> list[Any]:
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else list(names)


def _key_names(keys: Mapping[str, str] | str) -> dict[str, str]:
    pairs = (
        keys.items() if isinstance(keys, Mapping) else (p.partition("=")[::2] for p in listed(keys))
    )
    names = {str(role).strip(): str(name).strip() for role, name in pairs}
    if not all(role in KEYS and name for role, name in names.items()):
        raise UsageError(
            f"--keys takes pairs such as text=body,spans=marks, for any of {', '.join(KEYS)}"
        )
    return names


def new_names(rename: Renaming) -> dict[str, str]:
    if not isinstance(rename, Mapping):
        pairs = [pair.partition("=") for pair in ([rename] if isinstance(rename, str) else rename)]
        rename = {old.strip(): " ".join(new.split()) for old, _, new in pairs}
    names = {str(old): new for old, new in rename.items()}
    if not all(chain(*names.items())):
        raise UsageError("--rename takes OLD=NEW, as in --rename person=PER")
    return names
