from pathlib import Path

import numpy as np
import pycrfsuite
import pytest

import nerclust
from nerclust.features.encoder import Encoder
from nerclust.features.matrix import named_features
from nerclust.features.spelling import Spelling
from nerclust.features.vocabulary import FeatureVocabulary
from nerclust.tagging.learners.crfsuite import CrfsuiteModel
from nerclust.tagging.learners.crfsuite_internals import scaled
from tests.helpers import batch_of, contents


@pytest.fixture
def run(sample):
    return nerclust.train_ner(sample / "test.conll", "run", algorithm="pa")


def test_scaling_reaches_every_weight(run):
    def weights(model):
        tagger = pycrfsuite.Tagger()
        tagger.open_inmemory(model)
        return tagger.info().transitions, tagger.info().state_features

    model = (run.path / "model.crfsuite").read_bytes()
    for before, after in zip(weights(model), weights(scaled(model, 4)), strict=True):
        assert after == pytest.approx({key: 4 * each for key, each in before.items()}, abs=1e-5)


def test_a_model_does_not_depend_on_what_its_process_trained_before(run, sample):
    nerclust.train_ner(sample / "test.conll", "again", algorithm="pa")
    assert contents("again") == contents(run)


@pytest.mark.parametrize("algorithm", ["pa", "ap", "l2sgd", "lbfgs"])
def test_our_kernels_give_crfsuites_own_tags_and_every_marginal(sample, algorithm):
    tagger = nerclust.train_ner(sample / "test.conll", "run", algorithm=algorithm).tagger
    batch = batch_of(
        [sentence.tokens for sentence in nerclust.read_labelled(sample / "train.conll")]
    )
    matrix = tagger.encoder.encode(batch, FeatureVocabulary(tagger.model.feature_names))
    path, marginals = tagger.model.decode(matrix, marginals=True)
    crfsuite, tags, expected = pycrfsuite.Tagger(), [], []
    crfsuite.open("run/model.crfsuite")
    for sentence in named_features(matrix, range(matrix.sentence_count)):
        tags += crfsuite.tag(sentence)
        for at in range(len(sentence)):
            expected.append([crfsuite.marginal(label, at) for label in tagger.model.labels])
    assert [tagger.model.labels[label] for label in path] == tags
    assert marginals == pytest.approx(np.array(expected), abs=1e-4)


def test_huge_weights_do_not_make_a_toss_up_certain():
    trainer = pycrfsuite.Trainer(verbose=False)
    for tag in "B-A", "B-B":
        trainer.append([["bias"]], [tag])
    trainer.append([["other"]], ["O"])
    trainer.train("model")
    model = CrfsuiteModel(scaled(Path("model").read_bytes(), 1e5))
    features = Encoder([Spelling()]).encode(
        batch_of([["x"]]), FeatureVocabulary(model.feature_names)
    )
    assert model.decode(features, True).marginals[0] == pytest.approx([0.5, 0.5, 0], abs=1e-6)
