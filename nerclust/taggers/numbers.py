"""Patterns for numbers that point to a person: of telephones, accounts, cards, cases and houses."""

import re
from collections.abc import Iterable, Iterator, Sequence

from nerclust.documents.span import Span, in_order
from nerclust.taggers.measures import is_amount, is_numbering
from nerclust.taggers.step import Match

_BREAK = r"[ \t]*+\r?\n[ \t]*+"
_GAP = rf"(?:{_BREAK}(?=\d\d)|(?<=\d{{3}})[ \t]++(?=\d{{3}})|[ \t]{{1,3}}+)"
_BETWEEN = rf"\)? {{0,2}}(?:(?:--?|/)(?:{_BREAK}| {{0,2}})|\()|\)?{_GAP}|[.)_·・•]"
_NUMBER = re.compile(
    rf"[\d+(](?:(?<=\()(?=\+? ?\d{{1,6}}\))\+? ?\d|(?<=\+) ?\(?\d|(?<=\d))(?:(?:{_BETWEEN})?\d)*+"
)
_HEAD = re.compile(r"(?<![A-Za-z])[A-Z]{1,4}\Z")
_TAIL = re.compile(r" ?(?:x|ext\.? ?)\d{1,5}|-?[A-Z]{1,2}(?![A-Za-zÀ-ž])")
_YEAR, _THOUSANDS = r"(?:1[5-9]|20)\d\d", r"[1-9]\d{0,2}(?:[. ]\d{3})*"
_ORDINARY = re.compile(
    rf"{_YEAR}(?:\s*[-/\s]\s*{_YEAR})+|\d+\.\d{{1,3}}|\d\.\d+|[1-9]\d?(?:[. ]\d{{3}})+[. ]000"
    r"|\d{1,3}\.\d{1,3}(?:\s*[-/\s]\s*\d{1,3}\.\d{1,3})+|\d(?:\s*[-\s]\s*\d)+(?<!\d \d \d \d \d)"
)
_AMOUNTS = re.compile(rf"(?:{_THOUSANDS}|[1-9]\d*)(?: ?[-/] ?(?:{_THOUSANDS}|[1-9]\d*))?")
_CASE = re.compile(r"[1-9]\d{3,5}/\d\d")
# After a label, fewer digits will do.
_LABEL = re.compile(
    r"(?:\b(?P<phone>tel|telefon|teléfono|phone|fax|durchwahl)|(?:\b|fall|pat)(?:nr|nos?|n[º°]|id)"
    r"|\b(?:piz|mrn|nhc)|nummer|number|número|numéro)[.:# -]{1,4}(?:[A-Z]{1,4}-?)?$"
    r"|(?P<any>[^\W\d]: {0,3}$)",
    re.IGNORECASE,
)
_FEWEST_DIGITS, _FEWEST_LABELLED, _CARD_DIGITS = 7, 5, range(13, 20)
_LONGEST_PHONE = 24  # characters

_BLOCK = r"[\s-]{0,3}(?:(?=[A-Z]{0,3}\d)[A-Z\d]{4}|[A-Z]{4}(?=[\s-]{0,3}[A-Z]{0,4}\d))"
_IBAN_START = re.compile(r"[0-9](?<=[A-Za-z]{2}.)(?<![A-Za-z0-9]...)[0-9]")
_IBAN = re.compile(
    rf"....(?:(?=[A-Z]{{0,20}}\d{{4}})[A-Z\d]{{11,30}}|(?:{_BLOCK}){{2,7}}"
    r"(?:[\s-]?(?=[A-Z]{0,2}\d)[A-Z\d]{1,3})?)(?![A-Z\d])",
    re.IGNORECASE | re.ASCII,
)
_IBAN_GROUP = re.compile(r"[\s-]{0,3}([A-Za-z0-9]{1,34})")
_IBAN_SIZES = range(15, 35)

_PLACES = "LOC", "GPE"
_POSTCODE = re.compile(rf"(?<![\w.,/-])(?:[A-Z]{{1,2}}[- ])?(?!{_YEAR} )\d{{4,5}}(?= $)")
_STREET = re.compile(r"(?:str\.?|stra(?:ß|ss)e|gasse|weg|platz|allee|ring|damm|straat)$", re.I)
_HOUSE = re.compile(r"\.? (\d{1,3}(?: ?[a-h])?(?:[-/]\d{1,3})*+)\b")


