"""What the tokeniser's kernels read: the visible characters, and a table of rules and counts."""

from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Floats, Ids, Ints, Mask
from nerclust.compiled.hashing import find
from nerclust.compiled.jit import SCRAMBLE, helper, kernel
from nerclust.documents.characters import INVISIBLE, LOWERS, UNSPACED, WORD, kinds_of
from nerclust.documents.strings import code_points
from nerclust.tokenization.spelling import respell
from nerclust.tokenization.tidy import COVERED

MARGIN = "\u2029" * 3  # before and after the text. Offsets in the text do not count it.

_COVERED = ord(COVERED)


class Scan(NamedTuple):
    """The text must begin and end with a few spaces, so that no kernel need check an index."""

    characters: Ids
    kinds: Ids
    lowers: Ids  # for each code point
    slots: Ints  # of the keys of the rules and the counts
    counts: Floats  # for each key, how often each outcome was seen
    shares: Floats  # room for one estimate


class Hidden(NamedTuple):
    """The invisible characters of a text, which its scan lacks."""

    places: Ints  # For each, how many visible ones stand before it.
    is_covered: Mask  # whether the character before it covers it

    def starts(self, places: Ints) -> Ints:
        """Where the characters at these rising places of the scan begin in the text."""
        return self._moved(places, True)

    def ends(self, places: Ints) -> Ints:
        """Where the characters before them end."""
        return self._moved(places, False)

    def _moved(self, places: Ints, are_starts: bool) -> Ints:
        moved = np.empty_like(places)
        _move(*self, places, are_starts, moved)
        return moved


def visible(text: str, slots: Ints, counts: Floats, by_character: bool) -> tuple[Scan, Hidden]:
    """The scan of a text, and what that leaves out."""
    characters = code_points(text)
    kinds = kinds_of(characters)
    places, is_covered = np.empty(len(text), np.int64), np.empty(len(text), bool)
    count = _compact(characters, kinds, by_character, places, is_covered)
    characters, kinds = characters[: len(text) - count], kinds[: len(text) - count]
    respell(characters, kinds)
    scan = Scan(characters, kinds, LOWERS, slots, counts, np.empty(4))
    return scan, Hidden(places[:count], is_covered[:count])


@kernel
def _compact(
    characters: Ids, kinds: Ids, by_character: bool, places: Ints, is_covered: Mask
) -> int:
    """Take the invisible characters out, list them, and return their number."""
    count = 0
    for at in range(len(characters)):
        kind, place = kinds[at], np.uint64(at - count)
        if kind & INVISIBLE:
            follows_gap = (
                count > 0 and places[count - 1] == at - count and not is_covered[count - 1]
            )
            places[count], is_covered[count] = place, characters[at] == _COVERED and not follows_gap
            count += 1
            continue
        if kind & UNSPACED:
            kind &= ~WORD if by_character else ~UNSPACED
        characters[place], kinds[place] = characters[at], kind
    return count


@kernel
def _move(hidden: Ints, is_covered: Mask, places: Ints, are_starts: bool, moved: Ints) -> None:
    passed = 0
    for at in range(len(places)):
        while passed < len(hidden) and hidden[passed] < places[at] + (
            are_starts or is_covered[passed]
        ):
            passed += 1
        moved[at] = places[at] + passed - len(MARGIN)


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
