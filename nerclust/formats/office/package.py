"""The zip archive of XML parts that a Word or an Excel file is."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from io import BytesIO
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from nerclust.errors import DataError, import_extra
from nerclust.formats.office.editable import Given

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MAX_UNPACKED, MAX_PARTS = 500_000_000, 20_000  # bytes, and files in the archive

_TYPES = "[Content_Types].xml"
_METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED  # Others unpack past the declared size.
_DAMAGED = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError, KeyError


class Link(NamedTuple):
    """A relationship of one part to another, or to something outside the file."""

    id: str
    kind: str  # the last word of its type, such as `image` or `hyperlink`
    part: str | None  # None if it leads outside
    element: "Element"


class Package:
    """The parts of an archive. Only those that were asked for by `xml` are written again."""

    def __init__(self, given: Given, max_tags: int = MAX_UNPACKED) -> None:
        self._max_tags, self._tags = max_tags, 0
        self.name, self._parsed = given.name, dict[str, "Element"]()
        self._etree = import_extra("lxml.etree", "office", "a Word or an Excel file")
        try:
            self._archive = zipfile.ZipFile(BytesIO(given.content))
        except _DAMAGED as error:
            raise DataError(f"{self.name}: is damaged or cut short ({error})") from None
        members = self._archive.infolist()
        if len(members) > MAX_PARTS or sum(one.file_size for one in members) > MAX_UNPACKED:
            raise DataError(
                f"{self.name}: unpacks to over {MAX_UNPACKED:,} bytes or {MAX_PARTS:,} parts; "
                "split it"
            )
        if any(one.compress_type not in _METHODS for one in members):
            raise DataError(f"{self.name}: is not packed as Office packs its files; save it again")
        self._fixed = dict[str, bytes]()
        self._names = {one.filename.lower(): one.filename for one in members}

    def read(self, part: str) -> bytes:
        """No more is unpacked than the archive has declared."""
        try:
            with self._archive.open(part) as file:
                return file.read(self._archive.getinfo(part).file_size)
        except _DAMAGED as error:
            raise DataError(f"{self.name}: its part {part} is damaged ({error})") from None

    def xml(self, part: str) -> "Element":
        """The root of a part, which will be written with whatever is changed in it."""
        if part not in self._parsed:
            content = self.read(part)
            self._tags += content.count(b"<")
            if self._tags > self._max_tags:
                raise DataError(f"{self.name}: has over {self._max_tags:,} XML tags; split it")
            parser = self._etree.XMLParser(
                resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
            )
            try:
                root = self._etree.fromstring(content, parser)
            except self._etree.XMLSyntaxError as error:
                raise DataError(f"{self.name}: its part {part} is damaged ({error})") from None
            if root.getroottree().docinfo.doctype:
                raise DataError(f"{self.name}: its part {part} has a DOCTYPE, which none may have")
            self._parsed[part] = root
        return self._parsed[part]

    def fix(self, part: str, content: bytes) -> None:
        """Let the part be written as this, without parsing it."""
        self._parsed.pop(part, None)
        self._fixed[part] = content

    def written(self, part: str) -> bytes:
        """The part as it now stands."""
        options: dict[str, Any] = {"encoding": "UTF-8", "standalone": True}
        return self._fixed.get(part) or self._etree.tostring(self.xml(part), **options)

    def links(self, part: str = "") -> Iterator[Link]:
        """The relationships of a part, or by default of the whole file."""
        if not (name := self._names.get(_links_of(part).lower())):
            return
        for element in list(self.xml(name)):
            target, kind = element.get("Target", ""), element.get("Type", "").rpartition("/")[2]
            path = posixpath.join("/", posixpath.dirname(part), unquote(target))
            inside = self._names.get(posixpath.normpath(path).lstrip("/").lower())
            is_outside = element.get("TargetMode") == "External"
            yield Link(element.get("Id", ""), kind, None if is_outside else inside, element)

    def types(self) -> "Element":
        """The list of the parts' content types."""
        return self.xml(self._names.get(_TYPES.lower(), _TYPES))

    def content(self) -> bytes:
        """An archive of the parts that were parsed, without the links to any others."""
        parts = {*self._parsed, *self._fixed}
        for part in "", *sorted(parts):
            for link in self.links(part):
                if link.element.get("TargetMode") != "External" and link.part not in parts:
                    remove(link.element)
        kept = {name.lower() for name in (*self._parsed, *self._fixed)}
        extensions = {name.rpartition(".")[2] for name in kept}
        for entry in list(self.types()):
            name = unquote(entry.get("PartName", "")).lstrip("/").lower()
            if name not in kept and entry.get("Extension", "").lower() not in extensions:
                remove(entry)
        with zipfile.ZipFile(written := BytesIO(), "w") as archive:
            for part in sorted({*self._parsed, *self._fixed}, key=lambda p: (p != _TYPES, p)):
                archive.writestr(zipfile.ZipInfo(part), self.written(part), zipfile.ZIP_DEFLATED, 3)
        return written.getvalue()


def _links_of(part: str) -> str:
    return posixpath.join(posixpath.dirname(part), "_rels", f"{posixpath.basename(part)}.rels")


def local(name: str) -> str:
    """A name without its namespace, in which strict and transitional files differ."""
    return name.rpartition("}")[2]


def local_name(element: "Element") -> str:
    return local(str(element.tag))


def remove(element: "Element") -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)
