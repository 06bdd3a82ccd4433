import json
import pickle
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

import nerclust
from nerclust.crf.learners import adagrad
from nerclust.crf.learners.adagrad import AdagradModel
from nerclust.crf.learners.adagrad_kernels import UNLABELLED, learn
from nerclust.crf.learners.chain import padded
from nerclust.crf.learners.dropout import Dropout
from nerclust.crf.learners.lattice import FORBIDDEN, Weights, new_lattice
from nerclust.crf.learners.learner import Marginals
from nerclust.features.matrix import (
    FeatureMatrix,
    feature_counts,
    feature_ids,
)
from tests.helpers import contents, write_lines

FEATURES = 9
CASES = st.tuples(st.integers(0, 10**6), st.sampled_from([(1, 3), (3, 1), (3, 5), (17, 2), (4, 4)]))


class Case:
    """A random model and one sentence, with everything computed by listing all paths."""

    def __init__(self, seed, size):
        random, (self.labels, length) = np.random.default_rng(seed), size
        self.states = random.normal(0, 0.7, (FEATURES, self.labels)).astype(np.float32)
        self.transitions = random.normal(0, 1, (self.labels + 1, self.labels)).astype(np.float32)
        self.transitions[:, 1:][random.random((self.labels + 1, self.labels - 1)) < 0.2] = FORBIDDEN
        self.matrix = matrix = FeatureMatrix(
            np.array([0, length]),
            random.integers(3, size=length, dtype=np.int32),
            random.integers(-1, FEATURES, (3, 4), dtype=np.int32),
            np.array([-2, 0, 0, 1], np.int32),
            np.arange(length + 1) * 2,
            random.integers(-1, FEATURES, 2 * length, dtype=np.int32),
            random.normal(size=2 * length).astype(np.float32),
            np.arange(FEATURES),
            random.normal(size=(3, 2)).astype(np.float32),
            random.integers(-1, FEATURES, (3, 2), dtype=np.int32),
        )
        values = np.zeros((length, FEATURES + 1))  # The last column takes NO_FEATURE.
        for token in range(length):
            for column, offset in enumerate(matrix.offsets):
                if 0 <= token + offset < length:
                    values[token, matrix.word_features[matrix.words[token + offset], column]] += 1
            for features, other in zip(
                matrix.vector_features, range(token - 1, token + 2), strict=True
            ):
                if 0 <= other < length:
                    np.add.at(values[token], features, matrix.vectors[matrix.words[other]])
            for entry in 2 * token, 2 * token + 1:
                values[token, matrix.token_features[entry]] += matrix.token_values[entry]
        self.values = values[:, :-1]
        self.paths = np.array(list(product(range(self.labels), repeat=length)))
        self.before = np.c_[np.full(len(self.paths), self.labels), self.paths[:, :-1]]
        emitted = (self.values @ self.states)[np.arange(length), self.paths]
        self.scores = (emitted + self.transitions[self.before, self.paths]).sum(axis=1)
        self.gold = random.choice(np.flatnonzero(self.scores > FORBIDDEN / 2))

    def expectations(self, scores):
        """The marginals, and the expected number of each transition."""
        shares = np.exp(scores - logsumexp(scores))
        pairs = np.zeros(self.transitions.shape)
        np.add.at(pairs, (self.before, self.paths), shares[:, None])
        return np.einsum("p,ptl->tl", shares, np.eye(self.labels)[self.paths]), pairs[:-1]


@given(CASES)
def test_the_best_path_and_the_marginals_equal_brute_force(drawn):
    case = Case(*drawn)
    labels = list(map(str, range(case.labels)))
    model = AdagradModel(case.matrix.keys, labels, case.states, case.transitions)
    path, marginals = model.decode(case.matrix, Marginals.ALL)
    (found,) = case.scores[(case.paths == path).all(axis=1)]
    assert found == pytest.approx(case.scores.max(), abs=1e-4)
    assert marginals == pytest.approx(case.expectations(case.scores)[0], abs=2e-4)


