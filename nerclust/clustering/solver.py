"""Find the clusters of all languages, for one K at a time."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

import numpy as np

from nerclust.arrays import Floats, Ids
from nerclust.clustering import search
from nerclust.clustering.evidence import Language, LinkTable
from nerclust.clustering.joint import Joint
from nerclust.clustering.merging import bit_strings
from nerclust.clustering.options import Options
from nerclust.clustering.partition import UNPLACED, Partition, Problem, build_graph
from nerclust.clustering.traits import Translated, emitting, spelling_traits
from nerclust.corpus.collection import LanguagePair
from nerclust.parallel import Team
from nerclust.stages import Stages


class Solution(NamedTuple):
    """One language in K classes."""

    clusters: Ids  # of every word, cut or not
    bigrams: Floats  # of the classes in the whole text
    bit_strings: list[str]


class Solver:
    def __init__(
        self,
        languages: dict[str, Language],
        links: dict[LanguagePair, LinkTable],
        translated: dict[LanguagePair, Translated],
        options: Options,
        stages: Stages,
        team: Team,
    ) -> None:
        self._languages, self._links, self._translated = languages, links, translated
        self._options, self._stages, self._team = options, stages, team
        self._alone = {name: self._problem(name) for name in languages}
        ties = {
            pair: table.used
            for pair, table in links.items()
            if options.beta and len(table.used.counts)
        }
        tied = {name: self._alone[name] for name in languages if any(name in p for p in ties)}
        self._joint = Joint(tied, ties, options.beta)

    def solve(self, k: int) -> dict[str, Solution]:
        clusters = self._solve_jointly(k) if self._joint.problems else {}
        solutions = {}
        for name in self._languages:
            if name in clusters:
                partition = self._joint.partition(name, clusters, k)
            else:
                partition = Partition(self._alone[name], self._solve_alone(name, k), k)
            solutions[name] = Solution(*self._complete(name, partition), bit_strings(partition))
        return solutions

    def _problem(self, name: str) -> Problem:
        counts, options = self._languages[name].counts, self._options
        graph = build_graph(counts.bigrams)
        weight = float(not options.bilingual_only)
        problem = Problem(graph, counts.kept, self._team, weight, options.drop_diagonal)
        traits = [
            (trait, options.translation_weight)
            for (source, _), translated in self._translated.items()
            if source == name
            for trait in translated.traits()
        ]
        if spelling := weight * options.spelling_weight:
            words = counts.words[1 : counts.kept + 1]
            traits += [(trait, spelling) for trait in spelling_traits(words)]
        return emitting(problem, traits)

    def _solve_alone(self, name: str, k: int) -> Ids:
        problem, options = self._alone[name], self._options
        if options.bilingual_only:
            return search.round_robin(problem, k)

        def solve() -> dict[str, Ids]:
            if options.search == "exchange":
                return {"clusters": search.paper_search(Joint({name: problem}, {}, 0), k)[name]}
            return {"clusters": search.merge_search(problem, k, options.seed, name)}

        inputs = [self._languages[name].inputs, options.search, options.drop_diagonal, options.seed]
        inputs += [options.spelling_weight]
        if any(source == name for source, _ in self._translated):
            inputs += [options.translation_weight, self._evidence()]
        return self._stages.get(f"clusters.{name}.{k}", inputs, solve)["clusters"]

    def _solve_jointly(self, k: int) -> dict[str, Ids]:
        names, options = list(self._joint.problems), self._options

        def solve() -> dict[str, Ids]:
            if options.search == "exchange":
                return search.paper_search(self._joint, k)
            start = {name: self._solve_alone(name, k) for name in names}
            return search.join(self._joint, start, k, options.seed)

        inputs = self._evidence(), asdict(replace(options, k=[k]))
        saved = self._stages.get(
            f"joint.{k}", inputs, lambda: {f"of_{name}": ids for name, ids in solve().items()}
        )
        return {name: saved[f"of_{name}"] for name in names}

    def _evidence(self) -> list[object]:
        parts: Sequence[Language | LinkTable] = [*self._languages.values(), *self._links.values()]
        return [part.inputs for part in parts]

    def _complete(self, name: str, partition: Partition) -> tuple[Ids, Floats]:
        """Every word's class, and the class bigrams of the whole text.

        If words were cut, the text is counted again with each kept word replaced by its class.
        Those K words stay where they are, and one sweep places the cut words among them.
        """
        language, k, clusters = self._languages[name], partition.k, partition.clusters()
        words, kept = language.counts.words, language.counts.kept
        if kept == len(words) - 1:
            return clusters, partition.bigrams().copy()
        cut = np.arange(len(words) - 1 - kept, dtype=np.int32)
        row_of = np.append(clusters[: kept + 1] + 1, k + 1 + cut)
        graph = build_graph(language.counter.recount(words, row_of))
        problem = Problem(graph, k + len(cut), self._team, 1.0, self._options.drop_diagonal)
        start = np.append(np.arange(-1, k), np.full(len(cut), UNPLACED))
        last_pass = Partition(problem, start, k)
        last_pass.sweep(start=k + 1)
        return last_pass.clusters()[row_of], last_pass.bigrams()
