"""Line-aligned translations in memory, at four bytes a token."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Ids, Ints
from nerclust.errors import DataError
from nerclust.io.executors import ThreadPool
from nerclust.io.progress import progress
from nerclust.text.files import Text
from nerclust.text.vocabulary import BOUNDARY, Vocabulary, encode_block


class Sentences(NamedTuple):
    """Sentence `s` is `tokens[starts[s]:starts[s + 1]]`."""

    tokens: Ids
    starts: Ints

    def lengths(self) -> Ints:
        return np.diff(self.starts)


class Side(NamedTuple):
    words: list[str]
    sentences: Sentences


class Bitext(NamedTuple):
    name: str
    left: Side
    right: Side

    @property
    def lines(self) -> int:
        return len(self.left.sentences.starts) - 1


def mapped(text: Side, change: Callable[[str], str]) -> Side:
    """The text with `change` applied to each word."""
    id_of: dict[str, int] = {}
    ids = np.array([id_of.setdefault(change(word), len(id_of)) for word in text.words], np.int32)
    return Side(list(id_of), Sentences(ids[text.sentences.tokens], text.sentences.starts))


def check_line_counts(parts: Sequence[tuple[Text, Text]]) -> None:
    for left, right in parts:
        if left.line_count != right.line_count:
            raise DataError(
                f"{left.name} has {left.line_count} lines and {right.name} has "
                f"{right.line_count}; they must match line by line"
            )


def read_bitext(parts: Sequence[tuple[Text, Text]], pool: ThreadPool) -> Bitext:
    """Join pairs of files into one bitext."""
    left, right = (read_side(texts, pool) for texts in zip(*parts, strict=True))
    if len(parts) > 1 or len(left.sentences.starts) != len(right.sentences.starts):
        check_line_counts(parts)
    names = dict.fromkeys(text.name for part in parts for text in part)
    return Bitext(" and ".join(names), left, right)


def read_side(texts: Sequence[Text], pool: ThreadPool) -> Side:
    vocabulary, size = Vocabulary(), 0
    tokens, ends = bytearray(), [np.zeros(1, np.int64)]  # A bytearray grows without a second copy.
    for text in texts:
        size_before = size
        with progress(f"Reading {text.name}"):
            for block in pool.map(encode_block, text.blocks()):
                is_end = block.tokens == BOUNDARY
                places = np.flatnonzero(is_end)
                ends.append(size + places - np.arange(len(places)))
                tokens += vocabulary.add(block.words)[block.tokens[~is_end]].data
                size += len(block.tokens) - len(places)
        if size == size_before:
            raise DataError(f"{text.name}: the file has no text")
    sentences = Sentences(np.frombuffer(tokens, np.int32), np.concatenate(ends))
    return Side(vocabulary.words(), sentences)
