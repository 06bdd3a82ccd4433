"""Phrase tables: pairs of phrases with their translation and reordering probabilities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nerclust.alignment.links import Links, Spans
from nerclust.compiled.arrays import Floats, Ids, Ints, Mask, Singles
from nerclust.text.bitext import Bitext
from nerclust.translation.extraction import orientations
from nerclust.translation.trie import Trie, number_ngrams

# The columns of a pair's scores, in Moses's order.
TRANSLATION = slice(0, 4)  # p(f | e), lex(f | e), p(e | f), lex(e | f), where f is the source
REORDERING = slice(4, 10)  # monotone, swap, discontinuous: to the previous phrase, then the next
SCORES = 10

_LEAST = np.float32(1e-30)
_ORIENTATION_PRIOR = 1.5  # pseudo-counts, split by the corpus-wide distribution of orientations


class PhraseTable(NamedTuple):
    """Phrase pairs in CSR form: source trie node `s` has pairs `starts[s]` to `starts[s + 1]`.

    The table may hold the scores of two models, which `mixed` interpolates.
    """

    source_words: list[str]
    target_words: list[str]
    source: Trie
    target: Trie
    starts: Ids
    targets: Ids  # each pair's target node
    scores: Singles  # by pair, model and column; 0 where a model lacks the pair

    def sizes(self) -> list[int]:
        return list(map(int, np.count_nonzero(self.scores[:, :, 0], axis=0)))

    def mixed(self, pairs: Ints | slice, share: float) -> tuple[Singles, Mask]:
        """Return the pairs' interpolated scores, and whether both models have each pair.

        The second model has the weight `share`. A model that lacks a pair contributes zero
        translation probability, and is left out of the pair's reordering scores.
        """
        scores = self.scores[pairs]
        if scores.shape[1] == 1:
            return scores[:, 0], np.zeros(len(scores), bool)
        weights = np.array([1 - share, share], np.float32) * (scores[:, :, 0] > 0)
        mixture = (scores * weights[:, :, None]).sum(axis=1)
        mixture[:, REORDERING] /= weights.sum(axis=1, keepdims=True)
        return mixture, weights.min(axis=1) > 0


def build_table(bitext: Bitext, models: Sequence[tuple[Links, Spans]], longest: int) -> PhraseTable:
    """Score a phrase table. Each of `models` is word links and their extracted phrase spans."""
    left, right = bitext.left, bitext.right
    source, source_at = number_ngrams(left.sentences, longest, len(left.words))
    target, target_at = number_ngrams(right.sentences, longest, len(right.words))
    keys = [
        _nodes(source_at, spans[:, :2]).astype(np.int64) << 32 | _nodes(target_at, spans[:, 2:])
        for _, spans in models
    ]
    del source_at, target_at
    bounds = np.cumsum([len(each) for each in keys])[:-1]
    pairs, pair_of = np.unique(np.concatenate(keys), return_inverse=True)
    sources, targets = (pairs >> 32).astype(np.int32), pairs.astype(np.int32)
    del keys, pairs
    scores = np.zeros((len(sources), len(models), SCORES), np.float32)
    for model, ((links, spans), pair) in enumerate(
        zip(models, np.split(pair_of, bounds), strict=True)
    ):
        _score_translations(scores[:, model], pair, sources, targets)
        _score_words(scores[:, model], pair, bitext, links, spans)
        _score_reordering(scores[:, model], pair, bitext, links, spans)
    starts = row_starts(sources, source)
    return PhraseTable(left.words, right.words, source, target, starts, targets, scores)


def row_starts(sources: Ids, source: Trie) -> Ids:
    counts = np.bincount(sources + 1, minlength=len(source.word) + 1)
    return np.cumsum(counts, dtype=np.int32)


def _nodes(node_at: Ids, spans: Ids) -> Ids:
    return node_at[spans[:, 1] - spans[:, 0] - 1, spans[:, 0]]


def _score_translations(scores: Singles, pair: Ints, sources: Ids, targets: Ids) -> None:
    counts = np.bincount(pair, minlength=len(scores))
    for column, given in (0, targets), (2, sources):
        scores[:, column] = counts / np.maximum(np.bincount(given, counts), 1)[given]


def _score_words(scores: Singles, pair: Ints, bitext: Bitext, links: Links, spans: Spans) -> None:
    """Compute lexical weights. A pair that occurs with several alignments gets the highest."""
    sides = bitext.left.sentences, bitext.right.sentences
    ends = links.tokens(*sides)
    for side in 0, 1:
        given = sides[1 - side].tokens[ends[1 - side]]
        running = np.append(0, np.cumsum(_word_weights(sides[side].tokens, ends[side], given)))
        weights = np.exp(running[spans[:, 2 * side + 1]] - running[spans[:, 2 * side]])
        np.maximum.at(scores[:, 2 * side + 1], pair, np.maximum(weights.astype(np.float32), _LEAST))


def _word_weights(words: Ids, linked: Ids, given: Ids) -> Floats:
    """For each token, the log of its mean probability given its linked words, or given NULL."""
    unaligned = np.flatnonzero(np.bincount(linked, minlength=len(words)) == 0)
    tokens = np.concatenate([linked, unaligned], dtype=np.int32)
    given = np.pad(given + 1, (0, len(unaligned)))
    keys = given.astype(np.int64) << 32 | words[tokens]
    _, pair, counts = np.unique(keys, return_inverse=True, return_counts=True)
    shares = counts[pair] / np.bincount(given)[given]
    return np.log(np.bincount(tokens, shares) / np.bincount(tokens))


def _score_reordering(
    scores: Singles, pair: Ints, bitext: Bitext, links: Links, spans: Spans
) -> None:
    totals = np.bincount(pair, minlength=len(scores))
    scale = ((totals > 0) / (totals + _ORIENTATION_PRIOR)).astype(np.float32)
    for side, placed in enumerate(orientations(bitext, links, spans).T):
        for kind in range(3):
            alike = pair[placed == kind]
            prior = _ORIENTATION_PRIOR * (len(alike) + 1) / (len(pair) + 3)
            counts = np.bincount(alike, minlength=len(scores))
            scores[:, REORDERING.start + 3 * side + kind] = (counts + prior) * scale
