import math
from pathlib import Path

import pycrfsuite
import pytest

import nerclust
from nerclust.features.encoder import Encoder
from nerclust.features.spelling import Spelling
from nerclust.features.vocabulary import FeatureVocabulary
from nerclust.tagging.learners.crfsuite import CrfsuiteModel
from nerclust.tagging.learners.crfsuite_internals import scaled
from nerclust.tagging.run_folder import load_tagger
from tests.helpers import contents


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


def marginals(run, sentences, scale):
    tagger = load_tagger(run)
    model = CrfsuiteModel(scaled((run.path / "model.crfsuite").read_bytes(), scale))
    tags, found = model.decode(tagger.encoder.encode(sentences, FeatureVocabulary()), True)
    return [each for tag, each in zip(tags, found, strict=True) if tag != "O"]


def test_marginals_in_log_space_equal_crfsuites(run, sample, monkeypatch):
    sentences = [each.tokens for each in nerclust.read_labelled(sample / "train.conll")[:20]]
    expected = marginals(run, sentences, 1)
    monkeypatch.setattr(CrfsuiteModel, "_marginals", CrfsuiteModel._log_space_marginals)
    assert marginals(run, sentences, 1) == pytest.approx(expected, abs=1e-4)
    assert min(expected) < 0.9


def test_an_overflow_does_not_make_a_toss_up_certain():
    trainer = pycrfsuite.Trainer(verbose=False)
    for tag in "B-A", "B-B":
        trainer.append([["bias"]], [tag])
    trainer.append([["other"]], ["O"])
    trainer.train("model")
    model = CrfsuiteModel(scaled(Path("model").read_bytes(), 1e5))
    features = Encoder([Spelling()]).encode([["x"]], FeatureVocabulary())
    assert model.decode(features, True).marginals == [pytest.approx(0.5)]
    assert math.isnan(model._crf.marginal("B-A", 0))
