"""The rows of a worksheet and the shared strings, which are parsed a piece at a time."""

import math
import re
import shutil
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from io import BytesIO
from typing import Any

from nerclust.errors import DataError, import_extra
from nerclust.formats.office.editable import Edit, Given, with_edits
from nerclust.formats.office.package import Package, local_name, remove

Element = Any

_PIECE = 500_000  # bytes
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_PREFIX = rb"(?:[\w.-]{1,50}:)?"


class Workbook(Package):
    """A package whose `xml` leaves out the rows of sheets, and the shared strings."""

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self.etree = import_extra("lxml.etree", "office", "an Excel file")
        self._parser = self.etree.XMLParser(
            resolve_entities=False, remove_comments=True, remove_pis=True
        )
        self.lists = dict[str, bytes]()  # by part, the element whose children come in pieces

    def read(self, part: str) -> bytes:
        if part in self.lists:
            head, _, tail = _split(self._utf8(part), self.lists[part])
            return head + tail
        content = super().read(part)
        return content.replace(b"<br>", b"<br/>") if part.endswith(".vml") else content

    def peek(self, part: str) -> Element:
        """The root of a part, which is not written again for that."""
        return self.etree.fromstring(self.read(part), self._parser)

    def _utf8(self, part: str) -> bytes:
        content = super().read(part)
        if not content.startswith((b"\xff\xfe", b"\xfe\xff")):
            return content
        return re.sub(r"^<\?xml[^>]*>", "", content.decode("utf-16", "replace")).encode()

    def pieces(self, part: str, item: bytes) -> Iterator[Element]:
        """The part's long list, again and again with the next of its items."""
        head, body, tail = _split(self._utf8(part), name := self.lists[part])
        closing = tail[: tail.find(b">") + 1]
        closing += tail[tail.rfind(b"</") :] if name == b"sheetData" else b""
        ends, start = re.compile(rb"</%s%s\s*>" % (_PREFIX, item)), 0
        while start < len(body):
            end = found.end() if (found := ends.search(body, start + _PIECE + len(head))) else None
            root = self.etree.fromstring(head + body[start:end] + closing, self._parser)
            yield next(root.iter(f"{{*}}{name.decode()}"))
            start = end or len(body)

    def serialised(self, rows: Element) -> bytes:
        """The rows of a piece, with the prefixes that its sheet declares."""
        return bytes(_split(self.etree.tostring(rows, encoding="UTF-8"), b"sheetData")[1])


def _split(content: bytes, name: bytes) -> tuple[bytes, memoryview, bytes]:
    """What stands before the children of an element, they, and what follows."""
    start = re.search(rb"<(%s%s)(?:\s[^<>]*+)?(?<!/)>" % (_PREFIX, name), content)
    if not start or (end := content.rfind(b"</" + start[1])) < start.end():
        return content, memoryview(b""), b""
    return content[: start.end()], memoryview(content)[start.end() : end], content[end:]


def with_rows(archive: bytes, rows: dict[str, list[bytes]]) -> bytes:
    """The archive, with these rows in its empty sheets."""
    old = zipfile.ZipFile(BytesIO(archive))
    with zipfile.ZipFile(written := BytesIO(), "w") as new:
        for member in old.infolist():
            info = zipfile.ZipInfo(member.filename)
            info.compress_type = zipfile.ZIP_DEFLATED
            with new.open(info, "w") as file:
                if own := rows.pop(member.filename, None):
                    head, _, tail = _split(old.read(member), b"sheetData")
                    file.writelines([head, *own, tail])
                else:
                    shutil.copyfileobj(old.open(member), file)
    return written.getvalue()


def cells_of(pieces: Iterator[Element], name: str) -> Iterator[tuple[int, int, Element]]:
    """Each cell after its row and column, which it need not state."""
    row = 0
    for piece in pieces:
        for line in piece:
            row, column = int(line.get("r") or row + 1), 0
            if not 0 < row <= 1 << 24:
                raise DataError(f"{name}: is damaged, as it has a row {row}")
            for cell in list(line):
                if cell.tag.endswith("}c"):
                    column = column_number(cell.get("r", "").rstrip("0123456789")) or column + 1
                    yield row, column, cell
                else:
                    line.remove(cell)


@lru_cache(1 << 14)
def column_number(letters: str) -> int:
    if not re.fullmatch("[A-Za-z]{0,3}", letters):
        raise ValueError(f"{letters[:20]!r} is no column")
    return sum((ord(one) - 64) * 26**at for at, one in enumerate(reversed(letters.upper())))


def number_in(text: str | None) -> float | None:
    try:
        return value if math.isfinite(value := float(text or "")) else None
    except ValueError:
        return None


def runs(string: Element) -> list[Element]:
    """The elements with a rich string's text. Its readings are dropped, as they spell the names."""
    if len(string) == 1 and string[0].tag.endswith("}t"):
        return [string[0]]
    for child in list(string):
        if local_name(child) not in ("r", "t"):
            remove(child)
    return list(string.iter("{*}t"))


def text_of(string: Element) -> str:
    return "".join([unescaped(run.text or "") for run in runs(string)])


def edit(string: Element, edits: list[Edit]) -> None:
    """An edit over several runs puts its text into the first."""
    first = 0
    for run in runs(string):
        last = first + len(text := unescaped(run.text or ""))
        own = [
            Edit(max(start - first, 0), end - first, new if start >= first else "")
            for start, end, new in edits
            if start < last and end > first
        ]
        if own:
            set_text(run, with_edits(text, own))
        first = last


def set_text(element: Element, text: str) -> None:
    element.text = escaped(text)
    if text != text.strip() and element.tag.endswith("}t") and "drawingml" not in element.tag:
        element.set(_SPACE, "preserve")


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    return re.sub("_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_", lambda m: chr(int(m[1], 16)), text)


_UNWRITABLE = re.compile(
    "[\0-\b\v-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x(?![Dd][89A-Fa-f])[0-9A-Fa-f]{4}_)"
)


def escaped(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
