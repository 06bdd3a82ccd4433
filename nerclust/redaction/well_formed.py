"""Keep placeholders out of the syntax of HTML and XML, so that a page stays well formed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from nerclust.documents.span import Span, in_order
from nerclust.taggers.mentions import SURE
from nerclust.taggers.person import is_person

# Each character of a page is free text, a part of a name, or syntax that must stay.
_FREE, NAME, _SYNTAX = b".", b"n", b"!"
_FREE_TEXT, _NAMES = re.compile(rb"\.+"), re.compile(rb"n+")

_NAME = r"[^\W\d][\w:.-]*+"
_ATTRIBUTE = re.compile(
    rf"""\s++(?P<name>{_NAME})(?:\s*+=\s*+(?:"(?P<a>[^"]*+)"|'(?P<b>[^']*+)'|(?P<c>[^\s<>"']++)))?"""
)
_MARKUP = re.compile(
    r"""<\?xml\s[^<>]*+>|<!DOCTYPE\s++[\w:.-]++(?:\s++PUBLIC\s++"[^"]*+")?|<!--|-->|<!\[CDATA\[|\]\]>"""
    r"|<!\[(?:end)?if\b[^<>]*+>|<!(?:ENTITY|ELEMENT|ATTLIST)\s++[\w:.-]++|<\?[\w-]++|\?>"
    rf"|</?(?P<tag>{_NAME})(?P<attributes>(?:{_ATTRIBUTE.pattern})*+)\s*+/?>",
    re.IGNORECASE,
)
_VOCABULARY = re.compile(
    r"""(?<=["'])https?://(?:www\.w3\.org/(?:\d{4}|TR|XML)/|schemas\.(?:microsoft\.com"""
    r"""|openxmlformats\.org)/|schema\.org\b|purl\.org/dc/|www\.tei-c\.org/ns/)[\w/.#-]*+(?=["'])"""
)
_ESCAPE = re.compile(r"&(?:#\w{1,8}|\w{1,31});|\\u[\dA-Fa-f]{4}")
_CODE = re.compile(r"(?is)<(script|style)\b[^<>]*+>((?:[^<]|<(?!/?\1))*+)")
_QUOTE = re.compile(r"""\\*+(?:"|(?<![^\W\d])'|'(?![^\W\d]))""")


def roles_in(text: str) -> bytearray:
    """What each character of a page is, or nothing if the text is no page.

    >>> roles_in('<a id="Ida">Ida</a>').decode()
    '!n!nn!!...!!...!!n!'
    """
    if "</" not in text and "/>" not in text:
        return bytearray()
    roles, closed = bytearray(_FREE * len(text)), set(re.findall(rf"</({_NAME})", text))

    def mark(role: bytes, start: int, end: int) -> None:
        roles[start:end] = role * (end - start)

    for code in _CODE.finditer(text):
        for quote in _QUOTE.finditer(text, *code.span(2)):
            mark(_SYNTAX, *quote.span())
    for found in _MARKUP.finditer(text):
        tag = found["tag"]
        if tag and not (tag in closed or re.search(r"=|^<\w[\w:-]*+ ?/>|^<[a-z]++>", found[0])):
            continue  # `<Ida Kern>` is text.
        mark(_SYNTAX, *found.span())
        if tag:
            mark(NAME, *found.span("tag"))
            for attribute in _ATTRIBUTE.finditer(text, *found.span("attributes")):
                mark(NAME, *attribute.span("name"))
                if attribute.lastgroup and attribute.lastgroup != "name":
                    mark(_FREE, *attribute.span(attribute.lastgroup))
    for address in _VOCABULARY.finditer(text):
        mark(_SYNTAX, *address.span())
    return roles


def beside_syntax(text: str, spans: Iterable[Span]) -> list[Span]:
    """The parts of the spans that can be replaced, with all of each escape that they cut.

    Of an element's or an attribute's name, only a listed or a person's name is replaced.
    """
    if not (roles := roles_in(text)):
        return list(spans)
    parts, names = list[Span](), dict[str, Span]()
    for span in spans:
        parts += _free_parts(text, roles, span)
        if span.confidence == 1 or (span.confidence == SURE and is_person(span.type)):
            runs = _NAMES.finditer(roles, span.start, span.end)
            for word in (text[run.start() : run.end()] for run in runs):
                if len(word) > 2 and (word[0].isupper() or len(word) == span.end - span.start):
                    names.setdefault(word, span)
    for word, span in names.items():  # in all tags alike, so that they still pair up
        places = (found.span() for found in re.finditer(re.escape(word), text))
        parts += (replace(span, start=a, end=b) for a, b in places if _NAMES.fullmatch(roles, a, b))
    return in_order(parts)


def _free_parts(text: str, roles: bytearray, span: Span) -> Iterator[Span]:
    for run in _FREE_TEXT.finditer(roles, span.start, span.end):
        written = text[run.start() : run.end()]
        if run.span() != (span.start, span.end) and not any(map(str.isalnum, written)):
            continue
        if span.type == "URL" and run.start() > span.start and "/" not in written:
            continue  # The address has run on past the end of its string.
        start, end = run.end() - len(written.lstrip()), run.start() + len(written.rstrip())
        for escape in _ESCAPE.finditer(text, max(start - 32, 0), end + 32):
            if escape.start() < end and start < escape.end():
                start, end = min(start, escape.start()), max(end, escape.end())
        if start < end:
            yield replace(span, start=start, end=end)
