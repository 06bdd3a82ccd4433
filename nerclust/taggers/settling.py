"""Make one answer of what a tagger's steps have found: on whole tokens, and with rules first."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nerclust.documents.document import Document
from nerclust.documents.span import Span, flattened, in_order, overlapping
from nerclust.documents.tags import OUTSIDE
from nerclust.taggers.step import Match


def settled(spans: Sequence[Span], given: Document, may_nest: bool) -> list[Span]:
    """The entities of the `given` document. With `may_nest`, a match may lie in another entity."""
    if not given.is_raw:
        spans = in_order(_on_tokens(given, spans))
    matches = flattened([span for span in spans if isinstance(span, Match)])
    others = list({span.key: span for span in spans if not isinstance(span, Match)}.values())

    def stays(span: Span, match: Span) -> bool:
        if match.type == OUTSIDE:
            return not match.holds(span)
        return may_nest and match.holds(span) != span.holds(match)

    pairs = zip(others, overlapping(others, matches), strict=True)
    kept = [span for span, met in pairs if all(stays(span, match) for match in met)]
    added = [Span(*m.key, m.text, m.confidence) for m in matches if m.type != OUTSIDE]
    return in_order([*kept, *added])


def allowed(spans: Sequence[Span]) -> list[Span]:
    """The spans that no match of the type `O` holds, and so none of those matches."""
    if not (never := [span for span in spans if span.type == OUTSIDE]):
        return list(spans)
    pairs = zip(spans, overlapping(spans, never), strict=True)
    return [span for span, met in pairs if not any(match.holds(span) for match in met)]


def _on_tokens(document: Document, spans: Iterable[Span]) -> Iterator[Span]:
    """Widen the spans to whole tokens. A match that runs over the end of a sentence is none."""
    for span in spans:
        first = bisect_right(document.token_ends, span.start)
        stop = bisect_left(document.token_starts, span.end)
        if first >= stop:
            continue
        sentence_end = document.sentence_ends[bisect_right(document.sentence_ends, first)]
        if stop <= sentence_end or not isinstance(span, Match):
            start, end = document.token_starts[first], document.token_ends[stop - 1]
            yield replace(span, start=start, end=end, text=document.text[start:end])
