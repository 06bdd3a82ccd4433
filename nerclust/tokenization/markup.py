"""Blank out the markup of HTML, Markdown, wikis, forums and terminals. Every offset stays.

What is blanked out can hold no entity, so in doubt it is text. No pattern may look far ahead from
many places, as that would take quadratic time.
"""

import re
from collections.abc import Container
from functools import partial

from nerclust.tokenization.blocks import DEFINITION, TITLE, without_blocks

HIDDEN = "\u2060"  # It is invisible, and so does not split a word as a space would.

_BLOCKS = (
    "address|article|aside|blockquote|body|button|caption|d[dlt]|div|figcaption|footer|form|h[1-6r]"
    "|head|header|html|li|main|nav|option|[ou]l|p|pre|section|t[dhr]|table|title|details|summary"
)
_INLINE = "a|b|big|br|center|code|em|font|i|small|span|strong|su[bp]|u"
_UNMISTAKABLE = {"br", "div", "hr", "iframe", "img", "input", "span", "td", "textarea", "th", "tr"}
_FLAGS = (
    "allowfullscreen|async|autofocus|autoplay|checked|compact|contenteditable|controls|crossorigin"
    "|default|defer|disabled|download|draggable|formnovalidate|hidden|inert|ismap|itemscope|loop"
    "|multiple|muted|nomodule|noresize|noshade|novalidate|nowrap|open|playsinline|popover|readonly"
    "|required|reversed|sandbox|scoped|selected"
)
_VALUED = r"""[\w:.@-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>"']++)"""
_ATTRIBUTE = rf"(?:\s++(?:{_VALUED}|(?:{_FLAGS}|{_FLAGS.upper()}|(?:data|aria|ng|v)-[\w-]++)\b))"
# `<Anna Berg>` and `a <b and c> d` are text. So a tag is one of HTML's, or has attributes, or is
# one word in lower case, or closes, or is closed later. An unknown attribute without a value is in
# lower case, and needs a further sign that this is a tag.
_HTML = re.compile(
    r"<(?:!--(?:(?!<!--|-->).)*+-->|!\[CDATA\[|[!?](?i:doctype|xml|php)[^<>]*+>"
    r"|(?i:(?P<code>script|style)\b[^<>]*+>(?:[^<]|<(?!/?(?P=code)))*+</(?P=code)>)"
    r"|(?i:sup)>[\[\d,\] ]{1,12}</(?i:sup)>|(?P<inside>wbr ?/?>)|(?P<menu>/a>(?=<a\s))"
    r"|(?P<line>(?i:br) ?/?>(?![ \t\r]*\n))"
    rf"|/?(?:(?P<block>(?i:{_BLOCKS}))|(?i:{_INLINE})){_ATTRIBUTE}*+\s*+/?>"
    rf"|[A-Za-z][\w:-]*+{_ATTRIBUTE}++\s*+/?>|[a-z][a-z\d:-]*+\s*+/?>|/[A-Za-z][\w:-]*+>"
    r"|(?:mailto:)?(?P<text>[a-z][a-z\d+.-]++://[^\s<>]++|[\w.+-]++@[\w.-]++)>"
    rf"|(?P<name>[A-Za-z][\w:-]*+)(?:{_ATTRIBUTE}|\s++[a-z@:#][\w:.-]*+)*+\s*+/?>)",
    re.DOTALL,
)
_TARGET = rf"\( *+(?:<[^<>\[\n]*+>|(?:[^()\[\]\s]|\([^()\s]*+\))*+)(?:\s++{TITLE})? *+\)"
_LINK = rf"\](?:{_TARGET}|\[\d*+\]|\[(?P<label>[^\[\]]++)\]|(?P<shortcut>))"
_BRACKETS = re.compile(
    r"\[(?<!\\.)(?:(?<=\S\[)\d{1,3}\](?!\()|\^\w{1,20}\]"  # footnotes
    r"|/?(?i:[biu]|quote|(?:url|color|size)(?:=[^\[\]]*+)?)\](?![(\[])"
    r"|\[(?:[^\[\]|]*+\|)*+(?P<wiki>[^\[\]|]++)\]\]|https?://[^\s\[\]]++ (?P<shown>[^\[\]]++)\]"
    rf"|(?P<text>(?:[^\[\]]|\[[^\[\]]*+\])*+){_LINK})"
)
_IMAGE = re.compile(rf"!\[(?P<text>[^\[\]]*+){_LINK}")
_CODE = re.compile(r"(`(?<![\w`\\].)`{0,2}+)(?P<text>(?:[^`\n]|(?!\1)`){1,300}+)\1(?!`)")
_WITHIN = r"(?P<text>[^\s*_`~](?:[^\n*`~]|\n(?![ \t\r]*\n)){0,300}?(?<![\s\\]))"
_EMPHASIS = re.compile(
    rf"[*_`~](?<![\w*`~@#/\\].)(?:[*_`~]{{0,2}}){_WITHIN}(?:[*`~][*_`~]{{0,2}}|_[*_]{{0,2}}(?!\w))"
)
_WIKI_BOLD = re.compile(r"'{3,5}(?P<text>[^\s'][^'\n]{0,300}+)'{3,5}")
_IN_WORD = re.compile(r"(\*\*|~~)(?<=\w..)(?P<text>[^\W\d][^\n*~]{0,300}+)(?<=\w)\1")
_ESCAPE = re.compile(r"\\(?:(?P<escaped>[!-/:-@\[-`{-~])|(?=\r?\n))")
_COLOUR = re.compile(r"\x1b(?:\[[\d;?]*+[A-Za-z]|\([A-Z])")
_CLOSED, _DEFINED = (
    re.compile(r"</([\w:-]++)>"),
    re.compile(rf"^[ \t>]*+{DEFINITION}", re.MULTILINE),
)

