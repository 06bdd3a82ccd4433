"""Keep placeholders out of the syntax of HTML and XML, so that a page stays well formed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from nerclust.documents.batch import BETWEEN
from nerclust.documents.span import Span, in_order
from nerclust.formats.office.editable import Edit, with_edits
from nerclust.taggers.mentions import SURE
from nerclust.taggers.patterns import PLACE
from nerclust.taggers.person import is_person

# Each character of a page is free text, code, a part of a name, or syntax that must stay.
_FREE, _CODE, NAME, _SYNTAX = b".", b"c", b"n", b"!"
_FREE_TEXT, _NAMES = re.compile(rb"[.c]+"), re.compile(rb"n+")
_Role = tuple[bytes, tuple[int, int]]  # with the place where it holds

_NAME = r"[^\W\d][\w:.-]*+"
_ATTRIBUTE = re.compile(
    rf"""\s++(?P<name>{_NAME})(?:\s*+=\s*+(?:"(?P<a>[^"]*+)"|'(?P<b>[^']*+)'|(?P<c>[^\s<>"']++)))?"""
)
_MARKUP = re.compile(
    r"""<\?xml\s[^<>]*+>|<!DOCTYPE\s++[\w:.-]++(?:\s++PUBLIC\s++"[^"]*+")?|<!--|-->|<!\[CDATA\[|\]\]>"""
    r"|<!\[(?:end)?if\b[^<>]*+>|<!ENTITY\s++[%\w\s:.-]++|<!(?:ELEMENT|ATTLIST)\s[^<>\x22']*+|<\?[\w-]++|\?>"
    rf"|</?(?P<tag>{_NAME})(?P<attributes>(?:{_ATTRIBUTE.pattern})*+)\s*+/?>",
    re.IGNORECASE,
)
_VOCABULARY = re.compile(
    r"""(?<=["'])https?://(?:www\.w3\.org/(?:\d{4}|TR|XML)/|schemas\.(?:microsoft\.com"""
    r"""|openxmlformats\.org)/|schema\.org\b|purl\.org/dc/|www\.tei-c\.org/ns/)[\w/.#-]*+(?=["'])"""
)
_ESCAPE = re.compile(r"&(?:#\w{1,8}|\w{1,31});|\\u[\dA-Fa-f]{4}")
_PROGRAM = re.compile(r"(?is)<(script|style)\b[^<>]*+>((?:[^<]|<(?!/?\1))*+)")
_IN_PROGRAM = re.compile(
    r"""(?P<quote>["'`])(?P<string>(?:\\.|(?!(?P=quote))[^\\\n])*+)(?P=quote)?(?P<key>\s*+:)?"""
    r"|//(?P<line>.*+)|/\*(?P<comment>(?:[^*]|\*(?!/))*+)"
)
_TECHNICAL = re.compile(
    r"class|style|rel|target|type|width|height|(xml:)?lang|dir|charset|http-equiv|media|role|face"
    r"|v?align|(bg)?color|clear|method|itemprop|property"
)
_TECHNICAL_META = re.compile(r"(?i)http-equiv|viewport|generator|robots")


def roles_in(text: str) -> bytearray:
    """What each character of a page is, or nothing if the text is no page.

    >>> roles_in('<a id="Ida" lang="de">Ida</a>').decode()
    '!n!nn!!...!!nnnn!!cc!!...!!n!'
    """
    if "</" not in text and "/>" not in text:
        return bytearray()
    roles = bytearray(_FREE * len(text))
    vocabularies = ((_SYNTAX, address.span()) for address in _VOCABULARY.finditer(text))
    for role, (start, end) in chain(_in_programs(text), _in_markup(text), vocabularies):
        roles[start:end] = role * (end - start)
    return roles


def _in_programs(text: str) -> Iterator[_Role]:
    """Scripts and styles are code, but for their comments and the values that a script quotes."""
    for program in _PROGRAM.finditer(text):
        yield _CODE, program.span(2)
        is_script = program[1].lower() == "script"
        for found in _IN_PROGRAM.finditer(text, *program.span(2)):
            if found["quote"]:
                yield _SYNTAX, found.span()
                is_value = is_script and not (found["key"] and " " not in found["string"])
                yield _FREE if is_value else _CODE, found.span("string")
            else:
                yield _FREE, found.span(found.lastgroup or 0)


def _in_markup(text: str) -> Iterator[_Role]:
    closed = set(re.findall(rf"</({_NAME})", text))
    for found in _MARKUP.finditer(text):
        if not (tag := found["tag"]):
            yield _SYNTAX, found.span()
        elif tag in closed or re.search(r"=|^<\w[\w:-]*+ ?/>|^<[a-z]++>", found[0]):
            yield from ((_SYNTAX, found.span()), (NAME, found.span("tag")))
            for attribute in _ATTRIBUTE.finditer(text, *found.span("attributes")):
                yield NAME, attribute.span("name")
                if (value := attribute.lastgroup) and value != "name":
                    yield _role_of_value(found[0], attribute["name"]), attribute.span(value)


def _role_of_value(tag: str, attribute: str) -> bytes:
    if attribute.startswith("xmlns"):
        return NAME
    if tag[:5].lower() == "<meta" and (attribute == "name" or _TECHNICAL_META.search(tag)):
        return _CODE
    return _CODE if _TECHNICAL.fullmatch(attribute) else _FREE


def without_code(view: str, text: str) -> str:
    """A view of a page's text without the code, in which a model would see only false names."""
    if not (view and (roles := roles_in(text))):
        return view
    runs = re.finditer(rb"[^.]+", roles)
    return with_edits(view, [Edit(*run.span(), BETWEEN * len(run[0])) for run in runs])


def beside_syntax(text: str, spans: Iterable[Span]) -> list[Span]:
    """The parts of the spans that can be replaced, with all of each escape that they cut.

    Of an element's or an attribute's name, only a listed or a person's name is replaced.
    """
    if not (roles := roles_in(text)):
        return list(spans)
    parts, names = list[Span](), defaultdict[str, dict[int, Span]](dict)
    for span in spans:
        if PLACE in span.extra:  # A user's pattern takes just what it says.
            parts.append(span)
            continue
        parts += (free := list(_free_parts(text, roles, span)))
        is_name = span.confidence == 1 or (span.confidence == SURE and is_person(span.type))
        if is_name and not free:
            for run in _NAMES.finditer(roles, span.start, span.end):
                start, end = run.span()
                names[text[start:end]][start] = replace(span, start=start, end=end)
    for word, found in names.items():  # in all tags or in none, so that they still pair up
        alone = re.finditer(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", text)
        if all(one.start() in found for one in alone if _NAMES.fullmatch(roles, *one.span())):
            parts += found.values()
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
        if start < end:  # With the placeholder's bracket, `]>` would be the end of CDATA.
            yield replace(span, start=start, end=end + 2 * text.startswith("]>", end))
