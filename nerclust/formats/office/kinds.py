"""Tell what kind of file some bytes are, and open it or say why not."""

import re
from importlib import import_module

from nerclust.errors import DataError
from nerclust.formats.office.editable import Editable, Given
from nerclust.io.files import uncompressed_name

START = 4096  # bytes that show a file's kind
MAX_SIZE = 1_000_000_000  # bytes

_SUFFIXES = {
    **dict.fromkeys([".docx", ".docm", ".dotx", ".dotm"], "word"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xltx", ".xltm"], "excel"),
}
_OF_TABLES = {".csv": "csv", ".tsv": "csv", ".parquet": "parquet"}
_SAVE = "save it as .docx, .xlsx or .pdf"
_REFUSED = {
    b"{\\rtf": f"is RTF, which is not read; {_SAVE}",
    b"\xd0\xcf\x11\xe0": (
        "is in an old binary format of Office, or has a password; save it without one as .docx or "
        ".xlsx, or a mail as .eml"
    ),
}
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*")
_OF_LETTERS = {b"from", b"to", b"cc", b"subject", b"date"}
_OF_PROGRAMS = re.compile(
    rb"(x-)?received|message-id|mime-version|content-(type|transfer-encoding)|return-path"
    rb"|delivered-to|dkim-signature|(arc-)?authentication-results|arc-seal"
)


def kind_of_file(start: bytes, name: str, for_editing: bool) -> str | None:
    """The module that reads a file with this `start`, or None for text and other formats.

    Tables are read here only `for_editing`, which keeps their columns.
    """
    suffix = uncompressed_name(name).suffix.lower()
    for mark, cause in _REFUSED.items():
        if start.lstrip().startswith(mark):
            raise DataError(f"{name}: {cause}")
    if _PICTURE.match(start):
        raise DataError(f"{name}: is not text, but a picture; get its text by OCR first")
    if start.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in start):
        return "pdf"
    if start.startswith(b"PK\3\4"):
        return _kind_of_archive(start, name, suffix)
    if _is_mail(start, suffix):
        return "mail"
    return _OF_TABLES.get(suffix) if for_editing else None


def _kind_of_archive(start: bytes, name: str, suffix: str) -> str | None:
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    if b"vnd.oasis.opendocument" in start or suffix in (".pptx", ".xlsb", ".pages", ".numbers"):
        raise DataError(f"{name}: is of a kind that is not read; {_SAVE}")
    return "word" if b"word/" in start else "excel" if b"xl/" in start else None


def _is_mail(start: bytes, suffix: str) -> bool:
    """A letter may begin with `From:` and `To:` too, but has no header that a program wrote."""
    head = re.split(rb"\r?\n\r?\n", start.removeprefix(b"\xef\xbb\xbf").lstrip(), maxsplit=1)[0]
    if not re.match(rb"[\w-]+:|From \S.*\n[\w-]+:", head):
        return False
    headers = re.findall(rb"(?m)^([\w-]+):", head.lower())
    of_programs = sum(bool(_OF_PROGRAMS.fullmatch(name)) for name in headers)
    known = of_programs + len(_OF_LETTERS.intersection(headers))
    is_all_headers = not re.search(rb"\n(?![!-9;-~]+:|[ \t]|.*\Z)", head)
    is_marked = of_programs > 0 or head.startswith(b"From ")
    return suffix in (".eml", ".mbox") or (known > 1 and is_marked and is_all_headers)


def open_file(given: Given) -> Editable | None:
    """The file with its text, or None if it is of no kind that has a layout."""
    if not (kind := kind_of_file(given.content[:START], given.name, given.for_editing)):
        return None
    # A mail opens its attachments with the second argument.
    opened: Editable = import_module(f"{__package__}.{kind}").read(given, open_file)
    return opened
