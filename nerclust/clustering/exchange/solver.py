"""Find the clusters of all languages, for one K at a time."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from nerclust.clustering.exchange import search
from nerclust.clustering.exchange.emissions import Translated, spelling_features, with_emissions
from nerclust.clustering.exchange.joint import Joint
from nerclust.clustering.exchange.merging import bit_strings
from nerclust.clustering.exchange.partition import UNPLACED, Partition, Problem, build_graph
from nerclust.clustering.exchange.statistics import Language, LinkTable
from nerclust.clustering.options import Options
from nerclust.compiled.arrays import Floats, Ids
from nerclust.io.checkpoints import Checkpoints
from nerclust.io.executors import ThreadPool, meanwhile
from nerclust.text.collection import LanguagePair


class Solution(NamedTuple):
    """One language's clustering into K classes."""

    clusters: Ids  # the class of every word, including pruned words
    bigrams: Floats  # class bigram counts over the whole text
    bit_strings: list[str]


class Solver:
    def __init__(
        self,
        languages: dict[str, Language],
        links: dict[LanguagePair, LinkTable],
        translated: dict[LanguagePair, Translated],
        options: Options,
        checkpoints: Checkpoints,
        pool: ThreadPool,
    ) -> None:
        self._languages, self._links, self._translated = languages, links, translated
        self._options, self._checkpoints, self._pool = options, checkpoints, pool
        self._is_quick = options.search == "quick" and not options.bilingual_only
        self._monolingual = dict(zip(languages, pool.each(self._problem, languages), strict=True))
        ties = {
            pair: table.used
            for pair, table in links.items()
            if options.beta and len(table.used.counts)
        }
        tied = {name: self._monolingual[name] for name in languages if any(name in p for p in ties)}
        self._joint = Joint(tied, ties, options.beta)

    def solve(self, k: int) -> dict[str, Solution]:
        clusters = self._solve_jointly(k) if self._joint.problems else {}
        solutions = {}
        for name in self._languages:
            if name in clusters:
                partition = self._joint.partition(name, clusters, k)
            else:
                problem, found = self._monolingual[name], self._solve_monolingual(name, k)
                if self._is_quick:
                    found = search.narrow(Joint({name: problem}, {}, 0), {name: found}, k)[name]
                partition = Partition(problem, found, k)
            solutions[name] = Solution(
                *self._assign_pruned(name, partition), bit_strings(partition)
            )
        return solutions

    def _problem(self, name: str) -> Problem:
        counts, options = self._languages[name].counts, self._options
        weight, words = float(not options.bilingual_only), counts.words[1 : counts.kept + 1]
        spelling = weight * options.spelling_weight
        with meanwhile(partial(build_graph, counts.bigrams), self._pool.size > 1) as built:
            spelled = [(spelling_features(words), spelling)] if spelling else []
            graph = built()
        rough = options.search != "exchange"
        problem = Problem(graph, counts.kept, self._pool, weight, options.drop_diagonal, rough)
        features = [
            (translated.features(), options.translation_weight)
            for (source, _), translated in self._translated.items()
            if source == name
        ]
        return with_emissions(problem, [*features, *spelled])

    def _solve_monolingual(self, name: str, k: int) -> Ids:
        problem, options = self._monolingual[name], self._options
        if options.bilingual_only:
            return search.round_robin(problem, k)

        def solve() -> dict[str, Ids]:
            if options.search == "exchange":
                return {"clusters": search.paper_search(Joint({name: problem}, {}, 0), k)[name]}
            return {"clusters": search.merge_search(problem, k, options.search, options.seed, name)}

        inputs = [self._languages[name].inputs, options.search, options.drop_diagonal, options.seed]
        inputs += [options.spelling_weight]
        if any(source == name for source, _ in self._translated):
            inputs += [options.translation_weight, self._inputs()]
        return self._checkpoints.get(f"clusters.{name}.{k}", inputs, solve)["clusters"]

    def _solve_jointly(self, k: int) -> dict[str, Ids]:
        names, options = list(self._joint.problems), self._options

        def solve() -> dict[str, Ids]:
            if options.search == "exchange":
                return search.paper_search(self._joint, k)
            start = {name: self._solve_monolingual(name, k) for name in names}
            if self._is_quick:
                return search.narrow(self._joint, start, k)
            return search.join(self._joint, start, k, options.seed)

        inputs = self._inputs(), asdict(replace(options, k=[k]))
        saved = self._checkpoints.get(
            f"joint.{k}", inputs, lambda: {f"of_{name}": ids for name, ids in solve().items()}
        )
        return {name: saved[f"of_{name}"] for name in names}

    def _inputs(self) -> list[object]:
        parts: Sequence[Language | LinkTable] = [*self._languages.values(), *self._links.values()]
        return [part.inputs for part in parts]

    def _assign_pruned(self, name: str, partition: Partition) -> tuple[Ids, Floats]:
        """Return every word's class, and the class bigram counts of the whole text.

        If the vocabulary was pruned, the text is recounted with each kept word replaced by its
        class. Those K pseudo-words stay fixed while one sweep assigns the pruned words.
        """
        language, k, clusters = self._languages[name], partition.k, partition.clusters()
        words, kept = language.counts.words, language.counts.kept
        if kept == len(words) - 1:
            return clusters, partition.bigrams().copy()
        pruned = np.arange(len(words) - 1 - kept, dtype=np.int32)
        row_of = np.append(clusters[: kept + 1] + 1, k + 1 + pruned)
        graph = build_graph(language.counter.recount(words, row_of))
        problem = Problem(graph, k + len(pruned), self._pool, 1.0, self._options.drop_diagonal)
        start = np.append(np.arange(-1, k), np.full(len(pruned), UNPLACED))
        last_pass = Partition(problem, start, k)
        last_pass.sweep(start=k + 1)
        return last_pass.clusters()[row_of], last_pass.bigrams()
