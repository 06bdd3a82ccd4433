"""Split blocks of UTF-8 into tokens as `str.split` does, and number the words."""

from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from nerclust.arrays import Bytes, Ids
from nerclust.jit import helper, kernel

BOUNDARY = 0  # the id of a line's end, whose word is ""

_NEWLINE = 10


class Numbered(NamedTuple):
    """A block of text as ids that count its own words in order of appearance."""

    words: str  # in NFC, each after a newline
    tokens: Ids


class Vocabulary:
    """Numbers words across blocks, in order of appearance."""

    def __init__(self) -> None:
        self.ids = {"": BOUNDARY}

    def add(self, words: str) -> Ids:
        """The id here of each word of a `Numbered` block."""
        ids = self.ids
        return np.array([ids.setdefault(word, len(ids)) for word in words.split("\n")], np.int32)


def number_block(block: bytes) -> Numbered:
    """`block` is valid UTF-8 and ends in white space."""
    text = np.frombuffer(block, np.uint8)
    # There are under 2**15 words of one or two bytes, and a longer one takes four with its space.
    slots = np.zeros(1 << (len(text) // 4 + 2**15).bit_length(), np.int32)
    spellings, ends = np.empty(len(text), np.uint8), np.empty(len(slots), np.int32)
    tokens = np.empty(len(text), np.int32)
    token_count, size = _number(text, slots, spellings, ends, tokens)
    return Numbered(normalize("NFC", spellings[:size].tobytes().decode()), tokens[:token_count])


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
def _find(word: Bytes, code: int, slots: Ids, spellings: Bytes, ends: Ids) -> int:
    """The slot that holds the word's id, or the free one where it belongs."""
    while True:
        slot = code & (len(slots) - 1)
        if not slots[slot]:
            return slot
        known, same = spellings[ends[slots[slot] - 1] + 1 : ends[slots[slot]]], 0
        if len(known) == len(word):
            while same < len(word) and known[same] == word[same]:
                same += 1
        if same == len(word):
            return slot
        code += 1


@kernel
def _number(text: Bytes, slots: Ids, spellings: Bytes, ends: Ids, tokens: Ids) -> tuple[int, int]:
    """Fill `tokens` and `spellings`, and return their lengths. `slots` is a hash table of ids."""
    words, found, at = 0, 0, 0
    ends[BOUNDARY] = 0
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
            code = (code ^ text[at]) * 0x2545F4914F6CDD1D
            at += 1
        word = text[start:at]
        slot = _find(word, code >> 32, slots, spellings, ends)
        if not slots[slot]:
            spellings[ends[words]] = _NEWLINE
            for offset in range(len(word)):
                spellings[ends[words] + 1 + offset] = word[offset]
            words += 1
            slots[slot], ends[words] = words, ends[words - 1] + 1 + len(word)
        tokens[found] = slots[slot]
        found += 1
    return found, ends[words]
