"""Patterns for dates, in digits or with the name of a month."""

import re
from collections.abc import Iterator

import regex

from nerclust.documents.span import Span
from nerclust.taggers.measures import is_amount, is_numbering
from nerclust.taggers.months import folded, months_like

_DAY, _MONTH = r"(?:3[01]|[12]\d|0?[1-9])", r"(?:1[0-2]|0?[1-9])"
_YEAR, _NEAR_YEAR = r"(?:1[3-9]|2[015])\d\d", r"(?:19|20)\d\d"  # also Persian and Thai ones
_ROMAN = r"(?:XI{0,2}|I[VX]|VI{0,3}|I{1,3})"
_GAP = r"(?:[ \t]*+\r?\n[ \t]*+| {1,3}+)"
_TIME = r"(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)?"
_UNTIL = r" ?(?:[-/+&]|bis(?: zum)?|und|u\.|to|and|al?|y|au|et) ?"
_FROM_DAY = rf"(?:{_DAY}(?:\.(?:{_MONTH}\.?)?{_UNTIL}|-(?=\d\d?[./])))?"
_END = r"(?![.,/:]?\d)"

# Each form is tried wherever a number starts.
_NUMBER = re.compile(r"[0-9](?<![0-9].)")
_INSIDE = re.compile(r"(?<=\d[./:-])|(?<=\d,)(?!\d++([./-])\d++\1\d)")
_WHOLE = re.compile(
    rf"{_FROM_DAY}(?:{_DAY}(?P<sign>[./-])\n?{_DAY}(?P=sign){_GAP}?{_YEAR}"
    rf"|{_DAY}(?: ?[./-] ?| )(?:{_MONTH} ?[./-] ?|{_ROMAN}[./ -] ?){_YEAR}"
    rf"|{_DAY}[. ]{_MONTH} {_NEAR_YEAR}(?! \d))(?!\.?\d|-\d{{3}})"
    rf"|{_YEAR}(?P<mark>[./-]|\. ){_MONTH}(?P=mark){_DAY}{_TIME}(?!\.?\d|-\d{{1,3}}(?!\d))"
    rf"|{_DAY} tháng {_MONTH}(?:,? (?:năm )?{_YEAR})?"
)
_SHORT = re.compile(
    rf"(?:{_FROM_DAY}(?:{_DAY}\.(?:{_MONTH}|{_ROMAN})\.|{_DAY}\. {_MONTH}\. )\d\d"
    rf"|{_DAY}/{_DAY}/\d\d|(?=\d\d-\d\d){_DAY}-{_DAY}-\d\d"
    rf"|(?:{_MONTH} ?- ?)?(?:{_MONTH}/|(?=\d\d){_MONTH}[.-]){_NEAR_YEAR}|{_NEAR_YEAR}[/-]0[1-9]"
    rf"|0[1-9]/\d\d|1[0-2]/(?:0\d|1[3-9]|[2-9]\d)|(?=\d\d\.\d\d){_DAY}\.{_MONTH}\.){_END}"
    r"(?!-\d++(?![./]\d))"
)
# These are dates only after a word that leads one to expect a date.
_CUED = re.compile(
    rf"(?:{_FROM_DAY}{_DAY}\.(?:{_MONTH}\.|0[1-9])|{_MONTH}/\d\d|{_NEAR_YEAR}){_END}(?!-\d)"
)
_CUE = re.compile(
    r"\b(?:am|vom|zum|den|seit|ab|bis|im|jahre?|jahrgang|ed|geb\.|geboren|since|born(?: in)?"
    r"|desde|año|depuis):? $",
    re.IGNORECASE,
)

_COUNT = r"[\d〇一二三四五六七八九十元]{1,4}"
_EAST_ASIAN = regex.compile(
    rf"[月월](?<=(?P<first>(?P<year>(?:令和|平成|昭和|大正|民[國国])?{_COUNT} ?[年년] ?)?"
    rf"{_COUNT}) ?.)(?: ?{_COUNT} ?[日일号號]|(?(year)|(?!)))"
)

