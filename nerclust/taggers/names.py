"""Find many names in a text at once: as whole words, whatever their case and spacing.

A text is cut into pieces, which are runs of letters and digits, and single signs. A name is known
by the hash of its pieces joined, and by how many gaps it has between its words. So `St.Gallen`
matches `St. Gallen`, and `Jean Paul` matches `Jean-Paul`, but `an der` does not match `Ander`.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self
from unicodedata import normalize

import numpy as np

from nerclust.compiled.arrays import Bytes, Ids, Ints
from nerclust.compiled.hashing import HashIndex, find_rare
from nerclust.compiled.jit import kernel
from nerclust.documents.batch import BETWEEN, Words, starts_of
from nerclust.documents.characters import (
    HYPHEN,
    INVISIBLE,
    MARK,
    PARAGRAPH,
    SPACE,
    UNSPACED,
    WORD,
    kinds_of,
)
from nerclust.documents.strings import END, Strings, code_points
from nerclust.features.forms import whole_cells
from nerclust.tokenization.tidy import COVERED, tidy_characters, tidy_words

_NAMES_AT_ONCE = 100_000
_SAME = str.maketrans("’‘ʼ`´“”„ı", "'''''" + '"""i', "\N{COMBINING DOT ABOVE}")


class Pieces(NamedTuple):
    """A text cut into runs of letters and digits, and single signs.

    A sure gap is white space between two words. A hyphen, for one, may be a gap or none.
    """

    starts: Ints
    ends: Ints
    cells: Ints  # the `Hashed` of each piece's folded form
    sure_gaps: Ints  # before each piece
    gaps: Ints  # before each piece, the possible ones too
    inner_gaps: Ints  # the possible ones inside each piece, where a word was broken
    paragraphs: Ints  # the number of each piece's. No name runs over the end of one.

    @classmethod
    def of(cls, tidy: str) -> Self:
        characters = code_points(BETWEEN + tidy + BETWEEN)
        kinds = kinds_of(characters)
        starts, ends, gaps, paragraphs = _cut(characters, kinds)
        types, ids = Words.of(Strings(characters, starts, ends))
        forms = Strings.split(folded(tidy_words(types.joined().replace(COVERED, ""))))
        is_word = kinds[starts] & WORD != 0
        between_words = is_word & np.append(False, is_word[:-1])
        is_spaced = kinds[starts] & UNSPACED == 0
        sure_gaps = gaps & between_words & is_spaced & np.append(False, is_spaced[:-1])
        is_hidden = (kinds & INVISIBLE != 0) & (characters != ord(COVERED))
        breaks = np.cumsum(is_hidden[1:] & ~is_hidden[:-1])
        cells = whole_cells(forms)[ids]
        counts = (
            sure_gaps.astype(int),
            between_words.astype(int),
            breaks[ends - 2] - breaks[starts - 1],
        )
        return cls(starts - 1, ends - 1, cells, *counts, paragraphs)


def folded(text: str) -> str:
    """The same for all cases of a name, and for all kinds of apostrophes and quotes.

    >>> folded("Maaß") == folded("MAASS"), folded("O`Neill")
    (True, "o'neill")
    """
    return normalize("NFKC", normalize("NFD", text.translate(_SAME)).casefold().translate(_SAME))


def name_key(name: str) -> str:
    """The same for all the spellings that a rule matches."""
    return "".join(filter(str.isalnum, folded(name)))


def _cut(characters: Ids, kinds: Ids) -> tuple[Ints, Ints, Ints, Ints]:
    """Each piece's start and end, whether only white space is before it, and its paragraph."""
    seen = np.flatnonzero(kinds & INVISIBLE == 0)
    visible = kinds[seen]
    is_dash = (visible & HYPHEN != 0) | np.isin(characters[seen], [ord("_"), ord("\N{EN DASH}")])
    is_piece, is_letter = (visible & SPACE == 0) & ~is_dash, visible & (WORD | UNSPACED) == WORD
    goes_on = np.append(
        False, is_letter[1:] & is_letter[:-1] | (visible[1:] & MARK != 0) & is_piece[:-1]
    )
    firsts = np.flatnonzero(is_piece & ~goes_on)
    lasts = np.flatnonzero(is_piece & ~np.append(goes_on[1:], False))
    uncovered = np.flatnonzero(characters != ord(COVERED))
    ends = uncovered[np.searchsorted(uncovered, seen[lasts], side="right")]
    dashes, paragraphs = np.cumsum(is_dash)[firsts], np.cumsum(visible & PARAGRAPH != 0)[firsts]
    return seen[firsts], ends, np.diff(dashes, prepend=0) == 0, paragraphs


