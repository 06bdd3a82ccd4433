"""Find what is still encoded within a text. No name in it can be seen, so it is replaced whole."""

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator
from itertools import pairwise

from nerclust.documents.span import Span, in_order
from nerclust.formats.office.editable import Edit, with_edits
from nerclust.taggers.step import Match

TYPES = ENCODED, PICTURE = "ENCODED", "PICTURE"

_LONG = 2_000  # characters from which a block is kept from the tagger
_LEAST_BINARY, _SURELY_BINARY = 40, 200  # characters of base64 that decode to no text

_DIGIT = r"(?:[A-Za-z\d+/_-]|\\/)"
_WRAP = r"(?:[ \t]*+(?:\r?\n|(?:\\r)?\\n|&#(?:1[03]|x[AD]);|<br ?/?>))++[ \t>]*+"
_LAST_LINE = rf"""(?:{_DIGIT}{{4}})*+(?:{_DIGIT}{{2}}==|{_DIGIT}{{3}}=)?(?<![\s>;])(?<!\\n)"""
_WRAPPED = (
    rf"{_DIGIT}{{40,}}+(?:{_WRAP}{_DIGIT}{{40,}}+)*+"
    rf"""(?:={{1,2}}|{_WRAP}(?!--){_LAST_LINE}(?=[ \t]*+(?:[\r\n"'<)\\]|\Z)))?"""
)
_BASE64 = re.compile(
    r"(?:(?<![\w+/\\-])|(?<=\\[nrt]))(?=[\w+/-]{6})"
    r"(?![A-Z]?[a-f]*+[g-z][a-z]{0,30}+(?![\w+/\\=%-]))"  # an ordinary word
    rf"(?:{_WRAPPED}|{_DIGIT}{{12,}}+(?:=|%3D){{0,2}}|{_DIGIT}{{6,}}+={{1,2}}(?!\w))",
    re.ASCII,
)
_NO_DIGITS = re.compile(rf"{_WRAP}|\\|%3D|=")
_DATA = r"(?i:data):(?:[\w.+-]++\\?/[\w.+-]++|(?=;))(?:;[\w.+=-]++)*+,"
_UU_LINE = r"[ -`]{1,85}+\r?\n"
# Each pattern is tried only if the text has its sign.
_BLOCKS = [
    (sign, re.compile(pattern, re.MULTILINE | re.ASCII))
    for sign, pattern in [
        (
            "data:",
            rf"""(?<="){_DATA}(?:[^"\\]|\\[^"])++(?=\\?")|(?<='){_DATA}[^'"]++(?=')"""
            rf"""|\b{_DATA}(?:{_WRAPPED}|[^\s"'<>()\\])++""",
        ),
        (
            "-----BEGIN ",
            r"-----BEGIN (?!PGP SIGNED)[A-Z\d ,/]++-----(?:[^-]|-(?!----))*+"
            r"-----END [A-Z\d ,/]++-----",
        ),
        ("begin ", rf"^begin [0-7]{{3,4}} .*+\n(?:{_UU_LINE})++(?:\r?\n)?(?:end\b)?"),
        ("M", r"^[> ]*+M(?=.*[!-,:-@])[!-`]{60}\r?\n(?:[> ]*+[!-M`][!-`]{4,60}+(?:\r?\n|\Z))*+"),
        ("=?", r"=\?[^?\s]++\?[BbQq]\?[^?\s<>]++\?="),  # a word of a mail's header
        ("=", r"(?:=[4-7][\dA-F](?:=\r?\n)?){2}(?:=[\dA-F]{2}(?:=\r?\n)?)++"),  # quoted-printable
    ]
]
_SVG = re.compile(r"""<(/?)svg\b(?:"[^"<]*+"|[^<>"])*+>""")
_PROLOG = re.compile(r"(?:\s|<[?!][^<>]*+>)*+")
_BETWEEN_TAGS = re.compile(r"</?\w[^<>@]*+>|([^<\s](?:[^<]|<(?=[^<>]*@))*+)")
_WORDS = re.compile(r"(?=.*[^\W\d_]{3})[\w\s.,:;@/'\"{}\[\]()<>=&?!%+*#|\\’“”„–€-]+", re.DOTALL)


