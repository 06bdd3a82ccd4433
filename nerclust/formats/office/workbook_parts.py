"""All of a workbook but its cells: what is read, what is rewritten and what is left out."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from urllib.parse import quote, unquote

from nerclust.documents.span import Span
from nerclust.formats.office.cells import Table, unique
from nerclust.formats.office.editable import BREAK
from nerclust.formats.office.formulas import COLUMN, DEFINED, SHEET, STYLE, Formulas
from nerclust.formats.office.number_formats import LITERAL, literal_text, serial_number
from nerclust.formats.office.package import Link, local_name, remove
from nerclust.formats.office.sheets import (
    Element,
    Workbook,
    escaped,
    number_in,
    runs,
    set_text,
    text_of,
    unescaped,
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Links, by their kinds
_KEPT = _words("""styles theme themeOverride comments threadedComment person vmlDrawing drawing
    chart chartUserShapes table pivotTable pivotCacheDefinition externalLink sheetMetadata""")
_NEEDLESS = _words("""officeDocument worksheet chartsheet sharedStrings calcChain printerSettings
    pivotCacheRecords chartStyle chartColorStyle thumbnail core-properties extended-properties
    extendedProperties custom-properties customProperties diagramLayout diagramColors
    diagramQuickStyle diagramDrawing slicerCache timelineCacheDefinition""")
_NOUNS = {
    **{"image": "pictures", "vbaProject": "macros", "pivotTable": "pivot tables"},
    **dict.fromkeys(["oleObject", "package", "control", "ctrlProp"], "embedded objects"),
    **dict.fromkeys(["connections", "queryTable"], "data connections"),
}

# Elements, and attributes by themselves or after their element. `<v>` is the text within one.
_DROPPED = _words("""fileSharing fileVersion customWorkbookViews customSheetViews webPublishItems
    webPublishObjects scenarios dataConsolidate protectedRanges smartTags smartTagTypes oleObjects
    controls customProperties legacyDrawingHF drawingHF revisionPtr functionGroups pivotSource
    sheetDataSet values alternateUrls mentions xmlColumnPr pic blipFill imagedata contentPart
    phoneticPr custClrLst""")
_EXTENSIONS = _words("""conditionalFormattings dataValidations sparklineGroups id
    dynamicArrayProperties""")
_ERASED = _words("""codeName refreshedBy userId connectionId tableType queryTableFieldId uniqueName
    macro alt href relid recordCount theme.name clrScheme.name fontScheme.name fmtScheme.name
    fill.title shape.title minValue maxValue minDate maxDate startDate endDate""")
_TEXTS = _words("""prompt promptTitle error errorTitle tooltip display descr title comment
    description help statusBar customMenu caption dataCaption grandTotalCaption errorCaption
    missingCaption rowHeaderCaption colHeaderCaption subtotalCaption totalsRowLabel stringValue1
    stringValue2 customList ddeTopic tag cfRule.text cNvPr.name filter.val filter.name
    customFilter.val cacheField.name dataField.name pivotField.name pivotTableDefinition.name
    item.n s.v s.c ddeItem.name oleItem.name pageItem.name <v> <name> <separator>""")
_FORMULAS = _words("""<f> <formula> <formula1> <formula2> <definedName> <totalsRowFormula>
    <calculatedColumnFormula> formula refersTo textlink hyperlink.location cfvo.val""")
_NAMES = {
    **dict.fromkeys(["sheet.name", "sheetName.val", "worksheetSource.sheet"], SHEET),
    **dict.fromkeys(["definedName.name", "table.name", "table.displayName"], DEFINED),
    **{"worksheetSource.name": DEFINED, "tableColumn.name": COLUMN},
    **dict.fromkeys(_words("""cellStyle.name tableStyle.name tableStyleInfo.name dataCellStyle
        pivotTableStyleInfo.name headerRowCellStyle totalsRowCellStyle defaultTableStyle
        defaultPivotStyle"""), STYLE),
}  # fmt: skip
_DISTINCT = "s.v", "cacheField.name", "dataField.name"  # among their siblings
_OF_FONTS = _words("typeface script panose name.val rFont.val style Ignorable")

_CODE = re.compile(r"[a-z]+(?:[A-Z\d][a-z]*)*|[-+\d\s.,:$A-Z{}%]*|[#_].*|\w+://\S+")
_BUILT_IN_STYLE = re.compile(r"(Table|Pivot)Style(Light|Medium|Dark)\d+")
_PAGE_CODE = re.compile(r'(&(?:"[^"]*"|\d+|K[\da-fA-F+-]{6}|[A-Z]))|(?:&&|[^&])+|&')
_FORMAT_PART = re.compile(
    rf"[_*].|(?P<literal>(?:{LITERAL})+)|\[\$(?P<currency>[^\[\]-]+)[^\[\]]*\]", re.S
)
_RESERVED = re.compile("%(?=2[356BF]|3[ABDF])", re.I)  # These mean something else once decoded.

Write = Callable[[str], object]


class Parts:
    """Adds the strings of parts to a workbook's text. `finish` writes what depends on several.

    Attributes:
        numbers: For each number in a cache, whether a cell with it was replaced, if any has it.
        signatures: The author's name that a note begins with, which goes as the author does.
        dead_attributes: Those of cells that point into a part that is left out.
    """

    def __init__(
        self, table: Table, book: Workbook, formulas: Formulas, for_editing: bool, from_1904: bool
    ) -> None:
        self._table, self._book, self._formulas = table, book, formulas
        self._for_editing, self._from_1904 = for_editing, from_1904
        self.numbers, self.dead_attributes = dict[float, bool | None](), ["vm", "cm"]
        self._read, self._unedited = set[str](), list[tuple[str, str]]()
        self._later, self._cached = list[Callable[[], object]](), list[tuple[Element, float]]()
        self.signatures, self._authors = list[Span](), set[str]()
        self._siblings = defaultdict[Element, list[tuple[Element, str]]](list)

    def add(self, part: str, place: str) -> None:
        """Add a part, and those that it leads to."""
        self._read.add(part)
        root, links = self._book.xml(part), list(self._book.links(part))
        kept = [link for link in links if self._is_kept(link)]
        self._clean(root, {link.id for link in kept})
        self._table.begin(place)
        for element in list(root.iter()):
            self._add_visible(element, place)
            if self._for_editing:
                self._add_hidden(element, place)
        self._unedited.append(("the names of its parts", part))
        for link in links:
            if not self._is_kept(link):
                remove(link.element)
                self._count(link)
            elif not link.part and self._for_editing:
                self._table.begin(f"a link in {place}")
                target = unquote(_RESERVED.sub("%25", link.element.get("Target", "")))
                self._add(target, partial(_set_target, link.element))
        for link in kept:
            if link.part and link.part not in self._read and link.kind in _KEPT:
                noun = re.sub("[A-Z]", r" \g<0>", link.kind).lower()
                self.add(link.part, f"{noun} of {place}")

    def _is_kept(self, link: Link) -> bool:
        if not link.part:
            return link.element.get("TargetMode") == "External" and link.kind != "image"
        if link.kind in ("worksheet", "chartsheet", "sharedStrings"):
            return link.part in self._book.lists
        return link.kind in _KEPT and self._can_stay(link.kind, link.part)

    def _can_stay(self, kind: str, part: str) -> bool:
        if kind == "pivotTable":
            caches = [
                link for link in self._book.links(part) if link.kind == "pivotCacheDefinition"
            ]
            return any(map(self._is_kept, caches))
        if kind == "pivotCacheDefinition":  # It must be one that its cells can fill again.
            source = self._book.peek(part).find("{*}cacheSource/{*}worksheetSource")
            return source is not None and not any(key.endswith("}id") for key in source.attrib)
        if kind == "sheetMetadata":
            names = {one.get("name") for one in self._book.peek(part).iter("{*}metadataType")}
            self.dead_attributes = ["vm"] if names == {"XLDAPR"} else ["vm", "cm"]
            return names == {"XLDAPR"}  # which marks formulas that spill
        return True

    def _count(self, link: Link) -> None:
        if link.kind not in _NEEDLESS | {"pivotCacheDefinition"} and link.kind != "hyperlink":
            self._table.left_out[_NOUNS.get(link.kind, "other parts")] += 1

    def count_others(self) -> None:
        """Leave out what hangs on the package itself, such as its properties."""
        for link in self._book.links():
            if link.kind != "officeDocument":
                remove(link.element)
                self._count(link)

    def _clean(self, root: Element, links: set[str]) -> None:
        """Drop what is not understood, and whatever points to a part that is left out."""
        for choice in list(root.iter("{*}AlternateContent")):
            for plain in choice.findall("{*}Fallback/*"):
                choice.addprevious(plain)
            remove(choice)
        kind = local_name(root)
        for element in list(root.iter()):
            name = local_name(element)
            for key, value in element.items():
                if "relationships}" in key and value not in links:
                    if name in ("pageSetup", "pivotCacheDefinition") or not value:
                        del element.attrib[key]
                    else:
                        frame = next(element.iterancestors("{*}graphicFrame"), element)
                        remove(frame)
                elif not _ERASED.isdisjoint(_keys(name, key)):
                    del element.attrib[key]
            if name in _DROPPED or (
                name == "ext" and "uri" in element.attrib and _is_other(element)
            ):
                remove(element)
            elif name == "textbox":  # A note's text is among the comments.
                element.text = None
                del element[:]
            elif name == "author" and not (element.text or "").startswith("tc={"):
                self._authors.add(element.text or "")
                element.text = "Author"
            elif name == "person":
                element.attrib.update({"displayName": "Author", "providerId": "None"})
        for shape in list(root) if kind == "xml" else ():
            if not _is_for_notes(shape):
                remove(shape)
        for name in "extLst", "pivotCaches", "hyperlinks", "externalReferences":
            for empty in [one for one in root.iter(f"{{*}}{name}") if not len(one)]:
                remove(empty)
        for anchor in list(root) if kind in ("wsDr", "userShapes") else ():
            if {*map(local_name, anchor)} <= {"from", "to", "pos", "ext", "clientData"}:
                remove(anchor)
        if kind == "pivotCacheDefinition":
            root.attrib.update({"saveData": "0", "refreshOnLoad": "1"})

    def _add(self, text: str, write: Write) -> None:
        if text:
            self._table.copies.append((self._table.length, text))
            self._table.add(text, write)
            self._table.add(BREAK)

    def _add_visible(self, element: Element, place: str) -> None:
        name, table = local_name(element), self._table
        if name in ("comment", "threadedComment"):
            table.begin(f"{place}, on {element.get('ref', '')}")
        if name == "text" and len(element):
            author, colon, _ = text_of(element).partition(":")
            if colon and author.strip() and author in self._authors:
                self.signatures.append(
                    Span(table.length, table.length + len(author), "PER", author)
                )
        if name == "p" or (name == "text" and len(element)):
            for run in element.iter("{*}t", "{*}br") if name == "p" else runs(element):
                if local_name(run) == "br":
                    table.add("\n")
                table.add(unescaped(run.text or ""), partial(set_text, run))
            table.add(BREAK)
        elif name == "text":
            self._add(unescaped(element.text or ""), partial(set_text, element))
        elif re.fullmatch("(odd|even|first)(Header|Footer)", name):
            self._add_margin(element)

    def _add_margin(self, element: Element) -> None:
        """Add a page's header or footer, without its codes."""
        matches = list(_PAGE_CODE.finditer(unescaped(element.text or "")))
        parts = [match[0] for match in matches]

        def write(at: int, text: str) -> None:
            parts[at] = text.replace("&", "&&")
            set_text(element, "".join(parts))

        for at, match in enumerate(matches):
            if not match[1]:
                self._table.add(match[0].replace("&&", "&"), partial(write, at))
            elif match[1][1] in "LCRPNDTAFZG":
                self._table.add(BREAK)
        self._table.add(BREAK)

    def _add_hidden(self, element: Element, place: str) -> None:
        name = local_name(element)
        cached = element.get("v") if name in ("n", "d") else element.text if name == "v" else None
        if (number := self._number(cached)) is not None and not _is_label(element):
            self.numbers[number] = None
            self._cached.append((element, number))
            return
        if name == "dateGroupItem":  # A filter would keep the day.
            self._later.append(
                partial(remove, next(element.iterancestors("{*}filterColumn"), element))
            )
        values: list[tuple[tuple[str, ...], str, Write]] = [
            (_keys(name, key), value, partial(_set, element, key)) for key, value in element.items()
        ]
        if element.text and not re.fullmatch("t|text|author|.*(Header|Footer)", name):
            values.append(((f"<{name}>",), element.text, partial(set_text, element)))
        for keys, value, write in values:
            if "builtinId" not in element.attrib:
                self._add_value(keys, unescaped(value), write, place)
            if keys[-1] in _DISTINCT:
                self._siblings[element.getparent()].append((element, keys[-1].partition(".")[2]))

    def _add_value(self, keys: tuple[str, ...], value: str, write: Write, place: str) -> None:
        formulas = self._formulas
        if kind := next(filter(None, map(_NAMES.get, keys)), None):
            if not _BUILT_IN_STYLE.fullmatch(value):
                formulas.add_name(kind, value)
                self._later.append(lambda: write(formulas.name(kind, value)))
            if kind == COLUMN:  # Its text is a cell's, unless the file is at fault.
                self._unedited.append((place, value))
        elif not _FORMULAS.isdisjoint(keys):
            edits = formulas.add(value)
            self._later.append(lambda: write(formulas.written(value, edits)))
        elif keys[0] in ("formatCode", "<formatCode>"):
            self._add_format(value, write)
        elif not _TEXTS.isdisjoint(keys):
            self._add(value, write)
        elif _OF_FONTS.isdisjoint(keys) and not _CODE.fullmatch(value):
            self._unedited.append((place, value))

    def _add_format(self, code: str, write: Write) -> None:
        """Add the words that a number format shows."""
        new = dict[int, str]()

        def change(start: int, text: str) -> None:
            new[start] = '"' + text.replace('"', '"\\""') + '"'
            write(_FORMAT_PART.sub(lambda match: new.get(match.start(), match[0]), code))

        for match in _FORMAT_PART.finditer(code):
            text = "".join(map(literal_text, re.findall(LITERAL, match["literal"] or "", re.S)))
            if sum(map(str.isalnum, text := text or match["currency"] or "")) > 1:
                self._add(text, partial(change, match.start()))

    def _number(self, text: str | None) -> float | None:
        number = number_in(text)
        if number is None and re.match(r"\d{4}-", text or ""):
            number = serial_number(text or "", self._from_1904)
        return None if number is None else round(number, 5)

    def note_number(self, text: str | None, is_replaced: bool) -> None:
        """Take note of a cell's number, and of what becomes of it."""
        if (number := self._number(text)) is not None and number in self.numbers:
            self.numbers[number] = self.numbers[number] or is_replaced

    def finish(self) -> None:
        for step in self._later:
            step()
        fields = dict[Element, None]()
        for element, number in self._cached:
            if local_name(element) != "v":
                if self.numbers[number] is not False:
                    fields[element.getparent()] = None
            elif self.numbers[number]:
                remove(element.getparent())
        for items in fields:
            _renumber(items)
        for siblings in self._siblings.values():
            taken = set[str]()
            for element, key in siblings:
                element.set(key, unique(element.get(key), taken))

    def unedited(self) -> Iterator[tuple[str, str]]:
        return iter(dict.fromkeys(self._unedited))


def _keys(name: str, attribute: str) -> tuple[str, str]:
    key = attribute.rpartition("}")[2]
    return key, f"{name}.{key}"


def _is_other(extension: Element) -> bool:
    return not len(extension) or not {*map(local_name, extension)} <= _EXTENSIONS


def _is_for_notes(shape: Element) -> bool:
    """Others are buttons and the like."""
    is_note = shape.find("{*}ClientData[@ObjectType='Note']") is not None
    return is_note or local_name(shape) in ("shapelayout", "shapetype")


def _is_label(value: Element) -> bool:
    return next(value.iterancestors("{*}strCache", "{*}strLit", "{*}numLit"), None) is not None


def _set(element: Element, key: str, text: str) -> None:
    element.set(key, escaped(text))


def _set_target(link: Element, text: str) -> None:
    link.set("Target", quote(text, safe="%/\\:?#@!$&'()*+,;=", errors="replace"))


def _renumber(items: Element) -> None:
    """Count a pivot field's numbers and dates from 1. Opening it fetches those of the cells."""
    for number, item in enumerate(items.iterchildren("{*}n", "{*}d"), 1):
        date = datetime(1900, 3, 1) + timedelta(days=number)
        item.set("v", date.isoformat() if local_name(item) == "d" else str(number))
