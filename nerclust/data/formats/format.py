"""What a format is, and what its reader is given."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nerclust.data.datasets.names import locate
from nerclust.data.document import Document
from nerclust.data.tags import is_tag
from nerclust.data.tokenizer import Tokenizer
from nerclust.errors import DataError
from nerclust.io.files import Block, StrPath, read_blocks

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
    labelled: bool = True  # If False, labels are ignored and may be missing.
    tokenizer: Tokenizer | None = None  # for raw text
    max_tokens: float = MAX_TOKENS


class InputFile:
    """A file that is being read. It may be a pipe, so its content can be taken only once.

    A reader of labels notes what it found in `layout`, `scheme` and `repaired_lines`, for `check`.
    """

    def __init__(self, path: StrPath, options: ReadOptions, name: str | None = None) -> None:
        self.name, self.options = name or os.fspath(path), options
        self.layout = self.scheme = ""
        self.repaired_lines: list[int] = []
        self._unread = read_blocks(locate(path), options.encoding, self.name)
        self._first: list[Block] = []
        self.head: list[str] = []  # the first lines, by which the format is guessed
        for block in self._unread:
            self._first.append(block)
            self.head += block.lines()[:_HEAD_LINES]
            if not _needs_more_lines(self.head):
                break

    def blocks(self) -> Iterator[Block]:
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


class Format(NamedTuple):
    """How to recognise, read and write one kind of file.

    `read` yields the documents in batches, each as soon as its part of the file has arrived.
    """

    matches: Callable[[InputFile], bool]
    read: Callable[[InputFile], Iterator[list[Document]]]
    write: Callable[[Document], str] | None = None
    has_confidence: bool = False  # whether `write` needs each span's confidence
