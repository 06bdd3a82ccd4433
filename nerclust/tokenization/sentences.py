"""Give abbreviations and ordinals their full stop, and end sentences at the other final marks.

Where a sentence has shown only one case so far, the case of the next word says nothing.
"""

from nerclust.compiled.arrays import Ints
from nerclust.compiled.hashing import hashed, with_character
from nerclust.compiled.jit import helper, kernel
from nerclust.documents.characters import (
    ALNUM,
    ALPHA,
    CLOSING,
    DECIMAL,
    DIGIT,
    FINAL,
    LINE,
    LOWER,
    PARAGRAPH,
    SPACE,
    UPPER,
    shape_of,
)
from nerclust.tokenization.scan import Scan, is_listed, presume, weigh, with_word

# Tokens after which a sentence ends before any word in lower case, and before any token at all.
LONG, LONGEST = 250, 300

_CASED = UPPER | LOWER
_BLANK, _COMMA, _DOT, _ZERO, _COLON, _SEMICOLON = map(ord, " ,.0:;")
_ABBREVIATION, _CUE, _WORD = (hashed(f"{name} ").code for name in ("abbreviation", "cue", "word"))
_TITLE, _OPENER = hashed("title ").code, hashed("opener ").code
_FOLDED_ABBREVIATION, _FOLDED_CUE = hashed("folded abbreviation ").code, hashed("folded cue ").code
_FOLDED_WORD, _NUMBER, _SHAPE = (
    hashed(f"{key} ").code for key in ("folded word", "number", "shape")
)
_TRUE, _FALSE, _AFTER, _BEFORE = (
    tuple(hashed(f" {word} ")) for word in ("True", "False", "after", "before")
)


@kernel
def split_sentences(scan: Scan, starts: Ints, ends: Ints, firsts: Ints) -> tuple[int, int]:
    """Rewrite the tokens, fill in each sentence's first, and return the numbers of both."""
    characters, kinds = scan.characters, scan.kinds
    count, sentences, position, cases, ended = 0, 0, 0, 0, False
    for token in range(len(starts)):
        start, end, lines = starts[token], ends[token], 0
        for at in range(position, start):
            lines += 2 if kinds[at] & PARAGRAPH else kinds[at] & LINE != 0
        touches, length = start == position, count - firsts[max(sentences - 1, 0)]
        position, is_dot = end, characters[start] == _DOT and end == start + 1
        is_final = kinds[start] & kinds[end - 1] & FINAL != 0
        if is_dot and touches and kinds[start - 1] & ALNUM:
            before = count - 2 if length > 1 else count - 1
            previous = starts[before], ends[before] if length > 1 else starts[before]
            is_caseless = cases == LOWER or (cases == UPPER and length > 2)
            is_kept, is_final = _judged(scan, previous, starts[count - 1], start, is_caseless)
            if is_kept:
                ends[count - 1], ended = end, is_final and length > 1
                continue
        closes = ended and touches and kinds[start] & CLOSING != 0
        is_lower = kinds[start] & LOWER != 0
        goes_on = closes or characters[start] in (_COMMA, _SEMICOLON, _COLON)
        goes_on |= (is_lower and cases & UPPER != 0) or (touches and kinds[start] & FINAL != 0)
        is_long = length >= (LONG if is_lower else LONGEST)
        if not sentences or lines > 1 or (ended and (lines or not goes_on)) or is_long:
            firsts[sentences], sentences, cases = count, sentences + 1, 0
        starts[count], ends[count], count = start, end, count + 1
        ended = closes or is_final
        for at in range(start, end if cases != _CASED else start):
            cases |= kinds[at] & _CASED
    return count, sentences


@helper
def _judged(
    scan: Scan, before: tuple[int, int], start: int, dot: int, caseless: bool
) -> tuple[bool, bool]:
    """Whether a full stop is part of its word, as by `learned.dot_keys`, and whether it is final.

    Counts may part an abbreviation from its stop, but that says nothing about the sentence.
    The next line is not looked at, so that a pipe can be answered.
    """
    characters, kinds, after = scan.characters, scan.kinds, dot + 1
    while kinds[after] & (SPACE | LINE | PARAGRAPH) == SPACE:
        after += 1
    stop = after + (not kinds[after] & SPACE)
    while kinds[after] & kinds[stop] & ALPHA:
        stop += 1
    length, common = dot - start, kinds[start]
    for at in range(start, dot):
        common &= kinds[at]

    opens = kinds[after] & UPPER != 0 and is_listed(scan, _OPENER, after, stop, True)
    follows_dot = before[0] < before[1] and characters[before[1] - 1] == _DOT
    is_capital = length == 1 and common & kinds[after] & UPPER != 0  # before another
    is_last_letter = is_capital and opens and not follows_dot
    ruled = is_listed(
        scan, _FOLDED_ABBREVIATION if caseless else _ABBREVIATION, start, dot, caseless
    )
    if (kinds[after] & LOWER and not caseless) or characters[after] in (_COMMA, _SEMICOLON):
        ruled |= kinds[start] & DIGIT != 0 or length <= 4
    elif after < stop and common & DECIMAL:
        cue = _FOLDED_CUE if caseless else _CUE
        is_cued = is_listed(scan, cue, *before, True) or is_listed(scan, cue, after, stop, caseless)
        ruled = length <= 3 and is_cued
    elif after < stop:
        ruled |= length == 1 and common & _CASED != 0 and not is_last_letter

    presume(scan, int(ruled))
    if common & DECIMAL:
        key = with_character(_NUMBER, _ZERO + min(length, 4))
    else:
        key = with_character(_with_shape(_SHAPE, scan, start, dot), _BLANK)
        key = with_character(key, _ZERO + min(length, 7))
    if not caseless:
        ruling = _joined(key, _TRUE if ruled else _FALSE)
        weigh(scan, _with_shape(ruling, scan, after, min(after + 1, stop)))
    if common & DECIMAL:
        weigh(scan, with_word(_joined(key, _AFTER), scan, *before, True))
        weigh(scan, with_word(_joined(key, _BEFORE), scan, after, stop, False))
    elif not is_capital:  # All initials are alike, whatever a few of each letter did.
        weigh(scan, with_word(_FOLDED_WORD if caseless else _WORD, scan, start, dot, caseless))
    if scan.shares[1] > scan.shares[0]:
        return True, is_last_letter
    goes_on = (after < stop and (is_capital or not opens)) or is_listed(
        scan, _TITLE, start, dot, True
    )
    return False, not (ruled and goes_on)


@helper
def _joined(code: int, text: tuple[int, ...]) -> int:
    return code * text[1] + text[0]


@helper
def _with_shape(code: int, scan: Scan, start: int, end: int) -> int:
    last, repeats = -1, 0
    for at in range(start, end):
        shape = shape_of(scan.characters[at], scan.kinds[at])
        last, repeats = shape, repeats + 1 if shape == last else 1
        code = with_character(code, shape) if repeats <= 2 else code
    return code
