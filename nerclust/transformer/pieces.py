"""Cut words into an encoder's pieces, and long sentences into overlapping windows."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

from nerclust.errors import DataError
from nerclust.transformer.loading import (
    explained,
    load_config,
    load_tokenizer,
    load_tokenizer_in_its_case,
)

_LONGEST_WINDOW = 256  # pieces
_LONGEST_WORD, _MOST_PIECES = 100, 24  # A word counts with so many characters, and so many pieces.
# These show what is done to case, accents, signs, digits and scripts. Stored pins depend on them.
_PROBES = (
    *("the", "Hamburg", "NATO", "McDonald's", "Müller", "café", "Straße", "İzmir", "Việt"),
    *("e-mail", "U.S.", ",", "(", "``", "€", "2024", "3.5", "ﬁn", "Ａ", "x" * 30),
    *("Москва", "Αθήνα", "القاهرة", "ירושלים", "दिल्ली", "กรุงเทพ", "北京市", "がっこう", "서울"),
)


class Cutter:
    """Cuts words into the pieces that they have after a space in running text.

    Attributes:
        before: The special pieces that go before a window.
        after: Those that follow it.
        size: How many pieces fit between them.
    """

    def __init__(self, tokenizer: Any, config: Any, space: str) -> None:
        self._tokenizer, self._space = tokenizer, space
        encoded = tokenizer("a", return_special_tokens_mask=True)
        pieces, mask = encoded["input_ids"], encoded["special_tokens_mask"]
        self.before: list[int] = pieces[: mask.index(0)]
        self.after: list[int] = pieces[len(mask) - mask[::-1].index(0) :]
        # RoBERTa numbers its positions from 2. XLNet has no limit, and says -1.
        positions = (getattr(config, "max_position_embeddings", None) or 0) - 2
        limits = _LONGEST_WINDOW, positions, tokenizer.model_max_length
        longest = int(min(limit for limit in limits if limit > 0))
        self.size = longest - len(self.before) - len(self.after)

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        config, tokenizer = load_config(folder, name), load_tokenizer_in_its_case(folder, name)
        with explained(name, "its tokeniser cannot cut a text"):
            cutter = cls(tokenizer, config, "" if _supplies_spaces(tokenizer) else " ")
            ordinary = {*tokenizer.get_vocab().values()} - {*tokenizer.all_special_ids}
            last = max(ordinary | {*cutter.sample()})
        if last >= config.vocab_size:
            raise DataError(
                f"{name}: its tokeniser has more pieces than the {config.vocab_size} that its "
                "weights know; add the tokenizer.json that belongs to them"
            )
        if cutter.size < 1:
            raise DataError(f"{name}: its longest input has no room for a word")
        return cutter

    @classmethod
    def unpinned(cls, folder: Path, name: str) -> Self:
        """The cutter of older runs, which may lose the case or the edges of words."""
        tokenizer = load_tokenizer(folder, name, add_prefix_space=True)
        return cls(tokenizer, load_config(folder, name), "")

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        """Each word has one at least. A sign loses the space that only our tokens put before it."""
        tokenizer, alone = self._tokenizer, [self._space + word[:_LONGEST_WORD] for word in words]
        rows = tokenizer(alone, add_special_tokens=False, verbose=False)["input_ids"]
        return [
            row[1:_MOST_PIECES]
            if row[1:] and not word[:1].isalnum() and self._is_space(row[0])
            else row[:_MOST_PIECES] or [tokenizer.unk_token_id or 0]
            for word, row in zip(words, rows, strict=True)
        ]

    def _is_space(self, piece: int) -> bool:
        return not self._tokenizer.decode([piece], clean_up_tokenization_spaces=False).strip()

    def whole_words(self) -> list[str]:
        """The words that are one piece, in the order of their numbers, which is of frequency."""
        pieces = [[piece] for piece in sorted(self._tokenizer.get_vocab().values())]
        words = [text.strip() for text in self._tokenizer.batch_decode(pieces)]
        numbered = [pair for pair in zip(words, pieces, strict=True) if pair[0].isalpha()]
        cut = self.pieces([word for word, _ in numbered])
        return [word for (word, piece), row in zip(numbered, cut, strict=True) if row == piece]

    def sample(self) -> list[int]:
        """A short input, to try a model on."""
        return [*self.before, *[*chain(*self.pieces(_PROBES))][: min(self.size, 11)], *self.after]

    @cached_property
    def checksum(self) -> str:
        """The SHA-256 of what it does, which is the same however its files are written."""
        vocabulary = self._tokenizer.get_vocab()
        numbered = sorted(vocabulary, key=vocabulary.get), sorted(vocabulary.values())
        frame = self.before, self.size, self.after
        described = numbered, _preferences(self._tokenizer), self.pieces(_PROBES), frame
        return hashlib.sha256(json.dumps(described).encode()).hexdigest()


def _supplies_spaces(tokenizer: Any) -> bool:
    """Whether a word alone is cut as in a text. Byte-level tokenisers must be given its space."""
    words = ["in", "the", "Hamburg", "2024"]
    *alone, joined = tokenizer([*words, " ".join(words)], add_special_tokens=False)["input_ids"]
    return bool([*chain(*alone)] == joined)


def _preferences(tokenizer: Any) -> list[str]:
    """What decides between two ways to cut a word: BPE's merges, or the scores of pieces."""
    if not tokenizer.is_fast:
        return []
    model = json.loads(tokenizer.backend_tokenizer.to_str())["model"]
    if model["type"] == "Unigram":
        return [f"{score:.3f}" for _, score in model["vocab"]]
    return [pair if isinstance(pair, str) else " ".join(pair) for pair in model.get("merges", ())]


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


def batches(lengths: Sequence[int], size: int, pieces: int) -> Iterator[list[tuple[int, Window]]]:
    """Equally long windows with about so many `pieces`, each with the number of its sentence."""
    by_length = defaultdict[int, list[tuple[int, Window]]](list)
    for number, length in enumerate(lengths):
        for window in windows(length, size):
            by_length[window.stop - window.start].append((number, window))
    for length, alike in sorted(by_length.items(), reverse=True):
        step = max(pieces // (length + 2), 1)
        yield from (alike[first : first + step] for first in range(0, len(alike), step))