def find_numbers(text: str, known: Sequence[Span]) -> Iterator[Span]:
    """Yield the IBANs and the long numbers, other than amounts and what is `known` as a date.

    >>> [span.type for span in find_numbers("(555) 123-4567, 34481/97, 1.250.300 Euro", [])]
    ['PHONE', 'ACCOUNT']
    """
    ibans = list(_ibans(text))
    yield from ibans
    rest, reach = _without(text, [*known, *ibans]), 0
    for match in _NUMBER.finditer(rest):
        if match.start() < reach:
            continue
        # The end of a telephone number may look like a date.
        if _is_dialled(match[0]) and len(match[0]) < _FEWEST_DIGITS:
            match = _NUMBER.match(text, match.start(), match.start() + _LONGEST_PHONE) or match
        reach = match.end()
        if len(match[0]) >= _FEWEST_LABELLED and (type := _type_of(text, match)):
            head = _HEAD.search(text, max(match.start() - 5, 0), match.start())
            tail = _TAIL.match(text, match.end())
            yield Span((head or match).start(), (tail or match).end(), type)


def find_postal_numbers(text: str, found: Iterable[Span]) -> Iterator[Span]:
    """Yield the postcode before each place that was `found`, and the number after a street."""
    for place in (span for span in found if span.type in _PLACES):
        if code := _POSTCODE.search(text, max(place.start - 9, 0), place.start):
            yield Match(*code.span(), place.type, confidence=place.confidence)
        is_street = _STREET.search(text, max(place.end - 8, 0), place.end)
        if is_street and (house := _HOUSE.match(text, place.end)):
            yield Match(*house.span(1), place.type, confidence=place.confidence)


def _without(text: str, spans: Iterable[Span]) -> str:
    parts, done = list[str](), 0
    for span in in_order(spans):
        parts += text[done : span.start], "|" * (span.end - max(span.start, done))
        done = max(done, span.end)
    return "".join([*parts, text[done:]])


def _type_of(text: str, number: re.Match[str]) -> str | None:
    written, (start, end) = number[0], number.span()
    digits = [int(character) for character in written if character.isdecimal()]
    label = _LABEL.search(text, max(start - 20, 0), start)
    if label and label["phone"] and len(digits) >= _FEWEST_LABELLED:
        return "PHONE"
    is_measured = _AMOUNTS.fullmatch(written) and is_amount(text, start, end)
    is_version = "." in written and is_numbering(text, start)
    if is_measured or is_version or _ORDINARY.fullmatch(written):
        return None
    if _CASE.fullmatch(written) and not re.match(rf"{_YEAR}/", written):
        return "ACCOUNT"
    if len(digits) < _FEWEST_DIGITS:
        is_value = label and label["any"] and (not written.isdecimal() or written.endswith("00"))
        return "ACCOUNT" if label and not is_value and len(digits) >= _FEWEST_LABELLED else None
    if _is_dialled(written):
        return "PHONE"
    if len(digits) in _CARD_DIGITS:
        return "CARD" if _passes_luhn(digits) else "ACCOUNT"
    return (
        "ACCOUNT" if written.isdecimal() or re.fullmatch(r"\d\d?(\.\d{3})+", written) else "PHONE"
    )


def _is_dialled(written: str) -> bool:
    return written[0] in "+0("


def _passes_luhn(digits: list[int]) -> bool:
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return (sum(digits[::-2]) + sum(doubled)) % 10 == 0


def _ibans(text: str) -> Iterator[Span]:
    """An IBAN ends where its check digits are right, or else where it stops looking like one."""
    for check in _IBAN_START.finditer(text):
        start = check.start() - 2
        match = _IBAN.match(text, start)
        if match and sum(map(str.isdecimal, match[0])) >= _FEWEST_DIGITS:
            yield Span(start, max(match.end(), _checked_end(text, start)), "ACCOUNT")


def _checked_end(text: str, start: int) -> int:
    code, end = "", start
    while len(code) < _IBAN_SIZES.stop and (group := _IBAN_GROUP.match(text, end)):
        code, end = code + group[1], group.end()
        number = "".join(str(int(character, 36)) for character in code[4:] + code[:4])
        if len(code) in _IBAN_SIZES and int(number) % 97 == 1:
            return end
    return start
