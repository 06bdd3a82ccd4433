"""An index of known names by their plain words, and what one word of a text may be of them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from nerclust.taggers.person import as_read, halves, person_in, run_together, with_initial
from nerclust.taggers.spellings import (
    DENSE,
    HANGUL,
    KOREAN_PARTICLES,
    WORD,
    bases,
    plain,
    prefix_sizes,
    spellings,
)

# The letters that make it unlikely that a name is met by chance: inside a file's name or before an
# ending, and as a word in lower case.
DISTINCT, _UNLIKE_A_WORD = 5, 10
_LONGEST = 40  # letters of a word
_HUMP = regex.compile(r"\p{Lu}[^\p{Lu}]+|\p{Lu}+(?!\p{Ll})|[^\p{Lu}]+")
_ENDING_LETTERS = "adeinorsy"  # `pages` is no user name of Sara Page.
_SILENT = re.compile(r"[\s_\-‐‑–\xad\u200b\u2060\ufdd0]+")


class Form(NamedTuple):
    """What a known word stands for."""

    type: str
    is_person: bool
    any_case: bool = False  # It is no ordinary word, or was itself given in lower case.
    is_weak: bool = False  # It is too short to count alone.


class Reading(NamedTuple):
    """A way to read the characters of a word from `start` to `end` as the plain word `key`."""

    key: str
    start: int
    end: int
    is_lower: bool
    is_inflected: bool = False


class Known:
    """Names to look for. Adding one and looking up a word both take constant time."""

    def __init__(self) -> None:
        self.forms: dict[str, Form] = {}
        self.phrases: dict[str, str] = {}  # the type of each name of several words, by `joint`
        self.openings: set[str] = set()  # all that a phrase begins with
        self._beginnings: set[str] = set()  # of the forms and the phrases, for `likely`
        self._heads: set[str] = set()  # the first letters of the forms that count inside a word

    def add_whole(self, name: str, type: str, any_case: bool = False) -> None:
        """Add a name that counts only with all its words."""
        words = list(WORD.finditer(name))
        joints = ["", *(joint(name[a.end() : b.start()]) for a, b in pairwise(words))]
        if len(words) == 1:
            word = words[0][0]
            self.add_word(word, Form(type, False, any_case or not word[0].isupper()))
        elif words:
            for choice in (0,) if name.isascii() else (0, -1):
                phrase, keys = "", [spellings(word[0])[choice] for word in words]
                for before, key in zip(joints, keys, strict=True):
                    self.openings.add(phrase)
                    phrase += before + key
                self.phrases[phrase] = type
                self._begin(keys[0])
                if name[0].isalpha() and len(joined := "".join(keys)) >= _UNLIKE_A_WORD:
                    self._add(joined, Form(type, False, any_case=True))

    def add_person(self, name: str, type: str, any_case: bool = False) -> bool:
        """Add each part of a name, and its parts run together. False if it is no person's."""
        if not (person := person_in(name)):
            return False
        # Beside capitalised words, one in lower case describes the person and is no part.
        words = [word for word in person.words if not word.islower()] or person.words
        for word in words:
            are_initials = len(word) < 3 and word.isupper()
            self.add_word(word, Form(type, True, any_case, are_initials and len(words) > 1))
            for half in halves(word):
                self._add(half, Form(type, True))
        for keys in {tuple(spellings(word)[choice] for word in words) for choice in (0, -1)}:
            for joined in run_together(keys):
                self._add(joined, Form(type, True, len(joined) > DISTINCT))
            for user in with_initial(keys):
                self._add(user, Form(type, True, True, len(user) <= DISTINCT))
                is_weak = len(user) <= DISTINCT or user[0] in _ENDING_LETTERS
                self._add(user[1:] + user[0], Form(type, True, True, is_weak))
        return True

    def add_word(self, word: str, form: Form) -> None:
        for key in spellings(word):
            self._add(key, form)

    def _add(self, key: str, form: Form) -> None:
        old = self.forms.get(key)
        self._begin(key)
        if old is None or (old.is_weak, not old.is_person) > (form.is_weak, not form.is_person):
            self.forms[key] = form
        if not key.isascii() and DENSE.match(key):
            self._heads.add(key[:2])
        elif form.is_person:
            self._heads.add(key[:DISTINCT])

    def _begin(self, key: str) -> None:
        """A case of `Olek` or of `Akka` may differ from it in the third letter."""
        self._beginnings.add(key[:3])
        if len(key) == 4:
            self._beginnings.add(key[:2] + key[3])

    def likely(self, words: Iterable[str]) -> list[str]:
        """All but the plain words whose first letters show that no reading of them is known."""
        beginnings = self._beginnings
        return [
            word
            for word in words
            if word[:3].lower() in beginnings
            or not (word.isascii() and word.isalpha() and word[1:].islower())
        ]

    def inside(self, word: str) -> Iterator[Reading]:
        """The longest form at each place in a file's name, or in text without spaces."""
        key, start = plain(word), 0
        least = 2 if DENSE.match(word) else DISTINCT
        while start + least <= len(key):
            ends = range(0)
            if key[start : start + least] in self._heads:
                ends = range(min(len(key), start + _LONGEST), start + least - 1, -1)
            end = next((end for end in ends if self._stands_in(key, start, end)), 0)
            if end:
                yield Reading(key[start:end], *_places(word, key, start, end), is_lower=False)
            start = max(start + 1, end)

    def _stands_in(self, word: str, start: int, end: int) -> bool:
        """Two Korean syllables are a name only before particles, as many words hold them."""
        if (form := self.forms.get(word[start:end])) is None or form.is_weak:
            return False
        if end - start == 2 and HANGUL.match(word, start):
            return start == 0 and bool(KOREAN_PARTICLES.fullmatch(word, end))
        return True


