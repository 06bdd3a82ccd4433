"""Find and describe the clusters of all languages, for one K at a time."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from nerclust.arrays import Floats, Ids
from nerclust.clustering import search
from nerclust.clustering.evidence import Language, LinkTable
from nerclust.clustering.joint import Joint
from nerclust.clustering.merging import bit_strings
from nerclust.clustering.objective import link_terms, mutual_information
from nerclust.clustering.options import Options
from nerclust.clustering.partition import UNPLACED, Partition, Problem, build_graph
from nerclust.corpus.collection import LanguagePair
from nerclust.parallel import Team
from nerclust.stages import Stages
from nerclust.tables.folder import Table


class Solver:
    def __init__(
        self,
        languages: dict[str, Language],
        links: dict[LanguagePair, LinkTable],
        options: Options,
        stages: Stages,
        team: Team,
    ) -> None:
        self._languages, self._links, self._options, self._stages = (
            languages,
            links,
            options,
            stages,
        )
        weight = float(not options.bilingual_only)
        self._alone = {
            name: Problem(
                build_graph(language.counts.bigrams),
                language.counts.kept,
                team,
                weight,
                options.drop_diagonal,
            )
            for name, language in languages.items()
        }
        ties = {
            pair: table.used
            for pair, table in links.items()
            if options.beta and len(table.used.counts)
        }
        tied = {
            name: problem
            for name, problem in self._alone.items()
            if any(name in pair for pair in ties)
        }
        self._joint = Joint(tied, ties, options.beta)

    def solve(self, k: int) -> tuple[list[Table], dict[str, Any]]:
        """Each language's table, and the terms of the objective."""
        clusters = self._solve_jointly(k) if self._joint.problems else {}
        tables, complete, bigrams = [], {}, {}
        for name, language in self._languages.items():
            if name in self._joint.problems:
                partition = self._joint.partition(name, clusters, k)
            else:
                partition = Partition(self._alone[name], self._solve_alone(name, k), k)
            complete[name], bigrams[name] = self._place_cut_words(name, partition)
            words, frequency = language.counts.words, language.counts.frequency
            tree = bit_strings(partition)
            tables.append(Table(name, k, words[1:], complete[name][1:], frequency[1:], tree))
        return tables, self._terms(complete, bigrams, k)

    def _solve_alone(self, name: str, k: int) -> Ids:
        problem, options = self._alone[name], self._options
        if options.bilingual_only:
            return search.round_robin(problem, k)

        def solve() -> dict[str, Ids]:
            if options.search == "exchange":
                return {"clusters": search.paper_search(Joint({name: problem}, {}, 0), k)[name]}
            return {"clusters": search.merge_search(problem, k, options.seed, name)}

        inputs = self._languages[name].inputs, options.search, options.drop_diagonal, options.seed
        return self._stages.get(f"clusters.{name}.{k}", inputs, solve)["clusters"]

    def _solve_jointly(self, k: int) -> dict[str, Ids]:
        names, options = list(self._joint.problems), self._options

        def solve() -> dict[str, Ids]:
            if options.search == "exchange":
                return search.paper_search(self._joint, k)
            start = {name: self._solve_alone(name, k) for name in names}
            return search.join(self._joint, start, k, options.seed)

        evidence: Sequence[Language | LinkTable] = [
            *self._languages.values(),
            *self._links.values(),
        ]
        inputs = [part.inputs for part in evidence], asdict(replace(options, k=[k]))
        saved = self._stages.get(
            f"joint.{k}", inputs, lambda: {f"of_{name}": ids for name, ids in solve().items()}
        )
        return {name: saved[f"of_{name}"] for name in names}

    def _place_cut_words(self, name: str, partition: Partition) -> tuple[Ids, Floats]:
        """Every word's class, and the class bigrams of the whole text.

        The text is counted again with each kept word replaced by its class. Those K words stay
        where they are, and one sweep places the cut words among them.
        """
        language, k = self._languages[name], partition.k
        words, kept = language.counts.words, language.counts.kept
        if kept == len(words) - 1:
            return partition.clusters(), partition.bigrams().copy()
        cut = np.arange(len(words) - 1 - kept, dtype=np.int32)
        row_of = np.append(partition.clusters()[: kept + 1] + 1, k + 1 + cut)
        graph = build_graph(language.counter.recount(words, row_of))
        problem = replace(self._alone[name], graph=graph, words=k + len(cut), bigram_weight=1.0)
        start = np.append(np.arange(-1, k), np.full(len(cut), UNPLACED))
        last_pass = Partition(problem, start, k)
        last_pass.sweep(start=k + 1)
        return last_pass.clusters()[row_of], last_pass.bigrams()

    def _terms(
        self, clusters: dict[str, Ids], bigrams: dict[str, Floats], k: int
    ) -> dict[str, Any]:
        options = self._options
        terms: dict[str, Any] = {"mi": {name: mutual_information(b) for name, b in bigrams.items()}}
        if options.drop_diagonal:
            terms["mi_off_diagonal"] = {n: mutual_information(b, True) for n, b in bigrams.items()}
        terms |= {"avi": {}, "avi_filtered": {}, "link_entropy": {}}
        for pair, table in self._links.items():
            key, sides = "-".join(pair), (clusters[pair[0]], clusters[pair[1]])
            found = link_terms(table.found, *sides, k)
            terms["avi"][key] = found.avi
            terms["avi_filtered"][key] = link_terms(table.used, *sides, k).avi
            terms["link_entropy"][key] = dict(zip(pair, found.entropies, strict=True))
        monolingual = (
            0 if options.bilingual_only else sum(terms.get("mi_off_diagonal", terms["mi"]).values())
        )
        return terms | {"total": options.beta * sum(terms["avi_filtered"].values()) - monolingual}
