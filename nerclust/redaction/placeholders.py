"""Put placeholders such as `[PER-1]` in the place of entities."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, pairwise
from unicodedata import normalize

import regex

from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.formats.office.editable import Edit, with_edits
from nerclust.redaction import encoded
from nerclust.redaction.people import people_of
from nerclust.redaction.well_formed import NAME, roles_in
from nerclust.taggers.names import folded
from nerclust.taggers.person import Person, as_read, is_person, person_in, titles_before
from nerclust.taggers.spellings import WORD, plain, spellings

PLACEHOLDER = "placeholder"  # among a span's other keys

_Meaning = Person | str  # whom a span names, or else its value
_DIGITS_ONLY = "PHONE", "ACCOUNT", "CARD"  # the types whose numbers may be grouped in any way
_HUMP = regex.compile(r"(?<=\p{L}\p{Ll}{2})(?<!Mac|Fitz)(?=\p{Lu}\p{Ll})")  # as in `IdaKern`
_SEVERAL = re.compile(r"\w\w(?: ?[/&] ?| [au]nd )\w\w")  # as in `Anna/Otto`
_WITHIN_A_NAME = re.compile(r"(?:[\s,*_]|<[^<>]*+>){1,20}+")


class Placeholders:
    """Gives each person or value one placeholder in all `documents`, and none that they have.

    >>> document = Document("Ida Berg, BERG", [(0, 8, "PER"), (10, 14, "PER")])
    >>> filled(Placeholders([document]).assigned(document))
    '[PER-1], [PER-1]'
    """

    def __init__(self, documents: Iterable[Document], earlier: Sequence[Span] = ()) -> None:
        """`earlier` spans, from a key, keep their placeholders, and no other name gets those."""
        self._documents = documents = list(documents)  # They are kept, so that their `id`s last.
        self._taken = {span.extra[PLACEHOLDER] for span in earlier}
        for document in documents:
            self._taken.update(re.findall(r"\[[^\[\]]*+\]", document.text))
        spans = [*earlier, *(span for document in documents for span in document.entities)]
        self._spelling = _Spelling(spans)
        meant = self._earlier_meanings(earlier)
        self._meant = {id(document): self._meanings(document) for document in documents}
        meanings = chain(meant, *self._meant.values())
        self._people = people_of(one for one in meanings if isinstance(one, Person))
        # A name that had a placeholder keeps it, even if later names make it part of another.
        self._firsts = dict(meant)
        for name, person in self._people.items():
            if name in meant:
                self._firsts.setdefault(person, meant[name])
        self._counts = Counter[str]()

    def assigned(self, document: Document) -> Document:
        """A copy of one of the documents, whose `predicted` spans have their placeholders."""
        spans = []
        for span, meaning in zip(document.entities, self._meant[id(document)], strict=True):
            if isinstance(meaning, Person) and meaning not in self._firsts:
                meaning = self._people[meaning]
            while meaning not in self._firsts:
                self._counts[span.type] += 1
                if (placeholder := f"[{span.type}-{self._counts[span.type]}]") not in self._taken:
                    self._firsts[meaning] = Span(*span.key, extra={PLACEHOLDER: placeholder})
            first = self._firsts[meaning]
            spans.append(
                Span(span.start, span.end, first.type, span.text, span.confidence, first.extra)
            )
        return document.with_predicted(spans)

    def _earlier_meanings(self, earlier: Sequence[Span]) -> dict[_Meaning, Span]:
        """What each placeholder of a key stands for, with its first span."""
        mentions, meant = defaultdict[str, list[Span]](list), dict[_Meaning, Span]()
        for span in earlier:
            mentions[span.extra[PLACEHOLDER]].append(span)
        for spans in mentions.values():
            meanings = list(map(self._spelling.meaning, spans))
            people = people_of(one for one in meanings if isinstance(one, Person))
            for meaning in [*people.values()][:1] or meanings:
                meant.setdefault(meaning, spans[0])
        return meant

    def _meanings(self, document: Document) -> list[_Meaning]:
        """What each span means, as far as its own document tells."""
        text, spans = document.text, document.entities
        meanings = [self._spelling.meaning(with_titles(text, span)) for span in spans]
        names = {frozenset(one.words): one for one in meanings if isinstance(one, Person)}
        for number, (left, right) in enumerate(pairwise(meanings[:])):
            if isinstance(left, Person) and isinstance(right, Person):
                whole = names.get(frozenset(left.words + right.words))
                gap = spans[number].end, spans[number + 1].start
                is_parted = whole and len(whole.words) == len(left.words + right.words)
                if whole and is_parted and _WITHIN_A_NAME.fullmatch(text, *gap):
                    meanings[number : number + 2] = [left._replace(words=whole.words)] * 2
        people = people_of(one for one in meanings if isinstance(one, Person))
        return [people[one] if isinstance(one, Person) else one for one in meanings]


class _Spelling:
    """Reads spans so that all ways in which these ones spell a word become one."""

    def __init__(self, spans: Iterable[Span]) -> None:
        written = dict.fromkeys((span.text, span.type) for span in spans)
        accented = (
            read
            for text, type in written
            if type not in encoded.TYPES and not (read := as_read(text)).isascii()
        )
        pairs = (spellings(word) for text in accented for word in WORD.findall(text))
        self._plain = {pair[1]: pair[0] for pair in pairs if len(pair) > 1}  # `joerg` is `jorg`.
        self._of_people = {_value(text, "") for text, type in written if is_person(type)}

    def meaning(self, span: Span) -> _Meaning:
        """A person's very name means the person, even where a tagger gave it another type."""
        value = _value(span.text, span.type)
        if (is_person(span.type) or value in self._of_people) and (person := _person(span.text)):
            return Person(tuple(map(self._plain.get, person.words, person.words)), *person[1:])
        if value.replace(" ", "").isalpha():
            return "".join(map(self._plain.get, words := value.split(), words))
        return value


