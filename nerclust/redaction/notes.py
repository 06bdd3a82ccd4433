"""Steps that change nothing, but count what the summary of a redaction should say."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from threading import Lock

from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.redaction.weighing import MOST_DOUBT, is_doubtful
from nerclust.taggers.known import keys_of
from nerclust.taggers.patterns import PLACE
from nerclust.taggers.person import (
    as_read,
    halves,
    is_person,
    person_in,
    run_together,
    with_initial,
)
from nerclust.taggers.rules import Rules
from nerclust.taggers.spellings import WORD, plain, spellings
from nerclust.taggers.step import Match, Request, Step

_FEWEST_TOKENS = 100
_COUNTING = Lock()


class Fit(Step):
    """Counts the tokens that a model is in doubt about. They are many on unfamiliar text."""

    def __init__(self) -> None:
        self._doubtful = self._tokens = 0

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        masks = [is_doubtful(document.chances) for document in documents if document.chances]
        with _COUNTING:
            self._doubtful += sum(int(mask.sum()) for mask in masks)
            self._tokens += sum(map(len, masks))
        return list(documents)

    def notes(self) -> list[str]:
        if self._tokens < _FEWEST_TOKENS or self._doubtful <= MOST_DOUBT * self._tokens:
            return []
        return [
            f"The tagger does not fit this text, as it is in doubt about "
            f"{self._doubtful / self._tokens:.0%} of the tokens; correct ten documents and train "
            "a run on them"
        ]


class Encoded:
    """Counts the encoded blocks and the pictures within texts."""

    def __init__(self) -> None:
        self._count = 0

    def count(self, blocks: Iterable[Sequence[Span]]) -> None:
        with _COUNTING:
            self._count += sum(map(len, blocks))

    def notes(self) -> list[str]:
        note = f"Encoded blocks and pictures that were replaced unread: {self._count:,}"
        return [note] if self._count else []


class UseOfRules(Step):
    """Counts the rules that never match, as a slip in one would leave its name in the text."""

    def __init__(self, rules: Sequence[Rules]) -> None:
        self._rules, self._places, self._names = rules, set[str](), set[tuple[str, str]]()

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        spans = (span for document in documents for span in document.entities)
        with _COUNTING:
            for span in spans if self._rules else ():
                if PLACE in span.extra:
                    self._places.add(span.extra[PLACE])
                elif isinstance(span, Match):
                    self._names.add((span.text, span.type))
        return list(documents)

    def notes(self) -> list[str]:
        found, used = _FoundNames(self._names), list[bool]()
        for rules in self._rules:
            used += map(found.has, rules.names, rules.name_types)
            used += (pattern.place in self._places for pattern in rules.patterns)
        if all(used):
            return []
        return [f"Rules that never matched: {used.count(False):,} of {len(used):,}"]


class _FoundNames:
    """The texts of matches, each with its type. They tell which listed names were met."""

    def __init__(self, matches: Iterable[tuple[str, str]]) -> None:
        self._whole, self._with_key = set[str](), defaultdict[str, list[list[set[str]]]](list)
        for text, type in matches:
            self._whole.add(plain(as_read(text)))
            words = [set(keys_of(word)) for word in _parts(text, type)]
            for key in set[str]().union(*words):
                self._with_key[key].append(words)

    def has(self, name: str, type: str) -> bool:
        """Whether a match has all of the name or, of a person's, two parts or one alone."""
        if not self._whole or plain(as_read(name)) in self._whole:
            return bool(self._whole)
        parts = tuple(map(plain, written := _parts(name, type)))
        keys, of_person = {key for word in written for key in spellings(word)}, is_person(type)
        if of_person and parts and all(parts):
            keys.update(run_together(parts), with_initial(parts), *map(halves, parts))
        return any(
            sum(not keys.isdisjoint(word) for word in words)
            >= (min(len(words), 2) if of_person else len(parts))
            for key in keys
            for words in self._with_key.get(key, ())
        )


def _parts(name: str, type: str) -> Sequence[str]:
    """The words of a name, without a person's titles and initials."""
    name = as_read(name)
    person = person_in(name) if is_person(type) else None
    return person.words if person else WORD.findall(name)
