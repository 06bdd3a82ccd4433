from itertools import combinations, pairwise

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from nerclust.translation.bleu import bleu, statistics
from nerclust.translation.mert import NBestLists, line_search

sentences = st.lists(st.integers(0, 3), max_size=12)


@given(sentences, sentences.filter(len))
def test_statistics_are_sacrebleus(words, reference):
    theirs = sacrebleu.sentence_bleu(" ".join(map(str, words)), [" ".join(map(str, reference))])
    arrays = np.array(words, np.int32), np.array([0, len(words)]), np.array(reference, np.int32)
    (ours,) = statistics(*arrays)
    assert ours.tolist() == [*theirs.counts, *theirs.totals, theirs.ref_len]
    if all(theirs.counts):
        assert bleu(ours) == pytest.approx(theirs.score)


@given(st.integers(0, 10_000), st.lists(st.integers(1, 6), min_size=1, max_size=5))
def test_the_line_search_finds_the_optimum_of_a_scan(seed, sizes):
    random, starts = np.random.default_rng(seed), np.cumsum([0, *sizes])
    words, reference = (random.integers(3, size=n, dtype=np.int32) for n in (8 * starts[-1], 9))
    counts = statistics(words, 8 * np.arange(starts[-1] + 1), reference)
    values = np.column_stack(
        [random.integers(3, size=starts[-1]), random.normal(size=(starts[-1], 2))]
    )
    weights, direction = random.normal(size=3), [np.eye(3)[0], random.normal(size=3)][seed % 2]

    def bleu_at(distance):
        scores = values @ (weights + distance * direction)
        return bleu(sum(counts[a + scores[a:b].argmax()] for a, b in pairwise(starts)))

    lines = list(zip(values @ weights, values @ direction, strict=True))
    crossings = sorted((a - c) / (d - b) for (a, b), (c, d) in combinations(lines, 2) if b != d)
    scan = [-1e9, 1e9, *((a + b) / 2 for a, b in pairwise(crossings))]
    distance, found = line_search(NBestLists(starts, values, counts), weights, direction)
    assert found == pytest.approx(max(map(bleu_at, scan))) == bleu_at(distance)
