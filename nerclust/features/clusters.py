"""A token's clusters, and those of its neighbours, as features."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from nerclust.documents.shapes import shape
from nerclust.features.backoff import back_off, first_part
from nerclust.features.columns import (
    ABSENT,
    BACKOFF,
    CASE,
    HYPHEN,
    OF_FIRST,
    OF_LOWER,
    OWN,
    REST,
    UNKNOWN,
    Source,
)
from nerclust.features.lookup import (
    LookupGroup,
    first_members,
    neighbour_templates,
    own_templates,
    part_templates,
    stored_table,
)
from nerclust.io.stored import Files, read_columns

if TYPE_CHECKING:
    from nerclust.features.table import WordTable


class ClusterGroup(LookupGroup):
    """The features of one cluster folder or table.

    `table` maps a word to its cluster at each K, with spaces between them.
    """

    name, version = "clusters", 1

    def __init__(
        self, table: Mapping[str, str], number: int, hashed: "WordTable | None" = None
    ) -> None:
        super().__init__(number, hashed)
        self.table, name = table, f"cluster{number}"
        tables = range(hashed.width if hashed else len(next(iter(table.values())).split()))
        self._keys = [f"{name}.{n}" for n in tables]
        self._unknown, self._absent = " ".join([UNKNOWN] * len(tables)), [ABSENT] * len(tables)
        self.columns = [
            *(f"{word}{n}" for word in ("own", "lower", "first") for n in tables),
            *("backoff", "case", "hyphen", "rest"),
        ]
        self.sources = (
            *(Source(word, n) for word in (OWN, OF_LOWER, OF_FIRST) for n in tables),
            *map(Source, (BACKOFF, CASE, HYPHEN, REST)),
        )
        self.templates = [
            *own_templates(name, tables),
            *part_templates(name, tables, "{case}{hyphen}"),
            *neighbour_templates(name, tables),
        ]

    def describe(self, word: str) -> Sequence[str]:
        table, unknown = self.table, self._unknown
        form, kind = back_off(word, self._known)
        first, rest = first_part(word, self._known) or (None, "")
        return [
            *table.get(form, unknown).split(),
            # A name is seldom also written in lower case.
            *(self._absent if word.islower() else table.get(word.lower(), unknown).split()),
            *(self._absent if first is None else table[first].split()),
            kind,
            shape(word)[:2],
            "-" if rest == "-" else "",
            rest,
        ]

    @property
    def spellings(self) -> "WordTable":
        return self.hashed

    def examples(self) -> dict[str, list[str]]:
        rows = ((word, row.split()) for word, row in self.table.items() if word in self.frequent)
        return first_members(self._keys, rows)

    @classmethod
    def load(cls, files: Files, settings: dict[str, Any]) -> Self:
        if hashed := stored_table(files, settings):
            return cls({}, settings["number"], hashed)
        table = dict(zip(*read_columns(files[settings["file"]], 2), strict=True))
        return cls(table, settings["number"])

    def _hash(self) -> "WordTable":
        from nerclust.features.table import WordTable

        return WordTable.of(self.table, " ".join(self.table.values()).split())

    @cached_property
    def _known(self) -> frozenset[str]:
        """A set finds what it lacks twice as fast as a dict."""
        return frozenset(self.table)
