"""Chinese word segmentation, and the comma wall rules of Finch et al. (2011, section 3.2)."""

import logging
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import regex

from nerclust.errors import import_extra

HEAD_TAGS, TAIL_TAGS = {"AD", "CC", "CS", "P", "DT", "PN"}, {"LC"}  # the paper's Table 2
HAN = regex.compile(r"\p{Han}+")

_COMMAS = ",", "，"
# From jieba's tags to the Penn Chinese Treebank's. jieba has one tag for CC and CS.
_PENN = {"d": "AD", "ad": "AD", "df": "AD", "dg": "AD", "c": "CC", "p": "P", "f": "LC"}
_PENN |= {"r": "PN", "rr": "PN", "rg": "PN", "rz": "DT"}


@cache
def _jieba(name: str) -> Any:
    import_extra("jieba", "mt", "Chinese").setLogLevel(logging.WARNING)
    return import_extra(name, "mt", "Chinese")


def segment(text: str) -> str:
    """Put spaces between the words of each stretch of Chinese characters."""
    return HAN.sub(lambda run: f" {' '.join(_jieba('jieba').cut(run[0]))} ", text)


def penn_tag(word: str) -> str:
    """The word's Penn Chinese Treebank tag, or "" if the wall rules do not use its tag."""
    parts = _jieba("jieba.posseg").lcut(word)
    return _PENN.get(parts[0].flag, "") if len(parts) == 1 else ""


def split_positions(words: Sequence[str], tag_at: Callable[[int], str]) -> list[int]:
    """Find the wall positions: after each comma that precedes a head tag or follows a tail tag."""
    return [
        at
        for at in range(2, len(words))
        if words[at - 1] in _COMMAS and (tag_at(at) in HEAD_TAGS or tag_at(at - 2) in TAIL_TAGS)
    ]
