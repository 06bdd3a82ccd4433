"""Cut text into pieces, which are runs of letters or single signs, and join those that stick.

Hyphenated words, numbers and addresses stay whole, as in the German NER corpora, unless the counts
say otherwise. A word's final full stop is left to sentences.py.
"""

import numpy as np

from nerclust.compiled.arrays import Ints
from nerclust.compiled.hashing import hashed, with_character, with_text
from nerclust.compiled.jit import helper, kernel
from nerclust.documents.characters import (
    ALPHA,
    APOSTROPHE,
    DIGIT,
    EMOJI,
    FLAG,
    HYPHEN,
    LOWER,
    MARK,
    PAIRED,
    SPACE,
    UNSPACED,
    UPPER,
    WORD,
    shape_of,
)
from nerclust.tokenization.rules import LEFT, RIGHT
from nerclust.tokenization.scan import Scan, is_listed, presume, weigh, with_word

_BOTH = LEFT + RIGHT

_TAB, _BLANK, _QUOTE, _HASH, _AND, _PLUS, _COMMA, _DASH, _DOT, _SLASH = map(ord, '\t "#&+,-./')
_COLON, _LESS, _EQUALS, _GREATER, _AT, _LOW_LINE, _ZWJ = map(ord, ":<=>@_\u200d")
_HTTP, _HTTPS, _WWW = (hashed(word).code for word in ("http", "https", "www"))
_CLITIC, _ELISION, _DOMAIN = (hashed(f"{rule} ").code for rule in ("clitic", "elision", "domain"))
_ANY_CLITIC, _CUT_OFF = hashed("clitic *").code, hashed("cut-off").code
_ANY_CASE, _ANY_CASE_POWER = hashed("\tany case")
_LONGEST_MAILBOX, _LONGEST_ENDING = 64, 4


@kernel
def split_words(scan: Scan, starts: Ints, ends: Ints) -> int:
    """Fill in the tokens, and return their number."""
    characters, kinds = scan.characters, scan.kinds
    count, at, before, sticks = 0, 0, 0, False  # `before` is where the piece before `at` begins.
    while at < len(kinds):
        if kinds[np.uint64(at)] & SPACE:
            at, before, sticks = at + 1, at + 1, False
            continue
        end, outcome = _piece_end(scan, at), LEFT * sticks
        if kinds[at] & WORD:
            if not (sticks or kinds[end] & SPACE):
                end = _address_end(scan, at, end)
        elif kinds[at] & UNSPACED:
            outcome = 0
        elif characters[at] == _DOT and end == at + 1 and _is_final_dot(scan, before, at):
            outcome = LEFT * _ends_initials(scan, starts[count - 1], at)
        elif before < at or not kinds[end] & SPACE:
            after = end if kinds[end] & SPACE else _piece_end(scan, end)
            first = characters[starts[count - 1]] if before < at else _BLANK
            outcome |= _ruled(scan, before, at, end, after, first)
            outcome = _learned(scan, before, at, end, after, outcome)
            if kinds[at] & PAIRED:  # Brackets and quotes are never part of a word.
                outcome &= LEFT * (not kinds[at - 1] & WORD) + RIGHT * (not kinds[end] & WORD)
        if not (outcome & LEFT and before < at) or kinds[before] & UNSPACED:
            starts[count], count = at, count + 1
        ends[count - 1], before, at, sticks = end, at, end, outcome & RIGHT != 0
    return count


@helper
def _piece_end(scan: Scan, start: int) -> int:
    characters, kinds, end = scan.characters, scan.kinds, start + 1
    if kinds[start] & WORD:
        while kinds[np.uint64(end)] & WORD:
            end += 1
    elif characters[start] in (_DOT, _DASH) and characters[end] == characters[start]:
        while characters[end] == characters[start]:
            end += 1
    else:
        end += kinds[start] & kinds[end] & FLAG != 0
        while kinds[end] & MARK or (kinds[end] & EMOJI and characters[end - 1] == _ZWJ):
            end += 1
    return end


