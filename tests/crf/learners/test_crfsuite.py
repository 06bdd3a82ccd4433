from pathlib import Path

import numpy as np
import pycrfsuite
import pytest

import nerclust
from nerclust.crf.learners import crfsuite
from nerclust.crf.learners.chain import keys_of
from nerclust.crf.learners.crfsuite_internals import unpacked
from nerclust.crf.learners.learner import Marginals
from nerclust.features.matrix import feature_ids
from nerclust.features.spelling import Spelling
from tests.helpers import contents, encoded


@pytest.fixture
def run(sample):
    return nerclust.train_ner(sample / "test.conll", "run", algorithm="pa")


def test_a_model_does_not_depend_on_what_its_process_trained_before(run, sample):
    nerclust.train_ner(sample / "test.conll", "again", algorithm="pa")
    assert contents("again") == contents(run)


@pytest.mark.parametrize("algorithm", ["pa", "ap", "l2sgd", "lbfgs"])
def test_our_kernels_give_crfsuites_own_tags_and_every_marginal(sample, algorithm, monkeypatch):
    files = []
    monkeypatch.setattr(crfsuite, "unpacked", lambda file: files.append(file) or unpacked(file))
    monkeypatch.setattr(crfsuite, "_WEIGHT_SCALES", {})
    tagger = nerclust.train_ner(sample / "test.conll", "run", algorithm=algorithm).model
    sentences = [sentence.tokens for sentence in nerclust.read_labelled(sample / "train.conll")]
    matrix = encoded(tagger.frontend.groups, sentences, tagger.cascade.layers[0].feature_keys)
    path, marginals = tagger.cascade.layers[0].decode(matrix, Marginals.ALL)
    theirs, names, tags, expected = pycrfsuite.Tagger(), unpacked(files[0])[0], [], []
    theirs.open_inmemory(files[0])
    for number in range(matrix.sentence_count):
        sentence = [[names[id] for id in token] for token in feature_ids(matrix, number)]
        tags += theirs.tag(sentence)
        for at in range(len(sentence)):
            expected.append(
                [theirs.marginal(label, at) for label in tagger.cascade.layers[0].labels]
            )
    assert [tagger.cascade.layers[0].labels[label] for label in path] == tags
    assert marginals == pytest.approx(np.array(expected), abs=1e-4)


def test_huge_weights_do_not_make_a_toss_up_certain():
    trainer = pycrfsuite.Trainer(verbose=False)
    for tag in "B-A", "B-B":
        trainer.append([["bias"]], [tag])
    trainer.append([["other"]], ["O"])
    trainer.train("model")
    names, labels, states, transitions = unpacked(Path("model").read_bytes())
    model = crfsuite.CrfsuiteModel(keys_of(names), labels, 1e5 * states, 1e5 * transitions)
    features = encoded([Spelling()], [["x"]], model.feature_keys)
    assert model.decode(features, Marginals.ALL).marginals[0] == pytest.approx(
        [0.5, 0.5, 0], abs=1e-6
    )
