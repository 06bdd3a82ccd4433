from collections import Counter
from itertools import combinations, pairwise
from math import log

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from nerclust.clustering.exchange import moves, rating
from nerclust.clustering.exchange.joint import Joint
from nerclust.clustering.exchange.merging import bit_strings, merge_down
from nerclust.clustering.exchange.partition import Partition, Problem, build_graph
from nerclust.compiled.sparse import Csr, Pairs
from nerclust.io.executors import ThreadPool
from tests.clustering import slow

WORDS, K = 7, 4
ALL = list(range(1, WORDS + 1))
ERROR = 0.004 / log(2)  # what `growth` may be off by, from nats to bits a token

words = st.sampled_from(ALL)
# So few words that many follow themselves; some texts are repeated, for counts in the thousands.
text = st.builds(
    lambda lines, times: [ALL, *lines * times],
    st.lists(st.lists(words, min_size=1, max_size=8), min_size=1, max_size=6),
    st.sampled_from([1, 1, 1, 3, 700]),
)
links = st.lists(st.tuples(words, words), min_size=1, max_size=25)
classes = st.lists(st.integers(0, K - 1), min_size=WORDS - K, max_size=WORDS - K).flatmap(
    lambda rest: st.permutations([*range(K), *rest])
)


def counted(pairs):
    counts = Counter(pairs)
    left, right = np.array(list(counts), np.int32).T.copy()
    return Pairs(left, right, np.array(list(counts.values())))


class World:
    """German between two other languages, as the left of one bitext and the right of another."""

    def __init__(self, sentences, to_en, from_fr, start, en, fr, beta, weight, drop_diagonal):
        self.__dict__.update(locals())
        bigrams = counted(pair for line in sentences for pair in pairwise([0, *line, 0]))
        graph = build_graph(Csr.from_pairs(*bigrams, WORDS + 1))
        problem = Problem(graph, WORDS, ThreadPool(1), weight, drop_diagonal)
        tables = {("de", "en"): counted(to_en), ("fr", "de"): counted(from_fr)}
        joint = Joint(dict.fromkeys(["de", "en", "fr"], problem), tables, beta)
        named = {"de": start, "en": en, "fr": fr}
        clusters = {name: np.array([-1, *ids], np.int32) for name, ids in named.items()}
        self.partition = joint.partition("de", clusters, K)
        self.scale = self.partition.tokens * log(2)  # from bits to the kernels' unit

    def objective(self, clusters):
        avi = slow.avi(self.to_en, clusters, [-1, *self.en])
        avi += slow.avi(self.from_fr, [-1, *self.fr], clusters)
        return self.beta * avi - self.weight * slow.mi(self.sentences, clusters, self.drop_diagonal)

    def gain(self, changes):
        before = self.partition.clusters().tolist()
        after = [changes.get(word, cluster) for word, cluster in enumerate(before)]
        return self.objective(before) - self.objective(after)

    def scratch(self):
        return self.partition.scratch[0]


worlds = st.builds(
    World, text, links, links, classes, classes, classes,
    st.sampled_from([0.0, 0.1, 2.0]), st.sampled_from([1.0, 1.0, 0.0]), st.booleans(),
)  # fmt: skip


def one(value):
    return np.array([value], np.int32)


@given(worlds, words, st.integers(0, K - 1))
def test_a_moves_gain_is_the_change_in_the_objective(world, word, to):
    partition, expected = world.partition, world.gain({word: to})
    home = partition.clusters()[word]
    allowed = to != home and np.sum(partition.clusters() == home) > 1
    arguments = partition.problem.graph, partition.state, world.scratch(), one(word), one(to)
    moved, gain = moves.commit(*arguments, -np.inf)
    assert moved == allowed
    assert gain / world.scale == approx(expected * allowed, abs=1e-9)


@given(worlds, words)
def test_proposals_rate_every_class_nearly_exactly(world, word):
    partition, home = world.partition, world.partition.clusters()[word]
    graph, target = partition.problem.graph, one(home)
    rating.propose(graph, partition.state, world.scratch(), one(word), target, 0, 1)
    others = [to for to in range(K) if to != home]
    rated = world.scratch().scores[0, others] / world.scale
    exact, error = np.array([world.gain({word: to}) for to in others]), ERROR * (1 + world.beta)
    assert rated - rated[0] == approx(exact - exact[0], abs=error)
    assert world.gain({word: target[0]}) >= max(exact.max(), 0) - error


