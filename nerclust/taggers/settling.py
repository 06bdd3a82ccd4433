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
    """What the matches of the type `O` leave of the other spans. Only a longer match beats one.

    >>> [span.text for span in allowed([Span(0, 8, "ORG", "Uni Bonn"), Match(0, 3, "O")])]
    ['Bonn']
    """
    if not (never := [span for span in spans if span.type == OUTSIDE]):
        return list(spans)
    others, left = [span for span in spans if span.type != OUTSIDE], list[Span]()
    for span, met in zip(others, overlapping(others, never), strict=True):
        if isinstance(span, Match):
            met = [match for match in met if match.end - match.start >= span.end - span.start]
        left += _without(span, met) if met else [span]
    return in_order(left)


def _without(span: Span, holes: Sequence[Span]) -> Iterator[Span]:
    """The parts of a span between the holes, which are in order."""
    start = span.start
    for end, after in [*((hole.start, hole.end) for hole in holes), (span.end, span.end)]:
        if start < end:
            text = span.text[start - span.start : end - span.start]
            before, behind = len(text) - len(text.lstrip()), len(text) - len(text.rstrip())
            if not text.isspace():
                yield Span(start + before, end - behind, span.type, text.strip(), span.confidence)
        start = max(start, after)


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
