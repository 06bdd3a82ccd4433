"""What the tokeniser's kernels read: the visible characters, and a table of rules and counts."""

from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Floats, Ids, Ints
from nerclust.compiled.hashing import find
from nerclust.compiled.jit import SCRAMBLE, helper, kernel
from nerclust.documents.characters import INVISIBLE, LOWERS, UNSPACED, WORD, kinds_of
from nerclust.documents.strings import code_points
from nerclust.tokenization.spelling import respell
from nerclust.tokenization.tidy import COVERED

_COVERED = ord(COVERED)


class Scan(NamedTuple):
    """The text must begin and end with a few spaces, so that no kernel need check an index."""

    characters: Ids
    kinds: Ids
    lowers: Ids  # for each code point
    slots: Ints  # of the keys of the rules and the counts
    counts: Floats  # for each key, how often each outcome was seen
    shares: Floats  # room for one estimate


def visible(text: str, slots: Ints, counts: Floats, by_character: bool) -> tuple[Scan, Ids, Ids]:
    """The scan of a text, and where each of its characters begins and ends in that text."""
    characters = code_points(text)
    kinds = kinds_of(characters)
    starts, ends = np.empty(len(text), np.int32), np.empty(len(text), np.int32)
    size = _compact(characters, kinds, by_character, starts, ends)
    respell(characters[:size], kinds[:size])
    return Scan(characters[:size], kinds[:size], LOWERS, slots, counts, np.empty(4)), starts, ends


@kernel
def _compact(characters: Ids, kinds: Ids, by_character: bool, starts: Ids, ends: Ids) -> int:
    size = 0
    for at in range(len(characters)):
        kind = kinds[at]
        if kind & INVISIBLE:
            if characters[at] == _COVERED and ends[size - 1] == at:
                ends[size - 1] = at + 1
            continue
        if kind & UNSPACED:
            kind &= ~WORD if by_character else ~UNSPACED
        characters[size], kinds[size], starts[size], ends[size] = characters[at], kind, at, at + 1
        size += 1
    return size


@helper
def with_word(code: int, scan: Scan, start: int, end: int, folded: bool) -> int:
    for at in range(start, end):
        character = scan.characters[at]
        code = code * SCRAMBLE + (scan.lowers[character] if folded else character) + 1
    return code


@helper
def is_listed(scan: Scan, code: int, start: int, end: int, folded: bool) -> bool:
    """Whether the rules have the key that is `code` with this word after it."""
    return find(scan.slots, with_word(code, scan, start, end, folded)) >= 0


@helper
def presume(scan: Scan, outcome: int) -> None:
    for other in range(4):
        scan.shares[other] = other == outcome


@helper
def weigh(scan: Scan, key: int) -> None:
    """A key's counts are smoothed with one observation of the estimate before it."""
    row = find(scan.slots, key)
    if row >= 0:
        counts = scan.counts
        total = counts[row, 0] + counts[row, 1] + counts[row, 2] + counts[row, 3] + 1
        for outcome in range(4):
            scan.shares[outcome] = (counts[row, outcome] + scan.shares[outcome]) / total
