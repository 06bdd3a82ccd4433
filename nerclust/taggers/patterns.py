"""Users' regular expressions, which may be wrong or may never finish."""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple, Self

import regex

from nerclust.documents.span import Span
from nerclust.errors import DataError, excerpt
from nerclust.taggers.step import Match

WRITTEN = regex.compile(r"/(?P<pattern>.+)/(?P<flags>[gimsux]*)")
PLACE = "rule"  # among the other keys of a pattern's match: its file and line

_SECONDS, _SECONDS_PER_CHARACTER = 2, 5e-6  # that a pattern may take for one text
_MOST_REPEATS = 100_000  # The compiler spells out each repeat that must match.
_REPEAT = regex.compile(r"(\)?)\{(\d+)(?:,\d*)?\}")


class Pattern(NamedTuple):
    compiled: "regex.Pattern[str]"
    type: str
    place: str  # its file and line

    @classmethod
    def of(cls, written: "regex.Match[str]", type: str, place: str) -> Self:
        """Compile a pattern, which comes as a match of `WRITTEN`."""
        pattern, flags = written["pattern"], written["flags"].replace("g", "")
        repeats = [(group, max(int(least[:9]), 1)) for group, least in _REPEAT.findall(pattern)]
        innermost = max((least for group, least in repeats if not group), default=1)
        if innermost * prod(least for group, least in repeats if group) > _MOST_REPEATS:
            raise DataError(f"{place}: the pattern repeats more than {_MOST_REPEATS:,} times")
        try:
            return cls(regex.compile(f"(?m{flags}){pattern}"), type, place)
        except (regex.error, RecursionError, ValueError, KeyError, OverflowError) as error:
            reason = getattr(error, "msg", error)
            raise DataError(f"{place}: {excerpt(written[0])} is no pattern: {reason}") from None

    def find(self, text: str) -> Iterator[Span]:
        """Yield the matches. If there is a group called `entity`, the rest is only context."""
        seconds = _SECONDS + _SECONDS_PER_CHARACTER * len(text)
        group = "entity" if "entity" in self.compiled.groupindex else 0
        try:
            matches = list(self.compiled.finditer(text, timeout=seconds))
        except (TimeoutError, MemoryError):
            raise DataError(
                f"{self.place}: the pattern took over {seconds:.0f} seconds on one text; "
                "avoid a repeat inside a repeat, as in (a+)+"
            ) from None
        for match in matches:
            if covered := (match[group] or "").strip():
                start = text.index(covered, match.start(group))
                yield Match(
                    start, start + len(covered), self.type, covered, 1.0, {PLACE: self.place}
                )
