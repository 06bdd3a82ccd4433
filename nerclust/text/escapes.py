"""Moses's escapes for the signs that its files give a meaning."""

import re

ESCAPES = {"&": "&amp;", "|": "&#124;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;"}
ESCAPES |= {"'": "&apos;", '"': "&quot;"}

_PLAIN = {escape: text for text, escape in ESCAPES.items()}
_ESCAPE = re.compile("|".join(_PLAIN))
_TO_MOSES = str.maketrans(ESCAPES)


def escaped(text: str) -> str:
    return text.translate(_TO_MOSES)


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: _PLAIN[match[0]], text)
