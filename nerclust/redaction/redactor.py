"""Choose what to hide in a document, and put placeholders in its place."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from nerclust.crf.paths import Chances
from nerclust.documents.document import Document
from nerclust.documents.span import Span, in_order, overlapping
from nerclust.documents.tags import OUTSIDE
from nerclust.errors import require_choice
from nerclust.redaction.placeholders import filled, with_placeholders
from nerclust.redaction.views import hidden_text, plain_text
from nerclust.taggers import contacts
from nerclust.taggers.crf import Tagger
from nerclust.taggers.names import Names
from nerclust.taggers.rules import Rules
from nerclust.tokenization.tidy import tidy_text, tidy_words

DEFAULT_THRESHOLD = 0.04

SURE = 0.5  # the least chance of a name's tokens, if its other mentions are to go too
_ALMOST_CERTAIN = 0.9999  # Only a rule or a pattern is certain.
_LONGEST_NAME = 200  # characters
_NEAR = 5  # A token that is left is doubtful if it has more than the threshold divided by this.
_WORD = re.compile(r"[^\W\d_]{3,}")
_SUFFIXES = re.compile(
    r"(\.(txt|text|md|html?|xml|eml|log|jsonl?|[ct]sv))?(\.(gz|bz2|xz|zst))?$", re.I
)


class Redaction(NamedTuple):
    """`document.predicted` are what was replaced. Each has its chance as its confidence."""

    document: Document
    id: object
    text: str
    doubtful: list[Span]  # tokens that were left, though they came near the threshold

    @property
    def record(self) -> dict[str, object]:
        return {"id": self.id, "text": self.text}


class Redactor:
    """Threads may share it. `types` limits the tagger and the built-in patterns."""

    def __init__(
        self, tagger: Tagger, types: Collection[str] = (), language: str | None = None
    ) -> None:
        self._rules, self._language = tagger.rules or Rules(Names([]), []), language
        self.types = sorted({*tagger.all_types, *contacts.TYPES})
        for type in types:
            require_choice("--types", type, self.types)
        self.threshold = tagger.threshold or DEFAULT_THRESHOLD
        self._tagger = replace(tagger, rules=None, threshold=self.threshold, types=types)

    def __call__(self, documents: Sequence[Document]) -> list[Redaction]:
        texts = [document.text for document in documents]
        views = [list(map(tidy_text, texts)), list(map(plain_text, texts))]
        shown, hidden = (
            self._tagger.examine(list(map(Document, own)), self._language)
            for own in (texts, map(hidden_text, texts))
        )
        ruled, redactions = self._rules.find(texts, views), []
        for number, document in enumerate(documents):
            own_views = list(dict.fromkeys(view[number] for view in views))
            tagged = [*_with_chances(*shown[number]), *_with_chances(*hidden[number])]
            spans, names = self._spans(document.text, own_views, tagged, ruled[number])
            near = _near_misses(shown[number].chances, spans, self.threshold)
            doubtful = [s for s in near if any(map(str.isalnum, document.text[s.start : s.end]))]
            redactions.append(self._replaced(document, spans, names, doubtful))
        return redactions

    def _spans(
        self, text: str, views: Sequence[str], tagged: Sequence[Span], ruled: Sequence[Span]
    ) -> tuple[list[Span], Rules]:
        """The places to hide, which do not overlap, and the names that were found."""
        never = [span for span in ruled if span.type == OUTSIDE]
        certain = [replace(span, confidence=1.0) for span in ruled if span.type != OUTSIDE]
        found = _allowed([*certain, *tagged], never)
        names = _names_among(text, found)
        (again,) = names.find([text], [[view] for view in views])
        further = [replace(span, confidence=SURE) for span in again]
        further += (span for view in views for span in self._contacts(view))
        return _united(text, [*found, *_allowed(further, never)]), names

    def _contacts(self, text: str) -> list[Span]:
        wanted = self._tagger.types or contacts.TYPES
        return [
            replace(s, confidence=1.0) for s in contacts.find_contacts(text) if s.type in wanted
        ]

    def _replaced(
        self, document: Document, spans: Sequence[Span], names: Rules, doubtful: list[Span]
    ) -> Redaction:
        in_id = self._in_id(document.id, names) if isinstance(document.id, str) else []
        labelled = with_placeholders([*spans, *in_id], document.text)
        own, in_id = labelled[: len(spans)], labelled[len(spans) :]
        id = filled(document.id, in_id) if in_id else document.id
        if not isinstance(id, str | int | float):  # An object may hold anything.
            id = None
        return Redaction(replace(document, predicted=own), id, filled(document.text, own), doubtful)

    def _in_id(self, id: str, names: Rules) -> list[Span]:
        """A file's name or a record's ID may give a name away too. Its numbers stay."""
        stem = _SUFFIXES.sub("", id)
        if not _WORD.search(stem):
            return []
        view = plain_text(stem)
        (ruled,), (again,) = (rules.find([stem], [[view]]) for rules in (self._rules, names))
        never = [span for span in ruled if span.type == OUTSIDE]
        met = _allowed([*ruled, *again, *self._contacts(view)], never)
        return _united(stem, (span for span in met if _WORD.search(stem, span.start, span.end)))


def _with_chances(document: Document, chances: Chances) -> Iterator[Span]:
    """Each entity with the chance of its weakest token and, if that is low, its sure middle too."""
    for span in document.entities:
        first, stop = chances.starts.searchsorted([span.start, span.end])
        own = chances.inside[first:stop].clip(max=_ALMOST_CERTAIN)
        yield replace(span, confidence=round(float(own.min()), 4))
        if len(sure := (own > SURE).nonzero()[0]) and own.min() <= SURE:
            start, end = chances.starts[first + sure[0]], chances.ends[first + sure[-1]]
            yield Span(int(start), int(end), span.type, confidence=float(own[sure].min()))


def _allowed(spans: Iterable[Span], never: Sequence[Span]) -> list[Span]:
    ordered = in_order(spans)
    pairs = zip(ordered, overlapping(ordered, never), strict=True)
    return [span for span, met in pairs if not any(other.holds(span) for other in met)]


def _names_among(text: str, spans: Iterable[Span]) -> Rules:
    """The sure names, and those of their words that the text never has in lower case."""
    sure = (s for s in spans if (s.confidence or 0) > SURE and s.end - s.start <= _LONGEST_NAME)
    type_of = {" ".join(tidy_text(text[s.start : s.end]).split()): s.type for s in sure}
    tidy = tidy_words(tidy_text(text).replace("\0", " "))
    ordinary = {word for word in _WORD.findall(tidy) if word.islower()}
    names: dict[str, str] = {}
    for name, type in type_of.items():
        words = _WORD.findall(tidy_words(name.replace("\0", " ")))
        names |= {w: type for w in words if w[0].isupper() and w.lower() not in ordinary}
    names |= {
        name: type
        for name, type in type_of.items()
        if sum(map(str.isalnum, name)) > 2 or _is_dense(name)
    }
    return Rules(Names(list(names)), list(names.values()))


def _is_dense(name: str) -> bool:
    """Two letters make a name, as in `Li` or in Chinese. Two digits make none."""
    return sum(map(str.isalpha, name)) == 2 and not name.islower()


def _united(text: str, spans: Iterable[Span]) -> list[Span]:
    """Spans that overlap become one, with the type of the longest. A rule's counts double."""
    groups: list[list[Span]] = []
    reach = 0
    for span in in_order(spans):
        if span.start >= reach:
            groups.append([])
        groups[-1].append(span)
        reach = max(reach, span.end)
    united = []
    for group in groups:
        start, end = group[0].start, max(span.end for span in group)
        type = max(group, key=lambda s: (s.end - s.start) * (1 + (s.confidence == 1))).type
        whole = (span.confidence or 0 for span in group if (span.start, span.end) == (start, end))
        chance = max(whole, default=min(span.confidence or 0 for span in group))
        united.append(Span(start, end, type, text[start:end], chance))
    return united


def _near_misses(chances: Chances, hidden: Sequence[Span], threshold: float) -> list[Span]:
    near, ends = (chances.inside > threshold / _NEAR).nonzero()[0], [span.end for span in hidden]
    tokens = zip(*(column[near].tolist() for column in chances[:3]), strict=True)
    return [
        Span(start, end, "", confidence=chance)
        for start, end, chance in tokens
        if (at := bisect_right(ends, start)) == len(hidden) or hidden[at].start >= end
    ]
