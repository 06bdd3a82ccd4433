"""A token's clusters, and those of its neighbours, as features."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self

from nerclust.documents.shapes import shape
from nerclust.features.backoff import back_off, first_part
from nerclust.features.group import ABSENT, FeatureGroup
from nerclust.io.files import read_columns, write_text

UNKNOWN = "?"  # the cluster of an OOV word that has no back-off
EXAMPLES = 5


def own_templates(name: str, tables: range) -> Iterator[str]:
    """The word's cluster in each table: alone, and with how it was found."""
    yield from (f"{name}.{n}={{own{n}}}" for n in tables)
    yield from (f"{name}.{n}.by={{own{n}}} {{backoff}} {{case}}" for n in tables)


def part_templates(name: str, tables: range, look: str) -> Iterator[str]:
    """The clusters of the word in lower case, and of its first part with the word's `look`."""
    yield from (f"{name}.{n}.lower={{lower{n}}}" for n in tables)
    yield from (f"{name}.{n}.first={{first{n}}} {look}" for n in tables)
    yield from (f"{name}.{n}.rest={{first{n}}} {{rest}}" for n in tables)


def neighbour_templates(name: str, tables: range) -> Iterator[str]:
    return (f"{name}.{n}[{at}]={{own{n}[{at}]}}" for at in (-1, 1) for n in tables)


class ClusterGroup(FeatureGroup):
    """The features of one cluster folder or table, which is the run's `number`th.

    `table` maps a word to its cluster at each K, with spaces between them.
    """

    name, version = "clusters", 1

    def __init__(self, table: Mapping[str, str], number: int) -> None:
        self.table, self.number = table, number
        self._known = frozenset(table)  # A set finds what it lacks twice as fast as a dict.
        tables, name = range(len(next(iter(table.values())).split())), f"cluster{number}"
        self._unknown, self._absent = " ".join([UNKNOWN] * len(tables)), [ABSENT] * len(tables)
        self.columns = [
            *(f"{word}{n}" for word in ("own", "lower", "first") for n in tables),
            *("backoff", "case", "hyphen", "rest"),
        ]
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

    def examples(self, feature: str) -> Sequence[str]:
        match = re.match(rf"cluster{self.number}\.(\d+)[^=]*=(\d+)", feature)
        rows = self.table.items() if match else ()
        words = (word for word, row in rows if match and row.split()[int(match[1])] == match[2])
        return list(islice(words, EXAMPLES))

    def save(self, folder: Path) -> dict[str, Any]:
        name = f"clusters.{self.number}.tsv"
        rows = [f"{word}\t{clusters}\n" for word, clusters in self.table.items()]
        write_text(folder / name, ["".join(rows)])
        return {"file": name, "number": self.number}

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        table = dict(zip(*read_columns(folder / settings["file"], 2), strict=True))
        return cls(table, settings["number"])
