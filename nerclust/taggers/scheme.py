"""Read a published model's labels, and choose one for each word."""

import re
from collections.abc import Sequence

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Singles
from nerclust.crf.learners.chain import padded
from nerclust.crf.learners.lattice import FORBIDDEN, NO_LABEL, decode, new_lattice
from nerclust.crf.learners.learner import Decoded
from nerclust.documents.span import tidy_type
from nerclust.documents.tags import PREFIXED, respelled
from nerclust.errors import DataError
from nerclust.taggers.published import labels_for

_NO_ENTITY = re.compile(r"([BI]-)?[O0]|OUT(SIDE)?|[<\[]?(PAD|CLS|SEP)[\]>]?", re.IGNORECASE)
_NAMELESS = re.compile(r"(LABEL_)?\d+")
# What it costs to continue an entity with another type, as a logarithm of odds. A model labels each
# word by itself, and so cuts a name in two where it wavers between types.
_CHANGE_OF_TYPE = 4


class Scheme:
    """Turns a model's labels into IOB2, from IOB1, IOBES, BILOU, BMES or bare types.

    >>> scheme = Scheme(["O", "U-PER", "I-PER"], "model")
    >>> path, _ = scheme.decoded(np.eye(3, dtype="f")[[1, 2, 2, 0]], [4])
    >>> [scheme.labels[label] for label in path]
    ['B-PER', 'B-PER', 'I-PER', 'O']
    """

    def __init__(self, given: Sequence[str], name: str) -> None:
        if all(map(_NAMELESS.fullmatch, given)):
            raise DataError(
                f"{name}: its labels have no names, but only numbers such as {given[0]}; write "
                'tags such as "O" and "B-PER" into the `id2label` of its config.json'
            )
        usual = respelled(given)
        tags = {n: usual.get(g, g) for n, g in enumerate(given) if not _NO_ENTITY.fullmatch(g)}
        if not 0 < len(tags) < len(given):
            raise DataError(
                f"{name}: needs the label O for words outside entities, and others for those in "
                "them; choose a model for named entities, or mend `id2label` in its config.json"
            )
        parts = {number: _parts(tag) for number, tag in tags.items()}
        self.types = sorted({type for _, type in parts.values()})
        self.labels = labels_for(self.types)
        self._numbers, self._closes = np.zeros(len(given), np.int32), np.zeros(len(given), bool)
        for number, (prefix, type) in parts.items():
            self._numbers[number] = self.labels.index(f"{'B' if prefix in 'BSU' else 'I'}-{type}")
            self._closes[number] = prefix in "ELSU"
        transitions = np.zeros((len(given) + 1, len(given)), np.float32)
        for after, (_, type) in parts.items():
            if self._numbers[after] % 2 == 0 and self._numbers[after] - 1 in self._numbers:
                others = [n for n in parts if parts[n][1] != type and not self._closes[n]]
                transitions[others, after] = -_CHANGE_OF_TYPE
        self._transitions = transitions

    def decoded(self, chances: Singles, lengths: Sequence[int]) -> Decoded:
        """The words' labels in IOB2 and their chances, for sentences of these `lengths`."""
        starts = np.cumsum([0, *lengths])
        best = self._best_path(chances, starts)
        path, marginals = self._numbers[best], np.zeros((len(best), len(self.labels)), np.float32)
        for column, number in enumerate(self._numbers):
            marginals[:, number] += chances[:, column]
        # An `I-` that has no entity to continue begins one.
        open_labels = np.roll(np.where(self._closes[best], 0, path + path % 2), 1)
        open_labels[starts[:-1]] = 0
        for inside in range(2, len(self.labels), 2):
            begins = open_labels != inside
            marginals[begins, inside - 1] += marginals[begins, inside]
            marginals[begins, inside] = 0
            path[begins & (path == inside)] -= 1
        return Decoded(path, marginals)

    def _best_path(self, chances: Singles, sentence_starts: Ints) -> Ids:
        (words, labels), longest = chances.shape, np.diff(sentence_starts).max()
        lattice = new_lattice(longest, labels)
        scores, path = padded(np.log(chances.clip(1e-30)), 0), np.zeros(words, np.int32)
        decode(
            sentence_starts,
            scores,
            padded(self._transitions, FORBIDDEN),
            lattice,
            path,
            False,
            NO_LABEL,
        )
        return path


def _parts(tag: str) -> tuple[str, str]:
    match = PREFIXED.fullmatch(tag)
    return (match[1].upper(), tidy_type(match[2])) if match else ("I", tidy_type(tag))
