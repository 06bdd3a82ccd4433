"""What the groups that look words up have in common."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from nerclust.features.columns import Source
from nerclust.features.group import FeatureGroup
from nerclust.io.stored import Files, NewFiles

if TYPE_CHECKING:
    from nerclust.compiled.arrays import Ints, Singles
    from nerclust.features.forms import Forms
    from nerclust.features.table import WordTable

_EXAMPLES = 5


class LookupGroup(FeatureGroup):
    """The run's `number`th table of its kind. A stored run has only the `hashed` table."""

    frequent: Container[str] = ()  # the words that may be examples
    sources: tuple[Source, ...]  # of the `columns`

    def __init__(self, number: int, hashed: "WordTable | None") -> None:
        self.number, self._hashed = number, hashed

    @property
    def hashed(self) -> "WordTable":
        self._hashed = self._hashed or self._hash()
        return self._hashed

    def describe_all(self, words: "Forms", cells: "Ints") -> "Singles | None":
        self.hashed.describe(words, self.sources, cells)
        return None

    def _hash(self) -> "WordTable":
        raise NotImplementedError

    def save(self, files: NewFiles) -> dict[str, Any]:
        name = f"{self.name}.{self.number}.table.npz"
        files[name] = self.hashed.to_bytes()
        return {"table": name, "number": self.number}


def stored_table(files: Files, settings: dict[str, Any]) -> "WordTable | None":
    """A group's table. Runs before format version 3 have none, but the words themselves."""
    from nerclust.features.table import WordTable

    return WordTable.from_bytes(files[settings["table"]]) if "table" in settings else None


def first_members(
    keys: Sequence[str], rows: Iterable[tuple[str, Iterable[object]]]
) -> dict[str, list[str]]:
    """For each `key=value`, the first few words that have that value in that column."""
    members = defaultdict[str, list[str]](list)
    for word, values in rows:
        for key, value in zip(keys, values, strict=True):
            if len(words := members[f"{key}={value}"]) < _EXAMPLES:
                words.append(word)
    return members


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
