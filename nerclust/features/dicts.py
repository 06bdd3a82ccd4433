"""Features as the dicts that sklearn-crfsuite takes. This needs no numba."""

from array import array
from collections.abc import Sequence
from functools import lru_cache

from nerclust.documents.tokens import normalized
from nerclust.features.columns import ABSENT
from nerclust.features.group import VECTOR_UNIT, ColumnRef, FeatureGroup, parse_templates

# Clusters are strings, as CRFsuite reads a number as a weight. Only a vector's components are such.
Features = dict[str, str | float]

_OFFSETS = 0, -1, 1
_NO_WORD: list[Features] = [{} for _ in _OFFSETS]
_CACHED_WORDS = 1 << 16


class FeatureDicts:
    """For groups whose templates are `key=value`, and read one token: this one or a neighbour."""

    def __init__(self, groups: Sequence[FeatureGroup]) -> None:
        self._groups = groups
        self._formats: list[list[tuple[str, str]]] = [[] for _ in _OFFSETS]
        for template in parse_templates(groups):
            pieces = (f"{{{p.column}}}" if isinstance(p, ColumnRef) else p for p in template.pieces)
            key, _, value = "".join(pieces).partition("=")
            self._formats[_OFFSETS.index(*template.offsets)].append((key, value))
        self._by_offset = lru_cache(_CACHED_WORDS)(self._describe)

    def __call__(self, tokens: Sequence[str]) -> list[Features]:
        words = [_NO_WORD, *map(self._by_offset, normalized(tokens)), _NO_WORD]
        windows = zip(words, words[1:], words[2:], strict=False)
        return [{**own[0], **before[1], **after[2]} for before, own, after in windows]

    def seen_by_neighbours(self, token: str) -> list[str]:
        """The values that a token shows to the tokens beside it. Every token has equally many."""
        return list(map(str, self._by_offset(*normalized([token]))[1].values()))

    def _describe(self, word: str) -> list[Features]:
        """The features that a word gives its own token, the token after it and the one before."""
        row = [value for group in self._groups for value in group.describe(word)]
        features: list[Features] = [
            {key: value for key, text in formats if ABSENT not in (value := text.format(*row))}
            for formats in self._formats
        ]
        for group in (each for each in self._groups if each.components):
            values = [VECTOR_UNIT * byte for byte in array("b", group.vector(word))]
            for offset, found in zip(_OFFSETS, features, strict=True):
                found.update(
                    zip([f"{name}[{offset}]" for name in group.components], values, strict=True)
                )
        return features
