"""Built-in patterns for what a tagger seldom learns: addresses on the net, and long numbers.

No pattern may look far ahead from many places, as that would take quadratic time.
"""

import re
from collections.abc import Iterator, Sequence

from nerclust.documents.document import Document
from nerclust.documents.span import Span, in_order
from nerclust.taggers.step import Match, Request, Step
from nerclust.taggers.views import views_of

_UNSEEN = r"\xad\u200b\u2060\ufdd0"  # The last two are what tidying leaves of a break or an entity.
_LABEL = rf"[\w\u0300-\u036f{_UNSEEN}-]{{1,100}}+"
_LOCAL = rf"[\w\u0300-\u036f{_UNSEEN}.%+'’-]"
_AT = r"(?:@|＠|%40| ?[\[({]at[\])}] ?)"
_DOT = r"(?:\.| ?[\[({]dot[\])}] ?)"
_EMAIL = rf"(?<!{_LOCAL})[.'’-]*+({_LOCAL}++{_AT}{_LABEL}(?:{_DOT}{_LABEL})*+)"
_URL = r"""\b((?:(?:https?|ftp)://|www\.)[^\s<>"\]]*[^\s<>"'’”\])}.,;:!?*])"""
_GAP = r"(?:[^\S\u2029]{1,2})"
_BLOCK = r"[\s-]{0,2}(?:(?=[A-Z]{0,3}\d)[A-Z\d]{4}|[A-Z]{4}(?=[\s-]{0,2}\d))"
_IBAN = rf"\b([A-Z][A-Z]\d\d(?:{_BLOCK}){{2,7}}(?:[\s-]?(?=[A-Z]{{0,2}}\d)[A-Z\d]{{1,3}})?)\b"
_BETWEEN_DIGITS = rf"\)?{_GAP}?(?:[-‐‑‒–/]{_GAP}?|\()|\)?{_GAP}|[.)]"
_NUMBER = re.compile(rf"(?:\(?\+ ?)?(?:\((?=\d{{1,6}}\)))?\d(?:(?:{_BETWEEN_DIGITS})?\d)*+")
_PATTERNS = {"EMAIL": _EMAIL, "URL": _URL, "ACCOUNT": _IBAN}
_COMPILED = {type: re.compile(pattern, re.IGNORECASE) for type, pattern in _PATTERNS.items()}
_YEAR, _DAY = r"(?:1[5-9]|20)\d\d", r"[0-3]?\d"
_DATE = rf"{_DAY}([./-]){_DAY}\1{_YEAR}|{_YEAR}([./-]){_DAY}\2{_DAY}"
# Dates, spans of years and amounts are left to the tagger.
_ORDINARY = re.compile(
    rf"(?:{_DATE})(?:\s+\d\d?)?|{_YEAR} ?[-–/] ?{_YEAR}|[1-9]\d?(?:\.\d\d\d){{2}}|\d+\.\d{{1,3}}"
    r"|\d{1,3}\.\d{1,3} ?[-–/] ?\d{1,3}\.\d{1,3}"
)
_FEWEST_DIGITS, _CARD_DIGITS = 7, range(13, 20)


class Contacts(Step):
    """Adds a `Match` for each address on the net and each long number, even if they overlap."""

    types = "EMAIL", "URL", "PHONE", "ACCOUNT", "CARD"

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        wanted, tagged = request.types or self.types, []
        for document in documents:
            views = views_of([document.text], request.in_markup)
            found = (span for (view,) in views for span in find_contacts(view))
            added = [Match(*span.key, confidence=1.0) for span in found if span.type in wanted]
            tagged.append(document.with_predicted(in_order([*(document.predicted or ()), *added])))
        return tagged


def find_contacts(text: str) -> Iterator[Span]:
    """Yield the matches of the built-in patterns, which may overlap.

    >>> [span.type for span in find_contacts("ida@example.org, 0731 161-0, am 01.02.2003")]
    ['EMAIL', 'PHONE']
    """
    for type, pattern in _COMPILED.items():
        yield from (Span(*match.span(1), type) for match in pattern.finditer(text))
    for match in _NUMBER.finditer(text):
        digits = [int(character) for character in match[0] if character.isdecimal()]
        if len(digits) >= _FEWEST_DIGITS and not _ORDINARY.fullmatch(match[0]):
            yield Span(*match.span(), _kind_of_number(match[0], digits))


def _kind_of_number(written: str, digits: list[int]) -> str:
    is_dialled = written[0] in "+0("
    if len(digits) in _CARD_DIGITS and not is_dialled:
        return "CARD" if _passes_luhn(digits) else "ACCOUNT"
    return "ACCOUNT" if written.isdecimal() and not is_dialled else "PHONE"


def _passes_luhn(digits: list[int]) -> bool:
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return (sum(digits[::-2]) + sum(doubled)) % 10 == 0
