"""Blank out the marks that Markdown puts around lines, as markup.py does with those inside them.

Each pattern begins with a line's end, which is found much faster than `^`.
"""

import re
from itertools import pairwise

from nerclust.tokenization.rules import ORDINAL_CUES

_END = "\u2029"  # of a paragraph
HEADING = 2 * _END  # in a line that is a heading

_REST = r"[ \t\r]*+(?=\n|\Z)"
TITLE = r"""(?:"[^"\[\n]*+"|'[^'\[\n]*+'|\([^()\[\n]*+\))"""  # of a link
# In a chat, `[Ida]: hallo` is text. So the target must look like an address.
_ADDRESS = (
    r"(?:(?:[a-z]++://|mailto:|www\.|\.{0,2}/|#)\S*+|<[^<>\s]*+>"
    r"|[\w./-]+\.(?:md|html?|png|jpe?g|gif|svg|pdf)(?:#\S*+)?)"
)
DEFINITION = rf"\[(?P<label>[^\[\]\n^]++)\]:[ \t]*+{_ADDRESS}(?:\s++{TITLE})?{_REST}"
_INFO = r"(?:(?<=`)[\w+#.-]++|[ ]?[a-z][\w+#.-]*+)?(?:[ ]?\{[^{}\n]*+\}|[ ][\w-]++=\S++)*+"
_RULE = rf"(?:={{2,}}+|--|(?:[-*_][ \t]*+){{3,}}+|(?:`{{3,}}+|~{{3,}}+){_INFO}){_REST}"
_BULLET = r"(?:[-*][ \t]++|\+[ \t]++(?!\d))"  # `+ 49` begins a telephone number.
_TASK = r"\[[ xX]\](?=[ \t])"

_QUOTE = re.compile(r"\n[ \t]*+(?:>[ \t]*+)++")
_NUMBER = re.compile(rf"\n([ \t]*+)(\d{{1,3}})[.)][ \t]++(?:{_TASK})?(?=\W{{0,4}}(\w*+))")
_ITEM = re.compile(rf"\n[ \t{_END}]*+(?:{_RULE}|{_BULLET}++(?:{_TASK})?)")
_LINE = re.compile(
    rf"\n[ \t{_END}]*+(?:{DEFINITION}|\[\^\w{{1,20}}\]:|{_RULE}"
    rf"|#{{1,6}}[ \t](?P<heading>[^\n]*+)|(?P<row>\|[^\n]+\|){_REST})"
)
_DASHES = r"[ \t]*+:?-++:?[ \t]*+"
_TABLE = re.compile(
    rf"\n[^\n|]*+\|[^\n]*+\n[ \t]*+\|?{_DASHES}(?:\|{_DASHES})++\|?{_REST}(?:\n[^\n|]*+\|[^\n]*+)*+"
)
_CLOSING_HASHES = re.compile(rf"(?<=[ \t])#++{_REST}")
_BAR = re.compile(r"\|(?<!\\.)|\n")
_ORDINAL_NOUNS = {cue for cues in ORDINAL_CUES.values() for cue in cues if cue[0].isupper()}


def without_blocks(text: str) -> str:
    """The end of a paragraph takes the place of each mark, and spaces that of a quotation's.

    A list needs lines, so a dash stays before a text that has none, such as a subtitle.

    >>> without_blocks("> Ulm\\n> ===\\n- [x] Bonn").split()
    ['Ulm', 'Bonn']
    """
    has_lines = "\n" in text
    if not has_lines and text.lstrip()[:1] not in "#>|[=`~-*_":
        return text
    text = f"\n{text}"
    if ">" in text:
        text = _QUOTE.sub(lambda marks: "\n".ljust(len(marks[0])), text)
    if has_lines:
        if "|" in text:
            text = _TABLE.sub(lambda table: f"\n{_cells(table[0][1:])}", text)
        text = _ITEM.sub(_blanked, _without_numbers(text))
    return _LINE.sub(_blanked, text)[1:]


def _blanked(line: re.Match[str]) -> str:
    if line.lastgroup == "heading":
        marks = f"\n{HEADING}".ljust(line.start("heading") - line.start())
        return marks + _CLOSING_HASHES.sub(lambda hashes: " " * len(hashes[0]), line["heading"])
    if line.lastgroup == "row":
        return f"\n{_cells(line[0][1:])}"
    return f"\n{_END}".ljust(len(line[0]))


def _cells(table: str) -> str:
    rows = (row if row.strip("|-: \t\r") else " " * len(row) for row in table.split("\n"))
    return _BAR.sub(_END, "\n".join(rows))


def _without_numbers(text: str) -> str:
    """Blank out the numbers that count a list's items, unlike those of `3. Mai` or `1. FC Köln`."""
    items = sorted(_NUMBER.finditer(text), key=lambda item: item[1])  # by their indentation
    counted = {
        item.start()
        for first, second in pairwise(items)
        if _counts_on(first, second)
        for item in (first, second)
        if item[3] not in _ORDINAL_NOUNS
    }
    if not counted:
        return text
    return _NUMBER.sub(lambda item: _blanked(item) if item.start() in counted else item[0], text)


def _counts_on(first: re.Match[str], second: re.Match[str]) -> bool:
    """Markdown may give every item a 1. Before the same word in lower case, they are ordinals."""
    are_ordinals = first[3] == second[3] and first[3].islower()
    return (
        int(second[2]) == int(first[2]) + 1 or first[2] == second[2] == "1"
    ) and not are_ordinals