@given(CASES, st.sets(st.integers(0, 4)))
def test_the_likelihood_and_the_gradient_equal_brute_force(drawn, unlabelled):
    """With huge sums of squares, AdaGrad is plain gradient descent. Here its step is 1."""
    case = Case(*drawn)
    labels, sentences, gold = (
        ["O", *"abcdefghijklmnop"][: case.labels],
        np.array([0]),
        case.paths[case.gold],
    )
    known = ~np.isin(np.arange(len(gold)), list(unlabelled))
    settings = {"rate": 1e6, "dropout": 0, "rare_count": 0, "miss_cost": 2}
    optimizer = adagrad._new_optimizer(case.matrix, labels, settings)
    optimizer.state_squares[:] = optimizer.transition_squares[:] = 1e12
    weights = Weights(padded(case.states, 0), padded(case.transitions, FORBIDDEN))
    (step,) = Dropout(case.matrix, np.ones(FEATURES, np.float32), 0, 99).steps(sentences)
    loss = learn(
        case.matrix.sentence_starts,
        np.where(known, gold, UNLABELLED).astype(np.int32),
        *step,
        weights,
        optimizer._replace(least_gradient=0.0),
        new_lattice(case.matrix.longest_sentence, case.labels),
    )
    wrong = (case.paths != gold) & known
    costly = case.scores + (wrong * np.where(case.paths == 0, 2, 1)).sum(axis=1)
    agreeing = case.scores - 1e9 * wrong.any(axis=1)
    assert loss == pytest.approx(logsumexp(costly) - logsumexp(agreeing), abs=1e-3)
    marginals, pairs = case.expectations(costly)
    gold_marginals, gold_pairs = case.expectations(agreeing)
    moved = case.states - weights.states[:, : case.labels]
    assert moved == pytest.approx(case.values.T @ (marginals - gold_marginals), abs=2e-3)
    moved = (case.transitions - weights.transitions[:, : case.labels])[:-1]
    assert moved == pytest.approx(pairs - gold_pairs, abs=1e-3)


@given(CASES)
def test_features_are_counted_as_often_as_tokens_have_them(drawn):
    matrix = Case(*drawn).matrix
    expected = np.bincount(np.concatenate(feature_ids(matrix, 0)), minlength=FEATURES)
    assert feature_counts(matrix, np.array([0, 0]))[0].tolist() == (2 * expected).tolist()


def test_dropout_keeps_a_feature_as_often_as_it_should_and_scales_it_up():
    matrix = FeatureMatrix(
        np.array([0, 4000]),
        np.zeros(4000, np.int32),
        np.zeros((1, 1), np.int32),
        np.zeros(1, np.int32),
        np.zeros(4001, np.int64),
        np.zeros(0, np.int32),
        np.zeros(0, np.float32),
        np.arange(1),
    )
    keep = adagrad._keep(np.array([4000]), {"dropout": 0.2, "rare_count": 4000})
    ((_, features),) = Dropout(matrix, keep, 0, 0).steps(np.array([0]))
    assert features.starts[-1] / 4000 == pytest.approx(0.4, abs=0.03)
    assert features.values[0] == pytest.approx(1 / 0.4)


def test_a_sentence_of_50000_tokens_trains_and_gets_sound_confidences():
    rows = ["in\tO", "Bad\tB-LOC", "Ems\tI-LOC", "ist\tO", "Ida\tB-PER"] * 10_000
    tokens, tags = zip(*map(str.split, rows), strict=True)
    run = nerclust.train_ner(
        write_lines("long", [json.dumps({"tokens": tokens, "tags": tags})]), "run"
    )
    entities = run.entities(tokens)
    assert [entity.type for entity in entities] == ["LOC", "PER"] * 10_000
    assert all(0.9 < entity.confidence <= 1 for entity in entities)


