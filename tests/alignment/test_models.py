"""The models' kernels against enumeration and plain loops."""

from collections import Counter, defaultdict
from itertools import product
from math import exp, prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import digamma

from nerclust.alignment import diagonal, hmm
from nerclust.alignment.aligner import train_aligner
from nerclust.alignment.batches import Batch, agree
from nerclust.alignment.estimation import SpellingPrior, estimate
from nerclust.alignment.lexicon import FLOOR, Lexicon
from nerclust.alignment.models import MODELS, AlignmentModel
from nerclust.alignment.spelling import number_stems, signatures
from nerclust.io.executors import ThreadPool
from nerclust.text.bitext import Sentences, read_bitext
from tests.helpers import texts, write_lines

SCRATCH = hmm.new_scratch(1000)  # shared, so that what one pair leaves behind meets the next
FAR = 2 * hmm.REACH + 1


def random_pair(rows, columns, seed):
    """A batch of one pair, and for each direction its emissions by token and its null emissions."""
    draw = np.random.default_rng(seed)
    forward, backward = draw.random((2, rows, columns), np.float32) ** 4 + 1e-6
    right_null, left_null = (draw.random(n, np.float32) / 10 + 1e-6 for n in (columns, rows))
    sides = (Sentences(np.zeros(n, np.int32), np.array([0, n])) for n in (rows, columns))
    cells = forward.flatten(), backward.flatten(), right_null.copy(), left_null.copy()
    batch = Batch(*sides, np.array([0, rows * columns]), *cells)
    return batch, [(forward.T.astype(float), right_null), (backward.astype(float), left_null)]


def posteriors(batch, direction):
    """By token, with no word in column 0."""
    shape = len(batch.left_null), len(batch.right_null)
    if direction:
        return np.column_stack([batch.left_null, batch.backward.reshape(shape)])
    return np.column_stack([batch.right_null, batch.forward.reshape(shape).T])


def enumerate_hmm(emissions, nulls, jumps):
    """Posteriors and jump statistics, from every alignment in turn. Position 0 is no word."""
    tokens, positions = emissions.shape
    bucket = lambda jump: hmm.REACH + jump if abs(jump) <= hmm.REACH else FAR  # noqa: E731
    found, statistics = np.zeros((tokens, positions + 1)), np.zeros((2, FAR + 1))
    for path in product(range(positions + 1), repeat=tokens):
        factors, at, seen = [], 0, np.zeros((2, FAR + 1))
        for token, to in enumerate(path):
            if to:
                options = [bucket(other - at) for other in range(1, positions + 1)]
                norm = float(jumps[options].sum())
                step = (1 - hmm.NULL_PROBABILITY) * jumps[bucket(to - at)] / norm
                factors.append(step * emissions[token, to - 1])
                seen[0, bucket(to - at)] += 1
                np.add.at(seen[1], options, 1 / norm)
                at = to
            else:
                factors.append(hmm.NULL_PROBABILITY * float(nulls[token]))
        weight = prod(factors) * float(jumps[bucket(positions + 1 - at)])
        found[range(tokens), path] += weight
        statistics += weight * seen
    return found / found[0].sum(), statistics / found[0].sum()


@settings(max_examples=25)
@given(
    st.sampled_from([*product(range(1, 5), repeat=2), (2, 7), (2, 8), (19, 2), (3, 11)]),
    st.integers(0, 99),
)
def test_forward_backward_equals_enumeration(shape, seed):
    batch, directions = random_pair(*shape, seed)
    jumps = np.random.default_rng(seed).uniform(0.05, 1, (2, FAR + 1)).astype(np.float32)
    jumps[:, FAR] = 0.04
    statistics = hmm.new_statistics()
    hmm.infer(batch, jumps, SCRATCH, statistics)
    for direction, (emissions, nulls) in enumerate(directions):
        if (emissions.shape[1] + 1) ** len(emissions) <= 7000:
            expected, counted = enumerate_hmm(emissions, nulls, jumps[direction])
            assert posteriors(batch, direction) == pytest.approx(expected, abs=1e-5)
            assert statistics[direction] == pytest.approx(counted, abs=1e-3)


def test_the_longest_pair_neither_underflows_nor_overflows():
    batch, _ = random_pair(1000, 1000, 0)
    for part in batch.forward, batch.backward:
        part[part < 0.99] = FLOOR
    batch.left_null[:] = batch.right_null[:] = FLOOR
    hmm.infer(batch, hmm.first_jumps(), SCRATCH, hmm.new_statistics())
    for direction in 0, 1:
        assert posteriors(batch, direction).sum(axis=1) == pytest.approx(1, abs=1e-3)


