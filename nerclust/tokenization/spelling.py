"""Signs that are part of a word's spelling, and digits that are part of an emoji's.

No counts overrule these, because the same signs are plain punctuation in most training data.
"""

import numpy as np

from nerclust.compiled.arrays import Ids
from nerclust.compiled.jit import helper, kernel
from nerclust.documents.characters import (
    ALPHA,
    APOSTROPHE,
    EMOJI,
    FLAG,
    HYPHEN,
    LOWER,
    MARK,
    SPACE,
    WORD,
)

_APOSTROPHE, _OKINA, _S, _L = map(ord, "'‘sL")
_AS_EMOJI, _KEYCAP = 0xFE0F, 0x20E3
_MIDDLE_DOTS, _ACCENTS = tuple(map(ord, "·‧")), tuple(map(ord, "´`‘"))
_HYPHENS = 0x5BE, 0x58A  # Hebrew's and Armenian's
_ARMENIAN_MARKS = tuple(map(ord, "՚՛՜՞՟"))
_IOTATED = tuple(map(ord, "яюєїеёіЯЮЄЇЕЁІ"))  # These follow a Ukrainian or Belarusian apostrophe.
_GERESH, _GERSHAYIM = 0x5F3, 0x5F4
_SINGLE, _DOUBLE = tuple(map(ord, "'’")), tuple(map(ord, '"”'))
# No Hebrew word ends in the first five, and the others take a geresh for foreign sounds.
_BEFORE_GERESH = tuple(map(ord, "כמנפצגזץ"))
_LONGEST_ENDING = 3  # letters after gershayim


@kernel
def respell(characters: Ids, kinds: Ids) -> None:
    """Correct the `kinds` by their neighbours. An accent between letters becomes an apostrophe."""
    for at in range(2, len(kinds) - 2):
        kind = kinds[np.uint64(at)]
        if min(kind & (WORD | SPACE), ~kind & MARK):  # one branch, for letters and spaces alike
            continue
        before = kinds[at - 1]
        if kind & MARK:
            base = at - 1 - (characters[at - 1] == _AS_EMOJI)
            if characters[at] == _KEYCAP and not kinds[base] & SPACE:
                kinds[at - 1] = kinds[at] = MARK
                kinds[base] = EMOJI
            elif before & (EMOJI | FLAG | MARK) and not before & WORD:
                kinds[at] = MARK
        elif not kind & (WORD | SPACE) and before & WORD:
            if _is_hebrew_mark(characters, at) or _is_inner_mark(characters, kinds, at):
                kinds[at] = WORD
            elif characters[at] in _HYPHENS:
                kinds[at] = HYPHEN
            elif characters[at] in _ACCENTS and before & kinds[at + 1] & ALPHA:
                characters[at], kinds[at] = _APOSTROPHE, APOSTROPHE


@helper
def _is_inner_mark(characters: Ids, kinds: Ids, at: int) -> bool:
    """As in `Paral·lel`, `Лук'янов` and `Ինչո՞ւ`, or a Hawaiian okina typed as a quote."""
    left, sign, right = characters[at - 1], characters[at], characters[at + 1]
    if not kinds[at - 1] & kinds[at + 1] & ALPHA:
        return False
    if sign in _MIDDLE_DOTS:
        return bool(kinds[at - 1] & kinds[at + 1] & LOWER or left == right == _L)
    if sign == _OKINA:
        return bool(kinds[at + 1] & LOWER and right != _S)
    return sign in _ARMENIAN_MARKS or (sign in _SINGLE and right in _IOTATED)


@helper
def _is_hebrew_mark(characters: Ids, at: int) -> bool:
    """A geresh or gershayim. Typed as quotes, they must be told from the real ones."""
    sign, end = characters[at], at + 1
    if sign in (_GERESH, _GERSHAYIM):
        return True
    if not _is_hebrew(characters[at - 1]):
        return False
    while _is_hebrew(characters[end]):
        end += 1
    if sign in _SINGLE:
        is_lone = not _is_hebrew(characters[at - 2])
        return bool(end > at + 1 or is_lone or characters[at - 1] in _BEFORE_GERESH)
    # A real quote opens after a prefix of one letter, and closes again.
    longest = _LONGEST_ENDING if _is_hebrew(characters[at - 2]) else 1
    return sign in _DOUBLE and 0 < end - at - 1 <= longest and characters[end] not in _DOUBLE


@helper
def _is_hebrew(character: int) -> bool:
    """Whether it is a letter or a vowel point."""
    return 0x5D0 <= character <= 0x5F2 or 0x5B0 <= character <= 0x5BC
