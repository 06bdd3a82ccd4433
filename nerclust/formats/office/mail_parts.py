"""Take a mail apart within limits, and put parts together again."""

import re
from base64 import encodebytes
from binascii import b2a_qp
from collections.abc import Sequence
from email.errors import InvalidBase64LengthDefect
from email.message import Message
from email.parser import BytesParser
from email.utils import collapse_rfc2231_value
from itertools import count
from urllib.parse import quote

from nerclust.errors import DataError
from nerclust.formats.office.mail_headers import codec_of, decoded, header_text

MAX_DEPTH, MAX_PARTS = 50, 2_000  # of the parts within one mail
MAX_HEADER = 20_000  # characters of a header that describes a part
MAIL = "application/x-mail"  # Under this type the parser leaves an attached mail whole.

_TRANSFERS = "", "7bit", "8bit", "binary", "base64", "quoted-printable", "uuencode", "x-uuencode"


class PastLimit(DataError):
    """It refuses the whole mail, where another fault only leaves an attachment out."""


class Part(Message):
    """A mail or a part of one, whose headers are text."""

    depth = 0

    def attach(self, payload: "Message | str") -> None:
        assert isinstance(payload, Part)
        payload.depth = self.depth + 1
        if payload.depth > MAX_DEPTH:
            raise PastLimit(f"has parts within parts over {MAX_DEPTH} deep")
        super().attach(payload)

    def set_raw(self, name: str, value: str) -> None:
        value = decoded(value.encode("ascii", "surrogateescape"))[0]
        if name.lower() == "content-transfer-encoding":
            value = re.sub(r'\([^()]*\)|[\s";]', "", value).lower()
        elif name.lower().startswith("content-") and len(value) > MAX_HEADER:
            raise PastLimit(f"has a part with a header of over {MAX_HEADER:,} characters")
        super().set_raw(name, value)

    def get_content_type(self) -> str:
        type = re.sub(r"\([^()]*\)|\s", "", super().get_content_type())
        if type in ("message/rfc822", "message/global"):
            return MAIL
        return type.replace("message/", "application/")

    @property
    def file_name(self) -> str:
        name = self.get_param("filename", "", "content-disposition") or self.get_param("name", "")
        if isinstance(name, tuple) and not name[2].isascii():
            try:
                name = decoded(name[2].encode("latin-1"), name[0] or "")[0]
            except (LookupError, ValueError):
                name = "unnamed"
        return header_text(collapse_rfc2231_value(name))

    def parameter(self, name: str) -> str:
        value = self.get_param(name, "")
        return (value[2] if isinstance(value, tuple) else value).lower()

    def content(self) -> bytes | None:
        """Its bytes, unless they cannot be had from their transfer encoding."""
        if self.get("content-transfer-encoding", "") not in _TRANSFERS:
            return None
        content = self.get_payload(decode=True)
        is_damaged = any(isinstance(one, InvalidBase64LengthDefect) for one in self.defects)
        return content if isinstance(content, bytes) and not is_damaged else None


def parsed(content: bytes) -> Part:
    numbers = count()

    def new_part() -> Part:
        if next(numbers) > MAX_PARTS:
            raise PastLimit(f"has over {MAX_PARTS:,} parts")
        return Part()

    return BytesParser(new_part).parsebytes(content)


def unflowed(text: str, deletes_space: bool) -> str:
    """Join the lines that `format=flowed` has broken, which it may do within a word.

    >>> unflowed("> Ida Ke \\n> rn\\nJa", deletes_space=True)
    '> Ida Kern\\nJa'
    """
    pieces, open_quotes = list[str](), None
    for line in text.split("\n"):
        quotes = line[: len(line) - len(line.lstrip(">"))]
        line = line[len(quotes) :].removeprefix(" ")
        if quotes != open_quotes or line == "-- ":
            pieces.append(f"\n{quotes} " if quotes else "\n")
        open_quotes = quotes if line.endswith(" ") and line != "-- " else None
        pieces.append(line[:-1] if deletes_space and open_quotes is not None else line)
    return "".join(pieces)[1:]


def text_part(text: str, type: str, charset: str, name: str = "") -> bytes:
    try:
        content = text.encode(codec_of(charset))
    except ValueError:
        content, charset = text.encode(), "utf-8"
    return single_part(content, f"{type}; charset={charset}", name)


def single_part(content: bytes, type: str, name: str = "") -> bytes:
    """A part with its headers. With a file's `name` it is an attachment."""
    if type == "message/rfc822":
        transfer, body = "7bit" if content.isascii() else "8bit", content.replace(b"\r\n", b"\n")
    elif type.startswith("text/") and not (name or re.search(rb"[\0\r]", content)):
        # In a mailbox, a line that begins with `From ` would begin a mail.
        transfer, body = "quoted-printable", re.sub(rb"(?m)^F(?=rom )", b"=46", b2a_qp(content))
    else:
        transfer, body = "base64", encodebytes(content)
    head = f"Content-Type: {type}\nContent-Transfer-Encoding: {transfer}\n"
    if name:
        head += f"Content-Disposition: attachment;\n {_file_name(name)}\n"
    return f"{head}\n".encode() + body


def _file_name(name: str) -> str:
    if re.fullmatch(r"[\w .,()\[\]+-]{1,200}", name, re.ASCII):
        return f'filename="{name}"'
    pieces = [quote(name[start : start + 60], safe="") for start in range(0, len(name), 60)]
    pieces[0] = f"utf-8''{pieces[0]}"
    return ";\n ".join(f"filename*{number}*={piece}" for number, piece in enumerate(pieces))


def multipart(parts: Sequence[bytes], subtype: str, label: str) -> bytes:
    """Several parts as one. Those that lie within each other need different labels."""
    if len(parts) < 2:
        return parts[0] if parts else text_part("", "text/plain", "utf-8")
    boundary = f"=_{label}_"  # No transfer encoding writes `=_`.
    head, line = f'Content-Type: multipart/{subtype}; boundary="{boundary}"\n', f"\n--{boundary}"
    return f"{line}\n".encode().join([head.encode(), *parts]) + f"{line}--\n".encode()
