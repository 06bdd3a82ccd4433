"""Word files: the paragraphs of all their parts, and the strings that their markup holds."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote

from nerclust.errors import DataError
from nerclust.formats.office.editable import BREAK, Editable, Given
from nerclust.formats.office.package import Package, local, remove
from nerclust.formats.office.word_markup import (
    Cleaner,
    attribute,
    attributes,
    elements_to_check,
    joined_instructions,
    set_text,
)
from nerclust.formats.office.word_paragraphs import Paragraph, Piece, View, paragraphs

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MAX_TAGS = 5_000_000  # in the parts that are read; a page of dense tables has some thousands

# The parts with text, in reading order, by the kind of link to them.
_PLACES = {
    "officeDocument": "body",
    **{kind: kind for kind in ("header", "footer", "footnotes", "endnotes", "comments")},
    **dict.fromkeys(["chart", "chartEx", "chartUserShapes"], "chart"),
    **dict.fromkeys(["diagramData", "diagramDrawing"], "diagram"),
}
_OF_LOOKS = (
    *("styles", "numbering", "settings", "webSettings", "fontTable", "theme", "themeOverride"),
    *("commentsExtended", "chartStyle", "chartColorStyle"),
    *("diagramLayout", "diagramQuickStyle", "diagramColors"),
)
_LEFT_OUT = {
    **dict.fromkeys(["image", "hdphoto"], "pictures"),
    **dict.fromkeys(["oleObject", "package", "control"], "embedded objects"),
    **dict.fromkeys(["aFChunk", "afChunk", "subDocument"], "embedded documents"),
    "vbaProject": "macros",
    "thumbnail": "thumbnails",
    "font": "embedded fonts",
    "glossaryDocument": "sets of building blocks",
}
_METADATA = re.compile(
    r".*[pP]roperties|customXml|people|comments\w+|stylesWithEffects|attachedTemplate|hyperlink"
    r"|mailMerge\w+|recipientData|printerSettings|keyMapCustomizations|classificationlabels"
)
_SUFFIXES = {
    "application/vnd.ms-word.document.macroEnabled.main+xml": ".docm",
    "application/vnd.ms-word.template.macroEnabledTemplate.main+xml": ".dotm",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.template.main+xml": ".dotx",
}
_FREE_ATTRIBUTES = {
    *("descr", "title", "alt", "tooltip", "docLocation", "href"),
    *("displayText", "value"),  # of a list to choose from
}
_FREE_VALUES = {"default", "listEntry", "helpText", "statusText", "tblCaption", "tblDescription"}
_KEYWORD = r"^\s*(?:[A-Z]+|(?i:(?:num)?pages?|date|time|(?:page)?ref|seq|toc|hyperlink))(?!\S)"
_SYNTAX = (
    r'(?<!\S)\\[*@#]\s*(?:"[^"]*"|\S+)|(?<!\S)\\\w\b|"|mailto:|\b(?:mark|Own|_[A-Z][a-z]+)\d+\b'
)
_IN_FIELD, _IN_FIELD_START = re.compile(f"({_SYNTAX})"), re.compile(f"({_KEYWORD}|{_SYNTAX})")
_IN_NUMBERING, _IN_LINK = re.compile(r"(%\d)"), re.compile(r"(^mailto:)")
_IN_NUMBER_FORMAT = re.compile(r'((?:^|")[^"]*(?:"|$))')  # all but its quoted words
_PHRASE = re.compile(r"[^\W\d_]{2} [A-ZÀ-Þ][^\W\d_]")
_STOCK = re.compile(r"(?i).*(font|typeface|altName|style|sym|gallery|textpath|@name$)")
_USUAL_NAMES = " ".join([*_PLACES, *_OF_LOOKS]).lower()
_NOT_IN_RUNS = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")

Write = Callable[[str], object]

_KNOWN_STYLES = dict[bytes, tuple[bytes, Cleaner]]()  # cleaned, by the hash of their part
_MOST_KNOWN, _LONGEST_KNOWN = 32, 1_000_000  # parts, and bytes


class Part(NamedTuple):
    name: str
    kind: str


def read(given: Given, open_file: object) -> Editable:
    return WordFile(given)


class WordFile(Editable):
    """The body, then headers, footers, notes, comments, charts and diagrams, then all hidden text.

    The copy of a text box or a diagram for other programs is not in the text, but gets its edits.
    """

    def __init__(self, given: Given) -> None:
        super().__init__()
        self._package, self._cleaner = Package(given, MAX_TAGS), Cleaner()
        self._copies = dict[tuple[str, ...], list[Sequence[Piece]]]()
        self._unedited, self._rubies = list[tuple[str, str]](), list[tuple["Element", str]]()
        types = (entry.get("ContentType", "") for entry in self._package.types())
        self.suffix = next((_SUFFIXES[type] for type in types if type in _SUFFIXES), ".docx")
        parts = self._parts([*_PLACES, *_OF_LOOKS] if given.for_editing else [*_PLACES])
        if given.for_editing:
            self._clean(parts)
        hidden = list[Paragraph]()
        for name, kind in parts:
            if kind in _PLACES:
                root = self._package.xml(name)
                self._rubies += [(ruby, _base(ruby)) for ruby in root.iter("{*}ruby")]
                view: View = "copy" if kind == "diagramDrawing" else "shown"
                for paragraph in paragraphs(root, _PLACES[kind], view):
                    if paragraph.view != "shown":
                        hidden.append(paragraph)
                    else:
                        self._add_paragraph(paragraph)
        if given.for_editing:
            for paragraph in hidden:
                self._add_paragraph(paragraph)
            for part in parts:
                self._add_markup(part)

    def _parts(self, kinds: Sequence[str]) -> list[Part]:
        """The parts of these kinds, in their order. Those of unknown kinds are counted."""
        parts, left_out = [Part("", "")], dict[str, str]()
        seen = {""}
        for name, _ in parts:  # It grows meanwhile.
            for link in self._package.links(name):
                if link.part and link.kind in kinds:
                    if link.part not in seen:
                        seen.add(link.part)
                        parts.append(Part(link.part, link.kind))
                elif link.kind not in (*_PLACES, *_OF_LOOKS) and not _METADATA.fullmatch(link.kind):
                    target = link.part or link.element.get("Target", "")
                    left_out[target] = _LEFT_OUT.get(link.kind, "unknown parts")
                elif link.part and "/ink/" in link.part:  # It is linked as custom XML.
                    left_out[link.part] = "pictures"
        self.left_out.update(left_out.values())
        bodies = (name for name, kind in parts if kind == "officeDocument")
        if not (body := next(bodies, "")) or self._package.xml(body).find("{*}body") is None:
            raise DataError(f"{self._package.name}: has no Word document in it; save it as .docx")
        return sorted(parts[1:], key=lambda part: kinds.index(part.kind))

    def _clean(self, parts: Sequence[Part]) -> None:
        kept = {part.name for part in parts}
        for number, name in enumerate(name for name, kind in parts if kind == "styles"):
            self._clean_styles(name, may_be_known=not number)
        for name, kind in Part("", ""), *parts:
            links = set[str]()
            for link in self._package.links(name):
                is_outside = link.element.get("TargetMode") == "External"
                if link.part in kept or (name and is_outside and link.kind == "hyperlink"):
                    links.add(link.id)
                else:
                    remove(link.element)
            if name and kind != "styles":
                self._cleaner.clean(elements_to_check(self._package.xml(name)), links)

    def _clean_styles(self, part: str, may_be_known: bool) -> None:
        """Styles are most of a letter, and the same in all letters from one template."""
        key = hashlib.sha256(self._package.read(part)).digest()
        if may_be_known and (known := _KNOWN_STYLES.get(key)):
            content, self._cleaner = known[0], deepcopy(known[1])
        else:
            self._cleaner.rename_styles(root := self._package.xml(part))
            self._cleaner.clean_styles(root)
            content = self._package.written(part)
            if may_be_known and len(_KNOWN_STYLES) < _MOST_KNOWN and len(content) < _LONGEST_KNOWN:
                _KNOWN_STYLES[key] = content, deepcopy(self._cleaner)
        self._package.fix(part, content)

    def _add_paragraph(self, paragraph: Paragraph) -> None:
        place, pieces, view = paragraph
        texts = tuple(piece.text for piece in pieces)
        if view == "copy" and texts in self._copies:
            self._copies[texts].append(pieces)
            return
        copies = [pieces]
        self._copies.setdefault(texts, copies)
        self.add(BREAK if self.length else "")
        if not self.places or self.places[-1][1] != place:
            self.begin(place)
        for number, piece in enumerate(pieces):
            self.add(piece.text, partial(_write, copies, number) if piece.write else None)

    def _add_markup(self, part: Part) -> None:
        """Add the targets of links, the instructions of fields, and all other free strings."""
        place = _PLACES.get(part.kind, part.kind)
        for link in self._package.links(part.name):
            if not link.part:
                self._add_attribute(f"{place}, link", link.element, "Target", _IN_LINK)
        if (stem := PurePosixPath(part.name).stem.rstrip("0123456789")).lower() not in _USUAL_NAMES:
            self._unedited.append(("the name of a part", stem))
        if part.kind in ("styles", "fontTable", "diagramLayout"):
            return
        root = self._package.xml(part.name)
        for element, begin in joined_instructions(root):
            if begin is not None:
                set_text(element, self._cleaner.instruction(element.text or "", begin))
            syntax = _IN_FIELD if begin is None else _IN_FIELD_START
            self._add_string(f"{place}, field", element.text, partial(set_text, element), syntax)
        for element in root.iter("{*}formatCode"):
            self._add_string(place, element.text, partial(set_text, element), _IN_NUMBER_FORMAT)
        for element in elements_to_check(root):
            self._add_attributes(place, element)

    def _add_attributes(self, place: str, element: "Element") -> None:
        name = local(element.tag)
        for key, value in attributes(element):
            if (short := local(key)) == "instr":
                element.set(key, self._cleaner.instruction(value, element))
                self._add_attribute(f"{place}, field", element, key, _IN_FIELD_START)
            elif name == "lvlText":
                self._add_attribute(place, element, key, _IN_NUMBERING)
            elif short == "formatCode":
                self._add_attribute(place, element, key, _IN_NUMBER_FORMAT)
            elif _is_free(element, name, short):
                self._add_attribute(f"{place}, hidden text", element, key)
            elif _PHRASE.search(value) and not _STOCK.match(f"{name}@{short}"):
                self._unedited.append((f"the markup of the {place}", value))

    def _add_attribute(
        self, place: str, element: "Element", key: str, syntax: re.Pattern[str] | None = None
    ) -> None:
        self._add_string(place, element.get(key), partial(element.set, key), syntax)

    def _add_string(
        self, place: str, text: str | None, write: Write, syntax: re.Pattern[str] | None
    ) -> None:
        """Add what stands between the matches of `syntax`, which no placeholder may break."""
        stretches = syntax.split(text or "") if syntax else [text or ""]

        def write_stretch(number: int, is_quoted: bool, new: str) -> None:
            stretches[number] = quote(new, "/\\:@?&=#+,;!$'()*") if is_quoted else new
            write("".join(stretches))

        for number, stretch in enumerate(stretches):
            if number % 2:
                if "'" in stretch:  # a literal in the picture of a date or a number
                    self._unedited.append((place, stretch))
            elif sum(map(str.isalnum, stretch)) > 1:
                plain = _unquoted(stretch)
                writer = partial(write_stretch, number, syntax is _IN_LINK or plain != stretch)
                self._add_paragraph(Paragraph(place, [Piece(plain, writer)]))

    def unedited(self) -> Iterator[tuple[str, str]]:
        return iter(self._unedited)

    def content(self) -> bytes:
        for ruby, base in self._rubies:
            if _base(ruby) != base:  # Its reading would give the name away.
                for text in ruby.iterfind("{*}rt//{*}t"):
                    text.text = None
        return self._package.content()


def _write(copies: Sequence[Sequence[Piece]], number: int, text: str) -> None:
    for pieces in copies:
        if write := pieces[number].write:
            write(_NOT_IN_RUNS.sub(" ", text))


def _is_free(element: "Element", name: str, key: str) -> bool:
    """Whether an attribute holds whatever a person has typed."""
    if (name, key) == ("hyperlink", "anchor"):
        return bool(attribute(element, "id"))  # Otherwise it is a bookmark.
    return key in _FREE_ATTRIBUTES or (key == "val" and name in _FREE_VALUES)


def _unquoted(text: str) -> str:
    """
    >>> _unquoted("J%C3%B6rdis%20W"), _unquoted("J%F6rdis")
    ('Jördis W', 'Jördis')
    """
    return unquote(text, "latin-1") if "\ufffd" in (plain := unquote(text)) else plain


def _base(ruby: "Element") -> str:
    return "".join(text.text or "" for text in ruby.iterfind("{*}rubyBase//{*}t"))
