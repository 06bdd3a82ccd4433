"""Blank out the markup of HTML, Markdown, wikis, forums and terminals. Every offset stays.

What is blanked out can hold no entity, so in doubt it is text. No pattern may look far ahead from
many places, as that would take quadratic time.
"""

import re
from collections.abc import Container
from functools import partial

HIDDEN = "\u2060"  # It is invisible, and so does not split a word as a space would.

_BLOCKS = (
    "address|article|aside|blockquote|body|button|caption|d[dlt]|div|figcaption|footer|form|h[1-6r]"
    "|head|header|html|li|main|nav|option|[ou]l|p|pre|section|t[dhr]|table|title"
)
_INLINE = "a|b|big|br|center|code|em|font|i|small|span|strong|su[bp]|u"
_FLAGS = (
    r"allowfullscreen|async|autoplay|checked|controls|data-[\w-]+|defer|disabled|download|hidden"
    "|itemscope|multiple|nowrap|open|readonly|required|selected"
)
_ATTRIBUTE = rf"""(?:\s++(?:[\w:.-]++\s*=\s*(?:"[^"]*+"|'[^']*+'|[^\s<>"']++)|(?:{_FLAGS})\b))"""
# `<Anna Berg>` and `<anna@example.org>` are text. So a tag is one of HTML's, or has attributes, or
# is one word in lower case, or closes, or is closed later.
_HTML = re.compile(
    r"<(?:!--(?:(?!<!--|-->).)*+-->|!\[CDATA\[|[!?](?i:doctype|xml)[^<>]*+>"
    r"|(?i:(?P<code>script|style)\b[^<>]*+>(?:[^<]|<(?!/?(?P=code)))*+</(?P=code)>)"
    r"|(?i:sup)>[\[\d,\] ]{1,12}</(?i:sup)>|(?P<inside>wbr ?/?>)|(?P<menu>/a>(?=<a\s))"
    r"|(?P<line>(?i:br) ?/?>(?![ \t\r]*\n))"
    rf"|/?(?:(?P<block>(?i:{_BLOCKS}))|(?i:{_INLINE})){_ATTRIBUTE}*+\s*+/?>"
    rf"|[A-Za-z][\w:-]*+{_ATTRIBUTE}++\s*+/?>|[a-z][a-z\d:-]*+\s*+/?>|/[A-Za-z][\w:-]*+>"
    r"|(?P<name>[A-Z][\w:-]*+)>)",
    re.DOTALL,
)
_TARGET = r"""\((?:[^()\[\]\s]|\([^()\s]*+\))*+(?:\s++"[^"\[]*+")?\)"""
_BRACKETS = re.compile(
    r"\[(?:(?<=\S\[)\d{1,3}\](?!\()|\^\w{1,20}\]"  # footnotes
    r"|/?(?i:[biu]|quote|(?:url|color|size)(?:=[^\[\]]*+)?)\](?![(\[])"
    r"|\[(?:[^\[\]|]*+\|)*+(?P<wiki>[^\[\]|]++)\]\]|https?://[^\s\[\]]++ (?P<shown>[^\[\]]++)\]"
    rf"|(?P<text>(?:[^\[\]]|\[[^\[\]]*+\])*+)\](?:{_TARGET}|\[\d*+\]|\[(?P<name>[\w -]++)\]))"
)
_IMAGE = re.compile(rf"!\[(?P<text>[^\[\]]*+)\]{_TARGET}")
_WITHIN = r"(?P<text>[^\s*_`~](?:[^\n*`~]|\n(?![ \t\r]*\n)){0,300}?(?<!\s))"
_EMPHASIS = re.compile(
    rf"[*_`~](?<![\w*`~@#/].)(?:[*_`~]{{0,2}}){_WITHIN}(?:[*`~][*_`~]{{0,2}}|_[*_]{{0,2}}(?!\w))"
)
_WIKI_BOLD = re.compile(r"'{3,5}(?P<text>[^\s'][^'\n]{0,300}+)'{3,5}")
_DEFINITION = r"\[(?P<label>[\w -]++)\]: (?:https?:/)?/\S++(?: \"[^\"\n]*+\")?"
_LINE_START = re.compile(
    rf"^(?:(?:> ?)++|(?P<block>#{{1,6}})(?= )|{_DEFINITION}|(?P<row>\|.+\|)(?=[ \t\r]*+$))",
    re.MULTILINE,
)
_COLOUR = re.compile(r"\x1b(?:\[[\d;?]*+[A-Za-z]|\([A-Z])")
_NAMED = re.compile(rf"</([\w:-]++)>|^{_DEFINITION}", re.MULTILINE)

# Looking for a character is many times as fast as trying a pattern.
_STEPS = (
    (["\x1b"], _COLOUR),
    ([">", "#", "|", "]: "], _LINE_START),
    (["<"], _HTML),
    (["'" * 3], _WIKI_BOLD),
    (["*", "_", "`", "~"], _EMPHASIS),
    (["!["], _IMAGE),
    (["["], _BRACKETS),
)


def without_markup(text: str) -> str:
    """Spaces take the place of markup, and the end of a paragraph that of a block's tag.

    >>> without_markup("in [Ulm](/ulm) und <b>Bonn</b>")
    'in  Ulm        und    Bonn    '
    """
    found = _NAMED.findall(text) if "</" in text or "]: " in text else ()
    blanked = partial(_blanked, {closed or defined for closed, defined in found})
    for signs, pattern in _STEPS:
        if any(sign[0] in text and sign in text for sign in signs):
            text = pattern.sub(blanked, text)
    return text


def _blanked(names: Container[str], match: re.Match[str]) -> str:
    """`names` are the tags that the text closes, and the links that it defines."""
    parts, whole = {name for name, part in match.groupdict().items() if part}, match[0]
    if "name" in parts and match["name"] not in names:
        return whole
    if "row" in parts:
        return whole.replace("|", "\u2029") if whole.strip("|-: ") else " " * len(whole)
    for kept in parts & {"text", "wiki", "shown"}:
        text = match[kept]
        if match.re is _BRACKETS and "](" in text:  # a link inside a link's text
            text = _BRACKETS.sub(partial(_blanked, names), text)
        return (" " * (match.start(kept) - match.start()) + text).ljust(len(whole))
    if "inside" in parts:
        return HIDDEN * len(whole)
    first = "\u2029" if parts & {"block", "menu"} else "\n" if "line" in parts else " "
    return first.ljust(len(whole))
