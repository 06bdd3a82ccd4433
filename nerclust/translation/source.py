"""Sentences to be translated: their words, and the walls and zones that limit reordering."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from nerclust.errors import DataError, excerpt

MAX_WORDS = 200  # A longer sentence is translated in pieces.

_MARKUP = re.compile(r"(<wall\s*/>|<wall>\s*</wall>|</?zone>)")
_PUNCTUATION = frozenset(".!?;:,。！？；：，")


@dataclass(frozen=True)
class Source:
    words: list[str]
    walls: list[tuple[int, int, int]] = field(default_factory=list)  # as in `decoder.Constraints`
    zones: list[tuple[int, int]] = field(default_factory=list)
    kept: Collection[int] = ()  # the positions of words that are to be copied

    def pieces(self) -> Iterator[tuple[int, "Source"]]:
        """Yield parts of at most `MAX_WORDS` words, each with its offset.

        Where possible, a cut falls outside zones and after punctuation.
        """
        cuts, length = [0], len(self.words)
        inside = {at for start, end in self.zones for at in range(start + 1, end)}
        while length - cuts[-1] > MAX_WORDS:
            places = range(cuts[-1] + MAX_WORDS, cuts[-1] + MAX_WORDS // 2, -1)
            cuts.append(
                max(places, key=lambda at: (at not in inside, self.words[at - 1] in _PUNCTUATION))
            )
        for start, end in pairwise([*cuts, length] if length else []):
            yield start, self._part(start, end)

    def _part(self, start: int, end: int) -> "Source":
        def moved(position: int) -> int:
            return min(max(position, start), end) - start

        return Source(
            self.words[start:end],
            [(moved(a), b - start, moved(c)) for a, b, c in self.walls if start < b < end],
            [(moved(a), moved(b)) for a, b in self.zones if moved(a) < moved(b)],
            [at - start for at in self.kept if start <= at < end],
        )


def parse_source(line: str, split: Callable[[str], Sequence[str]], place: str) -> Source:
    """Parse Moses's `<wall/>` and `<zone>` markup. A wall inside a zone is local to that zone."""
    source = Source([])
    scopes: list[list[int]] = [[0]]  # [start, *walls] for the sentence and each open zone

    def close() -> tuple[int, int]:
        (start, *walls), end = scopes.pop(), len(source.words)
        source.walls.extend((start, wall, end) for wall in walls)
        return start, end

    for number, piece in enumerate(_MARKUP.split(line)):
        if number % 2 == 0:
            source.words.extend(split(piece))
        elif piece == "<zone>":
            scopes.append([len(source.words)])
        elif piece != "</zone>":
            scopes[-1].append(len(source.words))
        elif len(scopes) > 1:
            source.zones.append(close())
        else:
            raise DataError(f"{place}: </zone> has no <zone> before it, in {excerpt(line)}")
    if len(scopes) > 1:
        raise DataError(f"{place}: <zone> has no </zone> after it, in {excerpt(line)}")
    close()
    return source
