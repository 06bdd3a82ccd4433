"""The base features, which need no data: words, their affixes and their shapes."""

from collections.abc import Iterable, Sequence

from nerclust.data.shapes import shape
from nerclust.features.group import ABSENT, FeatureGroup

_PREFIXES, _SUFFIXES = range(2, 7), range(1, 7)
_AFFIXES = *(f"prefix{size}" for size in _PREFIXES), *(f"suffix{size}" for size in _SUFFIXES)
_OWN_COLUMNS = "word", "lower", "shape", *_AFFIXES, "first_part", "last_part"


class Spelling(FeatureGroup):
    """The token's spelling, and the words and shapes up to two tokens away."""

    name, version = "spelling", 1
    columns = *_OWN_COLUMNS, "ending"
    templates = (
        "bias",
        *(f"{column}={{{column}}}" for column in _OWN_COLUMNS),
        *(f"lower[{at}]={{lower[{at}]}}" for at in (-2, -1, 1, 2)),
        *(f"shape[{at}]={{shape[{at}]}}" for at in (-2, -1, 1, 2)),
        *(f"suffix3[{at}]={{ending[{at}]}}" for at in (-1, 1)),
    )

    def describe(self, word: str) -> Sequence[str]:
        lower, length, hyphenated = word.lower(), len(word), "-" in word.strip("-")
        return [
            word,
            lower,
            shape(word),
            *[word[:size] if size < length else ABSENT for size in _PREFIXES],
            *[lower[-size:] if size < length else ABSENT for size in _SUFFIXES],
            word.partition("-")[0] if hyphenated else ABSENT,
            lower.rpartition("-")[2] if hyphenated else ABSENT,
            lower[-3:],
        ]


class Context(FeatureGroup):
    """The token's shape together with its neighbours, and whether it is first or last."""

    name, version = "context", 1
    columns = "shape", "lower"
    padding = ("<", ""), (">", "")
    templates = (
        "shapes={shape[-1]} {shape} {shape[1]}",
        "after_word={lower[-1]} {shape}",
        "before_word={shape} {lower[1]}",
    )

    def describe(self, word: str) -> Sequence[str]:
        return shape(word), word.lower()

    def sentence_features(self, tokens: Sequence[str]) -> Iterable[tuple[int, str]]:
        return (0, "first"), (len(tokens) - 1, "last")
