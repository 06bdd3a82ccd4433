"""Clear a Word file's markup of all that may name someone and that its pages do not need."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, cast

from nerclust.formats.office.package import local, remove

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_OFFICE = re.compile(
    r"\{(http://(schemas\.(openxmlformats\.org|microsoft\.com)|purl\.oclc\.org/ooxml|www\.w3\.org)/"
    r"|urn:schemas-microsoft-com:)|[^{]"
)
_DROPPED = {
    *("mailMerge", "docVars", "rsids", "docId", "documentProtection", "writeProtection"),
    *("captions", "smartTagType", "attachedSchema", "schemaLibrary", "saveThroughXslt"),
    *("updateFields", "frameset", "aliases", "smartTagPr", "customXmlPr", "dataBinding"),
    *("placeholder", "alias", "tag", "sectionTitle", "docPartCategory", "entryMacro", "exitMacro"),
    *("fldData", "binData", "ink", "signatureline", "webVideoPr", "pivotSource", "themeFamily"),
}
_DROPPED_ATTRIBUTES = {
    *("initials", "date", "dateUtc", "ed", "fullDate", "lastValue", "original", "phldrT"),
    *("gfxdata", "equationxml", "src", "althref", "movie", "macro", "textlink", "invalidUrl"),
}
_NAMED = {"docPr", "cNvPr", "theme", "clrScheme", "fontScheme", "fmtScheme", "custClr"}
_OF_BOOKMARKS = {"bookmarkStart", "moveFromRangeStart", "moveToRangeStart"}
_OF_STYLES = {
    *("pStyle", "rStyle", "tblStyle", "basedOn", "next", "link", "styleLink", "numStyleLink"),
    *("clickAndTypeStyle", "defaultTableStyle"),
}
_BUILT_IN = re.compile(
    r"(?i)(normal|default|no|heading|header|footer|(sub)?title|to[ac]|index|list|table|grid|plain"
    r"|light|medium|dark|colorful|body|block|(foot|end)?note|annotation|balloon|caption|envelope"
    r"|line|page|macro|closing|signature|message|salutation|date|(followed)?hyperlink|strong|html"
    r"|emphasis|document|e-mail|outline|placeholder|revision|quote|intense|subtle|book|mention"
    r"|bibliography|unresolved)\b"
)
_PLAIN = {
    *("rPr", "pPr", "tcPr", "rFonts", "sz", "szCs", "lang", "b", "bCs", "i", "iCs", "color", "shd"),
    *("spacing", "jc", "ind", "tcW", "gridSpan", "tcBorders", "top", "left", "bottom", "right"),
}
_STAY_WITHOUT_LINK = {"hyperlink", "fill", "stroke", "chartSpace"}
_GENERATED = re.compile(
    r"(_Toc|_Ref|_Hl[kt]|move|_x0000_[a-z]|PowerPlusWaterMarkObject)\d+|_GoBack|_top|", re.I
)
_BOOKMARK = re.compile(
    r"(?i)^(\s*(?:(?:PAGE|NOTE)?REF|SET|ASK|GOTOBUTTON|TOC\b.*?\\b"
    r'|HYPERLINK(?:\s+(?:""|\\[a-z](?:\s+"[^"]*")?)){0,5}?\s+\\l)\s+"?)([^\s"]+)'
)
# These fields show what is dropped here, or what lies in other files.
_STALE = re.compile(
    r"(?i)\s*(AUTHOR|TITLE|SUBJECT|KEYWORDS|COMMENTS|LASTSAVEDBY|TEMPLATE|FILENAME|INFO|USER\w+"
    r"|DOC\w+|(CREATE|SAVE|PRINT)DATE|INCLUDE\w+|LINK|DDE\w*|CITATION|BIBLIOGRAPHY)\b"
)
_CELLS = re.compile(r"!(\$?[A-Z]{1,3}\$?\d+(:\$?[A-Z]{1,3}\$?\d+)?)\)?$")


class Cleaner:
    """Cleans the parts of one file. Bookmarks, shapes and a user's styles are named by numbers."""

    def __init__(self) -> None:
        self._numbered = defaultdict[str, dict[str, str]](dict)
        self._style_ids, self._style_names = dict[str, str](), dict[str, str]()

    def rename_styles(self, root: "Element") -> None:
        """This comes first, as all parts refer to styles."""
        for style in root.iterchildren("{*}style"):
            for name in style.iterchildren("{*}name"):
                id, title = attribute(style, "styleId"), attribute(name, "val")
                if attribute(style, "customStyle") in ("1", "true") or not _BUILT_IN.match(title):
                    new = self._neutral("Own", id)
                    self._style_ids[id] = self._style_names[title.casefold()] = new
                    style.set(beside(style, "styleId"), new)
                    name.set(beside(name, "val"), new)

    def clean_styles(self, root: "Element") -> None:
        """Styles are most of a letter's markup, so only these few elements are looked at."""
        names = *_OF_STYLES, "aliases", "rPrChange", "pPrChange", "tblPrChange", "tcPrChange"
        self.clean(root.iter(*(beside(root, name) for name in (*names, "trPrChange"))), ())

    def clean(self, elements: Iterable["Element"], links: Collection[str]) -> None:
        """`links` has the IDs of the relationships that stay."""
        for element in list(elements):
            name, element.tail = local(element.tag), None
            if name in _DROPPED or not _is_of_office(element.tag):
                remove(element)
                continue
            for key, value in attributes(element):
                if not _is_of_office(key) or local(key) in _DROPPED_ATTRIBUTES:
                    element.attrib.pop(key, "")
                elif _is_reference(key):
                    if value and value not in links:
                        _unlink(element, key)
                elif (new := self._value(element, name, local(key), value)) != value:
                    element.set(key, new)
            if name in ("smartTag", "customXml"):
                element.attrib.clear()
                element.set(beside(element, "element"), name)
            elif name in ("f", "nf", "sqref") and "chart" in element.tag and element.text:
                cells = _CELLS.search(element.text)  # Their sheet is left out.
                element.text = f"Sheet1!{cells[1] if cells else '$A$1'}"

    def _value(self, element: "Element", name: str, key: str, value: str) -> str:
        if key == "val" and name in _OF_STYLES:
            return self._style_ids.get(value, value)
        if key == "author":
            return "Author"
        if key == "name" and name in _NAMED:
            return ""
        is_inward = key == "anchor" and name == "hyperlink" and not attribute(element, "id")
        if is_inward or (key == "name" and name in _OF_BOOKMARKS):
            return self._neutral("mark", value)
        if (name, key) == ("name", "val") and parent_name(element) in ("ffData", "abstractNum"):
            return self._neutral("mark", value)
        if key == "id" and ":vml}" in element.tag and name != "shapetype":
            return self._neutral("shape", value)
        return value

    def _neutral(self, kind: str, name: str) -> str:
        if _GENERATED.fullmatch(name):
            return name
        known = self._numbered[kind]
        return known.setdefault(name.casefold(), f"{kind}{len(known) + 1}")

    def instruction(self, text: str, field: "Element") -> str:
        """A field's instruction with the new names. One that would lose its result is locked."""
        if _STALE.match(text):
            field.set(beside(field, "fldLock"), "1")
            field.attrib.pop(beside(field, "dirty"), "")
        if re.match(r"(?i)\s*(STYLEREF|TOC)\b", text):
            styles = r'(?<=[",;])[^",;\\]+|(?<= )\w+'
            text = re.sub(styles, lambda m: self._style_names.get(m[0].casefold(), m[0]), text)
        if re.match(r"\s*(=|IF\b)", text):
            marks = self._numbered["mark"]
            words = r'"[^"]*"|\\?\w+'  # What is quoted is no bookmark.
            return re.sub(words, lambda m: marks.get(m[0].casefold(), m[0]), text)
        return _BOOKMARK.sub(lambda match: match[1] + self._neutral("mark", match[2]), text)


