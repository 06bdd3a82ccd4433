"""What a format's reader is given."""

import codecs
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from nerclust.datasets.names import locate
from nerclust.documents.tags import is_tag
from nerclust.errors import DataError
from nerclust.formats.in_memory import InMemory, Input
from nerclust.formats.options import MAX_TOKENS, ReadOptions
from nerclust.io.files import Block, byte_chunks, is_stream, read_blocks
from nerclust.io.json_text import is_json, is_json_lines, json_values, leading_values
from nerclust.io.memory import within_memory

_HEAD_LINES = 1000
_OF_TEXTS = ".txt", ".text", ".md", ".html", ".htm", ".eml", ".log"


class InputFile:
    """A file that is being read. It may be a pipe, so its content can be taken only once.

    A table or documents in memory stand in for a file as its `content`.

    A reader of labels notes what it found in `layout`, `scheme`, `repaired_lines` and `repairs`.
    `unread` counts what the file has beside its text and entities, and no document holds.
    """

    def __init__(
        self, source: Input, options: ReadOptions, name: str | None = None, id: str | None = None
    ) -> None:
        path = source.name if isinstance(source, InMemory) else source
        self.content: Any = source.content if isinstance(source, InMemory) else None
        self.path, self.name, self.options = locate(path), name or os.fspath(path), options
        self.id = id or Path(path).name  # of a document that is the whole file
        if self.content is not None:
            self.id = self.id.strip("<>")
        self.suffixes = Path(path).suffixes
        self.format = self.layout = self.scheme = ""
        self.is_version = False  # whether others have the same document, with other labels
        self.rejected = 0  # records
        self.needs_offsets = False  # whether `--offsets` says anything about it
        self.repaired_lines: list[int] = []
        self.repairs, self.unread = Counter[str](), Counter[str]()
        any_length = bool({".json", ".xmi"} & {*self.suffixes})  # Exports may be all one line.
        self.is_named_as_text = any(suffix.lower() in _OF_TEXTS for suffix in self.suffixes)
        is_text = options.whole and (self.is_named_as_text or not self.suffixes)
        self._rest = read_blocks(self.path, options.encoding, self.name, any_length, is_text)
        self._first: list[Block] = []

    def hold(self, text: str) -> None:
        """Let this text stand in for the file."""
        self._rest = iter([Block(text, 1, 0)])

    @cached_property
    def head(self) -> list[str]:
        """The first lines, by which the format is guessed."""
        head: list[str] = []
        for block in self._rest:
            self._first.append(block)
            head += block.lines()[:_HEAD_LINES]
            is_read_whole = self.options.labelled or _is_xmi_or_xml(head)
            if not (_needs_more_lines(head) or (is_read_whole and len(head) < _HEAD_LINES)):
                break
        return head

    @cached_property
    def first_records(self) -> list[Any]:
        """The first JSON values, if the file is JSON."""
        if not is_json(self.head):
            return []
        if is_json_lines(self.head):
            return leading_values(self.head)
        self._first += within_memory(self._rest, self.name)
        text = "".join(block.text for block in self._first)
        return [value for _, value in islice(json_values(text, self.name), _HEAD_LINES)]

    @cached_property
    def stored_as(self) -> tuple[str, int]:
        """The encoding that gives its bytes again, and how many byte-order marks reading drops."""
        encoding = codecs.lookup(self.options.encoding).name
        if is_stream(self.path) or not encoding.startswith("utf-"):
            return self.options.encoding, 0
        start, family = next(byte_chunks(self.path, self.name, 16)), encoding.removesuffix("-sig")
        exact = [f"{family}-le", f"{family}-be"] if family in ("utf-16", "utf-32") else [family]
        chosen = next((name for name in exact if start.startswith("\ufeff".encode(name))), exact[0])
        marks = ["\ufeff"] if encoding.endswith(("-le", "-be")) else ["\ufeff", "\ufeff" * 2]
        return chosen, sum(start.startswith(mark.encode(chosen)) for mark in marks)

    def blocks(self) -> Iterator[Block]:
        _ = self.head
        while self._first:
            yield self._first.pop(0)
        yield from self._rest

    def text(self) -> str:
        return "".join(block.text for block in within_memory(self.blocks(), self.name))

    def lines(self) -> list[str]:
        return list(chain.from_iterable(map(Block.lines, within_memory(self.blocks(), self.name))))

    def reject(self, error: DataError) -> None:
        """Give up on one record. Only `tag` goes on with the others."""
        if not self.options.on_bad_record:
            raise error from None
        self.rejected += 1
        self.options.on_bad_record(error)

    def check_length(self, tokens: int, line: int) -> None:
        if tokens > self.options.max_tokens:
            raise DataError(
                f"{self.name}:{line}: a sentence of over {MAX_TOKENS:,} tokens starts here; "
                "are the breaks between sentences missing?"
            )


def _is_xmi_or_xml(head: Sequence[str]) -> bool:
    return bool(re.match(r"\s*<(\?xml|(\w+:)?XMI)\b", head[0]))


def _needs_more_lines(head: Sequence[str]) -> bool:
    """A pipe should be answered at once, unless its first lines may yet prove to be columns."""
    rows = [cells for line in head if (cells := line.split()) and not line.startswith("#")]
    return len(rows) < 3 and all(len(cells) == 1 or is_tag(cells[-1]) for cells in rows)
