"""What redaction adds to a tagger's steps. The spans that they find may overlap."""

from collections.abc import Iterator, Sequence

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


def _weighed(spans: Sequence[Span], chances: Chances | None) -> Iterator[Span]:
    """Each entity with the chance of its weakest token and, if that is low, its sure middle too."""
    if chances is None:
        for span in spans:
            given = 1 if span.confidence is None else span.confidence
            yield (
                span
                if isinstance(span, Match)
                else span.with_confidence(min(given, _ALMOST_CERTAIN))
            )
        return
    all_inside = chances.inside.clip(max=_ALMOST_CERTAIN).tolist()
    ranges = chances.starts.searchsorted([(span.start, span.end) for span in spans]).tolist()
    for span, (first, stop) in zip(spans, ranges, strict=True):
        if isinstance(span, Match):
            yield span
            continue
        weakest = min(inside := all_inside[first:stop])
        yield span.with_confidence(round(weakest, 4))
        if weakest <= SURE < max(inside):
            sure = [token for token in range(first, stop) if all_inside[token] > SURE]
            start, end = int(chances.starts[sure[0]]), int(chances.ends[sure[-1]])
            yield Span(start, end, span.type, confidence=min(all_inside[token] for token in sure))
