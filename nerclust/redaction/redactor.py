"""Choose what to hide in a document."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from nerclust.documents.document import Document
from nerclust.documents.span import Span, in_order
from nerclust.documents.tags import OUTSIDE
from nerclust.formats.office.editable import Presumed, blocks_of
from nerclust.redaction.encoded import encoded_blocks, without_long
from nerclust.redaction.notes import Encoded, Fit, UseOfRules
from nerclust.redaction.steps import ChanceAsConfidence, with_hidden_text
from nerclust.redaction.trimming import trimmed
from nerclust.redaction.weighing import DEFAULT_THRESHOLD, OrdinaryParts, Weighing
from nerclust.redaction.well_formed import beside_syntax
from nerclust.taggers.contacts import Contacts
from nerclust.taggers.mentions import OtherMentions
from nerclust.taggers.person import is_person
from nerclust.taggers.published import PublishedStep
from nerclust.taggers.rules import Rules
from nerclust.taggers.settling import allowed
from nerclust.taggers.step import Match, Request, Step, renamed
from nerclust.taggers.tagger import Tagger
from nerclust.taggers.threshold import Threshold

# What published models find, but what points to nobody. These are OntoNotes' names.
_IMPERSONAL = {"LAW", "ORDINAL", "PERCENT", "QUANTITY"}
_BLOCK = 2_000_000  # characters


class Redactor:
    """Finds all that must be replaced in batches of documents. Threads may share it.

    The types of the `request` limit the tagger and the built-in patterns.
    """

    def __init__(self, tagger: Tagger, request: Request, in_names: bool = False) -> None:
        steps, self.threshold = tagger.steps, DEFAULT_THRESHOLD
        if given := [step for step in steps if isinstance(step, Threshold)]:
            self.threshold = given[0].least  # A user's threshold is applied as it stands.
        elif tagger.model.has_chances:
            steps += Weighing(), Threshold(self.threshold, tagger.model.nests)
        if isinstance(steps[0], Rules) and request.types:
            steps[0] = steps[0].of_types(request.types)
        self._rules = [step for step in steps if isinstance(step, Rules)]
        self._fit, self._use = Fit(), UseOfRules(self._rules)
        self._encoded, self._in_names = Encoded(), in_names
        self._people = [*filter(is_person, request.types or [*tagger.types, "PER"])][:1]
        self._steps = [steps[0], self._fit, *steps[1:], ChanceAsConfidence()]
        self._later = [OtherMentions(self._rules, in_names), OrdinaryParts(), self._use, Contacts()]
        self._request = self._of_model = request._replace(in_markup=True)
        if isinstance(tagger.model, PublishedStep) and not request.types:
            types = [type for type in tagger.model.types if type not in _IMPERSONAL]
            self._of_model = self._request._replace(types=types)

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        """Copies whose `predicted` spans are to be replaced. Those that they had are among them."""
        usual = iter(self._whole([one for one in documents if not _is_huge(one)]))
        return [self._in_blocks(one) if _is_huge(one) else next(usual) for one in documents]

    def _in_blocks(self, document: Document) -> Document:
        """A huge table would take too much memory at once."""
        spans = list[Span]()
        for start, text in blocks_of(document.text, _BLOCK):
            given = (s for s in document.entities if start <= s.start < s.end <= start + len(text))
            (found,) = self._whole([Document(text, [span.shifted(-start) for span in given])])
            spans += (span.shifted(start) for span in found.entities)
        return document.with_predicted(spans)

    def _whole(self, documents: Sequence[Document]) -> list[Document]:
        blocks = [[] if self._in_names else encoded_blocks(one.text) for one in documents]
        self._encoded.count(blocks)
        readable = [
            Document(without_long(d.text, b)) for d, b in zip(documents, blocks, strict=True)
        ]
        found = with_hidden_text(self._steps, readable, self._of_model)
        for document, tagged in zip(documents, found, strict=True):
            names = (span for span in document.entities if isinstance(span, Presumed))
            presumed = (Match(s.start, s.end, t, s.text, 1.0) for s in names for t in self._people)
            tagged.predicted = in_order([*tagged.entities, *_given(document), *presumed])
        for step in self._later:
            found = step(found, self._request)
        return list(map(self._settled, documents, found, blocks))

    def use_model(self, model: Step) -> None:
        """Let this step stand in for the tagger's model."""
        self._steps[0] = model

    def _settled(self, document: Document, found: Document, blocks: list[Span]) -> Document:
        spans = trimmed(document.text, allowed(found.entities), found.chances)
        spans = [*beside_syntax(document.text, spans), *blocks, *_given(document)]
        spans = renamed(united(document.text, spans), self._request.rename)
        return replace(document, predicted=spans, chances=found.chances)

    def for_names(self) -> "Redactor":
        """A redactor with only the rules and the patterns, as a tagger cannot read an ID."""
        tagger = Tagger(Rules([], []), "the rules")
        tagger.later = self._rules
        return Redactor(tagger, self._request, in_names=True)

    def notes(self) -> list[str]:
        """What a user should know of all the documents that it has seen."""
        return [*self._use.notes(), *self._fit.notes(), *self._encoded.notes()]


def _is_huge(document: Document) -> bool:
    return len(document.text) > 2 * _BLOCK and bool(document.places)


def _given(document: Document) -> list[Span]:
    spans = (span for span in document.entities if span.type != OUTSIDE and span.text.strip())
    return [Match(*span.key, span.text, 1.0) for span in spans if not isinstance(span, Presumed)]


def united(text: str, spans: Iterable[Span]) -> list[Span]:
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
        if len(group) == 1:
            start, end, type = group[0].key
            spans.append(Span(start, end, type, text[start:end], group[0].confidence or 0))
            continue
        start, end = group[0].start, max(span.end for span in group)
        type = max(group, key=lambda s: (s.end - s.start) * (1 + (s.confidence == 1))).type
        whole = (span.confidence or 0 for span in group if (span.start, span.end) == (start, end))
        chance = max(whole, default=min(span.confidence or 0 for span in group))
        spans.append(Span(start, end, type, text[start:end], chance))
    return spans