# Looking for a character is many times as fast as trying a pattern.
_STEPS = (
    (["<"], _HTML),
    (["'" * 3], _WIKI_BOLD),
    (["`"], _CODE),
    (["*", "_", "`", "~"], _EMPHASIS),
    (["*", "_", "~"], _EMPHASIS),  # around other emphasis
    (["**", "~~"], _IN_WORD),
    (["!["], _IMAGE),
    (["["], _BRACKETS),
    (["\\"], _ESCAPE),
)
_SIGNS = {sign for signs, _ in _STEPS for sign in signs}


def without_markup(text: str) -> str:
    """Spaces take the place of markup, and the end of a paragraph that of a block's tag.

    >>> without_markup("in [Ulm](/ulm) und <b>Bonn</b>")
    'in  Ulm        und    Bonn    '
    """
    closed = _CLOSED.findall(text) if "<" in text else ()
    defined = _DEFINED.findall(text) if "]" in text and "]:" in text else ()
    blanked = partial(_blanked, {*closed, *map(_label, defined)})
    if "\x1b" in text:
        text = _COLOUR.sub(blanked, text)
    text = without_blocks(text)
    present = {sign for sign in _SIGNS if sign[0] in text and sign in text}
    for signs, pattern in _STEPS:
        if not present.isdisjoint(signs):
            text = pattern.sub(blanked, text)
            present = {sign for sign in present if sign in text}
    return text


def _blanked(names: Container[str], match: re.Match[str]) -> str:
    """`names` are the tags that the text closes, and the links that it defines."""
    parts = {name for name, part in match.groupdict().items() if part is not None}
    whole = match[0]
    if "name" in parts and not _is_tag(match["name"], whole, names):
        return whole
    if parts & {"label", "shortcut"} and _label(match["label"] or match["text"]) not in names:
        return whole[0] + match.re.sub(partial(_blanked, names), whole[1:])
    if "escaped" in parts:
        return HIDDEN + match["escaped"]
    for kept in parts & {"text", "wiki", "shown"}:
        text = match[kept]
        if match.re is _BRACKETS and "](" in text:  # a link inside a link's text
            text = _BRACKETS.sub(partial(_blanked, names), text)
        return (" " * (match.start(kept) - match.start()) + text).ljust(len(whole))
    if "inside" in parts:
        return HIDDEN * len(whole)
    is_block = parts & {"block", "menu"} or (
        "name" in parts and re.fullmatch(_BLOCKS, match["name"])
    )
    return ("\u2029" if is_block else "\n" if "line" in parts else " ").ljust(len(whole))


def _is_tag(name: str, tag: str, closed: Container[str]) -> bool:
    return (
        name in closed or name in _UNMISTAKABLE or (name.islower() and ('="' in tag or "/>" in tag))
    )


def _label(text: str) -> str:
    """What tells a link's label from others, and from the names of tags."""
    return f"[{' '.join(text.casefold().split())}]"
