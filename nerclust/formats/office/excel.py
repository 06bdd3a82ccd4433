"""An Excel workbook. Each cell gets its string for itself, so no unused one is written again."""

from collections.abc import Iterator
from typing import NamedTuple

from nerclust.documents.span import Span
from nerclust.errors import DataError
from nerclust.formats.office.cells import Table, cell_name
from nerclust.formats.office.editable import Edit, Editable, Given, with_edits
from nerclust.formats.office.formulas import COLUMN, SHEET, Formulas, is_constant
from nerclust.formats.office.number_formats import BUILT_IN, displayed, serial_number
from nerclust.formats.office.package import Link, local_name
from nerclust.formats.office.sheets import (
    Element,
    Workbook,
    cells_of,
    column_number,
    edit,
    number_in,
    set_text,
    text_of,
    unescaped,
    with_rows,
)
from nerclust.formats.office.workbook_parts import Parts

_MAIN_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"


class _Sheet(NamedTuple):
    name: str
    part: str
    cells: range
    constants: dict[tuple[int, int], dict[int, str]]  # their edits, by the formula's row and column


def read(given: Given, open_file: object) -> Editable:
    book = Workbook(given)
    try:
        return _Excel(given, book)
    except (book.etree.XMLSyntaxError, ValueError, IndexError):
        raise DataError(f"{given.name}: is damaged; open it in Excel and save it again") from None


