"""A token's word vector and its k-means clusters, and those of its neighbours, as features."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from nerclust.clusters.vectors import Vectors
from nerclust.documents.shapes import shape
from nerclust.features.backoff import back_off, first_part
from nerclust.features.clusters import (
    EXAMPLES,
    UNKNOWN,
    neighbour_templates,
    own_templates,
    part_templates,
)
from nerclust.features.group import ABSENT, FeatureGroup


class VectorGroup(FeatureGroup):
    """The features of the run's `number`th source of vectors.

    Without `dense` it has only clusters, and to make up for that also those of the word in lower
    case and of its first part. Beside the vectors themselves, those gain nothing.
    """

    name, version = "vectors", 1

    def __init__(self, vectors: Vectors, number: int, dense: bool) -> None:
        self.vectors, self.number = vectors, number
        tables, name = range(len(vectors.centroids)), f"vector{number}"
        self.columns = [*(f"own{n}" for n in tables), "backoff", "case"]
        self.templates = [*own_templates(name, tables), *neighbour_templates(name, tables)]
        if not dense:
            self.columns += (f"{word}{n}" for word in ("lower", "first") for n in tables)
            self.columns += ["rest"]
            self.templates += part_templates(name, tables, "{case}")
        self.components = [f"{name}:{n}" for n in range(vectors.matrix.shape[1])] if dense else []
        self._find = lru_cache(1)(self._look_up)  # `describe` and `vector` ask in turn.

    def __reduce__(self) -> tuple[object, ...]:
        return VectorGroup, (self.vectors, self.number, bool(self.components))

    def describe(self, word: str) -> Sequence[str]:
        _, clusters, kind = self._find(word)
        row = [*map(str, clusters), kind, shape(word)[:2]]
        if self.components:
            return row
        first, rest = first_part(word, self.vectors.row_of) or (None, "")
        lower = None if word.islower() else word.lower()
        return [*row, *self._clusters(lower), *self._clusters(first), rest]

    def vector(self, word: str) -> bytes:
        return self._find(word)[0][: len(self.components)]

    def examples(self, feature: str) -> Sequence[str]:
        if not (match := re.match(rf"vector{self.number}\.(\d+)[^=]*=(\d+)", feature)):
            return ()
        members = self.vectors.clusters[self.vectors.rows, int(match[1])] == int(match[2])
        return [self.vectors.words[at] for at in np.flatnonzero(members)[:EXAMPLES]]

    def save(self, folder: Path) -> dict[str, Any]:
        self.vectors.save(folder, f"vectors.{self.number}")
        return {"number": self.number, "dense": bool(self.components)}

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        number = settings["number"]
        return cls(Vectors.load(folder, f"vectors.{number}"), number, settings["dense"])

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