_LETTER = r"[^\W\d_\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]"
_WORD = rf"(?P<month>\p{{Thai}}{{1,3}}\.\p{{Thai}}|{_LETTER}{{2,20}}+)"
_ORDINAL = r"(?:st|nd|rd|th|er|\.?[º°]|-?го|ης?|\.)?"
_OF = rf"(?:(?i:of|del?){_GAP}|d['’]|del año )"
_AND_YEAR = rf"(?P<year>\.?,?{_GAP}?(?:{_OF}|พ\.ศ\. ?)?{_YEAR}|\.?(?:[-/]| ?['’])(?:{_YEAR}|\d\d))"
_SHORT_YEAR = rf"(?:(?<=\d\. ?{_LETTER}+)\.? )?\d\d\b(?![.,:]?\d| Uhr)"  # `3. Mai 19`, `03MAY19`
_DAYS = rf"(?P<day>{_DAY}(?:{_ORDINAL}{_UNTIL}{_DAY})?(?!\d){_ORDINAL})"
_BEFORE = rf"(?<=(?P<first>{_WORD})"
_NAMED = [
    regex.compile(pattern)
    for pattern in (
        rf"{_DAYS}(?:[-/]|{_GAP})?{_OF}?ב?{_WORD}(?:{_AND_YEAR}(?!\d)|(?P<year>{_SHORT_YEAR}))?",
        rf"{_BEFORE}\.?(?:-|{_GAP})){_DAYS}(?:{_AND_YEAR}(?!\d)|(?<!\.)(?![.,:]?\d|{_LETTER}))",
        rf"{_BEFORE}(?:\.?,?{_GAP}?{_OF}?|[-/]))(?P<year>{_YEAR}){_END}",
        rf"{_BEFORE} ['’])(?P<year>\d\d){_END}",
        rf"(?P<year>{_YEAR})(?:\. | m\. |-){_WORD}\.?[ -](?P<day>{_DAY})(?!\d)",
    )
]


def find_dates(text: str) -> Iterator[Span]:
    """Yield the dates, which may overlap. A year alone is one only after a word such as `since`.

    >>> [(span.start, span.end) for span in find_dates("12.-15.3.2019, 2.5 mg, 3 мая")]
    [(0, 13), (23, 28)]
    """
    reach = -2
    for number in _NUMBER.finditer(text):
        start = number.start()
        if start < reach:
            continue
        is_inside = _INSIDE.match(text, start) and start != reach + 1
        for first, end in () if is_inside else (*_in_digits(text, start), *_named(text, start)):
            reach = max(reach, end)
            yield Span(first, end, "DATE")
    for match in _EAST_ASIAN.finditer(text):
        yield Span(match.start("first"), match.end(), "DATE")


def _in_digits(text: str, start: int) -> Iterator[tuple[int, int]]:
    if match := _WHOLE.match(text, start):
        yield match.span()
        return
    match = _SHORT.match(text, start)
    if not match and (match := _CUED.match(text, start)):
        match = match if _CUE.search(text, max(start - 12, 0), start) else None
    if match and not is_numbering(text, start) and not is_amount(text, *match.span()):
        yield match.span()


def _named(text: str, start: int) -> Iterator[tuple[int, int]]:
    for pattern in _NAMED:
        if (match := pattern.match(text, start)) and _has_month(match):
            yield (match.start("first") if "first" in pattern.groupindex else start), match.end()


def _has_month(match: regex.Match[str]) -> bool:
    """Whether the word is a month. The more of a date there is around it, the less is asked."""
    parts, word = match.groupdict(), folded(match["month"])
    names = months_like(word)
    if word not in names.possible:
        return False
    if parts["year"]:
        return bool(parts.get("day")) or word in names.inflected
    is_marked = not match["month"].islower() or match.string.startswith(".", match.end("month"))
    is_month = word in (names.known if is_marked else names.plain)
    return is_month and not is_amount(match.string, match.start(), match.end())
