"""The names of the months in many languages, as Babel knows them."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

# Each of Babel's languages takes milliseconds to load, so this is not all of them.
_IN_LATIN = "ca cs da de de_AT en es et fi fr hr hu id it lt lv nl no pl pt ro sk sl sr_Latn sv tr"
_IN_OTHER_SCRIPTS = "ar ar_SY bg bn el fa he hi ru sr ta th uk ur"
_WELL_KNOWN = "de", "en", "fr"  # Other languages' abbreviations are often words, as `out` or `sie`.
# Babel has the nominative and the genitive. These endings of other cases follow a name or its stem.
_ENDINGS = {
    "cs": "u i",
    "el": "ο",
    "et": "s is il st ist ks",
    "fi": "n ssa sta lta hun",
    "hr": "u",
    "hu": "ban ben ában ében tól től ig i",
    "lt": "į yje",
    "lv": "ī ā a",
    "pl": "u m",
    "ru": "е ю ем ом",
    "sk": "i",
    "sl": "a u",
    "sr": "а у",
    "sr_Latn": "a u",
    "uk": "і ому",
}


class Months(NamedTuple):
    """Names of months, all `folded`. Each set has those of the sets before it."""

    plain: set[str]  # They are months beside any number, even in lower case.
    known: set[str]  # `May` and `Dec.` need their capital or their dot, or a year.
    inflected: set[str]  # They need a year.
    possible: set[str]  # They need a day and a year.


def folded(word: str) -> str:
    return normalize("NFC", word).casefold().replace("ı", "i").replace("\u0307", "").rstrip(".")


def months_like(word: str) -> Months:
    """The names that are worth comparing with this word."""
    return _months(_IN_LATIN if word < "\u0370" else _IN_OTHER_SCRIPTS)


@cache
def _months(languages: str) -> Months:
    plain, known, inflected, possible = set[str](), {"sept", "maerz", "mrz"}, set[str](), set[str]()
    for language in languages.split():
        for name in _names(language, "wide"):
            spellings = {folded(name), folded(_unaccented(name))}
            (known if name.istitle() else plain).update(spellings)
            for ending in _ENDINGS.get(language, "").split():
                inflected |= {folded(name + ending), folded(name[:-1] + ending)}
        for name in _names(language, "abbreviated"):
            is_known = language in _WELL_KNOWN or languages == _IN_OTHER_SCRIPTS
            (known if is_known else possible).add(folded(name))
    known |= plain
    return Months(plain, known, known | inflected, known | inflected | possible)


def _names(language: str, width: str) -> Iterator[str]:
    from babel import Locale

    for context in Locale.parse(language).months.values():
        for name in context[width].values():
            if not name[0].isdecimal():
                yield name.removeprefix("de ").removeprefix("d’")


def _unaccented(name: str) -> str:
    return "".join(c for c in normalize("NFD", name) if not "\u0300" <= c <= "\u036f")
