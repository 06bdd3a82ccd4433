"""What a feature group is: columns that describe a word, and templates over them, as in CRF++."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from string import Formatter
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from nerclust.features.columns import Cut
from nerclust.io.stored import Files, NewFiles

if TYPE_CHECKING:  # `ClusterFeatures` imports this module, and must not load numba.
    from numpy.typing import ArrayLike

    from nerclust.compiled.arrays import Ints, Signed, Singles
    from nerclust.compiled.hashing import HashIndex
    from nerclust.documents.batch import Batch, Words
    from nerclust.features.forms import Forms
    from nerclust.features.table import WordTable

VECTOR_OFFSETS = -1, 0, 1
VECTOR_UNIT = 3 / 254  # This gives the vectors of clusters/vectors.py a length of 3.


class FeatureGroup:
    """A named set of features. A stored run needs its groups for ever, so a released version of a
    group never changes: a change is a new class with the next version.

    `describe` gives a word's value in each of `columns`. A template makes one feature from them:
    `"lower[-1]={lower[-1]}"` gives a token after `Der` the feature `lower[-1]=der`. It gives none
    if one of its columns is `ABSENT`, or lies outside the sentence.
    """

    name: ClassVar[str]
    version: ClassVar[int]
    columns: Sequence[str] = ()
    # Further columns, which are cut from the word. Only one-token templates can read them.
    cuts: Mapping[str, Cut] = {}
    templates: Sequence[str] = ()
    # The columns before and after the sentence, for templates that read more than one token.
    padding: tuple[Sequence[str], Sequence[str]] | None = None
    # The names of the components of a word's dense vector. A token sees those at `VECTOR_OFFSETS`.
    components: Sequence[str] = ()
    # The names of the dense features that each token has for itself, from `token_values`.
    token_components: Sequence[str] = ()

    def describe(self, word: str) -> Sequence[str]:
        """`word` is in NFC."""
        return ()

    def vector(self, word: str) -> bytes:
        """A signed byte for each of `components`, in units of `VECTOR_UNIT`."""
        return b""

    def describe_all(self, words: "Forms", cells: "Ints") -> "Singles | None":
        """`describe` and `vector` for many words: fill in the `cells` of each column, and return
        any vectors. The built-in groups do it in compiled code.
        """
        from nerclust.features.forms import WORD, cells_of

        rows = map(self.describe, words.strings(WORD).tolist())
        cells[:] = list(map(cells_of, zip(*rows, strict=True)))
        return None

    def token_features(self, batch: "Batch", words: "Words") -> Iterable[tuple[str, "ArrayLike"]]:
        """The features that no template can make, each with the numbers of tokens that have it."""
        return ()

    def token_hashes(self, batch: "Batch", words: "Words") -> Sequence["Ints"]:
        """The same for features too many to name: rows with a hash, or 0, for each token."""
        return ()

    def token_values(self, batch: "Batch", words: "Words") -> "Signed | None":
        """A row of `token_components` for each token, in units of `DENSE_UNIT`."""
        return None

    @property
    def spellings(self) -> "WordTable | None":
        """A table of the language's words, the commonest first, if the group has one."""
        return None

    def examples(self) -> dict[str, list[str]]:
        """For `inspect`: a few frequent words of each cluster, under its plainest feature."""
        return {}

    def save(self, files: NewFiles) -> dict[str, Any]:
        """Add what the group looks up to the files of a run, and return the settings for `load`."""
        return {}

    @classmethod
    def load(cls, files: Files, settings: dict[str, Any]) -> Self:
        return cls()


def spellings_in(groups: Sequence[FeatureGroup]) -> list["HashIndex"]:
    """The words of each group that knows the language's words, the commonest first."""
    return [table.index for group in groups if (table := group.spellings)]


class ColumnRef(NamedTuple):
    """A column of the token that is `offset` places from the one being tagged."""

    offset: int
    column: int


class Template(NamedTuple):
    """A feature is its template's pieces, joined."""

    pieces: list[str | ColumnRef]

    @property
    def offsets(self) -> set[int]:
        return {piece.offset for piece in self.pieces if isinstance(piece, ColumnRef)} or {0}


def parse_templates(groups: Sequence[FeatureGroup]) -> list[Template]:
    """The templates of all groups, over their columns side by side, and then their cuts."""
    templates, columns, cuts = [], count(), count(sum(len(group.columns) for group in groups))
    for group in groups:
        number = dict(
            [*zip(group.columns, columns, strict=False), *zip(group.cuts, cuts, strict=False)]
        )
        for text in group.templates:
            pieces: list[str | ColumnRef] = []
            for literal, field, _, _ in Formatter().parse(text):
                pieces += [literal] if literal else []
                if field:
                    name, _, offset = field.rstrip("]").partition("[")
                    pieces.append(ColumnRef(int(offset or 0), number[name]))
            templates.append(Template(pieces))
    return templates


def split_templates(groups: Sequence[FeatureGroup]) -> tuple[list[Template], list[Template]]:
    """Those that read one token, in the order of their offsets, and those that read several."""
    templates = parse_templates(groups)
    of_words = [template for template in templates if len(template.offsets) == 1]
    of_words.sort(key=lambda template: min(template.offsets))
    return of_words, [template for template in templates if len(template.offsets) > 1]
