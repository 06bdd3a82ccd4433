"""Split blocks of UTF-8 into tokens as `str.split` does, and give each word an id."""

from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from nerclust.compiled.arrays import Bytes, Ids, Ints
from nerclust.compiled.jit import SCRAMBLE, helper, kernel

BOUNDARY = 0  # the id of a line's end, whose word is ""

_NEWLINE, _SPACE = b"\n "


class EncodedBlock(NamedTuple):
    """A block of text as ids that count its own words in order of appearance."""

    words: bytes  # in NFC, each followed by a space
    tokens: Ids


class _Table(NamedTuple):
    slots: Ids  # a hash table of ids; 0 is a free slot
    spellings: Bytes  # each word, followed by a space
    ends: Ints  # word `w` and its space end at `ends[w]`


class Vocabulary:
    """Numbers words in order of appearance."""

    def __init__(self) -> None:
        self._table = _Table(np.zeros(1, np.int32), np.zeros(0, np.uint8), np.zeros(1, np.int64))
        self._words = 0

    def __len__(self) -> int:
        return 1 + self._words

    def add(self, words: bytes) -> Ids:
        """For each id of a `EncodedBlock` block, its id here."""
        return self.encode(b"\n" + words)

    def encode(self, block: bytes) -> Ids:
        """The id of each token and line end. `block` is valid UTF-8 and ends in white space."""
        text, tokens = np.frombuffer(block, np.uint8), np.empty(len(block), np.int32)
        read = found = 0
        while read < len(text):
            more, new, self._words = _encode(text[read:], self._table, self._words, tokens[found:])
            read, found = read + more, found + new
            if read < len(text):
                self._grow(len(text) - read)
        return tokens[:found]

    def _grow(self, unread: int) -> None:
        known = self.spellings()
        room = 1 << max(self._words, unread // 32).bit_length()
        spellings = np.empty(2 * len(known) + unread, np.uint8)
        self._table = _Table(np.zeros(2 * room, np.int32), spellings, np.zeros(room + 1, np.int64))
        self._words = 0
        self.encode(known)

    def spellings(self) -> bytes:
        return self._table.spellings[: self._table.ends[self._words]].tobytes()

    def words(self) -> list[str]:
        return ["", *self.spellings().decode().split()]


def encode_block(block: bytes) -> EncodedBlock:
    vocabulary = Vocabulary()
    tokens = vocabulary.encode(block)
    return EncodedBlock(normalize("NFC", vocabulary.spellings().decode()).encode(), tokens)


@helper
def _space_width(text: Bytes, at: int) -> int:
    """The length in bytes of the white space character at `at`, or 0."""
    first = text[at]
    if 32 < first < 0xC2:
        return 0
    if first <= 32:
        return 1 if first >= 28 or 9 <= first <= 13 else 0
    if first == 0xC2:
        return 2 if text[at + 1] == 0x85 or text[at + 1] == 0xA0 else 0
    if not 0xE1 <= first <= 0xE3:
        return 0
    code = (first & 15) << 12 | (text[at + 1] & 63) << 6 | text[at + 2] & 63
    listed = code in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000)
    return 3 if listed or 0x2000 <= code <= 0x200A else 0


@helper
def _find(word: Bytes, code: int, table: _Table) -> int:
    """The slot that holds the word's id, or the free one where it belongs."""
    while True:
        slot = code & (len(table.slots) - 1)
        held = table.slots[slot]
        if not held:
            return slot
        known, same = table.spellings[table.ends[held - 1] : table.ends[held] - 1], 0
        if len(known) == len(word):
            while same < len(word) and known[same] == word[same]:
                same += 1
        if same == len(word):
            return slot
        code += 1


@kernel
def _encode(text: Bytes, table: _Table, words: int, tokens: Ids) -> tuple[int, int, int]:
    """Fill `tokens` until `table` is full. Returns the bytes read, the tokens and all its words."""
    found, at = 0, 0
    while at < len(text):
        width = _space_width(text, at)
        if width:
            if text[at] == _NEWLINE:
                tokens[found] = BOUNDARY
                found += 1
            at += width
            continue
        start, code = at, 0
        while not _space_width(text, at):
            code = (code ^ text[at]) * SCRAMBLE
            at += 1
        word = text[start:at]
        slot = _find(word, code >> 32, table)
        if not table.slots[slot]:
            spelling = table.spellings[table.ends[words] :]
            if len(word) >= len(spelling) or words + 1 == len(table.ends):
                return start, found, words
            for offset in range(len(word)):
                spelling[offset] = word[offset]
            spelling[len(word)] = _SPACE
            words += 1
            table.slots[slot], table.ends[words] = words, table.ends[words - 1] + len(word) + 1
        tokens[found] = table.slots[slot]
        found += 1
    return at, found, words
