"""Blank out the markup of HTML, Markdown, wikis, forums and terminals. Every offset stays."""

import re

_BLOCKS = (
    "article|blockquote|body|caption|d[dlt]|div|figcaption|footer|h[1-6r]|head|header|html|li|nav"
    "|[ou]l|p|pre|section|t[dhr]|table|title"
)
_INLINE = "a|b|big|br|center|code|em|font|i|small|span|strong|su[bp]|u"
_ATTRIBUTES = r"""(?:\s+[\w:.-]+(?:\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))?)*+\s*/?"""
# `<Anna Berg>` and `<anna@example.org>` are text. So a tag is one of HTML's, or has a value, or is
# one word in lower case, or closes.
_HTML = re.compile(
    r"<(?:!--(?:(?!<!--|-->).)*+-->"
    r"|(?i:(?P<code>script|style)\b[^<>]*>(?:[^<]|<(?!/?(?P=code)))*+</(?P=code)>)"
    r"|(?i:sup)>[\[\d,\] ]{1,12}</(?i:sup)>|[!?](?i:doctype|xml)[^<>]*>"
    rf"|/?(?:(?P<block>(?i:{_BLOCKS}))|(?i:{_INLINE}))(?:(?=[^<>]*=){_ATTRIBUTES}|\s*/?)>"
    rf"|[A-Za-z][\w:-]*(?=[^<>]*=){_ATTRIBUTES}>|[a-z][a-z\d:-]*\s*/?>|/[A-Za-z][\w:-]*>)",
    re.DOTALL,
)
_TARGET = r"""\((?:[^()\[\]\s]|\([^()\s]*\))*+(?:\s+"[^"\[]*")?\)"""
_BRACKETS = re.compile(
    r"\[(?:(?<=\S\[)\d{1,3}\](?!\()|\^\w{1,20}\]"  # footnotes
    r"|/?(?i:[biu]|url|quote|color|size)(?:=[^\[\]]*)?\](?![(\[])"
    r"|\[(?:[^\[\]|]*\|)?(?P<wiki>[^\[\]|]+)\]\]"
    rf"|(?P<text>[^\[\]]*)\](?:{_TARGET}|\[[\w -]*\]))"
)
_IMAGE = re.compile(r"!(?=\[[^\[\]]*\]\()")
_WITHIN = r"(?P<text>[^\s*_`~](?:[^\n*`~]|\n(?![ \t\r]*\n)){0,300}?(?<!\s))"
_EMPHASIS = re.compile(
    rf"[*_`~](?<![\w*`~@#/].)(?:[*_`~]{{0,2}}){_WITHIN}(?:[*`~][*_`~]{{0,2}}|_[*_]{{0,2}}(?!\w))"
)
_LINE_START = re.compile(r"^(?:(?:> ?)+(?=\s|\w)|(?P<block>#{1,6})(?= ))", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")

# Looking for a character is many times as fast as trying a pattern.
_STEPS = (
    ("\x1b", _COLOUR),
    (">#", _LINE_START),
    ("<", _HTML),
    ("[", _IMAGE),
    ("[", _BRACKETS),
    ("*_`~", _EMPHASIS),
)


def without_markup(text: str) -> str:
    """Spaces take the place of markup, and the end of a paragraph that of a block's tag.

    >>> without_markup("in [Ulm](/ulm) und <b>Bonn</b>")
    'in  Ulm        und    Bonn    '
    """
    for signs, pattern in _STEPS:
        if any(sign in text for sign in signs):
            text = pattern.sub(_blanked, text)
    return text


def _blanked(match: re.Match[str]) -> str:
    groups, whole = match.groupdict(), match[0]
    if kept := next((name for name in ("text", "wiki") if groups.get(name)), None):
        return (" " * (match.start(kept) - match.start()) + match[kept]).ljust(len(whole))
    first = "\u2029" if groups.get("block") else "\n" if whole[:3].lower() == "<br" else " "
    return first.ljust(len(whole))
