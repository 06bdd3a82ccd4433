"""Texts as long as a document's, each of which shows a part of what the document gives away."""

import re
from collections.abc import Sequence

import numpy as np

from nerclust.documents.batch import BETWEEN
from nerclust.documents.strings import code_points, text_of
from nerclust.tokenization.markup import HIDDEN, without_markup
from nerclust.tokenization.tidy import COVERED, tidy_characters, tidy_text

_SYNTAX = re.compile(
    rf"(?![ {BETWEEN}])(?:"  # Nearly all of a long text is blank.
    r"""</?[\w:-]++|<!--|-->|mailto:|\x1b\[[\d;?]*+[A-Za-z]"""
    r"""|(?<![\w:-])(?:class|style|rel|target|type|width|height)\s*=\s*(?:"[^"<>]*+"|'[^'<>]*+')"""
    r"""|(?<![\w:-])[\w:-]++(?=\s*=)|[<>"=()\[\]{}|*`~#!]|(?<!\w)'|'(?!\w))"""
)
_BYTE = r"(?:%|(?:=\r?\n)?=|\\x)"  # in an address, in quoted-printable mail, in a program's string
_NEXT = rf"{_BYTE}[89AB][\dA-F]"
_ESCAPE = re.compile(
    rf"(?=[%=\\])(?:{_BYTE}(?:[CD][\dA-F]{_NEXT}|E[\dA-F]{_NEXT}{_NEXT}|(?-i:[C-F][\dA-F]))"
    r"|%[0-7][\dA-F]|\\x[C-F][\dA-F]|=20(?=[^\W\d]|=)|=\r?\n(?=\w)"
    r"|\\{1,2}u[\dA-F]{4}|(?-i:\\[nrt]))",
    re.IGNORECASE,
)
_MAY_ESCAPE = re.compile(r"[%=\\][\w\r\n]")  # which is many times as quick to look for
_TAGS_IN_WORD = re.compile(
    r"(?=<)(?<=[\w;])(?:</?(?:a|[bisu]|em|font|ins|del|mark|small|span|strong|o:p|w:[rt]\w*+)\b[^<>]*+>"
    r"|<!--[^<>]*+>|<!\[CDATA\[|\]\]>)++(?=[\w&])",
    re.IGNORECASE,
)
_HIDES_LETTER = re.compile(
    r"[=%\\](?:(?<=[=%])[C-F][\dA-F]|(?<=\\)(?:u[\dA-Fa-f]{4}|x[c-fC-F])|(?<=\w=)\r?\n\w)"
)
_ESCAPED_LINE = re.compile(rf"(?m)^(?=.*?{_HIDES_LETTER.pattern})(?:.*=\r?\n)*+.*")


def views_of(texts: Sequence[str], in_markup: bool) -> list[list[str]]:
    """The texts as a reader sees them and, if that differs and is asked for, with their markup."""
    views = [list(map(tidy_text, texts))]
    if in_markup and (plain := list(map(plain_text, texts))) != views[0]:
        views.append(plain)
    if in_markup and any("<" in text and _TAGS_IN_WORD.search(text) for text in texts):
        joined = (_TAGS_IN_WORD.sub(lambda tags: HIDDEN * len(tags[0]), text) for text in texts)
        views.append(list(map(tidy_text, joined)))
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


def escaped_lines(text: str) -> str:
    """The lines in which escapes hide letters, as `plain_text`. The others are blank.

    >>> escaped_lines("Hi\\nK=C3=B6rn").replace(COVERED, "").split()
    ['Körn']
    """
    if not _HIDES_LETTER.search(text):
        return ""
    pieces, done = list[str](), 0
    for line in _ESCAPED_LINE.finditer(text):
        pieces += "\n" * (line.start() - done), plain_text(line[0])
        done = line.end()
    return "".join(pieces)


def plain_text(text: str) -> str:
    """The text with its markup, and with the escapes of addresses, mail and JSON spelled out.

    >>> plain_text("?q=Ida+K%C3%B6rn").replace(COVERED, "")
    '?q=Ida Körn'
    """
    if _MAY_ESCAPE.search(text):
        text = _ESCAPE.sub(lambda code: _unescaped(code[0]).ljust(len(code[0]), COVERED), text)
    return tidy_characters(re.sub(r"\+(?<=\w.)(?=\w)", " ", text).replace(BETWEEN, " "))


def _unescaped(escape: str) -> str:
    codes = re.findall(r"[\dA-Fa-f]{2,4}", escape)
    if not codes:
        return "" if escape[0] == "=" else " "
    if len(codes) == 1:  # a code point, or a byte of Latin-1
        character = chr(int(codes[0], 16))
    else:
        character = bytes.fromhex("".join(codes)).decode(errors="replace")
    return character if character.isprintable() else " "
