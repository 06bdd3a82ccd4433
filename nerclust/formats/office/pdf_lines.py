"""Make lines of a page's glyphs, and put the lines in reading order.

Places are in points, in the frame of their text: x runs along the baseline, and y runs up.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from statistics import median, median_low
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.spatial import KDTree

from nerclust.formats.office.editable import BREAK

UNKNOWN = "\ufffd"  # the text of a glyph that has no usable Unicode value

# All in ems. A gap may be wider between glyphs that were drawn one after the other.
_SPACE, _GAP, _GAP_IN_TURN, _GAP_AFTER_SPACE, _OVERLAP = 0.13, 0.6, 1.5, 3, 0.8
_SAME_ROW, _NEXT_ROW, _PROSE = 0.5, 3, 14
_LETTER = r"[\p{bc=R}\p{bc=AL}]"
RIGHT_TO_LEFT = regex.compile(_LETTER)
_LEFT_TO_RIGHT = regex.compile(r"\p{bc=L}")
_TURNED = regex.compile(rf"{_LETTER}(?:\P{{bc=L}}*{_LETTER})?")
_UNTURNED = regex.compile(rf"\p{{bc=L}}(?:[^{_LETTER[1:-1]}]*[\p{{bc=L}}\d])?|\d(?:[.,:/-]?\d)*")
_NUMBER = regex.compile(r"\d(?:[.,:/-]?\d)*")
_ACCENTS = {accent: normalize("NFKD", accent)[1] for accent in "´˜¯˘˙¨˚˝¸˛"}
_ACCENTS |= {"`": "\u0300", "ˆ": "\u0302", "ˇ": "\u030c"}
_MARKS = regex.compile(r"\p{Mn}+")
_UNSPACED = regex.compile(r"[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{Line_Break=SA}]")
_ENDED = re.compile(r"(?<!\b\w)(?<!\b[A-Z]\w)[.!?:。！？][\"'”“’»)]*$")


class Glyph(NamedTuple):
    text: str
    left: float
    bottom: float
    right: float
    top: float
    baseline: float
    size: float
    angle: int  # of the baseline on the page, in degrees
    owner: int  # the number of the object that draws it
    number: int  # in the order of drawing

    def grown(self, box: Sequence[float]) -> "Glyph":
        left, bottom = map(min, self[1:3], box[:2])
        right, top = map(max, self[3:5], box[2:])
        return self._replace(left=left, bottom=bottom, right=right, top=top)


@dataclass(slots=True, eq=False)
class Line:
    """Text in the order of reading, with a row (left, bottom, right, top) for each character."""

    text: str
    boxes: NDArray[np.float32]
    left: float
    right: float
    baseline: float
    size: float
    angle: int
    number: int
    is_full: bool = False  # The next word had no room.
    is_spaced: bool = False  # It is further from the line above than lines are in a paragraph.


def lines_of(glyphs: Iterable[Glyph]) -> list[Line]:
    """The lines in reading order. The direction that most of the text has comes first."""
    by_angle = defaultdict[int, list[Glyph]](list)
    for glyph in glyphs:
        by_angle[glyph.angle].append(glyph)
    lines = list[Line]()
    for alike in sorted(by_angle.values(), key=len, reverse=True):
        is_turned = _is_turned("".join(glyph.text[0] for glyph in alike))
        rows = _rows(_with_accents(alike))
        found = (_line(joined, is_turned) for row in rows for joined in _joined(row))
        lines += _in_order(_blocks(filter(None, found)), is_turned)
    _mark_paragraphs(lines)
    return lines


def separator(line: Line, following: Line, on_one_page: bool) -> str:
    """What stands between two lines: a space for a wrap, and `BREAK` after a paragraph."""
    if line.angle != following.angle or not 0.8 < line.size / following.size < 1.25:
        return BREAK
    if on_one_page and abs(line.baseline - following.baseline) < _SAME_ROW * line.size:
        return "\t"
    if on_one_page and _is_below(line, following):
        if following.is_spaced:
            return BREAK
    elif _ENDED.search(line.text) or (
        on_one_page and following.baseline < line.baseline and not line.is_full
    ):
        return BREAK
    if not line.is_full or line.text[-1] in "-\u2010\u2011\xad¬":
        return "\n"
    return "" if _UNSPACED.match(line.text[-1]) and _UNSPACED.match(following.text) else " "


def _is_turned(text: str) -> bool:
    turned = len(RIGHT_TO_LEFT.findall(text))
    return turned > 0 and turned >= len(_LEFT_TO_RIGHT.findall(text))


def _rows(glyphs: Sequence[Glyph]) -> Iterator[list[list[Glyph]]]:
    """For each baseline, the runs of glyphs that one object draws with no wide gap."""
    runs = list[list[Glyph]]()
    for glyph in sorted(glyphs, key=lambda glyph: (glyph.owner, glyph.left, -len(glyph.text))):
        last = runs[-1][-1] if runs else None
        if not last or last.owner != glyph.owner or glyph.left - last.right > _GAP * glyph.size:
            runs.append([])
        runs[-1].append(glyph)
    row = list[list[Glyph]]()
    for one in sorted(runs, key=lambda run: -run[0].baseline):
        if row and (first := row[0][0]).baseline - one[0].baseline > _SAME_ROW * min(
            max(first.size, one[0].size), 1.5 * min(first.size, one[0].size)
        ):
            yield row
            row = []
        row.append(one)
    yield row


def _joined(row: list[list[Glyph]]) -> list[list[Glyph]]:
    """The lines of a row. Text that is written over other text, as in a form, stays apart."""
    lines = list[list[Glyph]]()
    for run in sorted(row, key=lambda run: run[0].left):
        for line in reversed(lines[-3:]):
            last, widest = line[-1], _GAP
            if abs(run[0].number - last.number) <= 2 or run[0].owner == last.owner:
                widest = _GAP_AFTER_SPACE if last.text == " " else _GAP_IN_TURN
            if -_OVERLAP < (run[0].left - last.right) / max(last.size, run[0].size) < widest:
                line += run
                break
        else:
            lines.append(run)
    return lines


def _line(glyphs: list[Glyph], on_turned_page: bool) -> Line | None:
    inked = [glyph for glyph in glyphs if glyph.text != " "]
    if not inked:
        return None
    size = median_low(glyph.size for glyph in inked)
    baseline = median_low(glyph.baseline for glyph in inked)
    shown = _spaced(glyphs, baseline, size)
    if RIGHT_TO_LEFT.search(seen := "".join(glyph.text[0] for glyph in shown)):
        shown = [shown[at] for at in _reading_order(seen, on_turned_page or _is_turned(seen))]
    boxes = np.array([glyph[1:5] for glyph in shown for _ in glyph.text], np.float32)
    left, right = float(boxes[:, 0].min()), float(boxes[:, 2].max())
    text, first = "".join(glyph.text for glyph in shown), min(glyph.number for glyph in inked)
    return Line(text, boxes, left, right, baseline, size, inked[0].angle, first)


def _with_accents(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """An accent that is a glyph of its own becomes part of the letter that it stands over."""
    accents = [one for one in glyphs if one.text in _ACCENTS or _MARKS.fullmatch(one.text)]
    apart = set(accents)
    others = [one for one in glyphs if one not in apart]
    letters = [at for at, one in enumerate(others) if one.text != " "]
    if not (accents and letters):
        return list(glyphs)
    tree = KDTree([_middle(others[at]) for at in letters])
    nearest = tree.query([*map(_middle, accents)], range(1, min(len(letters), 4) + 1))[1]
    for accent, near in zip(accents, nearest, strict=True):
        distance, _, at = min(
            (_distance(accent, base), abs(accent.number - base.number - 0.4), letters[one])
            for one in near
            for base in [others[letters[one]]]
        )
        if distance > (0 if accent.text in _ACCENTS else accent.size):
            others.append(accent)
        else:
            text = others[at].text.replace("ı", "i") + _ACCENTS.get(accent.text, accent.text)
            others[at] = others[at].grown(accent[1:5])._replace(text=normalize("NFC", text))
    return others


def _middle(glyph: Glyph) -> tuple[float, float]:
    return (glyph.left + glyph.right) / 2, glyph.baseline


def _distance(accent: Glyph, base: Glyph) -> float:
    x, y = _middle(accent)
    return round(max(base.left - x, x - base.right, abs(y - base.baseline) - 0.6 * base.size, 0), 1)


def _spaced(glyphs: Sequence[Glyph], baseline: float, size: float) -> list[Glyph]:
    """With one space in each gap, but none between the letters of a word that is spaced out."""
    inked = [(at, glyph) for at, glyph in enumerate(glyphs) if glyph.text != " "]
    gaps = [after.left - before.right for (_, before), (_, after) in pairwise(inked)]
    usual = min(max(median_low(gaps), 0), _GAP * size) if len(gaps) > 3 else 0
    shown = [inked[0][1]]
    for gap, ((last, before), (at, after)) in zip(gaps, pairwise(inked), strict=True):
        is_note = after.text.isdigit() and after.baseline - before.baseline > 0.2 * size
        if gap > usual + _SPACE * size or (at > last + 1 and gap > -_SPACE * size) or is_note:
            left, right = before.right, max(after.left, before.right)
            shown.append(Glyph(" ", left, baseline, right, baseline, baseline, size, 0, 0, 0))
        shown.append(after)
    return shown


def _reading_order(seen: str, is_turned: bool) -> list[int]:
    """The order in which characters are read, which are given from left to right.

    >>> _reading_order("12 בא", True)
    [4, 3, 2, 0, 1]
    """
    order = list(range(len(seen)))
    for pattern in [_UNTURNED] if is_turned else [_TURNED, _NUMBER]:
        for found in pattern.finditer("".join(seen[at] for at in order)):
            start, end = found.span()
            if is_turned or pattern is _TURNED or order[start] > order[end - 1]:
                order[start:end] = reversed(order[start:end])
    return order[::-1] if is_turned else order


def _is_below(line: Line, following: Line) -> bool:
    overlaps = following.left < line.right and line.left < following.right
    return overlaps and 0 < line.baseline - following.baseline < _NEXT_ROW * line.size


def _blocks(lines: Iterable[Line]) -> list[list[Line]]:
    """Lines that were drawn one after the other, each below the last: a column, or a cell."""
    blocks = list[list[Line]]()
    for line in sorted(lines, key=attrgetter("number")):
        if not (blocks and _is_below(blocks[-1][-1], line)):
            blocks.append([])
        blocks[-1].append(line)
    return blocks


def _in_order(blocks: list[list[Line]], is_turned: bool) -> Iterator[Line]:
    """Cut the page again and again: between columns of prose, or else at its widest gaps."""
    waiting = [blocks] if blocks else []
    while waiting:
        blocks = waiting.pop()
        across = [(min(x.left for x in one), max(x.right for x in one)) for one in blocks]
        down = [(-one[0].baseline - one[0].size / 2, -one[-1].baseline) for one in blocks]
        columns, rows = _cut(blocks, across), _cut(blocks, down)
        if len(columns) > 1 and (len(rows) == 1 or all(map(_is_prose, columns))):
            waiting += columns if is_turned else reversed(columns)
        elif len(rows) > 1:
            waiting += reversed(rows)
        else:
            yield from (line for one in sorted(blocks, key=lambda b: b[0].number) for line in one)


def _cut(blocks: list[list[Line]], extents: list[tuple[float, float]]) -> list[list[list[Line]]]:
    order = sorted(range(len(blocks)), key=extents.__getitem__)
    starts, ends = np.array(extents)[order].T
    gaps = starts[1:] - np.maximum.accumulate(ends)[:-1]
    cuts = np.flatnonzero(gaps > 0.8 * gaps.max(initial=0)) + 1
    return [[blocks[at] for at in part] for part in np.split(order, cuts)]


def _is_prose(blocks: list[list[Line]]) -> bool:
    lengths = [len(line.text) for block in blocks for line in block]
    return len(lengths) > 1 and median(lengths) >= 18


def _mark_paragraphs(lines: Sequence[Line]) -> None:
    stacked = [(a, b) for a, b in pairwise(lines) if _is_below(a, b)]
    steps = [(a.baseline - b.baseline) / a.size for a, b in stacked]
    for at, (_, line) in enumerate(stacked):
        line.is_spaced = steps[at] > 1.25 * max(min(steps[max(at - 2, 0) : at + 3]), 1.1)
    for at, line in enumerate(lines):
        near = [x for x in lines[max(at - 4, 0) : at + 5] if x.left <= line.right]
        near = [x for x in near if x.right >= line.left] or [line]
        width = max(x.right for x in near) - min(x.left for x in near)
        word = lines[at + 1].text.partition(" ")[0] if at + 1 < len(lines) else "following"
        letters = 4 if _UNSPACED.match(word) else len(word)
        room = width - (line.right - line.left)
        line.is_full = width > _PROSE * line.size and room < (letters + 2) * 0.55 * line.size
