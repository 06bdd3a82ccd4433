"""How likely a tagger finds each token to be in an entity."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from nerclust.compiled.arrays import Floats, Ids, Ints, Mask, Singles
from nerclust.documents.tags import OUTSIDE

_EFFORT = 5  # of turning to a text at all, in tokens


class Chances(NamedTuple):
    """A tagger's view of some tokens. All but `labels` have an entry for each token."""

    labels: Sequence[str]  # tags in IOB2, of which the last is `O`
    starts: Ints  # in the token's document
    ends: Ints
    is_first: Mask  # whether it begins a sentence
    inside: Singles  # the chance that it is in an entity
    tags: Ids  # the number of the label that it gets if it is taken to be in one
    tag_chances: Singles  # the chance that this label is right
    doubt: Singles  # the chance that its likeliest tag is wrong; 0 unless doubts were asked for

    @classmethod
    def joined(cls, parts: Iterable["Chances"]) -> Self:
        """All the tokens of any number of parts, which are from one tagger."""
        labels, *columns = zip(_NONE, *parts, strict=True)
        return cls(max(labels, key=len), *map(np.concatenate, columns))

    def part(self, first: int, stop: int) -> "Chances":
        columns: Sequence[Any] = self[1:]
        return Chances(self.labels, *[column[first:stop] for column in columns])


_DTYPES = np.int64, np.int64, bool, np.float32, np.int32, np.float32, np.float32
_NONE = Chances._make([[OUTSIDE], *(np.zeros(0, dtype) for dtype in _DTYPES)])


def doubts_between(doubt: Singles, edges: Ints) -> Floats:
    """For each stretch of tokens, the doubt that is removed for each token that is labelled.

    >>> doubts_between(np.float32([0.5, 0.2, 0.3]), np.array([0, 2, 2, 3])).tolist()
    [0.1, 0.0, 0.05]
    """
    sums, lengths = np.add.reduceat(np.append(doubt, 0.0), edges)[:-1], np.diff(edges)
    return np.asarray(sums * (lengths > 0) / (lengths + _EFFORT)).round(6)
