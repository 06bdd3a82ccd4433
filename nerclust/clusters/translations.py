"""Tables of how each word of one language is translated into another."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple, Self

from nerclust.io.stored import read_columns


class Translation(NamedTuple):
    """The three grades run from 0, never, to 4, always."""

    word: str  # the commonest translation
    capitalised: str
    name: str
    copied: str
    clusters: str  # of `word`, in each table of its language, with spaces between them


Translations = Mapping[str, Translation]


class TranslationColumns(Translations):
    """`Translations` as a list for each field. Only a look-up makes a `Translation`."""

    def __init__(self, words: Sequence[str], *fields: Sequence[str]) -> None:
        self.words, self.fields = words, fields

    @classmethod
    def of(cls, table: Translations) -> "TranslationColumns":
        return (
            table
            if isinstance(table, cls)
            else cls(list(table), *zip(*table.values(), strict=True))
        )

    @classmethod
    def read(cls, content: bytes) -> Self:
        return cls(*read_columns(content, 1 + len(Translation._fields)))

    def to_bytes(self) -> bytes:
        return "\n".join([*map("\t".join, zip(self.words, *self.fields, strict=True)), ""]).encode()

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __getitem__(self, word: str) -> Translation:
        row = self._row_of[word]
        return Translation._make([field[row] for field in self.fields])

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return dict(zip(self.words, count()))
