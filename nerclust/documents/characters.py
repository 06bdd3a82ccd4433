"""Unicode's properties of characters, as tables that kernels can read.

A character is entered when it is first met, because all of them would take seconds.
"""

import sys
from collections.abc import Callable

import numpy as np
import regex

from nerclust.compiled.arrays import Ids
from nerclust.compiled.jit import helper, kernel
from nerclust.documents.scripts import INVISIBLE_CHARACTER, JOINER, UNSPACED_CHARACTER

SPACE, LINE, PARAGRAPH, INVISIBLE, WORD, MARK, UNSPACED, EMOJI, FLAG = (1 << n for n in range(9))
FINAL, CLOSING, PAIRED, HYPHEN, APOSTROPHE, DECIMAL = (1 << n for n in range(9, 15))
UPPER, LOWER, TITLE, ALPHA, DIGIT, ALNUM, _KNOWN = (1 << n for n in range(15, 22))

_NO_CHARACTER = sys.maxunicode + 1
_CLASSES = {
    SPACE: r"[\s\p{Cc}\p{Cs}\p{Co}]",
    LINE: r"[\n\v\f\x85\u2028]",
    PARAGRAPH: r"\u2029",
    INVISIBLE: INVISIBLE_CHARACTER,
    WORD: rf"[\p{{L}}\p{{M}}\p{{N}}{JOINER}]",
    MARK: rf"[\p{{M}}\p{{Emoji_Modifier}}{JOINER}]",
    UNSPACED: UNSPACED_CHARACTER,
    EMOJI: r"[\p{Extended_Pictographic}--\p{L}]",
    FLAG: r"\p{Regional_Indicator}",
    FINAL: r"[\p{Sentence_Terminal}…]",
    CLOSING: r"[\p{Pe}\p{Pf}\p{Pi}\"']",
    PAIRED: r"[[\p{Ps}\p{Pe}\p{Quotation_Mark}]--['’]]",
    HYPHEN: r"[\-\u2010\u2011]",
    APOSTROPHE: "['’]",
    TITLE: r"\p{Lt}",
}
_TESTS: dict[int, Callable[[str], object]] = {
    **{kind: regex.compile(pattern, regex.VERSION1).match for kind, pattern in _CLASSES.items()},
    UPPER: str.isupper,
    LOWER: str.islower,
    ALPHA: str.isalpha,
    DIGIT: str.isdigit,
    DECIMAL: str.isdecimal,
    ALNUM: str.isalnum,
}

_KINDS = np.zeros(_NO_CHARACTER, np.int32)
# Of each character that `kinds_of` has seen. One whose title case is several characters has none.
LOWERS, TITLES = np.zeros_like(_KINDS), np.zeros_like(_KINDS)


def kinds_of(characters: Ids) -> Ids:
    """For each character, the sum of its properties."""
    kinds = np.empty(len(characters), np.int32)
    if _look_up(_KINDS, characters, kinds):
        return kinds
    for code in np.flatnonzero(np.bincount(characters[kinds == 0])).tolist():
        character, title = chr(code), chr(code).title()
        LOWERS[code] = ord(character.lower()[0])
        TITLES[code] = ord(title) if len(title) == 1 else _NO_CHARACTER
        # This comes last, since another thread then takes the character as entered.
        _KINDS[code] = _KNOWN + sum(kind for kind, has in _TESTS.items() if has(character))
    return kinds_of(characters)


@kernel
def _look_up(table: Ids, characters: Ids, kinds: Ids) -> bool:
    """Whether all the characters have been entered."""
    common = _KNOWN
    for at in range(len(characters)):
        kinds[at] = table[np.uint32(characters[at])]
        common &= kinds[at]
    return common != 0


@helper
def shape_of(character: int, kind: int) -> int:
    """As `shapes.shape` of one character."""
    if kind & (UPPER | ALPHA):
        return 88 if kind & UPPER else 120  # X or x
    return 100 if kind & DIGIT else character  # d
