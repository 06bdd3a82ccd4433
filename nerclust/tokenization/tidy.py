"""Text as a reader sees it. Tokens cover the original characters, and are looked up tidy."""

import html
import re
from unicodedata import normalize

import regex

from nerclust.documents.scripts import INVISIBLE_CHARACTER
from nerclust.tokenization.lines import with_lines_settled
from nerclust.tokenization.markup import HIDDEN, without_markup

COVERED = "\ufdd0"  # It is invisible, but a token that ends right before it also covers it.

_ENTITY = re.compile(r"&(?:amp;)?(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});", re.ASCII)
_RAISED = "¹²³⁴⁵⁶⁷⁸⁹⁰"
# After fewer than three letters or after a digit, a raised digit is a power, as in `km²`.
_FOOTNOTE = re.compile(
    rf"[{_RAISED}](?:(?<=[^\W\d{_RAISED}]{{3}}.)|(?<=[.,;:!?)”“»«\"].))(?:,?[{_RAISED}])*⁾?"
)
_SOFT = "\xad¬"
_BROKEN_WORD = re.compile(
    rf"[-\u2010\u2011{_SOFT}](?<=\w.)[ \t]*+(?:\r\n?|[\n\u2028])[ \t\f]*+(?=(\w{{1,6}}))"
)
_BREAK_TAG = re.compile(r"<(?<=[^\0]<)(?:(wbr) ?/?>|br ?/?>\s*)", re.IGNORECASE)  # inside a word
_ESCAPE = re.compile(r"\\(?<=\w.)(?=[-.&'_@])")  # Markdown's, inside a word
_CONJUNCTIONS = {
    "und",
    "u",
    "oder",
    "als",
    "bis",
    "bzw",
    "sowie",
    "and",
    "or",
    "och",
    "og",
    "eller",
}
_UNSEEN = regex.compile(
    rf"{INVISIBLE_CHARACTER}+|\p{{Join_Control}}(?<=[\p{{Latin}}\p{{Greek}}\p{{Cyrillic}}].)",
    regex.VERSION1,
)
_VARIANT = re.compile("[ﬀ-ﬆſ\u2010\u2011]")
_PADDING = re.compile(r"[ \xa0](?:(?<![^\0].)[ \xa0]*+(?=[^\0])|(?<=[^\0 \xa0].)[ \xa0]*+(?=\0))")


def tidy_text(text: str) -> str:
    """An equally long text, in which what a reader does not see is white space or invisible."""
    return tidy_characters(with_lines_settled(without_markup(text)))


def tidy_words(joined: str) -> str:
    """The forms that are looked up, for tokens with a NUL after each.

    >>> tidy_words("M&uuml;nchen\\0Frank-\\nreich\\0Grie\\xadchen\\0Hamburg¹\\0ﬁx\\0").split("\\0")
    ['München', 'Frankreich', 'Griechen', 'Hamburg', 'fix', '']
    """
    joined = _ESCAPE.sub("", _BREAK_TAG.sub(lambda tag: "\n" * (not tag[1]), joined))
    seen = _UNSEEN.sub("", _PADDING.sub("", tidy_characters(joined)))
    return normalize("NFC", _VARIANT.sub(_plain, seen))


def tidy_characters(text: str) -> str:
    """The part of `tidy_text` that hides no markup."""
    if "&" in text:
        text = _ENTITY.sub(_unescaped, text)
    if any(map(text.__contains__, _RAISED)):
        text = _FOOTNOTE.sub(lambda mark: " " * len(mark[0]), text)
    if any(map(text.__contains__, "\n\r\u2028")):
        text = _BROKEN_WORD.sub(_mended, text)
    return text


def _unescaped(entity: re.Match[str]) -> str:
    character = html.unescape(html.unescape(entity[0]))
    return character.ljust(len(entity[0]), COVERED) if len(character) == 1 else entity[0]


def _mended(gap: re.Match[str]) -> str:
    """`Frank-⏎reich` loses its hyphen, `Jean-⏎Paul` keeps it, and `Ost-⏎und` is two words."""
    before, hyphen, after = gap.string[gap.start() - 1], gap[0][0], gap[1]
    if hyphen not in _SOFT and after.lower() in _CONJUNCTIONS and not after.istitle():
        return gap[0]
    goes_on = before.isalpha() and after[0].isalpha() and not after[0].isupper()
    in_capitals = before.isupper() and after[:2].isupper()
    kept = "" if goes_on or in_capitals or hyphen in _SOFT else hyphen
    return kept.ljust(len(gap[0]), HIDDEN)


def _plain(variant: re.Match[str]) -> str:
    return "-" if variant[0] in "\u2010\u2011" else normalize("NFKC", variant[0])