def encoded_blocks(text: str) -> list[Span]:
    """The base64, uuencode, PGP blocks, `data:` addresses and inline pictures, which are disjoint.

    >>> text = 'user=SWRhIEtlcm4= <img src="data:image/gif;base64,R0lGODlh"> Donaudampfschiff'
    >>> [(span.type, span.text) for span in encoded_blocks(text)]
    [('ENCODED', 'SWRhIEtlcm4='), ('PICTURE', 'data:image/gif;base64,R0lGODlh')]
    """
    blocks = list[Span]()
    for span in in_order(Span(start, end, ENCODED) for start, end in _found(text)):
        start = max(span.start, blocks[-1].end if blocks else 0)
        if written := text[start : span.end].rstrip():
            type = PICTURE if written.startswith(("data:image", "<svg")) else ENCODED
            blocks.append(Match(start, start + len(written), type, written, 1.0))
    return blocks


def without_long(text: str, blocks: Iterable[Span]) -> str:
    """Spaces take the place of long blocks. A short one may be a part of an address."""
    long = (block for block in blocks if len(block.text) > _LONG)
    return with_edits(text, [Edit(one.start, one.end, " " * len(one.text)) for one in long])


def _found(text: str) -> Iterator[tuple[int, int]]:
    for sign, pattern in _BLOCKS:
        for block in pattern.finditer(text) if sign in text else ():
            if block[0].startswith("-----"):  # In a page, the tags between its lines must stay.
                yield from (m.span(1) for m in _BETWEEN_TAGS.finditer(text, *block.span()) if m[1])
            else:
                yield block.span()
    for run in _BASE64.finditer(text):
        digits = _NO_DIGITS.sub("", run[0])
        if _is_text(digits) or _is_binary(digits):
            yield run.span()
        else:  # It may be one part of a path or of a file's name.
            parts = re.compile(r"[A-Za-z\d+]{12,}=*").finditer(text, *run.span())
            yield from (part.span() for part in parts if _is_text(part[0].rstrip("=")))
    yield from _drawings(text)


def _is_text(digits: str) -> bool:
    """Whether this is base64 or hexadecimal for words. An ordinary word hardly ever is."""
    if re.fullmatch(r"(?!\d+$)(?:[\da-fA-F]{2}){8,}", digits):
        content = bytes.fromhex(digits)
    elif not (digits[1:].islower() or digits.isupper()) and len(digits) % 4 != 1:
        content = b64decode(f"{digits}==".replace("-", "+").replace("_", "/"))
    else:
        return False
    if content[1::2].count(0) * 2 >= len(content) - 1:  # UTF-16
        content = content[::2]
    try:
        return bool(_WORDS.fullmatch(content.decode()))
    except UnicodeDecodeError:  # In Latin-1, words have few letters beyond ASCII.
        word = r"[A-ZÄÖÜÉ]?[a-zß-ÿ]{2,}+"
        is_mostly_ascii = 5 * sum(byte > 127 for byte in content) <= len(content)
        return is_mostly_ascii and bool(
            re.fullmatch(rf"(?:{word}\W*+)+", content.decode("latin-1"))
        )


def _is_binary(digits: str) -> bool:
    """Whether capitals and small letters mix as by chance, unlike in a path or in a hash."""
    cases = [letter.isupper() for letter in digits[:_LONG] if letter.isalpha()]
    if len(digits) < _LEAST_BINARY or all(cases) or sum(cases) < len(cases) / 4:
        return False
    changes = sum(left != right for left, right in pairwise(cases))
    return len(digits) >= _SURELY_BINARY or changes > len(cases) / 3


def _drawings(text: str) -> Iterator[tuple[int, int]]:
    """The `svg` elements of a page. One that is the whole file is left to be read as XML."""
    starts, root = list[int](), _PROLOG.match(text)
    for tag in _SVG.finditer(text):
        if not tag[1] and not tag[0].endswith("/>"):
            starts.append(tag.start())
        elif tag[1] and starts and root and (start := starts.pop()) > root.end():
            yield start, tag.end()