def slow_diagonal(emissions, nulls):
    rows = []
    for token, row in enumerate(emissions, 1):
        prior = np.array(
            [exp(-4 * abs(token / len(nulls) - at / len(row))) for at in range(1, len(row) + 1)]
        )
        weights = np.append(0.08 * nulls[token - 1], 0.92 * prior / prior.sum() * row)
        rows.append(weights / weights.sum())
    return np.array(rows)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 99))
def test_diagonal_posteriors_follow_the_formula(rows, columns, seed):
    batch, directions = random_pair(rows, columns, seed)
    diagonal.infer(batch, diagonal.new_scratch())
    for direction, given_ in enumerate(directions):
        assert posteriors(batch, direction) == pytest.approx(slow_diagonal(*given_), abs=1e-5)


def test_agreement_counts_the_product_of_the_posteriors():
    batch, _ = random_pair(3, 4, 0)
    expected = batch.forward * batch.backward
    agree(batch)
    assert batch.forward == pytest.approx(expected)
    assert np.array_equal(batch.forward, batch.backward)


def slow_em(pairs):
    """p(target | source) after one pass of Model 1 and one diagonal pass with variational Bayes."""
    first, second = defaultdict(Counter), defaultdict(Counter)
    frequency = Counter(word for _, target in pairs for word in target)
    for source, target in pairs:
        for s, t in product(source, target):
            first[s][t] += 1 / len(source)
    for source, target in pairs:
        emissions = np.array([[first[s][t] / first[s].total() for s in source] for t in target])
        found = slow_diagonal(emissions, [frequency[t] / frequency.total() for t in target])
        for (j, t), (i, s) in product(enumerate(target), enumerate(source, 1)):
            second[s][t] += found[j, i]
    totals = {s: digamma(row.total() + 0.01 * len(row)) for s, row in second.items()}
    return {
        (s, t): exp(digamma(n + 0.01) - totals[s]) for s in second for t, n in second[s].items()
    }


sentences = st.lists(st.sampled_from("abcdef"), min_size=1, max_size=5)


@given(
    st.lists(st.tuples(sentences, sentences), min_size=1, max_size=8),
    st.integers(1, 60),
    st.integers(1, 3),
)
def test_training_in_batches_equals_plain_em(pairs, cells, threads):
    files = [write_lines(str(side), (" ".join(pair[side]) for pair in pairs)) for side in (0, 1)]
    with pytest.MonkeyPatch.context() as patch, texts(*files) as sides, ThreadPool(threads) as pool:
        patch.setitem(MODELS, "one pass", AlignmentModel(1, 0, False, 5, 0, "intersect"))
        patch.setattr("nerclust.alignment.aligner.MOST_CELLS", cells)
        aligner, _ = train_aligner(read_bitext([sides], pool), "one pass", None, pool)
    lexicon, found = aligner.lexicon, defaultdict(lambda: (0, 0))
    for stem, left in enumerate(aligner.left_stems):
        for entry in range(*lexicon.starts[stem : stem + 2]):
            found[left, aligner.right_stems[lexicon.columns[entry]]] = lexicon.values[entry]
    forward, backward = slow_em(pairs), slow_em([pair[::-1] for pair in pairs])
    for (left, right), expected in forward.items():
        both = expected, backward[right, left]
        assert tuple(found[left, right]) == pytest.approx(both, rel=3e-3, abs=2e-6)


def test_similar_spellings_get_a_share_of_the_prior():
    right = ["milano", "milán", "milan", "hund"]
    nulls = np.ones(4, np.float32), np.ones(1, np.float32)
    counts = Lexicon(
        np.array([0, 4]), np.arange(4, dtype=np.int32), np.ones((4, 2), np.float32), *nulls
    )
    prior = SpellingPrior(1.0, signatures(["milan"]), signatures(right))
    similar, accented, equal, other = estimate(counts, prior, False, 0.0, ThreadPool(1)).values[
        :, 0
    ]
    assert other < similar < accented == equal == pytest.approx(2 * other)


def test_stems_ignore_case_and_leave_other_scripts_whole():
    whole = ["中华人民共和国", "대한민국에서는", "والمستشفيات", "1234567"]
    stems = {}
    ids = number_stems(["Regierung", "regierende", "Правительство", "İstanbul", *whole], 5, stems)
    assert list(stems) == ["regie", "прави", "istan", *whole]
    assert ids[0] == ids[1]
