"""A classifier for the gaps between characters, as in KyTea (Neubig, Nakata and Mori 2011).

It sees three characters on each side, their scripts, and the known words that touch or cross the
gap. Runs store the hashes of these features, so they must never change.
"""

import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from nerclust.compiled.arrays import Floats, Ids, Ints
from nerclust.compiled.hashing import MISSING, HashIndex, hashed
from nerclust.compiled.jit import SCRAMBLE, kernel

Flags = NDArray[np.bool_]
# Takes the hashes of the strings of one length that begin at each place, and says which are words.
Lexicon = Callable[[Ints], Flags]

LONGEST_WORD = 20  # characters
_REACH = 3  # characters on each side of a gap
_EPOCHS, _RATE = 3, 0.1
_NEGLIGIBLE = 0.1  # as a weight


class Gaps(NamedTuple):
    """Text without its spaces. Gap `n` lies before character `n`, and 0 is a margin's character."""

    characters: Ints
    spaced: Flags  # whether a space stood in each gap
    places: Ints  # of the text's own characters among `characters`

    @classmethod
    def of(cls, characters: Ids, spaced: Flags, breaks: Flags) -> Self:
        """Put a margin into each gap that `breaks`, so that no feature looks across it."""
        places = np.arange(len(characters)) + _REACH * (1 + np.cumsum(breaks))
        size = len(characters) + _REACH * (2 + np.count_nonzero(breaks))
        gaps = cls(np.zeros(size, np.int64), np.zeros(size, bool), places)
        gaps.characters[places], gaps.spaced[places] = characters, spaced & ~breaks
        return gaps

    def scripts(self) -> Ints:
        """A hash of each character's script and category."""
        codes, numbers = np.unique(self.characters, return_inverse=True)
        return np.array(list(map(_script, codes.tolist())), np.int64)[numbers]

    def script_pairs(self) -> Ints:
        """A hash of the scripts on the two sides of each of the text's own gaps."""
        scripts = self.scripts()
        return _combined(1, scripts[self.places - 1], scripts[self.places])

    def features(self, lexicon: Lexicon) -> Iterator[Ints]:
        """For each template, a hash for each of the text's own gaps, or 0."""
        for number, parts in enumerate(self._templates(lexicon), 1):
            yield _combined(number, *(part[self.places] for part in parts))
        for offset in (-2, -1, 1, 2):  # Training data that hides its spaces gives these no weight.
            is_spaced = self.spaced[self.places + offset]
            yield is_spaced * _combined(-_REACH + offset, is_spaced)
            neighbour = self.characters[self.places - (offset < 0)]
            yield is_spaced * _combined(-3 * _REACH + offset, neighbour)

    def _templates(self, lexicon: Lexicon) -> Iterator[list[Ints]]:
        offsets = range(-_REACH, _REACH)
        characters, scripts = (
            [np.roll(row, -offset) for offset in offsets]
            for row in (self.characters, self.scripts())
        )
        for size in (1, 2, 3):
            for first in range(2 * _REACH - size + 1):
                yield characters[first : first + size]
                yield scripts[first : first + size]
        before, after = _REACH - 1, _REACH
        yield scripts[before - 1 : after + 2]
        yield [characters[before], scripts[after]]
        yield [scripts[before], characters[after]]
        yield [characters[before] == characters[after], characters[before - 1] == characters[after]]
        ending, starting, crossing = self._longest_words(lexicon)
        yield from ([ending], [starting], [crossing], [ending, starting])
        yield [ending, crossing]
        yield [starting, crossing]
        yield [np.sign(ending - crossing), np.sign(starting - crossing), crossing > 0]
        yield [np.minimum(row, 3) for row in (ending, starting, crossing)] + scripts[
            before : after + 1
        ]
        yield [characters[before], np.minimum(starting, 3), crossing > 0]
        yield [characters[after], np.minimum(ending, 3), crossing > 0]

    def _longest_words(self, lexicon: Lexicon) -> Ints:
        """For each gap, the lengths of the longest words that end there, start there and cross."""
        ending, starting, crossing = longest = np.zeros((3, len(self.characters)), np.int64)
        codes = np.zeros_like(self.characters)
        for length in range(1, LONGEST_WORD + 1):
            codes = codes * SCRAMBLE + np.roll(self.characters, 1 - length) + 1
            starts = np.flatnonzero(lexicon(codes))
            starting[starts] = ending[starts + length] = length
            crossing[starts[:, None] + np.arange(1, length)] = length
        return np.minimum(longest, 10)


class GapModel(NamedTuple):
    """A logistic regression over the features of gaps."""

    features: HashIndex
    weights: Floats  # of each feature, and then 0 for all others

    @classmethod
    def trained(
        cls, features: Iterator[Ints], truths: Flags, start: "GapModel | None" = None
    ) -> Self:
        """Learn from the hashes of each template's features, and go on from any `start`."""
        index = HashIndex(start.features.keys.copy() if start else None)
        rows = np.stack([index.add(hashes) for hashes in features], axis=1)
        weights = np.zeros(len(index.keys) + 1)
        if start:
            weights[: len(start.weights)] = start.weights
        squares, random = 1e-2 + 10 * weights**2, np.random.default_rng(0)
        for _ in range(_EPOCHS):
            descend(rows, truths, random.permutation(len(rows)), weights, squares)
        kept = np.flatnonzero(abs(weights) > _NEGLIGIBLE)
        return cls(HashIndex(index.keys[kept]), np.append(weights[kept], 0).astype(np.float16))

    def scores(self, features: Iterator[Ints]) -> Floats:
        """The log odds of each gap."""
        weights = self.weights.astype(np.float64)
        return np.asarray(sum(weights[self.features.rows(hashes)] for hashes in features))


@kernel
def descend(rows: Ids, truths: Flags, order: Ints, weights: Floats, squares: Floats) -> None:
    """One epoch of AdaGrad. `squares` sums each weight's squared gradients."""
    for gap in order:
        score = 0.0
        for row in rows[gap]:
            score += weights[row]
        error = truths[gap] - 1 / (1 + np.exp(-score))
        for row in rows[gap]:
            if row != MISSING:
                squares[row] += error * error
                weights[row] += _RATE * error / np.sqrt(squares[row])


def _combined(template: int, *parts: Ints | Flags) -> Ints:
    codes = np.full(len(parts[0]), template, np.int64)
    for part in parts:
        codes = codes * SCRAMBLE + part + 1
    return codes


@cache
def _script(code: int) -> int:
    category = unicodedata.category(chr(code))
    script = unicodedata.name(chr(code), "").partition(" ")[0] if category[0] in "LM" else ""
    return hashed(category if category in ("Lu", "Ll") else f"{script} {category}").code