def _unlink(element: "Element", key: str) -> None:
    """Take out a reference to what is left out. A picture's frame stays, and keeps its room."""
    name = local(element.tag)
    if name in ("blip", "imagedata") and _is_cramped(element):
        remove(next(element.iterancestors("{*}drawing", "{*}pict", "{*}object"), element))
    elif name == "blip":
        _emptied(element, key)
    elif name in _STAY_WITHOUT_LINK:
        del element.attrib[key]
    elif name == "altChunk":  # A cell must still end in a paragraph.
        element.tag = beside(element, "p")
        _emptied(element, key)
    elif parent_name(element) == "graphicData":
        remove(next(element.iterancestors("{*}drawing"), element))
    else:
        remove(element)


def _is_cramped(picture: "Element") -> bool:
    """LibreOffice takes an empty frame for a shape, which a comment or a text box cannot hold."""
    return next(picture.iterancestors("{*}comment", "{*}txbxContent"), None) is not None


def joined_instructions(root: "Element") -> Iterator[tuple["Element", "Element | None"]]:
    """Move each stretch of a field's instruction into its first run's text, and give that.

    It comes with the mark that begins the field, if it follows that at once.
    """
    stretches = list[tuple[list["Element"], "Element | None"]]()
    begin, last = None, None
    for element in root.iter("{*}fldChar", "{*}instrText", "{*}delInstrText"):
        if local(element.tag) == "fldChar":
            begin = element if attribute(element, "fldCharType") == "begin" else None
        elif element.tag == last:
            stretches[-1][0].append(element)
        else:
            stretches.append(([element], begin))
            begin = None
        last = element.tag
    for (first, *others), begin in stretches:
        set_text(first, "".join(element.text or "" for element in (first, *others)))
        for element in others:
            element.text = None
        yield first, begin


def elements_to_check(root: "Element") -> Iterator["Element"]:
    """All but the commonest formatting, which holds only measures and the names of fonts."""
    plain = {beside(root, name) for name in _PLAIN}
    return (element for element in root.iter() if element.tag not in plain)


def set_text(element: "Element", text: str) -> None:
    element.text = text
    if text != text.strip() and "drawing" not in element.tag:
        element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def attributes(element: "Element") -> list[tuple[str, str]]:
    return cast("list[tuple[str, str]]", element.items())


def attribute(element: "Element", name: str) -> str:
    """The value of the attribute with this name in any namespace, or nothing."""
    return next((value for key, value in attributes(element) if local(key) == name), "")


def beside(element: "Element", name: str) -> str:
    """The name in the element's own namespace."""
    return element.tag.removesuffix(local(element.tag)) + name


def parent_name(element: "Element") -> str:
    return "" if (parent := element.getparent()) is None else local(parent.tag)


@lru_cache(4096)
@lru_cache(4096)
def _is_of_office(name: str) -> bool:
    return bool(_OFFICE.match(name))


@lru_cache(4096)
def _is_reference(key: str) -> bool:
    return "/relationships}" in key or key.endswith("}relid")


def _emptied(element: "Element", link: str) -> None:
    """Remove its children, and the attribute with its `link`."""
    del element.attrib[link]
    for child in list(element):
        remove(child)
