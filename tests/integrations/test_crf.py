import pickle

import numpy as np
import pytest
import sklearn_crfsuite
from pycrfsuite import ItemSequence
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict

import nerclust
from nerclust import CRF, UsageError


def features(tokens):
    return [
        {
            "bias": 1.0,
            "lower": token.lower(),
            "title": token.istitle(),
            "length": len(token),
            "ends": [token[-2:], token[-3:]],
            "before": {"lower": tokens[at - 1].lower(), "first": at == 0},
        }
        for at, token in enumerate(tokens)
    ]


@pytest.fixture(scope="module")
def data(sample):
    parts = [nerclust.read_labelled(sample / f"{name}.conll") for name in ("train", "test")]
    return [([features(s.tokens) for s in part], [s.tags for s in part]) for part in parts]


def test_it_stands_in_for_sklearn_crfsuite(data):
    train, (X, y) = data
    ours, theirs = CRF().fit(*train), sklearn_crfsuite.CRF(c2=0.1, max_iterations=50).fit(*train)
    assert nerclust.entity_f1(ours, X, y) > nerclust.entity_f1(theirs, X, y) - 0.03 > 0.4
    assert ours.score(X, y) == np.mean(np.concatenate(ours.predict(X)) == np.concatenate(y))
    assert sorted(ours.classes_) == sorted(theirs.classes_)
    assert {"before:lower:in", "ends:urg", "title", "length"} < {*ours.attributes_}
    assert {*ours.attributes_} <= {*theirs.attributes_}
    assert ours.state_features_["before:lower:in", "B-LOC"] > 0
    assert ours.transition_features_["B-PER", "I-PER"] > 0
    assert ("O", "I-PER") not in ours.transition_features_
    for row in ours.predict_marginals_single(X[0]):
        assert (list(row), sum(row.values())) == (ours.classes_, pytest.approx(1))


def test_it_clones_pickles_and_is_searched(data):
    train, (X, _) = data
    crf = CRF(epochs=3, seed=5).fit(*train)
    expected = crf.predict_marginals(X)
    assert b"learners" not in pickle.dumps(crf)
    assert pickle.loads(pickle.dumps(crf)).predict_marginals(X) == expected
    assert clone(crf).fit(*train).predict_marginals(X) == expected
    search = GridSearchCV(crf, {"rate": [0, 0.15]}, scoring=nerclust.entity_f1, cv=2)
    assert search.fit(*train).best_params_ == {"rate": 0.15}


def test_large_numbers_and_tags_of_any_scheme_are_learned():
    values = np.random.default_rng(0).normal(0, 1e4, (200, 5))
    X = [[{"x": value} for value in row] for row in values.tolist()]
    y = np.where(values > 0, "I-UP", "down").tolist()
    crf = CRF().fit([*X, []], [*y, []])
    assert crf.score(X, y) > 0.9
    assert crf.predict([[], [["unseen"]]])[0] == crf.predict([]) == []


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[{"a": 1}]], [["O", "O"]], "a tag for each token"),
        ([[{"a": 1}]] * 2, [["O"]], "a tag for each token"),
        ([], [], "not be empty"),
        ([["Ulm"]], [["O"]], "a dict or a list of strings"),
        ([[{"a": None}]], [["O"]], "a dict or a list of strings"),
        ([[{"a": float("nan")}]], [["O"]], "NaN"),
    ],
)
def test_bad_input_is_refused(X, y, message):
    with pytest.raises(UsageError, match=message):
        CRF().fit(X, y)


def test_it_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        CRF().predict([[{"a": 1}]])


def test_it_takes_what_sklearn_crfsuite_takes_and_is_cross_validated(data):
    (X, y), _ = data
    crf = CRF(epochs=2).fit(map(ItemSequence, X), iter(y))
    expected = CRF(epochs=2).fit(X, y).predict(X[:3])
    assert crf.predict(iter(tokens) for tokens in X[:3]) == expected
    assert list(map(len, cross_val_predict(crf, X, y, cv=2))) == list(map(len, y))
