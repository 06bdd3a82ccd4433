"""Word links, and the Pharaoh format: a line of `left-right` positions for each sentence pair."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple, Self

import numpy as np

from nerclust.compiled.arrays import Bytes, Ids, Ints
from nerclust.compiled.jit import kernel
from nerclust.errors import DataError, excerpt
from nerclust.text.bitext import Sentences

_LINK = r"[0-9]{1,9}+-[0-9]{1,9}+"
_LINE = re.compile(rf"\s*+(?:{_LINK}(?:\s++|$))*+")
_LINES_PER_BLOCK = 20_000

# Phrase pairs, as rows of (left start, left end, right start, right end) in corpus token offsets.
Spans = Ids


class Links(NamedTuple):
    """Line `s` links positions `left[i]` and `right[i]`, for `starts[s] <= i < starts[s + 1]`."""

    starts: Ints
    left: Ids
    right: Ids

    @classmethod
    def joined(cls, blocks: Iterable[Self]) -> Self:
        starts, left, right = zip(*blocks, strict=True)
        counts = np.concatenate([[0], *map(np.diff, starts)])
        return cls(np.cumsum(counts), np.concatenate(left), np.concatenate(right))

    @property
    def lines(self) -> int:
        return len(self.starts) - 1

    def line_numbers(self) -> Ints:
        """The line of each link, from 0."""
        return np.repeat(np.arange(self.lines), np.diff(self.starts))

    def tokens(self, left: Sentences, right: Sentences, first_line: int = 0) -> tuple[Ids, Ids]:
        """The corpus token offsets of each link's left end and right end."""
        lines = first_line + self.line_numbers()
        ends = left.starts[lines] + self.left, right.starts[lines] + self.right
        return ends[0].astype(np.int32), ends[1].astype(np.int32)

    def to_lists(self) -> list[list[tuple[int, int]]]:
        links = list(zip(self.left.tolist(), self.right.tolist(), strict=True))
        return [links[start:stop] for start, stop in pairwise(self.starts.tolist())]

    def to_pharaoh(self) -> bytes:
        text = np.empty(20 * len(self.left) + self.lines, np.uint8)
        return text[: _format(self, text)].tobytes()


def parse_links(lines: Iterable[str], name: str) -> Iterator[Links]:
    """Parse lines in the Pharaoh format, and yield their links in blocks."""
    rest, done = iter(lines), 0
    while block := list(islice(rest, _LINES_PER_BLOCK)):
        for number, line in enumerate(block, done + 1):
            if not _LINE.fullmatch(line):
                bad = next(link for link in line.split() if not re.fullmatch(_LINK, link))
                raise DataError(f"{name}:{number}: {excerpt(bad)} is not a link such as 0-1")
        positions = np.array(" ".join(block).replace("-", " ").split(), np.int32)
        starts = np.cumsum([0, *(line.count("-") for line in block)])
        yield Links(starts, positions[::2].copy(), positions[1::2].copy())
        done += len(block)


@kernel
def _format(links: Links, text: Bytes) -> int:
    size = 0
    for line in range(len(links.starts) - 1):
        for link in range(links.starts[line], links.starts[line + 1]):
            for position, mark in (links.left[link], ord("-")), (links.right[link], ord(" ")):
                power = 1
                while 10 * power <= position:
                    power *= 10
                while power:
                    text[size] = ord("0") + position // power % 10
                    size, power = size + 1, power // 10
                text[size] = mark
                size += 1
        size -= links.starts[line] < links.starts[line + 1]
        text[size] = ord("\n")
        size += 1
    return size
