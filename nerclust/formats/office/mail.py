"""A mail or a mailbox: the headers that a reader sees, the body, and the attachments in turn.

It is written anew from these alone, so routing headers, IDs and signatures do not survive.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from email.utils import parsedate
from functools import partial
from pathlib import PurePath

from nerclust.documents.span import Span, in_order
from nerclust.errors import DataError, log, printable
from nerclust.formats.office import mail_headers, mail_parts
from nerclust.formats.office.editable import BREAK, Edit, Editable, Given, Presumed
from nerclust.formats.office.mail_parts import MAIL, Part, PastLimit

MAX_SIZE, MAX_NESTING = 200_000_000, 20  # bytes, and mails that are attached within each other

_OpenFile = Callable[[Given], Editable | None]
_Writer = Callable[[], bytes]

_OF_ADDRESSES = "From", "Sender", "Reply-To", "To", "Cc", "Bcc"
_OF_TEXT = "Subject", "Keywords", "Comments"
_NO_DATE, _REDACTED_DATE = "Thu, 01 Jan 1970 00:00:00 +0000", "X-Redacted-Date"
_ENVELOPE = re.compile(rb"(?m)^From \S.*\n(?=[\w-]+:)")  # before each mail in a mailbox
_NEW_ENVELOPE = b"From MAILER-DAEMON Thu Jan  1 00:00:00 1970\n"
_OFFICE = "application/vnd.openxmlformats-officedocument"
_TYPES = {
    ".docx": f"{_OFFICE}.wordprocessingml.document",
    ".xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    ".pdf": "application/pdf",
    ".eml": "message/rfc822",
    ".mbox": "application/mbox",
    ".csv": "text/csv",
    ".tsv": "text/tab-separated-values",
    **dict.fromkeys([".txt", ".text", ".log", ".jsonl"], "text/plain"),
    **dict.fromkeys([".html", ".htm"], "text/html"),
    ".md": "text/markdown",
    ".xml": "text/xml",
    ".json": "text/plain",
    ".ics": "text/calendar",
    ".vcf": "text/vcard",
}
_SUFFIXES = {type: suffix for suffix, type in reversed(_TYPES.items())} | {
    MAIL: ".eml",
    "application/json": ".json",
    "application/xml": ".xml",
    "text/x-vcard": ".vcf",
}
_NO_TEXT = re.compile(r"[\0-\x08\x10-\x19]|\A\s*\{\\rtf")
_OWN_CHARSET = re.compile(rb"""(?i)<(?:meta|\?xml)\b[^<>]*(?:charset|encoding)=["']?([\w-]+)""")


@dataclass
class _Piece:
    text: str


@dataclass
class _Attached:
    """An attachment with a layout of its own, whose text begins at `start`."""

    file: Editable
    start: int
    place: str
    content: bytes


def read(given: Given, open_file: _OpenFile) -> Editable:
    try:
        if len(given.content) > MAX_SIZE:
            raise PastLimit(f"has over {MAX_SIZE:,} bytes")
        if given.depth > MAX_NESTING:
            raise PastLimit(f"has mails attached within each other over {MAX_NESTING} deep")
        return _Mail(given, open_file)
    except PastLimit as error:
        if given.depth:
            raise
        raise DataError(f"{given.name}: {error}; save its parts as files of their own") from None
    except (TypeError, ValueError, IndexError) as error:  # The parser's, on bad parameters.
        raise DataError(f"{given.name}: is a damaged mail ({error}); save it again") from None