@lru_cache(1 << 14)
def _person(text: str) -> Person | None:
    read = as_read(text)
    person = None if _SEVERAL.search(read) else person_in(_HUMP.sub(" ", read))
    return person and Person(tuple(map(plain, person.words)), *person[1:])


def _value(text: str, type: str) -> str:
    """The same for all cases and spacings of a text. `1-12-20` and `11-2-20` stay apart."""
    return f"<{text}>" if type in ("URL", *encoded.TYPES) else _value_of_words(text, type)


@lru_cache(1 << 14)
def _value_of_words(text: str, type: str) -> str:
    if text.isascii() and text.isalpha():
        return text.lower()
    read = normalize("NFKC", text if type == "EMAIL" else as_read(text))
    if "@" in read:
        return "".join(read.lower().split())
    if not any(map(str.isdecimal, read)):
        return " ".join(map(plain, WORD.findall(read))) or text
    pieces = re.findall(r"\d+|[^\W\d_]+|[^\w\s‐‑‒–—−-]|(?<!\w)[-−](?=\d)", folded(read))
    if type in _DIGITS_ONLY:
        return "".join(map(plain, pieces))
    return " ".join(pieces)


def with_titles(text: str, span: Span) -> Span:
    """A person's span whose `text` begins with the titles that stand before it."""
    titles = titles_before(text, span.start) if is_person(span.type) else ""
    return replace(span, text=titles + span.text) if titles else span


def with_placeholders(document: Document) -> Document:
    """The document with placeholders that hold only within it."""
    return Placeholders([document]).assigned(document)


def filled(document: Document) -> str:
    """The text with each span's placeholder in its place."""
    return with_edits(document.text, edits_of(document))


def edits_of(document: Document) -> list[Edit]:
    """The placeholders in their places. In the name of an element they can have no brackets."""
    roles, edits = roles_in(document.text), []
    for span in document.entities:
        placeholder = span.extra[PLACEHOLDER]
        if roles.startswith(NAME, span.start):
            placeholder = re.sub(r"[^\w-]", "_", placeholder[1:-1])
        edits.append(Edit(span.start, span.end, placeholder))
    return edits
