"""Tell a line that was merely wrapped from one that ends an item, as in an address or a list."""

import re
from itertools import pairwise

from nerclust.tokenization.blocks import HEADING

_SHORT = 32  # characters, of an item
_FULL = 0.8  # of the longest line nearby. In a proportional font, full lines differ in length.
_NARROWEST = 16  # characters, of wrapped text
_COLUMN = 24  # characters, of wrapped text that shows itself only by its many full lines
_NEARBY = 6  # lines on each side
_BROKEN = re.compile(r"\w[-\u2010\u2011\xad¬]")
_BULLET = re.compile(r"[+•·▪‣–] ")


def with_lines_settled(text: str) -> str:
    """A wrap becomes a space, and the end of an item that of a paragraph. Other line ends stay.

    >>> with_lines_settled("Es sprach Katharina\\nWinterfeld mit der\\nPresse.")
    'Es sprach Katharina Winterfeld mit der Presse.'
    >>> with_lines_settled("Ida Kern\\nHauptstraße 5")
    'Ida Kern\\u2029Hauptstraße 5'
    """
    if "\r" in text:
        text = re.sub(r"\r(?!\n)", "\n", text)
    if "\n" not in text:
        return text
    lines = text.split("\n")
    bare = [line.strip() for line in lines]
    pairs, lengths = list(pairwise(bare)), list(map(len, bare))
    nearby = [slice(max(at - _NEARBY, 0), at + _NEARBY + 1) for at in range(len(pairs))]
    widths = [max(lengths[around]) for around in nearby]
    is_full = [_is_full(*pair, width) for pair, width in zip(pairs, widths, strict=True)]
    runs_on = [_runs_on(*pair) for pair in pairs]
    parts: list[str] = []
    for at, (line, following) in enumerate(pairs):
        around, end = nearby[at], "\n"
        if HEADING in lines[at]:
            end = "\u2029"
        elif line and following and not _BROKEN.search(line[-2:]):
            is_column = widths[at] >= _COLUMN and sum(is_full[around]) > _NEARBY + 2
            is_prose = widths[at] >= _NARROWEST and any(runs_on[around])
            is_list = _BULLET.match(following) and (_BULLET.match(line) or line[-1] == ":")
            if is_full[at] and (is_column or is_prose) and not is_list:
                end = " "
            elif _BULLET.match(following) or _ends_item(line, following):
                end = "\u2029"
        parts += lines[at], end
    return "".join([*parts, lines[-1]])


def _is_full(line: str, following: str, width: int) -> bool:
    """Whether the next word would hardly have fitted."""
    return len(line) + 1 + len(following.partition(" ")[0]) > _FULL * width


def _runs_on(line: str, following: str) -> bool:
    """Whether a sentence plainly goes on in the next line."""
    if not (following and line[-1:].isalpha() and " " in line):
        return False
    return following[0].islower() or (line.rpartition(" ")[2].islower() and ":" not in following)


def _ends_item(line: str, following: str) -> bool:
    last = line.rpartition(" ")[2]
    is_short = len(line) < _SHORT
    return is_short and following[0].isupper() and last[-1].isalnum() and not last.islower()
