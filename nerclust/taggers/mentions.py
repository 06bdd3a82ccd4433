"""A step that finds the other mentions of listed names, and of those that a tagger is sure of."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, compress, count, filterfalse
from typing import NamedTuple
from weakref import WeakKeyDictionary

import regex

from nerclust.documents.batch import BETWEEN
from nerclust.documents.document import Document
from nerclust.documents.span import Span, in_order
from nerclust.documents.tags import OUTSIDE
from nerclust.taggers.known import (
    DISTINCT,
    Form,
    Known,
    Reading,
    is_unlike_a_word,
    joint,
    keys_of,
    known_names,
    readings,
)
from nerclust.taggers.person import PARTICLES, as_read, is_person, titles_before
from nerclust.taggers.rules import Rules
from nerclust.taggers.settling import allowed
from nerclust.taggers.spellings import DENSE, INFLECTING, WORD, plain, spellings
from nerclust.taggers.step import Match, Request, Step
from nerclust.taggers.views import views_of
from nerclust.tokenization.tidy import COVERED

SURE = 0.5  # the least confidence of a name, if its other mentions are to be found too

_LONGEST_NAME, _LONGEST_GAP = 200, 60  # characters
_LONG_TEXT = 100_000  # characters, from which other threads go on while it is split
_LISTS = WeakKeyDictionary[Rules, Known]()
_WORDS = regex.compile(f"({WORD.pattern})", regex.V1)
# A sign that a word is a file's or a user's name, and the rest of that name. It starts at a rare
# character, which is quick to find.
_FILE_OR_USER = re.compile(
    r"[_@\\\d./](?:(?<=[_@\\])|(?<=[^\W\d]\d)|(?<=\d)[^\W\d]{4}|(?<=\w\.)[a-z]{2}|(?<=/)\w++/)"
    r"[\w.@/\\-]*+"
)
_PARTICLE = "|".join(sorted(PARTICLES - {"and", "und", "of", "the"}))
_INITIAL = r"[^\W\d_a-zß-ÿа-я]"
_MIDDLE = re.compile(rf"[-_.+]?|\s{{1,8}}(?:(?:{_INITIAL}(?:\.|\w*) |(?:{_PARTICLE})[ -])){{0,3}}")
_BEFORE = re.compile(
    rf"(?<![\w.])(?:{_INITIAL}\.[ -]?){{0,3}}(?:(?:von|van(?: de[nr])?) )?$(?<=[. ])"
)
_AFTER = re.compile(rf",? {_INITIAL}\.(?: ?{_INITIAL}\.)?(?! ?{_INITIAL})")
_HONORIFIC = re.compile("씨|님|선생|환자|교수|さん|様|氏|先生|女士|小姐|医生")
_BY_HONORIFIC = re.compile(rf"(?<![가-힣])\w(?= ?(?:{_HONORIFIC.pattern}))")
_MARKUP = re.compile(r'[<>*\[\]"`|\x1b]|\n\s*\n')


class OtherMentions(Step):
    """Adds each mention of a `listed` name, and in a document of the names surely found in it.

    A person's name also counts by its parts. With `in_names` the texts are IDs and names of files,
    whose case says nothing.
    """

    def __init__(self, listed: Sequence[Rules] = (), in_names: bool = False) -> None:
        self._listed = [_listed_names(rules) for rules in listed if rules.names]
        self._in_names = in_names

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        tagged = []
        for document in documents:
            added, sure = dict[tuple[int, int], Span](), _sure_spans(document)
            if sure or self._listed:
                views = views_of([document.text], request.in_markup)
                texts = [_Text(view, document.text, self._in_names) for (view,) in views]
                found = _sure_names(document, sure, texts[0].distinct)
                for known in found, *self._listed:
                    kind, confidence = (Span, SURE) if known is found else (Match, 1.0)
                    for start, end, type in (one for text in texts for one in text.find(known)):
                        written = document.text[start:end]
                        added[start, end] = kind(start, end, type, written, confidence)
            tagged.append(document.with_predicted(in_order([*document.entities, *added.values()])))
        return tagged


def _listed_names(rules: Rules) -> Known:
    if rules not in _LISTS:
        pairs = zip(rules.names, rules.name_types, strict=True)
        type_of = dict(pairs).items()
        _LISTS[rules] = known_names((n, t, is_person(t)) for n, t in type_of if t != OUTSIDE)
    return _LISTS[rules]


def _sure_spans(document: Document) -> list[Span]:
    spans = allowed(document.entities)
    return [s for s in spans if (s.confidence or 0) > SURE and s.end - s.start <= _LONGEST_NAME]


def _sure_names(document: Document, sure: Sequence[Span], words: set[str]) -> Known:
    """The names of these spans. `words` are those of the document.

    Of what a model has found and is no person, the words count that are never in lower case.
    """
    known = Known()
    written = {(document.text[s.start : s.end], s.type, isinstance(s, Match)): 0 for s in sure}
    for text, type, is_match in written:
        name = as_read(text)
        if sum(map(str.isalnum, name)) <= 2 and not _is_dense(name):
            continue
        any_case = name.islower() and name.isalpha() and not is_match
        if is_person(type) and known.add_person(name, type, any_case):
            continue
        known.add_whole(name, type, any_case=not (is_match or name.isupper()))
        for word in () if is_match else WORD.findall(name):
            if len(word) > 2 and word[0].isupper() and word.lower() not in words:
                known.add_word(word, Form(type, False))
    return known


def _is_dense(name: str) -> bool:
    """Whether two characters make a name, as `Li` and two Chinese ones do, and two digits not."""
    return sum(map(str.isalpha, name)) == 2 and not name.islower()


def _files_and_users(text: str) -> Iterator[tuple[int, int]]:
    for sign in _FILE_OR_USER.finditer(text):
        start = sign.start()
        while start and (text[start - 1].isalnum() or text[start - 1] in "./-"):
            start -= 1
        yield start, sign.end()


class _Mention(NamedTuple):
    start: int
    end: int
    keys: tuple[str, ...]
    form: Form
    counts: bool  # If not, it needs another part of the name beside it.


class _Text:
    """One view of the `original` text, cut into words."""

    def __init__(self, view: str, original: str, is_name: bool) -> None:
        self._view, self._original, self._is_name = view, original, is_name
        pieces = _WORDS.split(
            view, concurrent=len(view) > _LONG_TEXT
        )  # with the gaps before and after each word
        self._written, edges = pieces[1::2], list(accumulate(map(len, pieces)))
        self._starts, self._ends = edges[:-1:2], edges[1::2]
        self.distinct = set(self._written)
        self._dense = set(filter(DENSE.match, filterfalse(str.isascii, self.distinct)))

    @cached_property
    def _in_files(self) -> dict[int, str]:
        """The words in the names of files and users, by where they start."""
        if self._is_name:
            return dict(zip(self._starts, self._written, strict=True))
        names = _files_and_users(self._view)
        return {w.start(): w[0] for name in names for w in WORD.finditer(self._view, *name)}

    @cached_property
    def _is_inflecting(self) -> bool:
        return bool(INFLECTING.search(self._view))

    @cached_property
    def _is_uncased(self) -> bool:
        return self._view.islower()

    def find(self, known: Known) -> Iterator[tuple[int, int, str]]:
        """The start, the end and the type of each mention. They may overlap."""
        if not (known.forms or known.phrases):
            return
        forms, openings = known.forms.keys(), known.openings
        keys = [(word, keys_of(word)) for word in known.likely(self.distinct - self._dense)]
        named = {word for word, of_word in keys if not forms.isdisjoint(of_word)}
        opening = {word for word, of_word in keys if not openings.isdisjoint(of_word[:2])}
        wanted = named | opening | self._dense | {*self._in_files.values()}
        mentions = list[_Mention]()
        for number in compress(count(), map(wanted.__contains__, self._written)):
            word, start = self._written[number], self._starts[number]
            if word in opening or word in self._dense:
                yield from self._phrase(known, number)
            found = list(self._of_word(known, word, start)) if word in named else []
            if not found and (word in self._dense or start in self._in_files):
                for key, first, last, *_ in known.inside(word):
                    found += [_Mention(start + first, start + last, (key,), known.forms[key], True)]
            mentions += found
        for surname in _BY_HONORIFIC.finditer(self._view) if self._dense else ():
            if form := known.forms.get(surname[0]):
                yield *surname.span(), form.type
        for mention in self._joined(known, mentions):
            if mention.counts or self._is_titled(mention):
                yield *self._widened(mention), mention.form.type

    def _phrase(self, known: Known, first: int) -> Iterator[tuple[int, int, str]]:
        """The names of several words that begin with this word. The last may have an ending."""
        phrases = {*spellings(self._written[first])} & known.openings
        for number in range(first + 1, len(self._written)):
            gap = self._view[self._ends[number - 1] : self._starts[number]]
            if not phrases or BETWEEN in gap:
                return
            begun = [phrase + joint(gap) for phrase in phrases]
            longer = [phrase + key for phrase in begun for key in keys_of(self._written[number])]
            if type := next(filter(None, map(known.phrases.get, longer)), None):
                yield self._starts[first], self._ends[number], type
            phrases = known.openings.intersection(longer)

    def _of_word(self, known: Known, word: str, start: int) -> Iterator[_Mention]:
        done = 0
        for reading in readings(word):
            if reading.start >= done and (form := known.forms.get(reading.key)):
                counts, done = self._counts(reading, form, word, start), reading.end
                yield _Mention(start + reading.start, start + done, (reading.key,), form, counts)

    def _counts(self, reading: Reading, form: Form, word: str, start: int) -> bool:
        """Whether a word is the name even if no other part of that stands beside it."""
        key = reading.key
        if reading.is_inflected:
            is_genitive = plain(word) == f"{key}s"
            if not (is_genitive or len(key) >= DISTINCT or self._is_inflecting):
                return False
            if form.is_weak or (form.is_person and form.any_case and not is_unlike_a_word(key)):
                return False
        if form.is_weak or (reading.is_lower and not form.any_case):
            if start in self._in_files and len(key) > (2 if form.is_person else DISTINCT - 1):
                return True
            is_distinct = is_unlike_a_word(key) or (len(key) >= DISTINCT and self._is_uncased)
            return is_distinct and not form.is_weak
        return True

    def _is_titled(self, mention: _Mention) -> bool:
        """`herr weil` is a name. `Dr. weil`, by a writer who has capitals, is none."""
        titles = titles_before(self._view, mention.start)
        return mention.form.is_person and self._is_uncased and bool(titles)

    def _joined(self, known: Known, mentions: Sequence[_Mention]) -> list[_Mention]:
        """Make one mention of the parts of a name that stand side by side."""
        for is_loose in False, True:
            joined = list[_Mention]()
            for right in mentions:
                if joined and self._goes_on(known, left := joined[-1], right, is_loose):
                    if not _MARKUP.search(self._original, left.end, right.start):
                        keys = left.keys + right.keys
                        joined[-1] = _Mention(left.start, right.end, keys, left.form, True)
                        continue
                    joined[-1], right = left._replace(counts=True), right._replace(counts=True)
                joined.append(right)
            mentions = joined
        return joined

    def _goes_on(self, known: Known, left: _Mention, right: _Mention, is_loose: bool) -> bool:
        """Whether both are one name. If `is_loose`, also as `Berg, Ida` or of two people."""
        are_people = left.form.is_person and right.form.is_person
        if not are_people or right.start - left.end > _LONGEST_GAP:
            return False
        gap = self._view[left.end : right.start].replace(COVERED, "")
        are_known = all(a != b and a + b in known.forms for a in left.keys for b in right.keys)
        if not is_loose:
            return are_known and bool(_MIDDLE.fullmatch(gap)) and BETWEEN not in gap
        if gap == " ":
            return left.counts and right.counts and len(left.keys) == len(right.keys) == 1
        return are_known and gap.rstrip(" ") == ","

    def _widened(self, mention: _Mention) -> tuple[int, int]:
        """The start and the end, with a person's initials and a particle."""
        start, end = mention.start, mention.end
        if mention.form.is_person:
            before = _BEFORE.search(self._original, max(start - 20, 0), start)
            if before and before[0].rstrip() not in ("", "von", "van"):  # Those are prepositions.
                start = before.start()
            elif len(mention.keys) == 1 and (after := _AFTER.match(self._original, end)):
                end = after.end()
        return start, end
