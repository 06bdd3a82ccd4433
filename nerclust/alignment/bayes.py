"""Align and extract phrases at once, by block Gibbs sampling (Neubig et al. 2011)."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nerclust.alignment.aligner import Aligner, train_aligner
from nerclust.alignment.chart import MAX_WORDS, MOST_PARTNERS, Evidence, new_chart, parse, seat
from nerclust.alignment.links import Links, Spans
from nerclust.alignment.models import BAYES, DEFAULT_MODEL
from nerclust.alignment.restaurant import BASE, fit_discount, leave, new_restaurant, unfold
from nerclust.compiled.arrays import Floats, Ids, Ints, Singles
from nerclust.errors import log
from nerclust.io.executors import ThreadPool
from nerclust.io.progress import progress
from nerclust.text.bitext import Bitext, Side, mapped

PASSES = 10
BEAM = 10

_VOTING_PASSES = 5  # A link is kept if it is in a majority of this many final samples.
_PHRASE_PASSES = 3  # Phrases come from this many final samples; more give a better, larger table.


class _Piece(NamedTuple):
    """A sentence pair, or part of a long one. `left` and `right` are corpus token offsets."""

    left: int
    right: int
    evidence: Evidence


class Sampler:
    def __init__(self, bitext: Bitext, aligner: Aligner, seed: int) -> None:
        self._bitext, self._aligner = bitext, aligner
        self._sides = mapped(bitext.left, str.lower), mapped(bitext.right, str.lower)
        self._restaurant = new_restaurant(sum(len(side.sentences.tokens) for side in self._sides))
        self._chart, self._roots = new_chart(seed), dict[int, int]()
        self._random = np.random.default_rng(seed)

    def sweep(self) -> Iterator[Ids]:
        """Run one Gibbs pass, and yield the nodes of each sentence pair's new derivation.

        A node is a row of (left start, left end, right start, right end, is leaf). Its positions
        are corpus token offsets.
        """
        restaurant, chart = self._restaurant, self._chart
        for left, right, evidence in self._pieces():
            if left in self._roots:
                leave(restaurant, self._roots[left], chart.stack)
            parse(restaurant, chart, evidence, BEAM)
            self._roots[left] = seat(restaurant, chart, len(evidence.log_shares))
            nodes = chart.stack[: unfold(restaurant, self._roots[left], chart.stack)].copy()
            nodes[:, :4] += np.array([left, left, right, right], np.int32)
            nodes[:, 4] = restaurant.tables["rule"][nodes[:, 4]] == BASE
            yield nodes
        fit_discount(restaurant)

    def _pieces(self) -> Iterator[_Piece]:
        """Yield the pieces to sample, shuffled within each of the word aligner's batches."""
        (_, left), (_, right) = self._sides
        shares = [_log_unigrams(side) for side in self._sides]
        for lines in self._aligner.cells(self._bitext):
            for number in self._random.permutation(len(lines)):
                line, forward, backward, posterior = lines[number]
                for rows, columns in _cuts(posterior):
                    a, c = left.starts[line] + rows.start, right.starts[line] + columns.start
                    cells = [
                        np.array(each[rows, columns], float)
                        for each in (forward, backward, posterior)
                    ]
                    words = left.tokens[a:][: len(cells[0])], right.tokens[c:][: cells[0].shape[1]]
                    logs = np.append(shares[0][words[0]], shares[1][words[1]])
                    yield _Piece(int(a), int(c), Evidence(*words, logs, *cells))


def find_links(bitext: Bitext, model: str, seed: int, pool: ThreadPool) -> Iterator[Links]:
    """Train `model` and return its links, under its default symmetrisation."""
    aligner, links = train_aligner(bitext, DEFAULT_MODEL if model == BAYES else model, None, pool)
    return iter([sample_alignment(bitext, aligner, seed)[0]]) if model == BAYES else links


def sample_alignment(
    bitext: Bitext, aligner: Aligner, seed: int, longest: int = 0
) -> tuple[Links, Spans]:
    """Return the links, and the final samples' phrase pairs of up to `longest` words a side."""
    lengths = bitext.left.sentences.lengths(), bitext.right.sentences.lengths()
    if long := np.count_nonzero(np.maximum(*lengths) > MAX_WORDS):
        log.info(
            f"{bitext.name}: {long} pairs of over {MAX_WORDS} words a side are sampled in parts"
        )
    sampler = Sampler(bitext, aligner, seed)
    votes, spans = deque[Ints](maxlen=_VOTING_PASSES), deque[Spans](maxlen=_PHRASE_PASSES)
    with progress("Sampling phrase pairs", PASSES * lengths[0].sum()) as advance:
        for _ in range(PASSES):
            derivations = [np.zeros((0, 5), np.int32)]
            for derivation in sampler.sweep():
                derivations.append(derivation)
                advance(derivation[0, 1] - derivation[0, 0])
            nodes = np.concatenate(derivations)
            votes.append(_link_keys(nodes[nodes[:, 4] == 1]))
            sizes = nodes[:, 1:4:2] - nodes[:, 0:4:2]
            spans.append(nodes[((sizes > 0) & (sizes <= longest)).all(axis=1), :4])
    keys, counts = np.unique(np.concatenate(votes), return_counts=True)
    return _links(bitext, keys[2 * counts > len(votes)]), np.concatenate(spans)


def _log_unigrams(side: Side) -> Floats:
    counts = np.bincount(side.sentences.tokens, minlength=len(side.words))
    return np.asarray(np.log(np.maximum(counts, 1) / counts.sum()))


def _cuts(posterior: Singles, top: int = 0, left: int = 0) -> Iterator[tuple[slice, slice]]:
    """Split a long pair recursively where the fewest links cross; skip one that cannot split."""
    rows, columns = posterior.shape
    if max(rows, columns) <= MAX_WORDS:
        yield slice(top, top + rows), slice(left, left + columns)
    elif min(rows, columns) > 1:
        before = posterior.cumsum(axis=0).cumsum(axis=1)
        crossing = before[:, -1:] + before[-1] - 2 * before
        low = rows // 4, columns // 4
        middle = crossing[low[0] : rows - 1 - low[0], low[1] : columns - 1 - low[1]]
        i, j = np.add(np.unravel_index(middle.argmin(), middle.shape), low) + 1
        yield from _cuts(posterior[:i, :j], top, left)
        yield from _cuts(posterior[i:, j:], top + i, left + j)


def _link_keys(leaves: Ids) -> Ints:
    """Link all left words of each leaf to all its right words, as keys `left << 32 | right`."""
    keys = []
    for extra in range(1 - MOST_PARTNERS, MOST_PARTNERS):
        left, right = leaves[:, 0] + max(extra, 0), leaves[:, 2] + max(-extra, 0)
        within = (left < leaves[:, 1]) & (right < leaves[:, 3])
        keys.append(left[within].astype(np.int64) << 32 | right[within])
    return np.concatenate(keys)


def _links(bitext: Bitext, keys: Ints) -> Links:
    left, right = bitext.left.sentences.starts, bitext.right.sentences.starts
    starts = np.searchsorted(keys >> 32, left)
    positions = (
        (tokens - np.repeat(firsts[:-1], np.diff(starts))).astype(np.int32)
        for tokens, firsts in ((keys >> 32, left), (keys & 0xFFFFFFFF, right))
    )
    return Links(starts, *positions)