class Keys(NamedTuple):
    """For each name its hash, its size and its gaps. A name without a piece has the hash 0."""

    codes: Ints
    sizes: Ints  # in characters
    sure_gaps: Ints
    gaps: Ints

    @classmethod
    def of(cls, names: Sequence[str]) -> Self:
        table = np.zeros((len(names), 4), np.int64)
        for first in range(0, len(names), _NAMES_AT_ONCE):
            part = names[first : first + _NAMES_AT_ONCE]
            pieces = Pieces.of(tidy_characters(BETWEEN.join(part).replace(END, " ")))
            _join(pieces, np.searchsorted(pieces.starts, starts_of(part)), table[first:])
        return cls(*np.ascontiguousarray(table.T))


class Names:
    """An index of names to look for. Of names that are spelled alike, the last one counts."""

    def __init__(self, names: Sequence[str]) -> None:
        keys, self._index = Keys.of(names), HashIndex()
        rows = self._index.add(keys.codes)
        self._index = HashIndex(self._index.keys)  # Only an index that is made whole has a sieve.
        named = np.flatnonzero(rows >= 0)
        self._open_ended = {n for n, name in enumerate(names) if name[-1:] == "-"}  # as `Ost-`
        # Names that differ only in their gaps share a row, which lists them from the last one.
        self._numbers = named[np.lexsort((-named, rows[named]))]
        bounds = np.searchsorted(rows[self._numbers], np.arange(len(self._index.keys) + 1))
        gaps = np.stack([keys.sure_gaps, keys.gaps], axis=1)[self._numbers]
        self._table = bounds, gaps, int(keys.sizes.max(initial=0)), int(keys.gaps.max(initial=0))

    def find(self, tidy: str) -> list[tuple[int, int, int]]:
        """The start, the end and the number of the longest name at each place.

        >>> Names(["Bad Ems", "Ems"]).find("BAD\\nEMS, nicht Emser")
        [(0, 7, 0), (4, 7, 1)]
        """
        pieces = Pieces.of(tidy)
        matches = np.empty((len(pieces.starts), 3), np.int64)
        count = _match(pieces, self._index.slots, self._index.sieve, *self._table, matches)
        matches[:count, 2] = self._numbers[matches[:count, 2]]
        return [
            (start, end + (name in self._open_ended and tidy[end : end + 1] == "-"), name)
            for start, end, name in matches[:count].tolist()
        ]


@kernel
def _join(pieces: Pieces, firsts: Ints, table: Ints) -> None:
    for name in range(len(firsts) - 1):
        for piece in range(firsts[name], firsts[name + 1]):
            table[name, 0] = table[name, 0] * pieces.cells[piece, 1] + pieces.cells[piece, 0]
            table[name, 1] += pieces.ends[piece] - pieces.starts[piece]
            table[name, 2] += pieces.sure_gaps[piece] * (piece > firsts[name])
            table[name, 3] += pieces.gaps[piece] * (piece > firsts[name]) + pieces.inner_gaps[piece]


@kernel
def _match(
    pieces: Pieces,
    slots: Ints,
    sieve: Bytes,
    bounds: Ints,
    gaps: Ints,
    longest: int,
    most_gaps: int,
    matches: Ints,
) -> int:
    """Fill in the start, the end and the entry of each match, and return how many there are."""
    count = 0
    for first in range(len(pieces.starts)):
        code, sure, possible, name = 0, 0, 0, -1
        for last in range(first, min(first + longest, len(pieces.starts))):
            code = code * pieces.cells[last, 1] + pieces.cells[last, 0]
            sure += pieces.sure_gaps[last] * (last > first)
            possible += pieces.gaps[last] * (last > first) + pieces.inner_gaps[last]
            if sure > most_gaps or pieces.paragraphs[last] != pieces.paragraphs[first]:
                break
            row = find_rare(slots, sieve, code)
            for entry in range(bounds[row], bounds[row + 1] if row >= 0 else 0):
                if sure <= gaps[entry, 1] and gaps[entry, 0] <= possible:
                    matches[count, 1], name = pieces.ends[last], entry
                    break
        matches[count, 0], matches[count, 2] = pieces.starts[first], name
        count += name >= 0
    return count
