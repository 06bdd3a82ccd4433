"""Word features for clustering: a word's spelling, and how it is translated.

As in Clark (2003), each class emits the features of its words, once per word type and not per
token. So the features mainly affect rare words, which have little bigram evidence.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nerclust.clustering.exchange.counts import Counts
from nerclust.clustering.exchange.partition import Contexts, Problem
from nerclust.compiled.arrays import Floats, Ids
from nerclust.compiled.jit import kernel
from nerclust.compiled.sparse import Csr, Pairs
from nerclust.documents.batch import Words
from nerclust.documents.characters import UPPER, kinds_of, shape_of
from nerclust.documents.strings import Strings, numbers_among
from nerclust.text.vocabulary import BOUNDARY

_MOST_VALUES = 300  # per feature; each value takes a row of the search's count table
_BIN_EDGES = 0.05, 0.35, 0.65, 0.95  # bin edges for never, seldom, half the time, mostly and always


class WordFeatures(NamedTuple):
    """Categorical features: in each of `values`, entry `i` is for `words[i]`. Others lack them."""

    words: Ids
    values: list[Ids]


class Translated(NamedTuple):
    """For each aligned word, its most frequent translation and three rates binned from 0 to 4."""

    words: Ids
    best: Ids
    capitalised: Ids  # how often its translations are capitalised mid-sentence
    name: Ids  # how often those words are capitalised mid-sentence in all their language's text
    copied: Ids  # how often it is its own translation

    def features(self) -> WordFeatures:
        return WordFeatures(self.words, [self.capitalised, self.name])


def spelling_features(words: Sequence[str]) -> WordFeatures:
    """Word-shape and suffix features. `words` omits the boundary, so `words[0]` has id 1."""
    ids = np.arange(1, len(words) + 1, dtype=np.int32)
    whole = Strings.of(words)
    endings = whole._replace(starts=np.maximum(whole.starts, whole.ends - 3)).joined().lower()
    shapes = Strings(np.empty_like(whole.characters), whole.starts, np.empty_like(whole.ends))
    _write_shapes(whole, kinds_of(whole.characters), shapes)
    return WordFeatures(ids, [_frequency_ranks(shapes), _frequency_ranks(Strings.split(endings))])


@kernel
def _write_shapes(words: Strings, kinds: Ids, shapes: Strings) -> None:
    for word in range(len(words.starts)):
        size, previous, repeats = words.starts[word], -1, 0
        for at in range(words.starts[word], words.ends[word]):
            shape = shapes.characters[size] = shape_of(words.characters[at], kinds[at])
            previous, repeats = shape, repeats + 1 if shape == previous else 1
            size += repeats <= 2
        shapes.ends[word] = size


def summarize_translations(links: Pairs, source: Counts, target: Counts) -> Translated:
    """Summarise how each word of `source` is translated, from its link counts with `target`."""
    inside = _mid_sentence_counts(target)
    spelled = Strings.of(target.words).packed()
    is_capital = kinds_of(spelled.characters[spelled.starts]) & UPPER != 0
    folded = Words.of(Strings.split(spelled.joined().lower())).ids
    capital_uses, uses = np.bincount(folded, inside * is_capital), np.bincount(folded, inside)
    name_share = (capital_uses / np.maximum(uses, 1))[folded]
    # A sentence-initial capital is uninformative, so back off to the word's mid-sentence rate.
    inside_share = inside / np.maximum(target.frequency, 1)
    capital_share = inside_share * is_capital + (1 - inside_share) * name_share
    same_spelling = numbers_among(source.words, target.words)

    by_count = links.take(np.lexsort((links.right, -links.counts, links.left)))
    words, first = np.unique(by_count.left, return_index=True)

    def grade(shares: Floats) -> Ids:
        sums = np.bincount(links.left, links.counts * shares)[words]
        totals = np.bincount(links.left, links.counts)[words]
        return np.digitize(sums / totals, _BIN_EDGES).astype(np.int32)

    copied = 1.0 * (same_spelling[links.left] == links.right)
    grades = map(grade, (capital_share[links.right], name_share[links.right], copied))
    return Translated(words, by_count.right[first], *grades)


def with_emissions(problem: Problem, features: Sequence[tuple[WordFeatures, float]]) -> Problem:
    """Add to the objective each feature's log-likelihood given the classes, times its weight."""
    parts, weights = [], list[float]()
    for (words, columns), weight in features:
        if weight and (movable := words <= problem.words).any():
            for values in columns:
                parts.append((words[movable], len(weights) + values[movable]))
                weights += [weight] * (values.max() + 1)
            parts.append((words[movable], np.full(movable.sum(), len(weights))))  # their margin
            weights.append(-weight * len(columns))
    if not parts:
        return problem
    words, rows = (np.concatenate(part).astype(np.int32) for part in zip(*parts, strict=True))
    height = problem.graph.after.height
    edges = Csr.from_pairs(words, rows, np.ones(len(rows), np.int64), height)
    contexts = Contexts(np.arange(len(weights), dtype=np.int32), np.array(weights))
    return replace(problem, graph=problem.graph._replace(contexts=edges), contexts=contexts)


def _mid_sentence_counts(counts: Counts) -> Floats:
    """Count each word's mid-sentence occurrences. All occurrences of a pruned word count."""
    starts, columns, amounts = counts.bigrams
    row = slice(starts[BOUNDARY], starts[BOUNDARY + 1])
    first = np.bincount(
        columns[row], amounts[row] * (columns[row] <= counts.kept), len(counts.words)
    )
    return np.subtract(counts.frequency, first, dtype=np.float64)


def _frequency_ranks(values: Strings) -> Ids:
    """Encode values by frequency rank. Ranks from `_MOST_VALUES` on share one id."""
    numbers = Words.of(values).ids
    rank = np.argsort(np.argsort(-np.bincount(numbers), kind="stable"))
    return np.minimum(rank[numbers], _MOST_VALUES).astype(np.int32)
