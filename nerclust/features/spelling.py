"""The base features, which need no data: words, their affixes and their shapes."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from nerclust.documents.shapes import shape
from nerclust.features.columns import ABSENT, WHOLE, Cut, whole
from nerclust.features.group import FeatureGroup

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from nerclust.compiled.arrays import Ints
    from nerclust.documents.batch import Batch, Words
    from nerclust.features.forms import Forms

_AFFIXES = {  # The whole word is no affix.
    **{f"prefix{size}": Cut("word", 0, size, "word", size + 1) for size in range(2, 7)},
    **{f"suffix{size}": Cut("lower", -size, WHOLE, "word", size + 1) for size in range(1, 7)},
}
_NGRAMS = {f"letters{at}": Cut("lower", at, at + 4, "lower", at + 4) for at in range(12)}
_OWN_COLUMNS = "word", "lower", "shape", *_AFFIXES, "first_part", "last_part"


class _OfForms(FeatureGroup):
    """A group whose columns are forms of forms.py."""

    def describe_all(self, words: "Forms", cells: "Ints") -> None:
        words.cut(self._whole_forms, cells)

    @cached_property
    def _whole_forms(self) -> tuple[Cut, ...]:
        return tuple(map(whole, self.columns))


class Spelling(_OfForms):
    """The token's spelling, and the words and shapes up to two tokens away."""

    name, version = "spelling", 1
    columns = "word", "lower", "shape", "first_part", "last_part"
    cuts = _AFFIXES | {"ending": Cut("lower", -3, WHOLE, "lower", 0)}
    templates = (
        "bias",
        *(f"{column}={{{column}}}" for column in _OWN_COLUMNS),
        *(f"lower[{at}]={{lower[{at}]}}" for at in (-2, -1, 1, 2)),
        *(f"shape[{at}]={{shape[{at}]}}" for at in (-2, -1, 1, 2)),
        *(f"suffix3[{at}]={{ending[{at}]}}" for at in (-1, 1)),
    )

    def describe(self, word: str) -> Sequence[str]:
        lower = word.lower()
        if "-" in word.strip("-"):
            return word, lower, shape(word), word.partition("-")[0], lower.rpartition("-")[2]
        return word, lower, shape(word), ABSENT, ABSENT


class _Neighbours(_OfForms):
    columns = "shape", "lower"

    def describe(self, word: str) -> Sequence[str]:
        return shape(word), word.lower()


class Context(_Neighbours):
    """The token's shape together with its neighbours, and whether it is first or last."""

    name, version = "context", 1
    padding = ("<", ""), (">", "")
    templates = (
        "shapes={shape[-1]} {shape} {shape[1]}",
        "after_word={lower[-1]} {shape}",
        "before_word={shape} {lower[1]}",
    )

    def token_features(self, batch: "Batch", words: "Words") -> Iterable[tuple[str, "ArrayLike"]]:
        return ("first", batch.sentence_starts[:-1]), ("last", batch.sentence_starts[1:] - 1)


class Ngrams(_Neighbours):
    """The first twelve 4-grams of the token's letters, and bigrams and trigrams of shapes."""

    name, version = "ngrams", 1
    cuts = _NGRAMS
    padding = ("<", ABSENT), (">", ABSENT)
    templates = (
        *(f"letters={{{column}}}" for column in cuts),
        "shapes[-1:0]={shape[-1]} {shape}",
        "shapes[0:1]={shape} {shape[1]}",
        "shapes[-2:0]={shape[-2]} {shape[-1]} {shape}",
        "shapes[0:2]={shape} {shape[1]} {shape[2]}",
    )


class Characters(FeatureGroup):
    """Pairs and triples of nearby tokens that are single characters, and so spell a word."""

    name, version = "characters", 1
    columns = ("single",)
    templates = tuple(
        f"characters[{first}:{first + size - 1}]="
        + "".join(f"{{single[{at}]}}" for at in range(first, first + size))
        for size in (2, 3)
        for first in range(-2, 4 - size)
    )

    def describe(self, word: str) -> Sequence[str]:
        return [word.lower() if len(word) == 1 else ABSENT]


class Surroundings(_OfForms):
    """The words three and four places away on each side, and the word with each neighbour."""

    name, version = "surroundings", 1
    columns = ("lower",)
    templates = (
        *(f"earlier={{lower[{at}]}}" for at in (-4, -3)),
        *(f"later={{lower[{at}]}}" for at in (3, 4)),
        "words[-1:0]={lower[-1]} {lower}",
        "words[0:1]={lower} {lower[1]}",
    )

    def describe(self, word: str) -> Sequence[str]:
        return [word.lower()]
