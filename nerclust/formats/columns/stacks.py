"""Nested entities as several tags in one cell, such as `I-ORG|B-LOC`."""

import re
from collections.abc import Sequence

from nerclust.documents.document import Document
from nerclust.documents.iob import tags_of
from nerclust.documents.span import Span, is_flat, layers
from nerclust.documents.tags import OUTSIDE

_IN_STACK = re.compile(r"\|(?=[BI]-)|[|+,;#] ?(?=[BIMESLU]-\w|O$|O[|+])")


def stacked_tags(document: Document, spans: Sequence[Span]) -> list[str]:
    """A cell for each token. In it, each layer of spans has its own place."""
    if is_flat(spans):
        return tags_of(document, spans)
    cells = zip(*(tags_of(document, layer) for layer in layers(spans)), strict=True)
    return [OUTSIDE if {*cell} == {OUTSIDE} else "|".join(cell) for cell in cells]


def is_stacked(cell: str) -> bool:
    return bool(_IN_STACK.search(cell))


def unstacked(cells: Sequence[str]) -> list[list[str]]:
    """Sort a sentence's tags into layers, each of which reads as ordinary tags.

    >>> unstacked(["B-ORG", "B-LOC|I-ORG", "O"])
    [['B-ORG', 'I-ORG', 'O'], ['O', 'B-LOC', 'O']]
    """
    stacks = [_IN_STACK.split(cell) for cell in cells]
    depth = max(map(len, stacks))
    rows, width = [[OUTSIDE] * depth], 0
    for stack in stacks:
        rows.append(_placed(stack, rows[-1], keep_places=len(stack) == width))
        width = len(stack)
    return [list(layer) for layer in zip(*rows[1:], strict=True)]


def _placed(stack: Sequence[str], before: Sequence[str], keep_places: bool) -> list[str]:
    """A tag that goes on with an entity joins its layer. The others take the layers left over."""
    row, new = [OUTSIDE] * len(before), []
    for place, tag in enumerate(stack):
        open_layers = [
            layer
            for layer, earlier in enumerate(before)
            if row[layer] == OUTSIDE and _goes_on(earlier, tag)
        ]
        if open_layers:
            row[place if keep_places and place in open_layers else open_layers[0]] = tag
        elif tag != OUTSIDE:
            new.append((place, tag))
    for place, tag in new:
        row[place if row[place] == OUTSIDE else row.index(OUTSIDE)] = tag
    return row


def _goes_on(before: str, tag: str) -> bool:
    return before[:1] in "BIM" and tag[:1] in "IMEL" and before[1:] == tag[1:]
