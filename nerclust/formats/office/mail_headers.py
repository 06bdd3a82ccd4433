"""Read and write the text in a mail: its character sets, encoded words and addresses."""

import codecs
import re
from email.errors import HeaderParseError
from email.header import Header, decode_header
from email.utils import quote

_NOWHERE = "@redacted.invalid"  # It makes an address of a placeholder.
_ENCODED_WORD = r"=\?[^?\s]++\?[BbQq]\?[^?]*+\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?:\s*+{_ENCODED_WORD})*+")
_QUOTED = r'"(?:\\.|[^"\\])*+"?'
_MAILBOX = re.compile(rf"(?:{_QUOTED}|\([^()]*+\)|{_ENCODED_WORD}|[^,;])++")
_IN_MAILBOX = re.compile(
    rf"""<(?P<address>(?:{_QUOTED}|[^<>"])*+)>|(?P<bare>(?:{_QUOTED}|[^\s<>()":@]++)@[^\s<>()]++)"""
    rf"""|{_QUOTED}|[^\s<>()":]++"""
)
_ADDRESS = re.compile(
    r"[\w!#$%&'*+/=?^`{|}~-]++(\.[\w!#$%&'*+/=?^`{|}~-]++)*+@[\w-]++(\.[\w-]++)*+"
)
# Mail programs say these of whatever they are given.
_VAGUE = re.compile(r"|(us-)?ascii|utf-?8|iso-8859-1|latin-?1|(windows-|cp)1252|.*unknown.*")
_WIDER = {
    **dict.fromkeys(["gb2312", "gbk", "x-gbk"], "gb18030"),
    **dict.fromkeys(["ks_c_5601-1987", "euc-kr"], "cp949"),
    **dict.fromkeys(["shift_jis", "x-sjis", "windows-31j"], "cp932"),
    "windows-874": "cp874",
    "iso-8859-8-i": "iso-8859-8",
}


def decoded(content: bytes, declared: str = "") -> tuple[str, str]:
    """The text, and the character set that it proves to have. An unknown one is a `LookupError`.

    >>> decoded(b"K\\xf6rn", "utf-8")
    ('Körn', 'windows-1252')
    """
    charset = re.sub(r"[^a-z0-9_]", "-", declared.lower().partition("*")[0].strip())
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and "32" not in charset:
        charset = "utf-16"
    elif _VAGUE.fullmatch(charset):
        text = content.decode(errors="ignore")
        lost, beyond_ascii = len(content) - len(text.encode()), len(text.encode()) - len(text)
        charset = "utf-8" if lost <= beyond_ascii else "windows-1252"
    try:
        "".encode(codec_of(charset))  # To decode nothing would not look it up.
        text = content.decode(codec_of(charset), "replace")
    except ValueError:
        raise LookupError(charset) from None
    return text.encode(errors="replace").decode(), charset


def codec_of(charset: str) -> str:
    """Python's name for what mail programs mean by this character set."""
    return _WIDER.get(charset, charset)


def header_text(value: str) -> str:
    """A header's value as a reader sees it. A word that cannot be decoded stays as it is.

    >>> header_text("Ida\\n =?utf-8?q?K=C3?= =?utf-8?b?tnJu?=")
    'Ida Körn'
    """
    return _in_one_line(_ENCODED_WORDS.sub(_decoded_words, value))


def _decoded_words(words: re.Match[str]) -> str:
    try:
        parts = decode_header(_in_one_line(words[0]))
        return "".join(
            part if isinstance(part, str) else decoded(part, charset or "")[0]
            for part, charset in parts
        )
    except (HeaderParseError, LookupError, ValueError):
        return words[0]


def _in_one_line(text: str) -> str:
    return re.sub(r"[\s\0-\x1f\x7f]+", " ", text).strip()


def mailboxes(value: str) -> list[tuple[str, str]]:
    """The names and addresses in a header. Unlike `getaddresses`, it loses no word of a bad one.

    >>> mailboxes('"Kern, Ida" <ida@example.org>, bo@example.org (Bo), Jo Berg')
    [('Kern, Ida', 'ida@example.org'), ('Bo', 'bo@example.org'), ('Jo Berg', '')]
    """
    found = []
    for mailbox in _MAILBOX.findall(_in_one_line(value)):
        parts = list(_IN_MAILBOX.finditer(mailbox))
        addresses = [p for p in parts if p["address"]] or [p for p in parts if p["bare"]]
        chosen = addresses[-1] if addresses else None
        name = header_text(" ".join(_unquoted(part[0]) for part in parts if part is not chosen))
        address = (chosen["address"] or chosen["bare"]).strip() if chosen else ""
        if address.endswith(_NOWHERE):
            address = _unquoted(address.removesuffix(_NOWHERE))
        if name or address:
            found.append((name, header_text(address)))
    return found


def _unquoted(word: str) -> str:
    return re.sub(r'\\(.)|"', r"\1", word) if word.startswith('"') else word.strip("<>")


def written_text(text: str) -> str:
    """The value of a header that shows this text, in short lines of ASCII."""
    text = _in_one_line(text)
    is_plain = text.isascii() and not re.search(r"=\?|\S{70}", text)
    return Header(text, "us-ascii" if is_plain else "utf-8", 66).encode()


def written_mailbox(name: str, address: str) -> str:
    """A mailbox that parses, whatever stands in the place of its name and its address.

    >>> written_mailbox("[PER-1]", "[EMAIL-1]")
    '"[PER-1]" <"[EMAIL-1]"@redacted.invalid>'
    """
    name, address = _in_one_line(name), _in_one_line(address)
    is_plain = name.isascii() and "=?" not in name and len(name) < 900
    phrase = f'"{quote(name)}"' if is_plain else Header(name, "utf-8", 900).encode()
    if not address:
        return f"{phrase} :;"  # a group without members
    if not _ADDRESS.fullmatch(address):
        address = f'"{quote(address)}"{_NOWHERE}'
    return f"{phrase} <{address}>" if name else address
