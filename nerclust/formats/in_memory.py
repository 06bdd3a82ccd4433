"""Take `Document`s, DataFrames and data sets wherever a function takes files."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from nerclust.documents.document import Document
from nerclust.documents.iob import Sentence
from nerclust.errors import TextOrMissingFileError, UsageError, kind_of
from nerclust.io.files import StrPath, is_path, is_table

# What users give: a path, `Document`s, a DataFrame or a data set, or a list of any of these.
Data = StrPath | Iterable[Any]

_LIKE_TEXT = re.compile(r"[\s。，、！？\u0e00-\u0e7f]|.{256}")  # The range is Thai.


@dataclass(frozen=True)
class InMemory:
    """A table or some documents, with the name by which messages call them."""

    name: str
    content: Any


Input = StrPath | InMemory


def inputs_of(given: Data, argument: str) -> list[Input]:
    """The inputs that a user has given as this `argument`."""
    if is_path(given):
        return [checked_path(given, argument)]
    if (held := _held(given)) is not None:
        return [InMemory(f"<{argument}>", held)]
    if isinstance(given, Mapping | bytes) or not isinstance(given, Iterable):
        raise _wrong_kind(argument, kind_of(given))
    first, items = peeked(given)
    if isinstance(first, Document | Sentence):
        return [InMemory(f"<{argument}>", items)]
    return [_listed(item, argument, number) for number, item in enumerate(items, 1)]


def one_input(given: Data, argument: str) -> Input:
    """The input of an argument that takes just one."""
    inputs = inputs_of(given, argument)
    if len(inputs) != 1:
        raise UsageError(
            f"`{argument}` takes one path, one table or some `Document`s, not {len(inputs)} inputs"
        )
    return inputs[0]


def named_inputs(**arguments: Data | None) -> dict[str, Input]:
    """The input of each of these arguments that a user has given."""
    return {name: one_input(given, name) for name, given in arguments.items() if given is not None}


def input_name(given: Input) -> str:
    return given.name if isinstance(given, InMemory) else os.fspath(given)


def paths_among(inputs: Iterable[Input]) -> list[StrPath]:
    return [given for given in inputs if is_path(given)]


def peeked(items: Iterable[Any]) -> tuple[Any, Iterable[Any]]:
    """The first item or None, and all the items, even if they can be iterated only once."""
    if isinstance(items, Sequence):
        return next(iter(items), None), items
    rest = iter(items)
    first = list(islice(rest, 1))
    return next(iter(first), None), chain(first, rest)


def _held(given: Any) -> Any:
    """What can be read of a table, a column of texts or a single document. Else None."""
    if is_table(given):
        return given
    if hasattr(given, "to_frame") and not isinstance(
        peeked(given)[0], Document | Sentence | os.PathLike
    ):
        return given.to_frame("text")
    return [given] if isinstance(given, Document | Sentence) else None


def _listed(item: Any, argument: str, number: int) -> Input:
    if is_path(item):
        return checked_path(item, f"{argument}[{number - 1}]")
    held = _held(item)
    if held is None and isinstance(item, Iterable):
        first, items = peeked(item)
        held = items if isinstance(first, Document | Sentence) else None
    if held is None:
        raise _wrong_kind(argument, f"a list that holds {kind_of(item)}")
    return InMemory(f"<{argument} {number}>", held)


def checked_path(given: StrPath, argument: str) -> StrPath:
    """The path, unless it is a string that names no file and may be a text, which stays secret."""
    if not (isinstance(given, str) and _LIKE_TEXT.search(given)):
        return given
    if any(map(os.path.exists, (given, os.path.expanduser(given.partition("=")[2])))):  # noqa: PTH111
        return given
    error = TextOrMissingFileError(
        f"`{argument}` is a string that names no file. A string is always a path, "
        "so give texts as `[nerclust.Document(text) for text in texts]`"
    )
    error.path = given
    raise error


def _wrong_kind(argument: str, kind: str) -> UsageError:
    return UsageError(
        f"`{argument}` takes a path, `Document`s, a DataFrame or a data set, not {kind}. For "
        'example, give `[nerclust.Document(text, [(0, 3, "PER")])]`, `pandas.DataFrame(records)` '
        'or `dataset["train"]`'
    )
