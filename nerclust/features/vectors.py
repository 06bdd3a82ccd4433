"""A token's word vector and its k-means clusters, and those of its neighbours, as features."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nerclust.clusters.vectors import Vectors
from nerclust.documents.shapes import shape
from nerclust.features.backoff import back_off, first_part
from nerclust.features.columns import (
    ABSENT,
    BACKOFF,
    CASE,
    OF_FIRST,
    OF_LOWER,
    OWN,
    REST,
    UNKNOWN,
    Source,
)
from nerclust.features.group import VECTOR_UNIT
from nerclust.features.lookup import (
    LookupGroup,
    first_members,
    neighbour_templates,
    own_templates,
    part_templates,
    stored_table,
)
from nerclust.io.stored import Files, NewFiles

if TYPE_CHECKING:
    from nerclust.compiled.arrays import Ints, Singles
    from nerclust.features.forms import Forms
    from nerclust.features.packed import Packed
    from nerclust.features.table import Found, WordTable

_COMMON = 10  # One word in so many is frequent enough to be an example.


class VectorGroup(LookupGroup):
    """The features of one source of vectors.

    Without `dense` it has only clusters, and to make up for that also those of the word in lower
    case and of its first part. Beside the vectors themselves, those gain nothing.

    In a stored run, `vectors` has no words, and rows only if a tokeniser makes words from them.
    """

    name, version = "vectors", 1

    def __init__(
        self, vectors: Vectors, number: int, dense: bool, hashed: "WordTable | None" = None
    ) -> None:
        super().__init__(number, hashed)
        self.vectors = vectors
        self._packed: Packed | None = None
        tables, name = range(len(vectors.centroids)), f"vector{number}"
        self._keys = [f"{name}.{n}" for n in tables]
        self.columns = [*(f"own{n}" for n in tables), "backoff", "case"]
        self.sources = (*(Source(OWN, n) for n in tables), Source(BACKOFF), Source(CASE))
        self.templates = [*own_templates(name, tables), *neighbour_templates(name, tables)]
        if not dense:
            self.columns += (f"{word}{n}" for word in ("lower", "first") for n in tables)
            self.columns += ["rest"]
            self.sources += tuple(Source(word, n) for word in (OF_LOWER, OF_FIRST) for n in tables)
            self.sources += (Source(REST),)
            self.templates += part_templates(name, tables, "{case}")
        self.components = [f"{name}:{n}" for n in range(vectors.matrix.shape[1])] if dense else []

    def describe(self, word: str) -> Sequence[str]:
        _, clusters, kind = self._look_up(word)
        row = [*map(str, clusters), kind, shape(word)[:2]]
        if self.components:
            return row
        first, rest = first_part(word, self.vectors.row_of) or (None, "")
        lower = None if word.islower() else word.lower()
        return [*row, *self._clusters(lower), *self._clusters(first), rest]

    def vector(self, word: str) -> bytes:
        return self._look_up(word)[0][: len(self.components)]

    def describe_all(self, words: "Forms", cells: "Ints") -> "Singles | None":
        found = self.hashed.describe(words, self.sources, cells)
        dense = self.packed.vectors(found.own, len(self.components)) if self.components else None
        if self.vectors.tokenizer:
            self._add_from_pieces(words, found, cells, dense)
        return dense

    @property
    def spellings(self) -> "WordTable | None":
        return None if self.vectors.tokenizer else self.hashed

    @property
    def packed(self) -> "Packed":
        if self._packed is None:
            from nerclust.features.packed import Packed

            self._packed = Packed.of(self.vectors, shrink=True)
        return self._packed

    def examples(self) -> dict[str, list[str]]:
        count = len(self.vectors.words) // _COMMON
        clusters = self.vectors.clusters[self.vectors.rows[:count]].tolist()
        return first_members(self._keys, zip(self.vectors.words, clusters, strict=False))

    def save(self, files: NewFiles) -> dict[str, Any]:
        name, source = f"vectors.{self.number}", self.vectors
        kept = slice(None if source.tokenizer else 0)
        arrays = source.rows[kept], source.matrix[kept], source.clusters[:0], source.centroids
        Vectors([], *arrays, source.tokenizer).save(files, name)
        if self.components and not source.tokenizer:
            self.packed.save(files, name)
        return super().save(files) | {"dense": bool(self.components)}

    @classmethod
    def load(cls, files: Files, settings: dict[str, Any]) -> Self:
        from nerclust.features.packed import Packed

        name, hashed = f"vectors.{settings['number']}", stored_table(files, settings)
        group = cls(Vectors.load(files, name), settings["number"], settings["dense"], hashed)
        if len(group.vectors.matrix):  # An older run learned from the vectors as they are.
            group._packed = Packed.of(group.vectors, shrink=False)
        elif group.components:
            group._packed = Packed.load(files, name)
        return group

    def _hash(self) -> "WordTable":
        from nerclust.documents.strings import Strings
        from nerclust.features.forms import cells_of
        from nerclust.features.table import WordTable

        source = self.vectors
        cells = cells_of([str(n) for n in range(max(map(len, source.centroids)))])
        return WordTable(Strings.of(source.words).hashes(), source.clusters[source.rows], cells)

    def _add_from_pieces(
        self, words: "Forms", found: "Found", cells: "Ints", dense: "Singles | None"
    ) -> None:
        from nerclust.features.forms import WORD, cells_of

        lacking, pieces = np.flatnonzero(found.kinds), cells_of(["pieces"])[0]
        texts = words.strings(WORD).take(lacking).tolist()
        for at, word in zip(lacking.tolist(), texts, strict=True):
            if built := self.vectors.from_pieces(word):
                cells[: len(self._keys), at] = self.hashed.cells[list(built[1])]
                cells[len(self._keys), at] = pieces
                if dense is not None:
                    dense[at] = built[0] * np.float32(VECTOR_UNIT)

    def _clusters(self, word: str | None) -> list[str]:
        if (row := self.vectors.row_of.get(word or "")) is None:
            return [UNKNOWN if word else ABSENT] * len(self.vectors.centroids)
        return list(map(str, self.vectors.clusters[row].tolist()))

    def _look_up(self, word: str) -> tuple[bytes, Sequence[object], str]:
        """The word's vector, its clusters, and how they were found."""
        vectors, row_of = self.vectors, self.vectors.row_of
        if vectors.tokenizer and word not in row_of and (built := vectors.from_pieces(word)):
            return built[0].tobytes(), built[1], "pieces"
        form, kind = back_off(word, row_of)
        if (row := row_of.get(form)) is None:
            return bytes(vectors.matrix.shape[1]), [UNKNOWN] * len(vectors.centroids), kind
        return vectors.matrix[row].tobytes(), vectors.clusters[row].tolist(), kind
