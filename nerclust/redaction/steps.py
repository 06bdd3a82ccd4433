"""What redaction adds to a tagger's steps. The spans that they find may overlap."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nerclust.documents.chances import Chances
from nerclust.documents.document import Document
from nerclust.documents.span import Span, in_order
from nerclust.redaction.well_formed import without_code
from nerclust.taggers.mentions import SURE
from nerclust.taggers.step import Match, Request, Step, run_steps
from nerclust.taggers.views import escaped_lines, hidden_text

_ALMOST_CERTAIN = 0.9999  # Only a rule or a pattern is certain.


def with_hidden_text(
    steps: Sequence[Step], documents: Sequence[Document], request: Request
) -> list[Document]:
    """Run the steps on each text, and also on whatever its markup or its escapes hide."""
    texts = [document.text for document in documents]
    views = (
        (n, view(text)) for n, text in enumerate(texts) for view in (_hidden_prose, escaped_lines)
    )
    hidden = [(number, text) for number, text in views if text.strip()]
    tagged = run_steps(steps, list(map(Document, [*texts, *(text for _, text in hidden)])), request)
    for (number, _), found in zip(hidden, tagged[len(texts) :], strict=True):
        tagged[number].predicted = in_order([*tagged[number].entities, *found.entities])
    return tagged[: len(texts)]


def _hidden_prose(text: str) -> str:
    return without_code(hidden_text(text), text)


class ChanceAsConfidence(Step):
    """Gives a model's entities the chance that they are entities at all, of whatever type."""

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        return [d.with_predicted(in_order(_weighed(d.entities, d.chances))) for d in documents]


def _weighed(spans: Iterable[Span], chances: Chances | None) -> Iterator[Span]:
    """Each entity with the chance of its weakest token and, if that is low, its sure middle too."""
    for span in spans:
        if isinstance(span, Match):
            yield span
        elif chances is None:
            given = 1 if span.confidence is None else span.confidence
            yield replace(span, confidence=min(given, _ALMOST_CERTAIN))
        else:
            first, stop = chances.starts.searchsorted([span.start, span.end])
            inside = chances.inside[first:stop].clip(max=_ALMOST_CERTAIN)
            yield replace(span, confidence=round(float(weakest := inside.min()), 4))
            if weakest <= SURE and len(sure := (inside > SURE).nonzero()[0]):
                start, end = chances.starts[first + sure[0]], chances.ends[first + sure[-1]]
                yield Span(int(start), int(end), span.type, confidence=float(inside[sure].min()))
