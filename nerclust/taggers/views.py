"""Texts as long as a document's, each of which shows a part of what the document gives away."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

import numpy as np

from nerclust.documents.batch import BETWEEN
from nerclust.documents.strings import code_points, text_of
from nerclust.tokenization.markup import without_markup
from nerclust.tokenization.tidy import COVERED, tidy_characters, tidy_text

_SYNTAX = re.compile(
    r"""</?[\w:-]++|<!--|-->|\x1b\[[\d;?]*+[A-Za-z]"""
    r"""|(?<![\w:-])(?:class|style|rel|target|type|width|height)\s*=\s*(?:"[^"<>]*+"|'[^'<>]*+')"""
    r"""|(?<![\w:-])[\w:-]++(?=\s*=)|[<>"=()\[\]{}|*`~#!]|(?<!\w)'|'(?!\w)"""
)
_ESCAPE = re.compile(
    r"%[0-7][\dA-F]|%[CD][\dA-F]%[89AB][\dA-F]|%E[\dA-F](?:%[89AB][\dA-F]){2}", re.I
)


def views_of(texts: Sequence[str], in_markup: bool) -> list[list[str]]:
    """The texts as a reader sees them and, if that differs and is asked for, with their markup."""
    views = [list(map(tidy_text, texts))]
    if in_markup and (plain := list(map(plain_text, texts))) != views[0]:
        views.append(plain)
    return views


def hidden_text(text: str) -> str:
    """What markup holds and no token covers, such as comments, captions and the targets of links.

    >>> hidden_text('In <img alt="Bad Ems">').split()
    ['Bad', 'Ems']
    """
    if (shown := without_markup(text)) == text:
        return ""
    is_hidden = code_points(shown) != (characters := code_points(text))
    kept = np.where(is_hidden | (characters == ord(" ")), characters, np.int32(ord(BETWEEN)))
    return _SYNTAX.sub(lambda sign: BETWEEN * len(sign[0]), text_of(kept)).replace("_", " ")


def plain_text(text: str) -> str:
    """The text with its markup, and with what an address escapes spelled out.

    >>> plain_text("?q=Ida+K%C3%B6rn").replace(COVERED, "")
    '?q=Ida Körn'
    """
    unescaped = _ESCAPE.sub(lambda code: unquote(code[0]).ljust(len(code[0]), COVERED), text)
    return tidy_characters(re.sub(r"\+(?<=\w.)(?=\w)", " ", unescaped).replace(BETWEEN, " "))