class _Excel(Table):
    suffix = ".xlsx"

    def __init__(self, given: Given, book: Workbook) -> None:
        super().__init__(given.name)
        self._book, self._for_editing = book, given.for_editing
        self._formulas = Formulas(self, given.is_ours)

        main = next((link.part for link in book.links() if link.kind == "officeDocument"), None)
        if not main or local_name(book.xml(main)) != "workbook":
            raise DataError(f"{self.name}: is no workbook, or is damaged; save it again as .xlsx")
        self._main, links = main, [link for link in book.links(main) if link.part]
        of_kind = {link.kind: link.part or "" for link in links}
        self._strings = list(self._shared_strings(of_kind.get("sharedStrings")))
        self._formats = self._number_formats(of_kind.get("styles"))
        settings = book.xml(main).findall("{*}workbookPr")
        self._from_1904 = any(one.get("date1904") in ("1", "true") for one in settings)
        self._parts = Parts(self, book, self._formulas, given.for_editing, self._from_1904)
        sheets = self._sheet_parts(links)
        headers = {part: self._headers(part) for part in sheets}
        self._sheets, self._header_cells = list[_Sheet](), list[int]()
        self._results = list[int]()  # the cells of formulas
        for part, name in sheets.items():
            self._add_sheet(name, part, headers[part])
        self._parts.add(main, "the workbook")
        self._parts.count_others()

    def _sheet_parts(self, links: list[Link]) -> dict[str, str]:
        by_id, sheets = {link.id: link for link in links}, dict[str, str]()
        for sheet in self._book.xml(self._main).iterfind("{*}sheets/{*}sheet"):
            name = unescaped(sheet.get("name", ""))
            link = next(
                (by_id.get(str(v)) for k, v in sheet.items() if str(k).endswith("}id")), None
            )
            if not (link and link.part) or link.part in sheets:
                raise DataError(f"{self.name}: is damaged, as one of its sheets is missing")
            if link.kind not in ("worksheet", "chartsheet"):
                raise DataError(f"{self.name}: has a sheet of macros or a dialogue; delete that")
            sheets[link.part], self._book.lists[link.part] = name, b"sheetData"
        return sheets

    def _shared_strings(self, part: str | None) -> Iterator[str | tuple[str, bytes]]:
        """Each text, and with it the XML if it has several styles."""
        if not part:
            return
        self._book.lists[part] = b"sst"
        self._book.xml(part).clear()
        for piece in self._book.pieces(part, b"si"):
            for string in piece.iterchildren("{*}si"):
                text, is_rich = text_of(string), string.find("{*}r") is not None
                yield (
                    (text, self._book.etree.tostring(string, with_tail=False)) if is_rich else text
                )

    def _number_formats(self, part: str | None) -> dict[str, str]:
        """The format of each style, by its number."""
        if not part:
            return {}
        styles, codes = self._book.xml(part), {str(id): code for id, code in BUILT_IN.items()}
        for own in styles.iterfind("{*}numFmts/{*}numFmt"):
            codes[own.get("numFmtId", "")] = own.get("formatCode", "")
        ids = (style.get("numFmtId", "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
        return {str(number): codes[id] for number, id in enumerate(ids) if id in codes}

    def _headers(self, part: str) -> set[tuple[int, int]]:
        """The cells that name the columns of a sheet's tables."""
        cells = set[tuple[int, int]]()
        for link in self._book.links(part):
            if link.kind == "table" and link.part:
                if (table := self._book.xml(link.part)).get("headerRowCount") == "0":
                    continue
                corner = table.get("ref", "").partition(":")[0]
                letters = corner.rstrip("0123456789")
                for at, column in enumerate(table.iterfind("{*}tableColumns/{*}tableColumn")):
                    cells.add((int(corner[len(letters) :]), column_number(letters) + at))
                    self._formulas.add_name(COLUMN, unescaped(column.get("name", "")), True)
        return cells

    def _add_sheet(self, name: str, part: str, headers: set[tuple[int, int]]) -> None:
        for rows in self._book.xml(part).iterfind("{*}sheetData"):
            rows.text = "\n"  # It keeps its end tag, before which the rows are written.
        formulas = list[tuple[int, int, str]]()

        def filled() -> Iterator[tuple[int, int, str]]:
            for row, column, cell in cells_of(self._book.pieces(part, b"row"), self.name):
                formula, value = _contents(cell)
                if self._for_editing and formula is not None and formula.text:
                    formulas.append((row, column, unescaped(formula.text)))
                if value is not None and (text := self._shown(cell, value)):
                    if (row, column) in headers:
                        self._header_cells.append(len(self.cells))
                    if formula is not None:
                        self._results.append(len(self.cells))
                    yield row, column, text
                if cell.get("vm"):
                    self.left_out["pictures"] += 1

        self.begin(f"the name of the sheet {name}")
        self._formulas.add_name(SHEET, name)
        sheet = _Sheet(name, part, self.add_cells(name, filled()), {})
        for row, column, formula in formulas:
            start = self.length
            if (edits := self._formulas.add(formula)) is not None:
                sheet.constants[row, column] = edits
            if self.length > start:
                self.cells.add(start, start, f"the formula in {cell_name(name, row, column)}")
        self._sheets.append(sheet)
        self._parts.add(part, f"the sheet {name}")

    def _shown(self, cell: Element, value: Element) -> str:
        if len(value):
            return text_of(value)
        type, text = cell.get("t", "n"), value.text or ""
        if type == "s" and text.strip():
            string = self._strings[int(text)]
            return string if isinstance(string, str) else string[0]
        code = self._formats.get(cell.get("s", "0"), "General")
        if type == "n" and (number := number_in(text)) is not None:
            return displayed(number, code, self._from_1904)
        if type == "d" and (number := serial_number(text)) is not None:
            return displayed(number, code if code != "General" else BUILT_IN[14])
        is_fixed = (type == "b" and len(text) < 2) or (type == "e" and text.startswith("#"))
        return "" if is_fixed else unescaped(text)

    def widened(self, spans: list[Span]) -> list[Span]:
        self.copies += ((self.cells.starts[cell], self.cell_text(cell)) for cell in self._results)
        return super().widened([*spans, *self._parts.signatures])

    def unedited(self) -> Iterator[tuple[str, str]]:
        return self._parts.unedited()

    def content(self) -> bytes:
        self._rename_columns()
        rows = {sheet.part: self._rows(sheet) for sheet in self._sheets}
        self._parts.finish()
        for entry in self._book.types():  # It may have had macros.
            if "main+xml" in entry.get("ContentType", ""):
                entry.set("ContentType", _MAIN_TYPE)
        return with_rows(self._book.content(), rows)

    def _rename_columns(self) -> None:
        """A table's columns must have the names in its header, and no two the same."""
        texts = {cell: self.cell_text(cell) for cell in self._header_cells}
        for cell, old in texts.items():
            if cell in self.changed:
                self._formulas.rename(COLUMN, old, with_edits(old, self.changed[cell]))
        for cell, old in texts.items():
            if (new := self._formulas.name(COLUMN, old)) != with_edits(
                old, self.changed.get(cell, [])
            ):
                self.changed[cell] = [Edit(0, len(old), new)]

    def _rows(self, sheet: _Sheet) -> list[bytes]:
        numbers, done = iter(sheet.cells), list[bytes]()
        number = next(numbers, None)

        def pieces() -> Iterator[Element]:
            for piece in self._book.pieces(sheet.part, b"row"):
                yield piece
                done.append(self._book.serialised(piece))

        for row, column, cell in cells_of(pieces(), self.name):
            formula, value = _contents(cell)
            edits, constants = None, sheet.constants.get((row, column))
            if number is not None and value is not None and self._is_at(number, row, column):
                edits, number = self.changed.get(number), next(numbers, None)
            if formula is not None and formula.text:
                old = unescaped(formula.text)
                if edits and not constants and not formula.get("t") and is_constant(old):
                    cell.remove(formula)
                    formula = None
                else:
                    set_text(formula, self._formulas.written(old, constants))
            if value is not None:
                self._write(cell, value, edits, formula is not None)
            for name in self._parts.dead_attributes:
                cell.attrib.pop(name, None)
        return done

    def _is_at(self, cell: int, row: int, column: int) -> bool:
        return self.cells.rows[cell] == row and self.cells.columns[cell] == column

    def _write(
        self, cell: Element, value: Element, edits: list[Edit] | None, is_result: bool
    ) -> None:
        type = cell.get("t", "n")
        if self._parts.numbers and type in ("n", "d"):
            self._parts.note_number(value.text, bool(edits))
        if len(value):
            edit(value, edits or [])
        elif edits or type == "s":
            string = self._strings[int(value.text)] if type == "s" and value.text else ""
            text = with_edits(self._shown(cell, value), edits or [])
            cell.set("t", "str" if is_result else "inlineStr")
            if is_result:
                set_text(value, text)
                return
            namespace = cell.tag[:-1]
            value.tag, value.text = f"{namespace}is", None
            if isinstance(string, str):
                set_text(self._book.etree.SubElement(value, f"{namespace}t"), text)
            else:
                value.extend(self._book.etree.fromstring(string[1]))
                edit(value, edits or [])


def _contents(cell: Element) -> tuple[Element, Element]:
    """A cell's formula, and its value or string, or None. Whatever else it has is dropped."""
    formula = value = None
    for child in list(cell):
        name = child.tag.rpartition("}")[2]
        if name == "f" and formula is None:
            formula = child
        elif (name == "v" and value is None) or name == "is":
            if value is not None:
                cell.remove(value)
            value = child
        else:
            cell.remove(child)
    return formula, value