def _places(word: str, key: str, start: int, end: int) -> tuple[int, int]:
    """Where a part of the plain form lies in the word."""
    if len(key) == len(word):
        return start, end
    if len(key) <= 10 * _LONGEST:
        places = [place for place, character in enumerate(word) for _ in plain(character)]
        if len(places) == len(key):
            return places[start], [*places, len(word)][end]
    return 0, len(word)


def joint(gap: str) -> str:
    """What counts of the characters between two words of a phrase."""
    return " " if gap == " " else _SILENT.sub("", gap).replace("’", "'") or " "


@lru_cache(1 << 16)
def readings(word: str) -> tuple[Reading, ...]:
    """A word as it is, then without an ending or a particle, then each hump of `InformeJosé`."""
    keys, is_lower = spellings(word), word.islower()
    found = [Reading(key, 0, len(word), is_lower) for key in keys]
    if len(keys[0]) > _LONGEST or DENSE.match(word):
        pass
    elif sizes := prefix_sizes(word):
        found += (Reading(plain(word[size:]), size, len(word), False) for size in sizes)
    elif not is_lower or len(word) > _UNLIKE_A_WORD:
        found += (Reading(base, 0, len(word), is_lower, True) for k in keys for base in bases(k))
    if not (is_lower or word.isupper() or word[1:].islower() or DENSE.match(word)):
        for hump in _HUMP.finditer(word):
            found += (Reading(key, *hump.span(), False) for key in spellings(hump[0]))
    return tuple(found)


@lru_cache(1 << 16)
def keys_of(word: str) -> tuple[str, ...]:
    return tuple(reading.key for reading in readings(word))


def is_unlike_a_word(key: str) -> bool:
    return len(key) >= _UNLIKE_A_WORD


def known_names(names: Iterator[tuple[str, str, bool]]) -> Known:
    """An index of listed names, each with its type and whether that is a type of people."""
    known = Known()
    for name, type, of_people in names:
        if name.isalpha() and name.isascii() and len(name) > 2:  # Long lists have mostly these.
            known.add_word(name, Form(type, of_people))
        elif not (of_people and known.add_person(as_read(name), type)):
            known.add_whole(as_read(name), type)
    return known
