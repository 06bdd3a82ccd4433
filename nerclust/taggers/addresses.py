"""Patterns for addresses on the net: of e-mail, of pages and of machines."""

import re
from collections.abc import Iterator
from ipaddress import ip_address

import regex

from nerclust.documents.scripts import UNSPACED_CHARACTER
from nerclust.documents.span import Span
from nerclust.taggers.measures import is_numbering

# Words of these scripts touch an address, so the address ends where the script changes.
_TOUCHING = rf"[{UNSPACED_CHARACTER}\p{{Hangul}}ー]"
_LETTER = rf"[\w--{_TOUCHING}]"
_SIGNS = ".%+&'’-"
_LOCAL = (
    rf"(?:[{_TOUCHING}--\p{{Hiragana}}]|[._\-]){{0,64}}+"
    rf"(?:[{_TOUCHING}--\p{{Hiragana}}]|\p{{Hiragana}}{{1,64}}+)[\d._\-]{{0,4}}+"
    rf"""|[{_LETTER}.%+&'’\-]{{1,200}}+|"[\w .]{{1,64}}+\""""
)
_AT = r"(?:@|%40|[\[({](?i:at)[\])}])"
_DOT = r"(?:\.| ?[\[({](?i:dot)[\])}] ?)"
_LABEL = rf"[{_LETTER}\-]{{1,100}}+"
_DOMAIN = rf"(?:{_TOUCHING}{{1,63}}+{_DOT}(?:{_TOUCHING}{{1,3}}+|{_LABEL})|{_LABEL})"
_EMAIL = regex.compile(
    rf"{_AT}(?<=(?P<first>{_LOCAL})(?:@|%40| ?[\[({{]..[\])}}]))"
    rf"(?:(?<=[\])}}]) ?(?={_LABEL}{_DOT}\w)|(?<![\])}}]))"
    rf"{_DOMAIN}(?:{_DOT}{_LABEL})*+",
    regex.VERSION1,
)
_IN_PATH = rf"""[^\s<>"\[\]()“”«»、。「」『』【】{_TOUCHING}]"""
_PATH = (
    rf"""(?:{_IN_PATH}|\[[^\s<>"\[\]]*+\]|\([^\s<>"()]*+\)"""
    rf"|(?<=[/=#_+.\-])[{_TOUCHING}--を]++)*+"
)
_COMMON_ENDING = "com|org|net|edu|gov|info|biz|io|eu|de|ch|fr|es|uk|nl|pl|ru|jp|cn|kr|br|ca|au|cz"
# With a path, any country's ending will do, but not that of a file or a unit.
_ENDING = r"app|dev|blog|social|online|site|shop|xyz|рф|(?!js|ts|py|md|[kmd][gl])[a-z]{2}"
_HOST = rf"(?<![{_LETTER}@.\-])\.*+(?:{_LABEL}\.){{1,8}}"
_URLS = [
    regex.compile(pattern, regex.VERSION1)
    for pattern in (
        rf"://(?<=(?P<first>(?i:https?|s?ftps?|file|wss?|smb|ssh))://){_PATH}",
        rf"\.(?<=(?<!{_LETTER})(?P<first>(?i:www))\.)(?=\w){_PATH}",
        rf"\.(?=[A-Za-zр])(?<=(?P<first>{_HOST}))"
        rf"(?:(?:(?i:{_COMMON_ENDING})|{_ENDING})(?::\d{{2,5}})?"
        rf"(?=/[\w~@#?]|\?\w){_PATH}|(?:{_COMMON_ENDING})(?![{_LETTER}@]|\.{_LETTER}))",
    )
]
_IPV4 = re.compile(r"[0-9](?<![0-9A-Za-z].)(?<![0-9]\..)[0-9]{0,2}(?:\.[0-9]{1,3}){3}(?!\.?[0-9])")
_IPV6 = regex.compile(
    r":(?<=(?<![\dA-Za-z])(?P<first>[\da-fA-F]{0,4}):)(?:[\da-fA-F]{0,4}+:){1,7}+"
    r"(?:\d{1,3}(?:\.\d{1,3}){3}|[\da-fA-F]{0,4}+)(?![\dA-Za-z])"
)


def find_addresses(text: str) -> Iterator[Span]:
    """Yield the e-mail addresses and the URLs, which need no scheme."""
    for type, pattern in ("EMAIL", _EMAIL), *(("URL", pattern) for pattern in _URLS):
        for match in pattern.finditer(text):
            written = text[match.start("first") : match.end()].lstrip(_SIGNS)
            start = match.end() - len(written)
            if text[start - 1 : start + 1] in ("\\n", "\\r", "\\t"):  # as in a string of JSON
                start, written = start + 1, written[1:]
            yield Span(start, start + len(written.rstrip("'’}.,;:!?*-`\\")), type)


def find_ips(text: str) -> Iterator[Span]:
    """Yield the IP addresses, but not what is more likely a section's number or a slice.

    >>> [span.start for span in find_ips("1.2.3.4, a[1::2], 10.0.0.1, fe80::1, 10:30:15")]
    [18, 28]
    """
    for match in _IPV4.finditer(text):
        start, largest = match.start(), max(map(int, match[0].split(".")))
        is_heading = largest < 10 and text[start - 1 : start] in ("", "\n")
        if largest <= 255 and not is_heading and not is_numbering(text, start):
            yield Span(*match.span(), "IP")
    for found in _IPV6.finditer(text):
        written = text[(start := found.start("first")) : found.end()]
        written = written if written.endswith("::") else written.rstrip(":")
        if len(written) > 6 and any(map(str.isdecimal, written)) and _is_ip(written):
            yield Span(start, start + len(written), "IP")


def _is_ip(written: str) -> bool:
    try:
        ip_address(written)
    except ValueError:
        return False
    return True
