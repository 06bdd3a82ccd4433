import copy
import pickle
import subprocess
import sys

import pycrfsuite
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn_crfsuite import CRF

import nerclust

SENTENCES = [["in", "Köln"], []]


def test_augment_adds_to_dicts_and_lists_and_leaves_the_originals(clusters):
    features = nerclust.ClusterFeatures(clusters)
    (ours, _), mine = features.transform(SENTENCES), [[{"n": 1.0}, ["bias"]], []]
    original = copy.deepcopy(mine)
    (as_dict, as_list), empty = features.augment(SENTENCES, mine)
    assert (mine, empty) == (original, [])
    assert as_dict == ours[0] | {"n": 1.0}
    assert as_list == ["bias", *(f"{key}={value}" for key, value in ours[1].items())]
    assert len(pycrfsuite.ItemSequence([as_dict, as_list])) == 2


def test_changing_the_features_of_one_token_changes_no_others(clusters):
    features = nerclust.ClusterFeatures(clusters)
    first = features.transform(SENTENCES)
    expected = copy.deepcopy(first)
    for token in first[0]:
        token.clear()
    assert features.transform(SENTENCES) == expected


@pytest.mark.parametrize("mine", [[[{}, {}]], [[{}], []], [["in", "Köln"], []]])
def test_augment_refuses_features_of_another_shape(clusters, mine):
    with pytest.raises(nerclust.UsageError):
        nerclust.ClusterFeatures(clusters).augment(SENTENCES, mine)


def test_a_grid_search_chooses_clusters_by_entity_f1(clusters, sample):
    train = nerclust.read_labelled(sample / "test.conll")
    tokens, tags = [each.tokens for each in train], [each.tags for each in train]
    pipeline = make_pipeline(nerclust.ClusterFeatures(clusters), CRF("ap", max_iterations=5))
    grid = {"clusterfeatures__language": ["en", "de"]}
    search = GridSearchCV(pipeline, grid, scoring=nerclust.entity_f1, cv=2).fit(tokens, tags)
    assert search.best_params_ == {"clusterfeatures__language": "de"}


def test_the_scorer_counts_entities_even_in_equally_long_sentences():
    features = [[{"w": "a"}, {"w": "b"}], [{"w": "c"}, {"w": "c"}]]
    crf = CRF("ap").fit(features, [["B-X", "L-X"], ["O", "O"]])
    assert nerclust.entity_f1(crf, features, [["I-X", "I-X"], ["O", "I-X"]]) == pytest.approx(2 / 3)


def test_cluster_features_clone_and_pickle(clusters):
    features, sentences = nerclust.ClusterFeatures(clusters.path), [["the", "der"], []]
    german = features.fit_transform(sentences)
    assert clone(features).transform(sentences) == german
    assert pickle.loads(pickle.dumps(features)).transform(sentences) == german
    assert features.set_params(language="en").transform(sentences) != german
    with pytest.raises(nerclust.UsageError, match="list of tokens"):
        features.transform(["der Hund"])


@pytest.mark.parametrize(
    "use",
    [
        "nerclust.ClusterFeatures(sys.argv[1]).transform([['Ulm']])",
        "nerclust.open_run(sys.argv[2]).scores",
        "import nerclust.cli; nerclust.cli.app(['train-ner', '--help'], standalone_mode=False)",
    ],
)
def test_features_scores_and_help_load_no_numba(clusters, run, use):
    script = f"import nerclust, sys; {use}; print('numba' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script, clusters, run], text=True)
    assert printed.endswith("False\n")
