"""Convert the solutions to the tables and metadata of a cluster folder."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nerclust.clustering.exchange.emissions import Translated
from nerclust.clustering.exchange.objective import class_links, link_terms, mutual_information
from nerclust.clustering.exchange.solver import Solution
from nerclust.clustering.exchange.statistics import Language, LinkTable
from nerclust.clustering.options import MAX_K, Options
from nerclust.clusters.folder import Table
from nerclust.clusters.translations import TranslationColumns
from nerclust.compiled.arrays import Ids, Ints
from nerclust.text.collection import LanguagePair

_NUMERALS = np.array(list(map(str, range(MAX_K))), object)


@dataclass(frozen=True)
class Summary:
    languages: dict[str, Language]
    link_tables: dict[LanguagePair, LinkTable]
    solutions: dict[int, dict[str, Solution]]
    options: Options

    def tables(self) -> list[Table]:
        tables = []
        for k, solutions in self.solutions.items():
            for name, (clusters, _, tree) in solutions.items():
                counts = self.languages[name].counts
                words, frequency = counts.words[1:], counts.frequency[1:]
                tables.append(Table(name, k, words, clusters[1:], frequency, tree))
        return tables

    def links(self) -> dict[tuple[str, str, int], Ints]:
        return {
            (*pair, k): class_links(table.found, *self._sides(pair, k), k)
            for pair, table in self.link_tables.items()
            for k in self.solutions
        }

    def translations(self, pair: LanguagePair, translated: Translated) -> TranslationColumns:
        source, target = (self.languages[name].counts.words for name in pair)
        sides = (self._sides(pair, k)[1][translated.best] for k in self.solutions)
        clusters = map(
            " ".join, zip(*(_NUMERALS.take(side).tolist() for side in sides), strict=True)
        )
        words, best, *grades = translated
        return TranslationColumns(
            list(map(source.__getitem__, words.tolist())),
            list(map(target.__getitem__, best.tolist())),
            *(_NUMERALS.take(grade).tolist() for grade in grades),
            list(clusters),
        )

    def terms(self, k: int) -> dict[str, Any]:
        """The terms of the paper's objective, without any word features that the search used."""
        options, bigrams = self.options, {n: s.bigrams for n, s in self.solutions[k].items()}
        terms: dict[str, Any] = {"mi": {name: mutual_information(b) for name, b in bigrams.items()}}
        if options.drop_diagonal:
            terms["mi_off_diagonal"] = {n: mutual_information(b, True) for n, b in bigrams.items()}
        terms |= {"avi": {}, "avi_filtered": {}, "link_entropy": {}}
        for pair, table in self.link_tables.items():
            key, sides = "-".join(pair), self._sides(pair, k)
            found = link_terms(table.found, *sides, k)
            terms["avi"][key] = found.avi
            terms["avi_filtered"][key] = link_terms(table.used, *sides, k).avi
            terms["link_entropy"][key] = dict(zip(pair, found.entropies, strict=True))
        monolingual = (
            0 if options.bilingual_only else sum(terms.get("mi_off_diagonal", terms["mi"]).values())
        )
        return terms | {"total": options.beta * sum(terms["avi_filtered"].values()) - monolingual}

    def _sides(self, pair: LanguagePair, k: int) -> tuple[Ids, Ids]:
        return self.solutions[k][pair[0]].clusters, self.solutions[k][pair[1]].clusters