@helper
def _address_end(scan: Scan, start: int, end: int) -> int:
    """The end of the web or e-mail address that begins with this word, or else the word's."""
    characters, kinds = scan.characters, scan.kinds
    word, last = with_text(0, characters, start, end), end
    has_slashes = characters[end] == _COLON and characters[end + 1] == characters[end + 2] == _SLASH
    if (word == _WWW and characters[end] == _DOT) or (word in (_HTTP, _HTTPS) and has_slashes):
        at = end
        while not kinds[at] & (SPACE | UNSPACED) and characters[at] not in (
            _LESS,
            _GREATER,
            _QUOTE,
        ):
            at += 1
            last = at if kinds[at - 1] & WORD or characters[at - 1] in (_SLASH, _LOW_LINE) else last
        return last
    at = end
    while at < start + _LONGEST_MAILBOX and (
        kinds[at] & WORD or characters[at] in (_DOT, _PLUS, _DASH, _LOW_LINE)
    ):
        at += 1
    if characters[at] == _AT and kinds[at + 1] & WORD:
        at, dots = at + 1, 0
        while kinds[at] & WORD or (characters[at] in (_DOT, _DASH) and kinds[at + 1] & WORD):
            at, dots = at + 1, dots + (characters[at] == _DOT)
        last = at if dots else last
    return last


@helper
def _is_final_dot(scan: Scan, before: int, at: int) -> bool:
    return before < at and scan.kinds[before] & WORD != 0 and scan.kinds[at + 1] & WORD == 0


@helper
def _ends_initials(scan: Scan, start: int, dot: int) -> bool:
    """Whether the token up to this full stop is like `z.B` or `U.S`."""
    if dot < start + 3 or scan.characters[dot + 1] == _DASH:
        return False
    for at in range(start, dot, 2):
        if not scan.kinds[at] & ALPHA or scan.characters[at + 1] != _DOT:
            return False
    return True


@helper
def _ruled(scan: Scan, before: int, at: int, end: int, after: int, first: int) -> int:
    """The outcome of the sign at `at`, between the pieces from `before` and up to `after`.

    `first` is the first character of the token on its left.
    """
    characters, kinds, sign = scan.characters, scan.kinds, scan.characters[at]
    left, right = kinds[at - 1] if before < at else 0, kinds[end]
    if end > at + 1:
        return 0
    if not left & WORD:
        return RIGHT * (sign in (_AT, _HASH) and right & ALPHA != 0)
    if sign == _LOW_LINE and first in (_AT, _HASH):
        return _BOTH
    if not right & WORD:
        is_loose = kinds[at] & HYPHEN != 0 and (right & SPACE != 0 or characters[end] == _COMMA)
        return LEFT * (is_loose and is_listed(scan, _CUT_OFF, 0, 0, False))
    if kinds[at] & APOSTROPHE:
        if is_listed(scan, _CLITIC, end, after, True) or is_listed(scan, _ANY_CLITIC, 0, 0, False):
            return RIGHT
        return LEFT if is_listed(scan, _ELISION, before, at, True) else _BOTH
    if left & right & DIGIT and sign in (_DOT, _COMMA, _COLON, _SLASH):
        return _BOTH
    if sign == _COLON:  # before a Swedish or Finnish ending, as in `EU:n`
        return _BOTH * (left & UPPER != 0 and right & LOWER != 0 and after - end <= _LONGEST_ENDING)
    if sign == _DOT:
        are_initials = at == before + 1 and after == end + 1 and characters[after] == _DOT
        are_initials &= left & right & ALPHA != 0
        return _BOTH * (are_initials or is_listed(scan, _DOMAIN, end, after, True))
    return _BOTH if kinds[at] & HYPHEN or (sign == _AND and left & right & UPPER) else 0


@helper
def _learned(scan: Scan, before: int, at: int, end: int, after: int, ruled: int) -> int:
    """The likeliest outcome by the keys of `learned.sign_keys`."""
    characters, kinds = scan.characters, scan.kinds
    left = shape_of(characters[at - 1], kinds[at - 1]) if before < at else _BLANK
    right = shape_of(characters[end], kinds[end]) if end < after else _BLANK
    presume(scan, ruled)
    plain = with_character(
        _with_sign(with_character(0, _folded(left)), scan, at, end), _folded(right)
    )
    weigh(scan, plain * _ANY_CASE_POWER + _ANY_CASE)
    begun = _with_sign(with_character(0, left), scan, at, end)
    weigh(scan, with_character(begun, right))
    weigh(scan, with_word(with_character(begun, _EQUALS), scan, end, after, True))
    word = with_word(with_character(0, _EQUALS), scan, before, at, True)
    weigh(scan, with_character(_with_sign(word, scan, at, end), right))
    best = 0
    for outcome in range(4):
        best = outcome if scan.shares[outcome] > scan.shares[best] else best
    return best


@helper
def _with_sign(code: int, scan: Scan, start: int, end: int) -> int:
    return with_character(with_text(with_character(code, _TAB), scan.characters, start, end), _TAB)


@helper
def _folded(shape: int) -> int:
    return 120 if shape == 88 else shape  # x for X