class _Mail(Editable):
    def __init__(self, given: Given, open_file: _OpenFile) -> None:
        super().__init__()
        self._given, self._open_file, self._attached = given, open_file, list[_Attached]()
        content = given.content.removeprefix(b"\xef\xbb\xbf").lstrip()
        content = content if b"\n" in content else content.replace(b"\r", b"\n")
        mails = _ENVELOPE.split(content)[1:] if _ENVELOPE.match(content) else [content]
        is_mailbox = len(mails) > 1 or given.name.lower().endswith(".mbox")
        self.suffix, self._mails = ".mbox" if is_mailbox else ".eml", list[_Writer]()
        for number, mail in enumerate(mails, 1):
            self._within = f"mail {number}, " if is_mailbox else ""
            unescaped = re.sub(rb"(?m)^>(?=>*From )", b"", mail) if is_mailbox else mail
            self._mails.append(self._mail(mail_parts.parsed(unescaped)))

    def _piece(self, text: str, place: str = "", after: str = BREAK) -> _Piece:
        if place:
            self.begin(self._within + place)
        self.add(text, partial(setattr, piece := _Piece(text), "text"))
        self.add(after if text else "")
        return piece

    def _mail(self, mail: Part) -> _Writer:
        boxes = {name: list(self._mailboxes(mail, name)) for name in _OF_ADDRESSES}
        date = self._piece(_header(mail, _REDACTED_DATE) or _header(mail, "Date"), "Date")
        texts = {name: self._piece(_header(mail, name), name) for name in _OF_TEXT}
        body = self._part(mail, wants_body=True)

        def written() -> bytes:
            headers = {
                name: ",\n ".join(mail_headers.written_mailbox(n.text, a.text) for n, a in pairs)
                for name, pairs in boxes.items()
            }
            if re.fullmatch(r"[\w ,:+()-]+", date.text, re.ASCII) and parsedate(date.text):
                headers["Date"] = date.text
            elif date.text:
                headers |= {"Date": _NO_DATE, _REDACTED_DATE: mail_headers.written_text(date.text)}
            headers |= {name: mail_headers.written_text(one.text) for name, one in texts.items()}
            head = "".join(f"{name}: {value}\n" for name, value in headers.items() if value)
            return f"{head}MIME-Version: 1.0\n".encode() + self._joined([body], "mixed", mail)

        return written

    def _mailboxes(self, mail: Part, header: str) -> Iterator[tuple[_Piece, _Piece]]:
        for name, address in mail_headers.mailboxes(", ".join(mail.get_all(header, []))):
            if name and not re.fullmatch(r"\S+@\S+|(?i:undisclosed.recipients)", name):
                self.presumed.append(Presumed(self.length, self.length + len(name), "PER"))
            yield self._piece(name, header), self._piece(address)

    def _joined(self, writers: Sequence[_Writer | None], subtype: str, part: Part) -> bytes:
        parts = [write() for write in writers if write]
        return mail_parts.multipart(parts, subtype, f"{self._given.depth}_{part.depth}")

    def _part(self, part: Part, wants_body: bool) -> _Writer | None:
        """Add the text of a part, and give what writes it unless it is left out."""
        type = part.get_content_type()
        if re.search("encrypted|pkcs7-mime", type):
            self.left_out["encrypted parts"] += 1
        elif type.endswith("-signature"):
            self.left_out["signatures"] += 1
        elif type.startswith("image/"):
            self.left_out["pictures"] += 1
        elif part.is_multipart():
            return self._several(part, wants_body)
        elif (content := part.content()) is None:
            self.left_out["parts that cannot be decoded"] += 1
        elif part.file_name or not re.match("text/(plain|html)|multipart/", type):
            return self._attachment(part, content)
        elif wants_body:
            return self._text(part, content, "text/html" if type == "text/html" else "text/plain")
        return None

    def _several(self, part: Part, wants_body: bool) -> _Writer | None:
        is_choice, start, writers = part.get_content_subtype() == "alternative", self.length, []
        for text in part.preamble, part.epilogue:  # No mail program shows them.
            if text and text.strip() and not re.search("(?i)mime|multi-?part", text):
                self.left_out["notes outside a mail's parts"] += 1
        for inner in part.get_payload():
            assert isinstance(inner, Part)
            is_repeat = is_choice and self.length > start and not self._given.for_editing
            writers.append(self._part(inner, wants_body and not is_repeat))
        subtype = "alternative" if is_choice else "mixed"
        return partial(self._joined, writers, subtype, part) if any(writers) else None

    def _text(self, part: Part, content: bytes, type: str, name: str = "") -> _Writer | None:
        text, charset = _decoded(part, content)
        if not charset or _NO_TEXT.search(text):
            self.left_out["parts that cannot be decoded"] += 1
            return None
        if not name:
            text = re.sub(r"\r\n?", "\n", text)
        if type in ("text/calendar", "text/vcard"):  # Their lines are folded even within a word.
            text = re.sub(r"\r?\n[ \t]", "", text)
        elif part.parameter("format") == "flowed":
            text = mail_parts.unflowed(text.replace("\r\n", "\n"), part.parameter("delsp") == "yes")
        suffix = PurePath(name).suffix if PurePath(name).suffix.lower() in _TYPES else ""
        stem = self._file_name(name.removesuffix(suffix), suffix)
        place = f"attachment {name}" if name else "HTML body" if type == "text/html" else "body"
        piece = self._piece(text if text.strip() else "", place)
        return lambda: mail_parts.text_part(piece.text, type, charset, stem.text + suffix)

    def _file_name(self, stem: str, suffix: str) -> _Piece:
        return self._piece(stem, "name of an attachment" if stem else "", suffix + BREAK)

    def _attachment(self, part: Part, content: bytes) -> _Writer | None:
        type, name = part.get_content_type(), part.file_name or "unnamed"
        if type == MAIL:
            name = name if name.lower().endswith(".eml") else f"{name}.eml"
        elif PurePath(name).suffix.lower() not in _TYPES and not re.search(r"\.[a-z]{3,4}$", name):
            name += _SUFFIXES.get(type, "")
        suffix = PurePath(name).suffix
        own_type = _TYPES.get(suffix.lower()) or _TYPES.get(_SUFFIXES.get(type, ""), "")
        charset = _decoded(part, content)[1] if own_type.startswith("text/") else ""
        given = self._given._replace(
            content=content,
            name=f"{self._given.name}: {printable(name)}",
            encoding=mail_headers.codec_of(charset or "utf-8"),
            depth=self._given.depth + 1,
        )
        try:
            file = self._open_file(given)
        except PastLimit:
            raise
        except DataError as error:
            log.warning(f"{error}. This attachment is left out")
            self.left_out["attachments that are refused"] += 1
            return None
        if file:
            return self._with_layout(file, name, content, charset)
        if own_type.startswith("text/") or (type.startswith("text/") and not own_type):
            return self._text(part, content, own_type or "text/plain", name)
        self.left_out["attachments of unknown kinds"] += 1
        return None

    def _with_layout(self, file: Editable, name: str, content: bytes, charset: str) -> _Writer:
        stem = self._file_name(re.sub(r"(?<=.)\.[A-Za-z]{3,7}$", "", name), file.suffix)
        attached = _Attached(file, self.length, f"{self._within}attachment {name}", content)
        self._attached.append(attached)
        self.begin(attached.place)
        self.places += ((self.length + at, f"{attached.place}, {one}") for at, one in file.places)
        self.presumed += (span.shifted(self.length) for span in file.presumed)
        self.add(file.text + BREAK)
        type = _TYPES.get(file.suffix, "application/octet-stream")
        if type.startswith("text/"):
            type += f"; charset={charset or 'utf-8'}"
        return lambda: mail_parts.single_part(attached.content, type, stem.text + file.suffix)

    def widened(self, spans: list[Span]) -> list[Span]:
        kept, done = list[Span](), 0
        for one in self._attached:
            first = bisect_left(spans, one.start, key=lambda span: span.start)
            stop = bisect_right(spans, one.start + len(one.file.text), key=lambda span: span.end)
            if first <= stop:
                own = one.file.widened([span.shifted(-one.start) for span in spans[first:stop]])
                kept += [*spans[done:first], *(span.shifted(one.start) for span in own)]
                done = stop
        return in_order([*kept, *spans[done:]])

    def unedited(self) -> Iterator[tuple[str, str]]:
        for one in self._attached:
            yield from ((f"{one.place}, {place}", text) for place, text in one.file.unedited())

    def edited(self, edits: Sequence[Edit]) -> bytes:
        for one in self._attached:
            first = bisect_right(edits, one.start, key=lambda edit: edit.end)
            stop = bisect_left(edits, one.start + len(one.file.text), key=lambda edit: edit.start)
            own = [Edit(max(a - one.start, 0), b - one.start, t) for a, b, t in edits[first:stop]]
            if self._given.is_ours and one.file.suffix == ".pdf":
                log.warning(printable(f"{self._given.name}: {one.place}: a PDF stays redacted"))
            else:
                one.content = one.file.edited(own)
                self.left_out += one.file.left_out
        return super().edited(edits)

    def content(self) -> bytes:
        content = b"".join(
            _NEW_ENVELOPE + write().removesuffix(b"\n") + b"\n\n"
            if self.suffix == ".mbox"
            else write()
            for write in self._mails
        )
        has_returns = self._given.content.partition(b"\n")[0].endswith(b"\r")
        return content.replace(b"\n", b"\r\n") if has_returns else content


def _header(mail: Part, name: str) -> str:
    return mail_headers.header_text(" ".join(mail.get_all(name, [])))


def _decoded(part: Part, content: bytes) -> tuple[str, str]:
    """The text and its character set, which are empty if that is unknown."""
    own = _OWN_CHARSET.search(content[:2000])
    try:
        declared = part.parameter("charset") or (own[1].decode() if own else "")
        return mail_headers.decoded(content, declared)
    except LookupError:
        return "", ""
