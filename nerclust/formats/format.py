"""What a format is, and what its reader is given."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from nerclust.datasets.names import locate
from nerclust.documents.document import Document
from nerclust.documents.iob import is_tag
from nerclust.errors import DataError
from nerclust.io.files import Block, StrPath, read_blocks, write_text
from nerclust.io.json_text import is_json, is_json_lines, json_values, leading_values
from nerclust.tokenization.tokenizer import Tokenizer

MAX_TOKENS = 50_000  # in a sentence to be learned or tagged
_HEAD_LINES = 1000


@dataclass(frozen=True)
class ReadOptions:
    """The flags that say how a file is to be read. Columns count from 1."""

    format: str = "auto"
    encoding: str = "utf-8"
    token_column: int | None = None
    tag_column: int | None = None
    tag_names: Sequence[str] = ()  # the tags that the numbers 0, 1, ... stand for
    types: Collection[str] = ()  # those to keep, after renaming; by default all
    rename: Mapping[str, str] = field(default_factory=dict)
    offsets: str | None = None  # how spans count characters
    labelled: bool = True  # If False, labels are ignored and may be missing.
    tokenizer: Tokenizer | None = None  # for raw text
    whole: bool = False  # A file of plain text is one raw document.
    max_tokens: float = MAX_TOKENS


class InputFile:
    """A file that is being read. It may be a pipe, so its content can be taken only once.

    A reader of labels notes what it found in `layout`, `scheme`, `repaired_lines` and `repairs`.
    """

    def __init__(
        self, path: StrPath, options: ReadOptions, name: str | None = None, id: str | None = None
    ) -> None:
        self.path, self.name, self.options = locate(path), name or os.fspath(path), options
        self.id = id or Path(path).name  # of a document that is the whole file
        self.layout = self.scheme = ""
        self.repaired_lines: list[int] = []
        self.repairs = Counter[str]()
        any_length = ".json" in Path(path).suffixes  # Label Studio exports all in one line.
        self._unread = read_blocks(self.path, options.encoding, self.name, any_length)
        self._first: list[Block] = []

    @cached_property
    def head(self) -> list[str]:
        """The first lines, by which the format is guessed."""
        head: list[str] = []
        for block in self._unread:
            self._first.append(block)
            head += block.lines()[:_HEAD_LINES]
            if not _needs_more_lines(head):
                break
        return head

    @cached_property
    def first_records(self) -> list[Any]:
        """The first JSON values, if the file is JSON."""
        if not is_json(self.head):
            return []
        if is_json_lines(self.head):
            return leading_values(self.head)
        self._first += self._unread
        text = "".join(block.text for block in self._first)
        return [value for _, value in islice(json_values(text, self.name), _HEAD_LINES)]

    def blocks(self) -> Iterator[Block]:
        _ = self.head
        while self._first:
            yield self._first.pop(0)
        yield from self._unread

    def text(self) -> str:
        return "".join(block.text for block in self.blocks())

    def lines(self) -> list[str]:
        return [line for block in self.blocks() for line in block.lines()]

    def check_length(self, tokens: int, line: int) -> None:
        if tokens > self.options.max_tokens:
            raise DataError(
                f"{self.name}:{line}: a sentence of over {MAX_TOKENS:,} tokens starts here; "
                "are the breaks between sentences missing?"
            )


def _needs_more_lines(head: Sequence[str]) -> bool:
    """A pipe should be answered at once, unless its first lines may yet prove to be columns."""
    rows = [cells for line in head if (cells := line.split()) and not line.startswith("#")]
    return len(rows) < 3 and all(len(cells) == 1 or is_tag(cells[-1]) for cells in rows)


def save_text(path: StrPath, batches: Iterable[list[str]]) -> None:
    write_text(path, map("".join, batches))


def save_json_array(path: StrPath, batches: Iterable[list[str]]) -> None:
    items = enumerate(chain.from_iterable(batches))
    write_text(
        path, chain(["["], (f"{',' * (at > 0)}\n{item.rstrip()}" for at, item in items), ["\n]\n"])
    )


def as_it_is(document: Document) -> Document:
    """The `write` of a format whose `save` does all the work."""
    return document


class Format(NamedTuple):
    """How to recognise, read and write one kind of file.

    `read` yields the documents in batches, each as soon as its part of the file has arrived.
    `write` turns one document into a piece of the output, and `save` stores all the pieces.
    """

    matches: Callable[[InputFile], bool]
    read: Callable[[InputFile], Iterator[list[Document]]]
    write: Callable[[Document], Any] | None = None
    save: Callable[[StrPath, Iterable[list[Any]]], None] = save_text
    has_confidence: bool = False  # whether `write` needs each span's confidence
    has_tokens: bool = True  # whether `write` needs the tokens
    has_documents: bool = False  # whether it holds whole texts, and not sentences
