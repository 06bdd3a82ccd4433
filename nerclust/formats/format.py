"""What a format is."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from nerclust.documents.document import Document
from nerclust.formats.capacity import Capacity
from nerclust.formats.input_file import InputFile
from nerclust.io.files import StrPath, write_text


def save_text(path: StrPath, batches: Iterable[list[str]]) -> None:
    write_text(path, map("".join, batches))


def save_json_array(path: StrPath, batches: Iterable[list[str]]) -> None:
    items = enumerate(chain.from_iterable(batches))
    lines = (f"{',' if number else ''}\n{item.rstrip()}" for number, item in items)
    write_text(path, chain(["["], lines, ["\n]\n"]))


def as_it_is(document: Document) -> Document:
    """The `write` of a format whose `save` does all the work."""
    return document


class Format(NamedTuple):
    """How to recognise, read and write one kind of file.

    `read` yields the documents in batches, each as soon as its part of the file has arrived.
    `write` turns one document into a piece of the output, and `save` stores all the pieces.
    Before `convert` writes, `prepare` may make the choices that must hold for the whole file.
    """

    matches: Callable[[InputFile], bool]
    read: Callable[[InputFile], Iterator[list[Document]]]
    write: Callable[[Document], Any] | None = None
    save: Callable[[StrPath, Iterable[list[Any]]], None] = save_text
    holds: Capacity = Capacity()
    prepare: Callable[[list[Document]], list[Document]] = list
    has_tokens: bool = True  # whether `write` needs the tokens
    has_documents: bool = False  # whether it holds whole texts, and not sentences
