"""The ways to write one word of a name: without its accents, with an ending, with a particle."""

import re
from collections import defaultdict
from functools import lru_cache
from unicodedata import normalize

import regex

_DENSE = r"\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_UNSEEN = r"\xad\u200b-\u200d\u2060\ufeff\ufdd0"
DENSE = regex.compile(f"[{_DENSE}]")  # scripts in which no space need follow a name
HANGUL = regex.compile(r"\p{Hangul}")
WORD = regex.compile(
    r"(?:[Oo]['’](?=\p{L}{3})|D['’](?=\p{Lu}))?"  # `O'Brien` is one word.
    rf"[\p{{L}}--[{_DENSE}]][[\p{{L}}\p{{M}}{_UNSEEN}]--[{_DENSE}]]*(?<![\xad\u200b-\u200d])"
    rf"|\d[\d\ufdd0]*|[{_DENSE}][{_DENSE}\p{{M}}\ufdd0]*",
    regex.V1,
)
# Letters of languages in which even a vowel after a short name is likely to be a case ending.
INFLECTING = re.compile("[ąęłńśźżčřšžěůćđıα-ωа-я]|ää")

# The vowel signs of Indic scripts and the voicing marks of kana are no accents.
_NOT_PLAIN = regex.compile(r"[^\p{L}\p{M}\p{N}]|[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065fʼ]")
_UNSTROKED = str.maketrans(dict(zip("łøđðıħæœþ", [*"loddih", "ae", "oe", "th"], strict=True)))
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "đ": "dj"})

# Plain endings, and what a name may have in their place. `-` is nothing.
_DECLENSIONS = {
    "s": "-",
    "a u e em om ie iem ze ovi owi owie ova ove ovou ovu owa owej": "-",  # Slavic
    "y i e ie u ou o om ovi ej iej oj": "a",
    "iego iemu im": "i",
    "eho emu em ym ego": "y",
    "n lle lla lta ssa sta ksi na ta in ille illa ilta ista": "-",  # Finnish
    "sen selle sella selta sessa sesta seksi sena seen sta": "nen",
    "un nin nun dan den tan ten da de ya ye yi yu": "-",  # Turkish, if it lacks its apostrophe
    "nak nek val vel hoz hez tol rol nal nel": "-",  # Hungarian
    "а у е ом ем ым ові": "-",
    "ы и е у ои еи ою і": "а",
    "я ю е и ем еи ею": "и ь я",
    "ого ому им ым ом ои ую": "ии ыи ои ая",
    "ο ου ε": "οσ",
    "α η": "ασ ησ",
    "σ": "-",
}
_FINALS = defaultdict[str, list[str]](list)
for _endings, _finals in _DECLENSIONS.items():
    for _ending in _endings.split():
        _FINALS[_ending] += (final.strip("-") for final in _finals.split())
_SHORTEST_STEM, _LONGEST_ENDING = 3, 5
_FLEETING_E = re.compile(r"(?<=[^aeiouy])[klc]$|(?<=[^аеиоуыя])[клц]$")  # Marek, Marka
_WEAK_GRADE = re.compile(r"(?<=[aeiouylnr])[kpt](?=[aeiouy]$)")  # Pekka, Pekan
_PREFIX = re.compile("[וש]?[בלמכה]|[וש]|[وف]?[بلك]|[وف]|[وفبك]?ال|لل")  # Hebrew and Arabic
KOREAN_PARTICLES = re.compile(
    "(?:씨|님|군|양|이)?(?:은|는|이|가|을|를|의|에게|에|께|한테|와|과|랑|도|만|야|아|으로|로|부터|까지|보다|처럼"
    "|에서|에게서|께서|입니다|다|라고){0,3}"
)


def plain(text: str) -> str:
    """Only the letters and digits, without case and accents.

    >>> plain("Weiß-Müller"), plain("ΝΊΚΟΣ") == plain("Νίκος"), plain("Łoś")
    ('weissmuller', True, 'los')
    """
    if text.isascii() and text.isalnum():
        return text.lower()
    return _plain(text)


@lru_cache(1 << 14)
def _plain(text: str) -> str:
    letters = normalize("NFKD", text).casefold().translate(_UNSTROKED)
    return normalize("NFC", _NOT_PLAIN.sub("", letters))


@lru_cache(1 << 14)
def spellings(text: str) -> tuple[str, ...]:
    """The plain form and, if that differs, the one whose accents are spelled out.

    >>> spellings("Jörg"), spellings("José")
    (('jorg', 'joerg'), ('jose',))
    """
    if text.isascii():
        return (plain(text),)
    first, second = plain(text), plain(normalize("NFC", text).lower().translate(_SPELLED_OUT))
    return (first,) if first == second else (first, second)


@lru_cache(1 << 14)
def bases(word: str) -> tuple[str, ...]:
    """The names of which a plain word may be a case, or which it may be with a particle.

    >>> "virtanen" in bases("virtaselle"), "marek" in bases("markowi"), "민서" in bases("민서가")
    (True, True, True)
    """
    if HANGUL.match(word):
        cuts = range(max(2, len(word) - 2 * _LONGEST_ENDING), len(word))
        return tuple(word[:cut] for cut in cuts if KOREAN_PARTICLES.fullmatch(word, cut))
    found = [word[size:] for size in prefix_sizes(word)]
    for cut in range(max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING), len(word)):
        stem, ending = word[:cut], word[cut:]
        if finals := _FINALS.get(ending):
            found += (stem + final for final in finals)
            if ending != "s" and (last := _FLEETING_E.search(stem)):
                found.append(stem[:-1] + ("e" if last[0].isascii() else "е") + last[0])
            elif ending[0] in "nlsk" and ending != "s" and (weak := _WEAK_GRADE.search(stem)):
                found.append(stem[:-1] + weak[0] + stem[-1])
    return tuple(base for base in found if base != word)


def prefix_sizes(word: str) -> list[int]:
    """How many of a word's first letters may be particles, such as `and` and `to` in Hebrew."""
    if not _PREFIX.match(word):
        return []
    sizes = (size for size in (1, 2, 3) if len(word) - size >= _SHORTEST_STEM - 1)
    return [size for size in sizes if _PREFIX.fullmatch(word, 0, size)]
