"""Spell features out, for other taggers and for `inspect`. A run knows only their hashes."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from nerclust.documents.batch import Batch, Words
from nerclust.documents.shapes import shape
from nerclust.features.columns import ABSENT
from nerclust.features.featurizer import padding
from nerclust.features.group import ColumnRef, FeatureGroup, Template, split_templates

_CACHED_WORDS = 1 << 14


class Namer:
    """Names the features that `Featurizer` numbers, in the same order. An absent one is None."""

    def __init__(self, groups: Sequence[FeatureGroup]) -> None:
        self._groups, (self._of_words, self._of_windows) = groups, split_templates(groups)
        self._offsets = [min(template.offsets) for template in self._of_words]
        self._padding = padding(groups, 0), padding(groups, 1)
        self._row = lru_cache(_CACHED_WORDS)(self._describe)
        self.of_word = lru_cache(_CACHED_WORDS)(self._name_word)

    def of_tokens(self, batch: Batch, words: Words) -> Iterator[list[list[str]]]:
        """For each sentence, yield the features of each token, less its vectors."""
        types, extras = words.types.tolist(), dict[int, list[str]]()
        for group in self._groups:
            for name, tokens in group.token_features(batch, words):
                for token in np.asarray(tokens).tolist():
                    extras.setdefault(token, []).append(name)
        for first, stop in pairwise(batch.sentence_starts.tolist()):
            sentence = [types[word] for word in words.ids[first:stop].tolist()]
            own, windows = list(map(self.of_word, sentence)), self.of_windows(sentence)
            named = []
            for at, window in enumerate(windows):
                seen = ((column, at + offset) for column, offset in enumerate(self._offsets))
                names = [own[other][column] for column, other in seen if 0 <= other < len(own)]
                named.append([*filter(None, [*names, *window]), *extras.get(first + at, ())])
            yield named

    def of_windows(self, sentence: Sequence[str]) -> Iterator[list[str | None]]:
        rows = dict(enumerate(map(self._row, sentence)))
        for at in range(len(sentence)):
            near = {by: rows.get(at + by, self._padding[by > 0]) for by in range(-4, 5)}
            yield [_filled(template, near) for template in self._of_windows]

    def _name_word(self, word: str) -> list[str | None]:
        near = dict.fromkeys(self._offsets, self._row(word))
        return [_filled(template, near) for template in self._of_words]

    def _describe(self, word: str) -> list[str]:
        forms = {"word": word, "lower": word.lower(), "shape": shape(word)}
        cuts = (cut for group in self._groups for cut in group.cuts.values())
        return [value for group in self._groups for value in group.describe(word)] + [
            forms[cut.column][cut.start : cut.stop]
            if len(forms[cut.measure]) >= cut.least
            else ABSENT
            for cut in cuts
        ]


def _filled(template: Template, rows: dict[int, list[str]]) -> str | None:
    pieces = [rows[p.offset][p.column] if isinstance(p, ColumnRef) else p for p in template.pieces]
    return None if ABSENT in pieces else "".join(pieces)
