"""Which entities are people, and the parts of a person's name."""

import re
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from nerclust.taggers.spellings import DENSE, HANGUL, WORD, plain
from nerclust.taggers.views import plain_text
from nerclust.tokenization.tidy import tidy_text, tidy_words


def _words(text: str) -> frozenset[str]:
    return frozenset(map(plain, text.split()))


_PERSON_TYPES = _words(
    """per pers person persons persona personne people ps psn name names nombre nom nome naam
    surname firstname lastname givenname fullname vorname nachname apellido apellidos prenom
    patient paciente doctor arzt staff client customer kunde mandant employee mitarbeiter student
    author judge lawyer witness zeuge party applicant plaintiff defendant victim relative 人名"""
)
_OTHER_TYPES = _words(
    """id number no age date title address phone email org organization organisation company
    hospital street city place loc location country product drug file domain"""
)
_INSTITUTIONS = _words(
    """university universität universidad université hospital klinik klinikum clinic krankenhaus
    praxis institut institute instituto schule gmbh ag ltd inc llc corp company stadt straße"""
)
_MALE = _words("mr mister sir lord herr herrn hr señor sr don monsieur signor dhr pan bay господин")
_FEMALE = _words(
    "mrs ms miss lady frau fr señora sra srta doña dña madame mme mlle signora mevr pani bayan"
)
TITLES = (_MALE | _FEMALE) | _words(
    """dr dra dres drs doctor doktor prof professor profesor med dent rer nat phil jur habil univ
    dipl ing mag lic dott avv rev mx judge justice phd md mba msc bsc esq qc pd доктор"""
)
_ALSO_NAMES = _words("don pan bay lord lady judge justice doctor nat phil mag ing med dent")
PARTICLES = _words(
    """von vom van zu zur der den de del della di da do dos das du la las le los ter ten af av y e
    al el bin ibn bint and und of the بن ابن بنت عبد أبو בן בת"""
)
_GENERATIONS = _words("jr junior sr senior ii iii")
_TITLE_BEFORE = re.compile(r"(?<!\w)(?:[^\W\d_]{2,9}\.? ){1,4}$")
_MOST_WORDS, _TITLES_REACH = 6, 40


class Person(NamedTuple):
    """A name without its titles and particles, with the surname last if a comma has marked it."""

    words: tuple[str, ...]
    initials: str = ""
    sex: str = ""  # `m` or `f`, if a title tells
    generation: str = ""  # such as `jr`


@lru_cache(1024)
def is_person(type: str) -> bool:
    """Whether a type is that of people's names.

    >>> [is_person(type) for type in ("PER", "NOMBRE_SUJETO", "PatientName", "PATIENT_ID", "ORG")]
    [True, True, True, False, False]
    """
    words = {*re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", type).lower())}
    return bool(words & _PERSON_TYPES) and not words & _OTHER_TYPES


@lru_cache(1 << 14)
def as_read(name: str) -> str:
    """A name without the markup, the escapes and the breaks that its text has put into it."""
    if name.replace(" ", "").isalnum():
        return name
    if "</" in name:  # Out of its page, `<Last>` would look like a word.
        name = re.sub(r"<[A-Z][\w:.-]*+>", " ", name)
    if re.search(r"[%=\\+]", name):
        name = plain_text(name)
    return tidy_words(tidy_text(name).replace("\0", " "))


@lru_cache(1 << 14)
def person_in(name: str) -> Person | None:
    """The parts of a name, as they are written. A name with a number or of a firm has none.

    >>> person_in("Frau Dr. von Berg, Ida M.")
    Person(words=('Ida', 'Berg'), initials='m', sex='f', generation='')
    """
    surname, _, given = re.sub(r"(?<=\b\w)['’](?=\w\w)|['’]\w{1,4}\b", "", name).partition(",")
    written = WORD.findall(surname)
    before_comma = len(written)
    written += WORD.findall(given)
    keys = list(map(plain, written))
    if any(key in _INSTITUTIONS or key.isdecimal() for key in keys):
        return None
    words, later, initials, sex, generation = list[str](), list[str](), "", "", ""
    for number, (word, key) in enumerate(zip(written, keys, strict=True)):
        is_last = number + 1 in (before_comma, len(keys))
        if key in _GENERATIONS and words and number + 1 == len(keys):
            generation = key[0] if key[0] in "js" else key
        elif key in TITLES and not (key in _ALSO_NAMES and _is_name(word, name, is_last)):
            sex = sex or "m" * (key in _MALE) or "f" * (key in _FEMALE)
        elif key in PARTICLES and (word.islower() or (len(key) > 1 and not is_last)):
            continue
        elif len(key) == 1 and not DENSE.match(key):
            initials += key
        else:
            (words if number < before_comma else later).append(word)
    parts = (*later, *words)
    return Person(parts, initials, sex, generation) if 0 < len(parts) <= _MOST_WORDS else None


def _is_name(word: str, name: str, is_last: bool) -> bool:
    """Whether a word that may be a title is none, as in `Phil Lord`."""
    is_rank = word.lower() in ("lord", "lady", "judge", "justice", "doctor")
    is_address = word.lower() in ("don", "pan", "bay") and len(name.split()) > 2
    return is_last or not (is_rank or is_address or word.islower() or f"{word}." in name)


def titles_before(text: str, start: int) -> str:
    """The titles that stand right before a place.

    >>> titles_before("Es kam Frau Dr. Kern", 16)
    'Frau Dr. '
    """
    last = text[max(start - _TITLES_REACH, 0) : start].rsplit(maxsplit=1)[-1:]
    if not (last and _may_end_titles(last[0])):
        return ""
    found, titles = _TITLE_BEFORE.search(text, max(start - _TITLES_REACH, 0), start), ""
    for word in reversed(found[0].split() if found else ()):
        if plain(word) not in TITLES:
            break
        titles = f"{word} {titles}"
    return titles


@lru_cache(1 << 12)
def _may_end_titles(written: str) -> bool:
    return any(plain(word) in TITLES for word in re.findall(r"[^\W\d_]+", written)[-1:])


def run_together(words: tuple[str, ...]) -> list[str]:
    """The plain words of a name, two or all of them, as a file's name may join them."""
    pairs = [first + second for first, second in permutations(words, 2)]
    return [*pairs, "".join(words), "".join([*words[-1:], *words[:-1]])] if pairs else []


def with_initial(words: tuple[str, ...]) -> list[str]:
    """The user names that are made of an initial and a later word, such as `jgarcia`."""
    return [words[0][0] + word for word in words[1:]]


def halves(word: str) -> list[str]:
    """The likely surname and given name in a Chinese, Japanese or Korean name without a space.

    >>> halves("김민서"), halves("山田太郎")
    (['김', '민서'], ['山田', '太郎'])
    """
    if HANGUL.match(word):
        return [word[:1], word[1:]] if len(word) == 3 else []
    if not "\u3400" <= word[:1] <= "\u9fff":
        return []
    cuts = {3: (1, 2), 4: (2,), 5: (2, 3)}.get(len(word), ())
    return [half for cut in cuts for half in (word[:cut], word[cut:])]
