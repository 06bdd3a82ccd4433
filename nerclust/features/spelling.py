"""The base features, which need no data: words, their affixes and their shapes."""

from collections.abc import Iterable, Sequence
from operator import itemgetter

from nerclust.data.shapes import shape
from nerclust.features.group import ABSENT, FeatureGroup

_PREFIXES, _SUFFIXES = range(2, 7), range(1, 7)
_AFFIXES = *(f"prefix{size}" for size in _PREFIXES), *(f"suffix{size}" for size in _SUFFIXES)
_OWN_COLUMNS = "word", "lower", "shape", *_AFFIXES, "first_part", "last_part"
_NGRAMS = 12
_NOTHING = (ABSENT,) * _NGRAMS

# Describing new words takes most of the time of tagging, and itemgetter cuts them fastest.
_prefixes = itemgetter(*(slice(size) for size in _PREFIXES))
_suffixes = itemgetter(*(slice(-size, None) for size in _SUFFIXES))
_ngrams = itemgetter(*(slice(start, start + 4) for start in range(_NGRAMS)))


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
        prefixes, suffixes = _prefixes(word), _suffixes(lower)
        if length <= 6:  # The whole word is no affix.
            prefixes = (*prefixes[: max(length - 2, 0)], *_NOTHING)[: len(_PREFIXES)]
            suffixes = (*suffixes[: max(length - 1, 0)], *_NOTHING)[: len(_SUFFIXES)]
        return [
            word,
            lower,
            shape(word),
            *prefixes,
            *suffixes,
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


class Ngrams(FeatureGroup):
    """The first twelve 4-grams of the token's letters, and bigrams and trigrams of shapes."""

    name, version = "ngrams", 1
    columns = "shape", *(f"letters{at}" for at in range(_NGRAMS))
    padding = ("<", *_NOTHING), (">", *_NOTHING)
    templates = (
        *(f"letters={{{column}}}" for column in columns[1:]),
        "shapes[-1:0]={shape[-1]} {shape}",
        "shapes[0:1]={shape} {shape[1]}",
        "shapes[-2:0]={shape[-2]} {shape[-1]} {shape}",
        "shapes[0:2]={shape} {shape[1]} {shape[2]}",
    )

    def describe(self, word: str) -> Sequence[str]:
        lower = word.lower()
        count = max(len(lower) - 3, 0)
        return shape(word), *_ngrams(lower)[:count], *_NOTHING[count:]
