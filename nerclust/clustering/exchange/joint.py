"""Cluster linked languages by coordinate descent: one is optimised while the rest are fixed."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from nerclust.clustering.exchange.objective import link_terms, mutual_information
from nerclust.clustering.exchange.partition import Contexts, Partition, Problem
from nerclust.compiled.arrays import Ids
from nerclust.compiled.sparse import Csr, Pairs
from nerclust.text.collection import LanguagePair


class Joint:
    """The joint objective. Each table in `links` must be non-empty and link only movable words.

    AVI = 2 H(C, D) - H(C) - H(D). So for each of a language's bitexts, a word's contexts are the
    other language's classes and one more row for the marginal, H(C).
    """

    def __init__(
        self, problems: Mapping[str, Problem], links: Mapping[LanguagePair, Pairs], beta: float
    ) -> None:
        self._links, self._beta = links, beta
        self._partners: dict[str, list[tuple[str, Pairs]]] = {name: [] for name in problems}
        for (first, second), table in links.items():
            self._partners[first].append((second, table))
            self._partners[second].append((first, table.swapped()))
        heights = {name: len(problem.graph.frequency) for name, problem in problems.items()}
        self.problems = {
            name: replace(
                problem, graph=problem.graph._replace(contexts=self._edges(name, problem, heights))
            )
            if self._partners[name]
            else problem
            for name, problem in problems.items()
        }

    def partition(self, language: str, clusters: Mapping[str, Ids], k: int) -> Partition:
        """Build `language`'s partition, with the other languages' classes as fixed contexts."""
        problem = self.problems[language]
        rows, weights = [problem.contexts.row_of], problem.contexts.weights.tolist()
        for other, table in self._partners[language]:
            classes = int(clusters[other].max()) + 1
            rows.append(len(weights) + np.append(clusters[other], np.int32(classes)))
            weight = self._beta * problem.graph.after.counts.sum() / table.counts.sum()
            weights += [2 * weight] * classes + [-weight]
        contexts = Contexts(np.concatenate(rows), np.array(weights))
        return Partition(replace(problem, contexts=contexts), clusters[language], k)

    def objective(self, clusters: Mapping[str, Ids], k: int) -> float:
        """The objective in bits, without the word features. Lower is better."""
        total = 0.0
        for name, problem in self.problems.items():
            bigrams = self.partition(name, clusters, k).bigrams()
            total -= problem.bigram_weight * mutual_information(bigrams, problem.drop_diagonal)
        for (first, second), links in self._links.items():
            total += self._beta * link_terms(links, clusters[first], clusters[second], k).avi
        return total

    def _edges(self, language: str, problem: Problem, heights: Mapping[str, int]) -> Csr:
        """Build the CSR matrix of word-context counts.

        The problem's own columns come first. Each linked language then adds a column for each of
        its words, and one for the marginal.
        """
        own, offset = problem.graph.contexts, len(problem.contexts.row_of)
        parts = [(own.rows(), own.columns, own.counts)]
        for other, (words, translations, counts) in self._partners[language]:
            totals = np.bincount(words, counts).astype(np.int64)
            linked = np.flatnonzero(totals).astype(np.int32)
            marginal = np.full(len(linked), offset + heights[other], np.int32)
            parts += [(words, offset + translations, counts), (linked, marginal, totals[linked])]
            offset += heights[other] + 1
        rows, columns, amounts = map(np.concatenate, zip(*parts, strict=True))
        return Csr.from_pairs(rows, columns, amounts, heights[language])
