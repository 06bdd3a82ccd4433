"""Choose what to hide in a document, and put placeholders in its place."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from nerclust.documents.document import Document
from nerclust.documents.span import Span, in_order
from nerclust.redaction.placeholders import filled, with_placeholders
from nerclust.redaction.steps import ChanceAsConfidence, with_hidden_text
from nerclust.taggers.contacts import Contacts
from nerclust.taggers.mentions import WORD, OtherMentions, sure_names
from nerclust.taggers.rules import Rules
from nerclust.taggers.settling import allowed
from nerclust.taggers.step import Request, renamed, run_steps
from nerclust.taggers.tagger import Tagger
from nerclust.taggers.threshold import Threshold

DEFAULT_THRESHOLD = 0.04

_SUFFIXES = re.compile(
    r"(\.(txt|text|md|html?|xml|eml|log|jsonl?|[ct]sv))?(\.(gz|bz2|xz|zst))?$", re.I
)


class Redaction(NamedTuple):
    """A redacted text with its ID, and the original, whose `predicted` spans were replaced."""

    document: Document
    id: object
    text: str

    @property
    def record(self) -> dict[str, object]:
        return {"id": self.id, "text": self.text}


class Redactor:
    """Redacts batches of documents. Threads may share it.

    The types of the `request` limit the tagger and the built-in patterns.
    """

    def __init__(self, tagger: Tagger, request: Request) -> None:
        steps, self.threshold = tagger.steps, DEFAULT_THRESHOLD
        if given := [step for step in steps if isinstance(step, Threshold)]:
            self.threshold = given[0].least
        elif tagger.model.has_chances:
            steps.append(Threshold(self.threshold, tagger.model.nests))
        self._steps, self._later = [*steps, ChanceAsConfidence()], [OtherMentions(), Contacts()]
        self._rules = [step for step in steps if isinstance(step, Rules)]
        self._request = request._replace(in_markup=True)

    def __call__(self, documents: Sequence[Document]) -> list[Redaction]:
        found = with_hidden_text(self._steps, documents, self._request)
        for step in self._later:
            found = step(found, self._request)
        return list(map(self._replaced, documents, found))

    def _replaced(self, document: Document, found: Document) -> Redaction:
        spans = _united(document.text, allowed(found.entities))
        in_id = self._in_id(document.id, found) if isinstance(document.id, str) else []
        labelled = with_placeholders(renamed([*spans, *in_id], self._request.rename), document.text)
        in_text, in_id = labelled[: len(spans)], labelled[len(spans) :]
        id = filled(document.id, in_id) if in_id else document.id
        if not isinstance(id, str | int | float):  # An object may hold anything.
            id = None
        original = replace(document, predicted=in_text, chances=found.chances)
        return Redaction(original, id, filled(document.text, in_text))

    def _in_id(self, id: str, found: Document) -> list[Span]:
        """What to hide in a file's name or a record's ID. Its numbers stay."""
        stem = _SUFFIXES.sub("", id)
        if not WORD.search(stem):
            return []
        steps = [Contacts(), sure_names(found), *self._rules]
        (tagged,) = run_steps(steps, [Document(stem)], self._request)
        spans = allowed(tagged.entities)
        return _united(stem, (span for span in spans if WORD.search(stem, span.start, span.end)))


def _united(text: str, spans: Iterable[Span]) -> list[Span]:
    """Make one span of those that overlap, with the type of the longest. A rule's counts double."""
    groups: list[list[Span]] = []
    reach = 0
    for span in in_order(spans):
        if span.start >= reach:
            groups.append([])
        groups[-1].append(span)
        reach = max(reach, span.end)
    spans = []
    for group in groups:
        start, end = group[0].start, max(span.end for span in group)
        type = max(group, key=lambda s: (s.end - s.start) * (1 + (s.confidence == 1))).type
        whole = (span.confidence or 0 for span in group if (span.start, span.end) == (start, end))
        chance = max(whole, default=min(span.confidence or 0 for span in group))
        spans.append(Span(start, end, type, text[start:end], chance))
    return spans
