"""Tables of how each word of one language is translated into another."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from nerclust.io.stored import read_columns


class Translation(NamedTuple):
    """The three grades run from 0, never, to 4, always."""

    word: str  # the commonest translation
    capitalised: str
    name: str
    copied: str
    clusters: str  # of `word`, in each table of its language, with spaces between them


Translations = Mapping[str, Translation]


def translation_lines(translations: Translations) -> Iterator[str]:
    return ("\t".join([word, *row]) + "\n" for word, row in translations.items())


def read_translations(content: bytes) -> Translations:
    words, *columns = read_columns(content, 1 + len(Translation._fields))
    return dict(zip(words, map(Translation._make, zip(*columns, strict=True)), strict=True))