@given(worlds, words)
def test_rough_proposals_are_off_by_at_most_six_hundredths_for_each_count(world, word):
    state, scratch, graph = world.partition.state, world.scratch(), world.partition.problem.graph
    scores = []
    for few in 1, rating.FEW:
        rating.propose(graph, state._replace(few=few), scratch, one(word), one(0), 0, 1)
        scores.append(scratch.scores[0, :K].copy())
    edges = slice(*graph.contexts.starts[word : word + 2])
    weights = np.abs(state.weights[state.context_row[graph.contexts.columns[edges]]])
    counts = 4 * world.weight * graph.frequency[word] + weights @ graph.contexts.counts[edges]
    assert scores[1] == approx(scores[0], abs=0.065 * counts)


@given(st.integers(0, 10_000), st.integers(1, rating.FEW))
def test_small_amounts_are_rated_from_the_step_to_within_six_hundredths(n, c):
    step, growth = (slow.n_log_n(n + added) - slow.n_log_n(n) for added in (1, c))
    lift = max(0, rating._HEIGHT[c] + rating._SLOPE[c] * step)
    assert step + lift**2 == approx(growth / c, abs=0.06 if c > 1 and n else 1e-5)


@given(worlds)
def test_the_objective_never_rises_and_no_class_empties(world):
    partition = world.partition
    for word in ALL * 3:
        before = world.objective(partition.clusters())
        moved, gain = partition.sweep(word, start=word)
        assert before - world.objective(partition.clusters()) == approx(
            gain / world.scale, abs=1e-9
        )
        assert gain > 0 if moved else gain == 0
        assert set(partition.clusters()[1:]) == set(range(K))


@given(worlds, st.lists(st.integers(0, K - 1), min_size=WORDS, max_size=WORDS))
def test_stale_proposals_are_checked_and_the_counts_stay_exact(world, targets):
    partition = world.partition
    before, worth = world.objective(partition.clusters()), partition.score()
    batch = np.array(ALL, np.int32), np.array(targets, np.int32)
    moves.commit(partition.problem.graph, partition.state, world.scratch(), *batch, 1e-9)
    fall = before - world.objective(partition.clusters())
    assert fall >= -1e-12
    assert (partition.score() - worth) / world.scale == approx(fall, abs=1e-9)
    fresh = Partition(partition.problem, partition.clusters(), K).state
    assert np.array_equal(partition.state.counts, fresh.counts)
    assert np.array_equal(partition.state.rounded, fresh.rounded)
    assert np.allclose(partition.state.steps, fresh.steps, atol=1e-3)


@given(worlds)
def test_merges_are_rated_nearly_exactly(world):
    state, clusters = world.partition.state, world.partition.clusters()
    gains = np.zeros((K, state.counts.shape[1]), np.float32)
    rating.rate_merges(state, world.scratch(), np.arange(K, dtype=np.int32), gains)
    for a, b in combinations(range(K), 2):
        exact = world.gain({word: a for word in ALL if clusters[word] == b})
        rated = [gains[a, b] / world.scale, gains[b, a] / world.scale]
        assert rated == approx([exact, exact], abs=ERROR * (1 + world.beta))


@given(worlds, st.permutations(range(K)))
def test_a_merge_leaves_the_counts_of_the_merged_classes(world, order):
    partition, (kept, gone, *_) = world.partition, order
    merged = np.where(partition.clusters() == gone, kept, partition.clusters())
    moves.merge(partition.state, kept, gone)
    assert np.array_equal(
        partition.state.counts, Partition(partition.problem, merged, K).state.counts
    )
    smaller = partition.merged(np.where(np.arange(K) == gone, kept, np.arange(K)))
    recounted = Partition(partition.problem, smaller.clusters(), K - 1)
    assert np.array_equal(smaller.state.counts, recounted.state.counts)


@given(worlds)
def test_the_cheapest_pair_is_merged_first(world):
    clusters = world.partition.clusters()
    gains = {
        (a, b): world.gain({word: a for word in ALL if clusters[word] == b})
        for a, b in combinations(range(K), 2)
    }
    _, (first,) = merge_down(world.partition, K - 1)
    assert gains[first] == approx(max(gains.values()), abs=2 * ERROR * (1 + world.beta))


@given(worlds)
def test_bit_strings_are_the_leaves_of_a_full_binary_tree(world):
    paths = bit_strings(world.partition)
    assert sum(2.0 ** -len(path) for path in paths) == 1
    assert not any(b.startswith(a) for a, b in pairwise(sorted(paths)))
