"""Cut words into an encoder's pieces, and long sentences into overlapping windows."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

_LONGEST_WORD, _MOST_PIECES = 100, 24  # A word counts with so many characters, and so many pieces.


class Window(NamedTuple):
    """The pieces from `start` to `stop` are encoded, and those from `first` to `last` are kept."""

    start: int
    stop: int
    first: int
    last: int


def windows(length: int, size: int) -> Iterator[Window]:
    """Each piece is kept once, with an eighth of a window on both sides if the sentence has it.

    >>> [tuple(window) for window in windows(12, 8)]
    [(0, 8, 0, 7), (4, 12, 7, 12)]
    """
    first, margin = 0, size // 8
    while first < length:
        start = max(min(first - margin, length - size), 0)
        stop = min(start + size, length)
        last = stop if stop == length else stop - margin
        yield Window(start, stop, first, last)
        first = last


def special_pieces(tokenizer: Any) -> tuple[list[int], list[int]]:
    """Those that go before a sentence, and after it."""
    encoded = tokenizer("a", return_special_tokens_mask=True)
    pieces, mask = encoded["input_ids"], encoded["special_tokens_mask"]
    return pieces[: mask.index(0)], pieces[len(mask) - mask[::-1].index(0) :]


def pieces_of(tokenizer: Any, words: Sequence[str]) -> list[list[int]]:
    """Each word has one at least. A sign loses the space that only our tokens put before it."""
    alone = [[word[:_LONGEST_WORD]] for word in words]
    rows = tokenizer(alone, is_split_into_words=True, add_special_tokens=False)["input_ids"]
    return [
        row[1:_MOST_PIECES]
        if row[1:] and not word[0].isalnum() and not tokenizer.decode(row[:1]).strip()
        else row[:_MOST_PIECES] or [tokenizer.unk_token_id or 0]
        for word, row in zip(words, rows, strict=True)
    ]
