"""A text with one spelling for each digit, dash and space, and with nothing that is not seen."""

import re
from collections.abc import Iterator
from functools import cache
from unicodedata import category, decimal, normalize

import numpy as np
import regex

from nerclust.documents.scripts import INVISIBLE_CHARACTER
from nerclust.documents.span import Span
from nerclust.documents.strings import code_points, text_of
from nerclust.tokenization.markup import HIDDEN
from nerclust.tokenization.tidy import COVERED

_UNSEEN = regex.compile(rf"{INVISIBLE_CHARACTER}|[\u200c\u200d\ufe0f\u20e3]", regex.VERSION1)
_LONG_VOWEL = re.compile(r"[ーｰ](?<=\d.)(?=\d)")  # Japanese keyboards give it for a dash.
_PART = re.compile(r"\S(?:[^\t\n\r\f\u2028\u2029]*\S)?")
_DROPPED, _SPACE = -1, ord(" ")


class Bare:
    """One of a text's views as the built-in patterns read it, with the way back to the text.

    >>> bare = Bare("<b>०७</b>—3\\u200b1", "   ०७    —3\\u200b1")
    >>> bare.text, [(part.start, part.end) for part in bare.parts(Span(0, 5, "PHONE"))]
    ('07-31', [(3, 5), (9, 13)])
    """

    def __init__(self, text: str, view: str) -> None:
        written, shown = code_points(text), code_points(_LONG_VOWEL.sub("-", view))
        is_escape = np.append(shown[1:] == ord(COVERED), False)
        is_markup = (shown == _SPACE) & (written != _SPACE) & ~is_escape
        plain, unusual = shown.astype(np.int32), shown > 127
        codes, numbers = np.unique(shown[unusual], return_inverse=True)
        plain[unusual] = np.array(list(map(_plain, codes.tolist())), np.int32)[numbers]
        # Where one tag follows another, as between two fields, a space stays.
        is_seam = (written == ord("<")) & (np.roll(written, 1) == ord(">"))
        self._places = np.flatnonzero((plain != _DROPPED) & (is_seam | ~is_markup))
        self.text = text_of(plain[self._places])
        unmended = np.where(shown == ord(HIDDEN), written, shown)
        self._lines = text_of(np.where(is_markup, np.int32(ord("\n")), unmended))

    def parts(self, span: Span) -> Iterator[Span]:
        """The span in the text itself, in parts that leave out markup, tabs and line breaks."""
        start, end = int(self._places[span.start]), int(self._places[span.end - 1]) + 1
        while self._lines.startswith(COVERED, end):
            end += 1
        for part in _PART.finditer(self._lines, start, end):
            if any(map(str.isalnum, part[0])):
                yield Span(*part.span(), span.type)


@cache
def _plain(code: int) -> int:
    character = chr(code)
    if _UNSEEN.match(character):
        return _DROPPED
    if character.isdecimal():
        return ord("0") + decimal(character)
    if category(character) == "Pd" or character in "−⁃˗➖":
        return ord("-")
    if category(character) == "Zs" or "！" <= character <= "～":
        return ord(normalize("NFKC", character))
    return code
