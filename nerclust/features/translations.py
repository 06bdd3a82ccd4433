"""What a word's translations say about it, as features. English capitalises only names."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

from nerclust.clusters.translations import Translation, TranslationColumns, Translations
from nerclust.documents.shapes import shape
from nerclust.features.backoff import back_off, first_part
from nerclust.features.columns import (
    ABSENT,
    BACKOFF_IF_KNOWN,
    CASE,
    HYPHEN,
    IF_KNOWN,
    OF_FIRST,
    OWN,
    REST,
    UNKNOWN,
    Source,
)
from nerclust.features.lookup import LookupGroup, first_members, stored_table
from nerclust.io.stored import Files

if TYPE_CHECKING:
    from nerclust.features.table import WordTable

_OTHER_VALUES = 4  # of a word, beside its translation's clusters


class TranslationGroup(LookupGroup):
    """The features of one table of translations.

    Of the translation's clusters, neighbours see only the one at the middle K.
    """

    name, version = "translations", 1

    def __init__(self, table: Translations, number: int, hashed: "WordTable | None" = None) -> None:
        super().__init__(number, hashed)
        self.table, name = table, f"translation{number}"
        if hashed:
            table_count = hashed.width - _OTHER_VALUES
        else:
            table_count = len(next(iter(table.values())).clusters.split())
        self._middle = table_count // 2
        shared = "capitalised", "name", "cluster"
        own = *(f"cluster{n}" for n in range(table_count - 1)), "word"
        self._keys = [f"{name}.{column}" for column in (shared[-1], *own[:-1])]
        self._untranslated = [UNKNOWN] * len(shared) + [ABSENT] * (len(own) + 2)
        self.columns = [
            *(*shared, *own, "copied", "backoff"),
            *("first_name", "first_cluster", "case", "hyphen", "rest"),
        ]
        self.sources = (
            *(
                Source(OWN if n < len(shared) else IF_KNOWN, n)
                for n in range(table_count + _OTHER_VALUES)
            ),
            *(Source(BACKOFF_IF_KNOWN), Source(OF_FIRST, 1), Source(OF_FIRST, 2)),
            *map(Source, (CASE, HYPHEN, REST)),
        )
        self.templates = [
            *(f"{name}.{column}={{{column}}}" for column in (*shared, *own)),
            *(
                f"{name}.{grade}.by={{{grade}}} {{backoff}} {{case}}"
                for grade in ("capitalised", "name", "copied")
            ),
            f"{name}.first={{first_name}} {{case}}{{hyphen}}",
            f"{name}.first.cluster={{first_cluster}}{{hyphen}}",
            f"{name}.rest={{first_name}} {{rest}}",
            *(f"{name}.{column}[{at}]={{{column}[{at}]}}" for at in (-1, 1) for column in shared),
        ]

    def describe(self, word: str) -> Sequence[str]:
        form, kind = back_off(word, self._known)
        own = self._untranslated
        if found := self.table.get(form):
            own = [*self._values(found), kind]
        first, rest = first_part(word, self._known) or (None, "")
        of_first = ABSENT, ABSENT
        if first is not None:
            found = self.table[first]
            of_first = found.name, found.clusters.split()[self._middle]
        return [*own, *of_first, shape(word)[:2], "-" if rest == "-" else "", rest]

    def examples(self) -> dict[str, list[str]]:
        frequent = filter(self.frequent.__contains__, self.table)
        rows = ((word, self._values(self.table[word])[2:-2]) for word in frequent)
        return first_members(self._keys, rows)

    @classmethod
    def load(cls, files: Files, settings: dict[str, Any]) -> Self:
        if hashed := stored_table(files, settings):
            return cls({}, settings["number"], hashed)
        return cls(TranslationColumns.read(files[settings["file"]]), settings["number"])

    def _values(self, row: Translation) -> list[str]:
        clusters = row.clusters.split()
        middle = clusters.pop(self._middle)
        return [row.capitalised, row.name, middle, *clusters, row.word.lower(), row.copied]

    def _hash(self) -> "WordTable":
        from nerclust.features.table import WordTable

        words, capitalised, name, copied, joined = TranslationColumns.of(self.table).fields
        cells = " ".join(joined).split()
        clusters = [
            cells[table :: len(cells) // len(words)] for table in range(len(cells) // len(words))
        ]
        columns = (
            capitalised,
            name,
            clusters.pop(self._middle),
            *clusters,
            map(str.lower, words),
            copied,
        )
        return WordTable.of(self.table, list(chain.from_iterable(zip(*columns, strict=True))))

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.table)
