"""Score links against gold links (Och and Ney 2003)."""

import os
import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from nerclust.errors import DataError, UsageError, excerpt, log
from nerclust.io.files import StrPath, read_lines
from nerclust.text.bitext import Bitext

Link = tuple[int, int]

_LINES_WITH_A_ZERO = 5  # Among so many pairs, some first word has a link.
_LINK = re.compile(r"([0-9]{1,9})([-pP?])([0-9]{1,9})")


class GoldLine(NamedTuple):
    sure: set[Link]
    possible: set[Link]  # includes the sure ones


@dataclass(frozen=True)
class LinkScores:
    """Scores in percent. Precision is against the possible links, and recall against the sure."""

    precision: float
    recall: float
    aer: float
    lines: int


def read_gold(path: StrPath, base: int, encoding: str) -> list[GoldLine]:
    """Sure links are `i-j` and possible ones `ipj` or `i?j`, counted from `base`."""
    if base not in (0, 1):
        raise UsageError(f"--gold-base must be 0 or 1, not {base}")
    name, gold = os.fspath(path), []
    for number, line in enumerate(read_lines(path, encoding), 1):
        gold.append(GoldLine(set(), set()))
        for text in line.split():
            if not (match := _LINK.fullmatch(text)):
                raise DataError(
                    f"{name}:{number}: {excerpt(text)} is not a link such as 0-1 or 0p1"
                )
            link = int(match[1]) - base, int(match[3]) - base
            if min(link) < 0:
                raise DataError(f"{name}:{number}: {text} counts from 0; leave out --gold-base 1")
            gold[-1].possible.add(link)
            if match[2] == "-":
                gold[-1].sure.add(link)
    if not any(line.sure for line in gold):
        raise DataError(f"{name}: the file has no sure links")
    linked = [line.possible for line in gold if line.possible]
    if not base and all(map(min, chain(*linked))):
        doubt = f"{name}: no link has position 0; if they count from 1, add --gold-base 1"
        if len(linked) >= _LINES_WITH_A_ZERO:
            raise DataError(doubt)
        log.warning(doubt)
    return gold


def check_line_count(path: StrPath, gold: list[GoldLine], name: str, lines: int) -> None:
    if not gold[-1].possible and len(gold) != lines:
        raise DataError(
            f"{path}:{len(gold)}: the last line is empty, which would shift the others against "
            f"the end of {name}; remove it"
        )
    if len(gold) > lines:
        raise DataError(f"{path} has {len(gold)} lines, more than the {lines} of {name}")


def check_positions(path: StrPath, gold: list[GoldLine], bitext: Bitext) -> None:
    """Warn of out-of-range gold links. If over a tenth of lines have one, raise a `DataError`.

    Gold sets contain a few mistakes, but that many mean that the files do not match.
    """
    lengths = (side.sentences.lengths()[-len(gold) :] for side in (bitext.left, bitext.right))
    faults = [
        f"{path}:{number}: a link lies outside its pair of {rows} and {columns} tokens"
        for number, (line, rows, columns) in enumerate(zip(gold, *lengths, strict=True), 1)
        if any(i >= rows or j >= columns for i, j in line.possible)
    ]
    if 10 * len(faults) > len(gold):
        raise DataError(
            f"{faults[0]}. Gold pairs must end the text; are the links swapped, or is "
            "--gold-base 1 needed?"
        )
    if faults:
        log.warning(f"{faults[0]}, and counts as missed ({len(faults)} such lines)")


def score_last_lines(gold: list[GoldLine], lines: Iterable[list[Link]]) -> LinkScores:
    """Score the last `len(gold)` of `lines`. There must be at least that many."""
    pairs = [(g, {*found}) for g, found in zip(gold, deque(lines, len(gold)), strict=True)]
    proposed, sure = sum(len(found) for _, found in pairs), sum(len(g.sure) for g in gold)
    sure_hits = sum(len(found & g.sure) for g, found in pairs)
    hits = sum(len(found & g.possible) for g, found in pairs)
    aer = 100 * (1 - (hits + sure_hits) / (proposed + sure))
    return LinkScores(100 * hits / max(proposed, 1), 100 * sure_hits / sure, aer, len(gold))
