"""Cut what is to be replaced down to its words, so that signs and markup stay in the text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import regex

from nerclust.documents.chances import Chances
from nerclust.documents.span import Span, in_order
from nerclust.taggers.mentions import SURE
from nerclust.taggers.patterns import PLACE
from nerclust.taggers.step import Match
from nerclust.tokenization.lines import with_lines_settled
from nerclust.tokenization.markup import without_markup
from nerclust.tokenization.tidy import COVERED, tidy_characters

_LETTER = r"[\p{L}\p{N}]"
_HAS_LETTER = regex.compile(_LETTER)
# From the first letter to the last, with units such as `$` and `%`, and the signs of escapes.
_CORE = regex.compile(
    rf"(?:[\p{{Sc}}§]+{COVERED}*\s?|[#@+%\\])?{_LETTER}(?:.*{_LETTER})?"
    rf"[[\p{{M}}{COVERED}]--\p{{Variation_Selector}}]*(?:\s?[\p{{Sc}}%°]{COVERED}*)?",
    regex.DOTALL | regex.V1,
)
_ABBREVIATION = regex.compile(r"(?r)(?<![\p{L}\p{N}])(?:\p{L}{1,4}|\d\d?)$")
_STOP = regex.compile(r"/?\.|/(?<=\b\p{L}.)")  # `c/` is an abbreviation too.
_PAIRS = list(zip("([“„«»", ")]”“»«", strict=True))
_STRETCH = regex.compile("x(?: *x)*")
_BREAK = regex.compile(r"[\t\u2029]|\n[ \r]*\n")


def trimmed(text: str, spans: Iterable[Span], chances: Chances | None = None) -> list[Span]:
    """The spans without the markup in them and, unless they are matches, the signs around them.

    A stop after a short word is an abbreviation's, unless by the `chances` it only ends a sentence.

    >>> text = "(<b>Ida</b> Kern!)"
    >>> [text[s.start : s.end] for s in trimmed(text, [Span(0, 18, "PER")])]
    ['Ida', 'Kern']
    """
    shown, kept = with_lines_settled(without_markup(text)), list[Span]()
    last_ends = set[int]()
    if chances:
        last_ends.update(
            chances.ends[np.roll(chances.is_first, -1) & (chances.inside <= SURE)].tolist()
        )
    for span in spans:
        if _is_bare(written := text[span.start : span.end]) and shown.startswith(
            written, span.start
        ):
            kept.append(span)
            continue
        parts = list(_parts(text, shown, span))
        if isinstance(span, Match) and len(parts) == 1:
            kept += parts
        else:
            kept += (core for part in parts if (core := _core(text, part, last_ends)))
    return in_order(kept)


def _is_bare(written: str) -> bool:
    """Whether it is words or a number and no more, as most spans are."""
    letters = written.replace(" ", "").replace("-", "")
    return (letters.isalpha() or letters.isdecimal()) and written == written.strip(" -")


def _parts(text: str, shown: str, span: Span) -> Iterator[Span]:
    """The stretches between markup, cells and paragraphs, or the span if it must go whole.

    That is so for a user's pattern, for an address, which may look like markup, and for what lies
    wholly in markup.
    """
    written, seen = text[span.start : span.end], shown[span.start : span.end]
    is_address = len(written.split()) == 1 and "<" not in written
    if PLACE in span.extra or is_address or not _HAS_LETTER.search(seen):
        yield span
        return
    marks = [
        "x" if not now.isspace() else " " if was.isspace() else "|"  # text, a space, or markup
        for was, now in zip(written, seen, strict=True)
    ]
    for gap in () if isinstance(span, Match) else _BREAK.finditer(seen):
        marks[gap.start()] = "|"
    for part in _STRETCH.finditer("".join(marks)):
        yield replace(span, start=span.start + part.start(), end=span.start + part.end())


def _core(text: str, span: Span, last_ends: set[int]) -> Span | None:
    tidy = tidy_characters(text[span.start : span.end])
    if not (core := _CORE.search(tidy)):
        return None
    (start, end), words = core.span(), core[0]
    stop = _STOP.match(tidy, end)
    if stop and _ABBREVIATION.search(words) and span.start + stop.end() not in last_ends:
        end = stop.end()
    for opening, closing in _PAIRS:
        start -= tidy[:start].endswith(opening) and words.count(closing) > words.count(opening)
        end += text.startswith(closing, span.start + end) and words.count(opening) > words.count(
            closing
        )
    return replace(span, start=span.start + start, end=span.start + end)