def test_1000_tags_are_learned():
    rows = ["O\tO", *(f"w{n}x\tB-T{n}" + "\n" * (n % 50 == 0) for n in range(999))]
    run = nerclust.train_ner(write_lines("many", rows), "run")
    assert run.evaluate(nerclust.read_labelled("many")).f1 > 90


@given(st.integers(0, 99), st.integers(1, 20))
def test_a_tokens_own_dense_features_are_scored_as_a_product_of_matrices(seed, width):
    case, random = Case(seed, (3, 5)), np.random.default_rng(seed)
    model = AdagradModel(case.matrix.keys, ["O", "B-X", "B-Y"], case.states, case.transitions)
    values = random.integers(-127, 128, (len(case.matrix.words), width), np.int8)
    features = random.integers(-1, len(case.states), width, np.int32)
    gain = model.scores(case.matrix.with_dense(values, features)) - model.scores(case.matrix)
    weights = np.where(features[:, None] >= 0, case.states[features], 0)
    assert gain[:, :3] == pytest.approx(values / 64 @ weights, abs=1e-3)


def test_a_model_survives_saving_and_pickling():
    case = Case(0, (3, 5))
    model = AdagradModel(
        case.matrix.keys, ["O", "B-X", "B-Y"], case.states.round(), case.transitions
    )
    model.save(files := {}, "model.npz")
    for copy in AdagradModel.load(files, "model.npz"), pickle.loads(pickle.dumps(model)):
        decoded = copy.decode(case.matrix, Marginals.ALL), model.decode(case.matrix, Marginals.ALL)
        assert all(map(np.array_equal, *decoded))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("states", lambda array: array[1:]),
        ("states", lambda array: array * np.nan),
        ("states", lambda array: array.astype(str)),
        ("transitions", lambda array: array[:, 1:]),
        ("labels", lambda array: array[1:]),
        ("labels", lambda array: array.astype(object)),
        ("features", lambda array: np.tile(array, 2)),
        ("features", lambda array: array.astype(float)),
    ],
)
def test_arrays_that_do_not_fit_are_refused(run, name, change):
    with np.load(run.path / "model.npz") as archive:
        np.savez("model.npz", **{**archive, name: change(archive[name])})
    with pytest.raises(nerclust.DataError, match="its arrays are no model"):
        AdagradModel.load(contents("."), "model.npz")


@given(CASES, st.integers(0, 12))
def test_steps_of_any_size_list_the_features_of_their_sentences(drawn, tokens):
    matrix = Case(*drawn).matrix
    listed, expected = [], [ids.tolist() for ids in feature_ids(matrix, 0)]
    for sentences, (ids, _, starts) in Dropout(
        matrix, np.ones(FEATURES, np.float32), 0, tokens
    ).steps(np.zeros(5, int)):
        listed += (
            ids[a:b].tolist() for a, b in pairwise(starts[: len(sentences) * len(expected) + 1])
        )
    assert listed == 5 * expected


@given(CASES)
def test_a_sentence_with_an_entity_has_its_marginals_if_only_those_are_asked_for(drawn):
    case = Case(*drawn)
    labels = ["O", *"abcdefghijklmnop"][: case.labels]
    model = AdagradModel(np.arange(FEATURES), labels, case.states, case.transitions)
    some, whole = (
        model.decode(case.matrix, wanted) for wanted in (Marginals.OF_ENTITIES, Marginals.ALL)
    )
    assert some.path.tolist() == whole.path.tolist()
    assert not some.path.any() or np.array_equal(some.marginals, whole.marginals)


def test_small_weights_are_dropped_and_the_others_are_those_that_are_stored():
    states = np.float32([[0.019, -0.01], [0.0001, -0.021], [1.23456, 17.777]])
    model = AdagradModel.pruned(np.arange(3), ["O", "a"], states, np.zeros((3, 2), np.float32))
    assert model.feature_keys.tolist() == [1, 2]
    assert np.array_equal(model.states, (np.rint(states[1:] * 1024) / 1024).astype(np.float16))
