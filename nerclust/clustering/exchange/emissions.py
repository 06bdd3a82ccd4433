"""Word features for clustering: a word's spelling, and how it is translated.

As in Clark (2003), each class emits the features of its words, once for each word and not for each
token. So features steer rare words, whose neighbours say little.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nerclust.clustering.exchange.counts import Counts
from nerclust.clustering.exchange.partition import Contexts, Problem
from nerclust.compiled.arrays import Floats, Ids
from nerclust.compiled.sparse import Csr, Pairs
from nerclust.data.shapes import shape
from nerclust.data.vocabulary import BOUNDARY

_MOST_VALUES = 300  # of one feature; each is a row in the search's table
_GRADES = 0.05, 0.35, 0.65, 0.95  # bounds between never, seldom, half the time, mostly and always


class WordFeature(NamedTuple):
    """`words[i]` has the value `values[i]`, a small number. Other words lack the feature."""

    words: Ids
    values: Ids


class Translated(NamedTuple):
    """Linked words, and for each its commonest translation and three grades from 0 to 4."""

    words: Ids
    best: Ids
    capitalised: Ids  # how often its translations are capitalised inside a sentence
    name: Ids  # how often those words are so anywhere in their language's text
    copied: Ids  # how often it is its own translation

    def features(self) -> list[WordFeature]:
        return [WordFeature(self.words, self.capitalised), WordFeature(self.words, self.name)]


def spelling_features(words: Sequence[str]) -> list[WordFeature]:
    """`words` are those from 1 on."""
    ids = np.arange(1, len(words) + 1, dtype=np.int32)
    shapes, endings = map(shape, words), (word[-3:].lower() for word in words)
    return [WordFeature(ids, _commonest(values)) for values in (shapes, endings)]


def summarize_translations(links: Pairs, source: Counts, target: Counts) -> Translated:
    """Sum up the links from the words of `source` to those of `target`."""
    inside = _inside_sentences(target)
    is_capital = np.array([word[:1].isupper() for word in target.words])
    folded = _numbered(word.lower() for word in target.words)
    capital_uses, uses = np.bincount(folded, inside * is_capital), np.bincount(folded, inside)
    name_share = (capital_uses / np.maximum(uses, 1))[folded]
    # A capital at the start of a sentence says nothing, so the word's other uses stand in.
    inside_share = inside / np.maximum(target.frequency, 1)
    capital_share = inside_share * is_capital + (1 - inside_share) * name_share
    id_of = {word: number for number, word in enumerate(target.words)}
    twin = np.array([id_of.get(word, -1) for word in source.words])

    by_count = links.take(np.lexsort((links.right, -links.counts, links.left)))
    words, first = np.unique(by_count.left, return_index=True)

    def grade(shares: Floats) -> Ids:
        sums = np.bincount(links.left, links.counts * shares)[words]
        totals = np.bincount(links.left, links.counts)[words]
        return np.digitize(sums / totals, _GRADES).astype(np.int32)

    copied = 1.0 * (twin[links.left] == links.right)
    grades = map(grade, (capital_share[links.right], name_share[links.right], copied))
    return Translated(words, by_count.right[first], *grades)


def with_emissions(problem: Problem, features: Sequence[tuple[WordFeature, float]]) -> Problem:
    """Add to the objective each feature's log-likelihood given the classes, times its weight."""
    parts, weights = [], list[float]()
    for (words, values), weight in features:
        if weight and (moves := words <= problem.words).any():
            margin = np.full(moves.sum(), values.max() + 1)
            parts += [(words[moves], len(weights) + row) for row in (values[moves], margin)]
            weights += [weight] * margin[0] + [-weight]
    if not parts:
        return problem
    words, rows = (np.concatenate(part).astype(np.int32) for part in zip(*parts, strict=True))
    height = problem.graph.after.height
    edges = Csr.from_pairs(words, rows, np.ones(len(rows), np.int64), height)
    contexts = Contexts(np.arange(len(weights), dtype=np.int32), np.array(weights))
    return replace(problem, graph=problem.graph._replace(contexts=edges), contexts=contexts)


def _inside_sentences(counts: Counts) -> Floats:
    """How often each word occurs after another. Words that were cut are taken never to be first."""
    starts, columns, amounts = counts.bigrams
    row = slice(starts[BOUNDARY], starts[BOUNDARY + 1])
    first = np.bincount(
        columns[row], amounts[row] * (columns[row] <= counts.kept), len(counts.words)
    )
    return np.subtract(counts.frequency, first, dtype=np.float64)


def _numbered(values: Iterable[str]) -> Ids:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int32)


def _commonest(values: Iterable[str]) -> Ids:
    """Numbered by frequency. The rare ones share the last number."""
    numbers = _numbered(values)
    rank = np.argsort(np.argsort(-np.bincount(numbers), kind="stable"))
    return np.minimum(rank[numbers], _MOST_VALUES).astype(np.int32)
