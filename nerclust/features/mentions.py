"""What a first pass makes of a word's other mentions in its document, as features of a second."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Mask, Signed, Singles
from nerclust.compiled.jit import kernel
from nerclust.documents.batch import Batch, Words
from nerclust.documents.strings import Strings
from nerclust.documents.tags import OUTSIDE
from nerclust.features.matrix import DENSE_UNIT

_KINDS = "mean", "most", "mean[-1]", "mean[1]"
_FAINT = 0.02  # A smaller marginal counts as 0, so that most tokens have few features.


class Mentions(NamedTuple):
    """Two tokens are mentions of one word if they have one section and the same `words`."""

    words: Ids  # each token's word in lower case
    sentence_starts: Ints
    section_starts: Ints

    @classmethod
    def of(cls, batch: Batch, words: Words) -> Self:
        lower = Words.of(Strings.split(words.types.joined().lower()))
        return cls(lower.ids[words.ids], batch.sentence_starts, batch.section_starts)

    def values(self, marginals: Singles, labels: Sequence[str]) -> Signed:
        """Each token's values of `mention_names`, from its `marginals` for the `labels`."""
        types = _types(labels)
        type_of = np.array([types.index(tag[2:]) if tag != OUTSIDE else -1 for tag in labels])
        chances = np.zeros((len(self.words), len(types)), np.float32)
        has_chance = np.zeros(len(self.words), bool)
        _by_type(marginals, type_of, int(type_of.argmin()), chances, has_chance)
        values = np.zeros((len(self.words), len(_KINDS), len(types)), np.int8)
        count = self.words.max(initial=0) + 1
        tallies = np.zeros((count, 3, len(types)), np.float32), np.zeros((count, 2), np.int64)
        _pool(self, chances, has_chance, *tallies, values)
        return values.reshape(len(self.words), len(_KINDS) * len(types))


def mention_names(labels: Sequence[str]) -> list[str]:
    return [f"mentions.{kind}={type}" for kind in _KINDS for type in _types(labels)]


def _types(labels: Sequence[str]) -> list[str]:
    return sorted({label[2:] for label in labels if label != OUTSIDE})


@kernel
def _by_type(
    marginals: Singles, type_of: Ints, outside: int, chances: Singles, has_chance: Mask
) -> None:
    for token in range(len(chances)):
        if type_of[outside] >= 0 or marginals[token, outside] < 1 - _FAINT:
            has_chance[token] = True
            for label in range(len(type_of)):
                if type_of[label] >= 0:
                    chances[token, type_of[label]] += marginals[token, label]


@kernel
def _pool(
    mentions: Mentions,
    chances: Singles,
    has_chance: Mask,
    tallies: Singles,
    counts: Ints,
    values: Signed,
) -> None:
    """For each word, `tallies` has each type's sum, best and second best in the current section,
    and `counts` the number of its mentions, and of those that have a chance.
    """
    words, sentence = mentions.words, 0
    for section in range(len(mentions.section_starts) - 1):
        first, stop = mentions.section_starts[section], mentions.section_starts[section + 1]
        for token in range(first, stop):
            counts[words[token], 0] += 1
            counts[words[token], 1] += has_chance[token]
            own = tallies[words[token]]
            for type in range(chances.shape[1] * has_chance[token]):
                chance = chances[token, type]
                own[0, type] += chance
                own[2, type] = max(own[2, type], min(own[1, type], chance))
                own[1, type] = max(own[1, type], chance)
        for token in range(first, stop):
            sentence += token == mentions.sentence_starts[sentence + 1]
            own, others = tallies[words[token]], counts[words[token], 0] - 1
            for type in range(chances.shape[1] * (counts[words[token], 1] > has_chance[token])):
                chance = chances[token, type]
                mean = (own[0, type] - chance) / others
                most = own[2, type] if chance == own[1, type] else own[1, type]
                values[token, 1, type] = (most > _FAINT) * int(most / DENSE_UNIT + 0.5)
                if mean > _FAINT:
                    values[token, 0, type] = int(mean / DENSE_UNIT + 0.5)
                    if token + 1 < mentions.sentence_starts[sentence + 1]:
                        values[token + 1, 2, type] = values[token, 0, type]
                    if token > mentions.sentence_starts[sentence]:
                        values[token - 1, 3, type] = values[token, 0, type]
        for token in range(first, stop):
            for type in range(chances.shape[1] * (counts[words[token], 1] > 0)):
                for row in range(3):
                    tallies[words[token], row, type] = 0
            counts[words[token], 0] = counts[words[token], 1] = 0
