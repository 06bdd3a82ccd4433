"""What a word's translations say about it, as features. English capitalises only names."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self

from nerclust.clusters.translations import Translations, read_translations, translation_lines
from nerclust.documents.shapes import shape
from nerclust.features.backoff import back_off, first_part
from nerclust.features.clusters import EXAMPLES, UNKNOWN
from nerclust.features.group import ABSENT, FeatureGroup
from nerclust.io.files import write_text


class TranslationGroup(FeatureGroup):
    """The features of one table of translations, which is the run's `number`th.

    Of the translation's clusters, neighbours see only the one at the middle K.
    """

    name, version = "translations", 1

    def __init__(self, table: Translations, number: int) -> None:
        self.table, self.number, self._known = table, number, frozenset(table)
        table_count, name = len(next(iter(table.values())).clusters.split()), f"translation{number}"
        self._middle = table_count // 2
        shared = "capitalised", "name", "cluster"
        own = *(f"cluster{n}" for n in range(table_count - 1)), "word"
        self._untranslated = [UNKNOWN] * len(shared) + [ABSENT] * (len(own) + 2)
        self.columns = [
            *(*shared, *own, "copied", "backoff"),
            *("first_name", "first_cluster", "case", "hyphen", "rest"),
        ]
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
            clusters = found.clusters.split()
            own = [found.capitalised, found.name, clusters.pop(self._middle), *clusters]
            own += found.word.lower(), found.copied, kind
        first, rest = first_part(word, self._known) or (None, "")
        of_first = ABSENT, ABSENT
        if first is not None:
            found = self.table[first]
            of_first = found.name, found.clusters.split()[self._middle]
        return [*own, *of_first, shape(word)[:2], "-" if rest == "-" else "", rest]

    def examples(self, feature: str) -> Sequence[str]:
        match = re.match(rf"translation{self.number}\.(?:first\.)?cluster(\d*)[^=]*=(\d+)", feature)
        if not match:
            return ()
        at = int(match[1]) + (int(match[1]) >= self._middle) if match[1] else self._middle
        words = (word for word, row in self.table.items() if row.clusters.split()[at] == match[2])
        return list(islice(words, EXAMPLES))

    def save(self, folder: Path) -> dict[str, Any]:
        name = f"translations.{self.number}.tsv"
        write_text(folder / name, translation_lines(self.table))
        return {"file": name, "number": self.number}

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        return cls(read_translations(folder / settings["file"]), settings["number"])
