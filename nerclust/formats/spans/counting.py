"""The ways in which tools count characters.

Tools that run in a browser may count an emoji as two UTF-16 units, or CRLF as one character.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from unicodedata import normalize

import regex

from nerclust.documents.span import Span

CODE_POINTS, UTF_16, GRAPHEMES = "code-points", "utf-16", "graphemes"
WITH_BOM = "bom"  # brat counts a byte-order mark, which we do not read as text.
# A text may have been saved again after it was labelled: decomposed, or with LF for CRLF.
COMPOSED, LF_AS_TWO = "nfc", "lf-as-two"

_PAIR = re.compile("\r\n|[\U00010000-\U0010ffff]")
_JOINING = regex.compile(r"[\p{M}\u200d\u1160-\u11ff]")


def is_ambiguous(text: str) -> bool:
    """Whether the countings can differ on this text."""
    return "\r\n" in text or (
        not text.isascii() and bool(_PAIR.search(text) or _JOINING.search(text))
    )


def positions(text: str, counting: str) -> Sequence[int]:
    """For each offset in that counting, the offset in code points. Half an emoji has -1.

    >>> list(positions("🙂 a", UTF_16))
    [0, -1, 1, 2, 3]
    """
    if counting == WITH_BOM:
        return range(-1, len(text) + 1)
    if counting == CODE_POINTS or (counting != LF_AS_TWO and not is_ambiguous(text)):
        return range(len(text) + 1)
    found: list[int] = []
    if counting in (GRAPHEMES, COMPOSED, LF_AS_TWO):
        for letter in regex.finditer(r"\X", text):
            steps = range(_size(letter[0], counting))
            found += [min(letter.start() + step, letter.end()) for step in steps]
        return [*found, len(text)]
    for at, character in enumerate(text):
        if not ("crlf" in counting and text[at - 1 : at + 1] == "\r\n"):
            found += [at, -1] if UTF_16 in counting and character > "\uffff" else [at]
    return [*found, len(text)]


def _size(grapheme: str, counting: str) -> int:
    if counting == COMPOSED:
        return len(normalize("NFC", grapheme))
    if counting == LF_AS_TWO:
        return 2 if grapheme == "\n" else len(grapheme)
    return 1


def located(text: str, spans: Sequence[Span], counting: str) -> list[tuple[int, int]]:
    """The edges in code points of spans that count in that way. An edge outside the text is -1."""
    table = positions(text, counting) if spans else ()

    def position(offset: int) -> int:
        return table[offset] if 0 <= offset < len(table) else -1

    return [(position(span.start), position(span.end)) for span in spans]


def recounted(text: str, spans: Iterable[Span], counting: str) -> list[Span]:
    """Spans of code points, counted in another way. One that cuts a unit takes in all of it."""
    table = positions(text, counting)
    if isinstance(table, range):
        return list(spans)
    unit_at = {position: unit for unit, position in enumerate(table)}

    def unit(position: int, step: int) -> int:
        while position not in unit_at:
            position += step
        return unit_at[position]

    return [replace(span, start=unit(span.start, -1), end=unit(span.end, 1)) for span in spans]
