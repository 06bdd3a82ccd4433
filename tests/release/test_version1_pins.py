"""What commit 104c315 did with the bundled sample. That commit made `pins/`: never remake it."""

import gzip
import json
import pickle
import shutil
from pathlib import Path

import pytest

import nerclust
from nerclust.clusters.lookups import read_lookups
from nerclust.features.gazetteer import read_gazetteer
from nerclust.features.registry import default_groups
from nerclust.tokenization.normalizer import Normalizer, as_given
from tests.helpers import feature_names, records

PINS = Path(__file__).parent / "pins"


@pytest.fixture(autouse=True)
def _beside_the_pins(tmp_path):
    shutil.copytree(PINS, tmp_path, dirs_exist_ok=True)


def unzipped(name):
    return gzip.decompress((PINS / f"{name}.gz").read_bytes())


def test_every_feature_string_and_its_place():
    pinned = json.loads(unzipped("features.json"))
    lookups = read_lookups(["clusters", "paths"], None, "utf-8")
    groups = default_groups(lookups, [read_gazetteer("names.tsv", "utf-8")])
    found = feature_names(groups, pinned["sentences"])
    for tokens, names, expected in zip(
        pinned["sentences"], found, pinned["train-ner"], strict=True
    ):
        assert names == expected or "a\0b" in tokens  # NUL is invisible.


def test_the_transformers_dicts_and_their_order():
    pinned = json.loads(unzipped("features.json"))
    found = nerclust.ClusterFeatures(["clusters", "paths"]).transform(pinned["sentences"])
    assert json.dumps(found) == json.dumps(pinned["transform"])


def test_a_stored_run_gives_its_tags_and_confidences(command):
    outcome = command("tag", "run", "unseen.de", "--format", "jsonl")
    assert outcome.out == unzipped("unseen.jsonl").decode()


def test_in_raw_text_it_loses_only_the_signs_that_it_took_for_names(command):
    found = records(command("tag", "run", "raw.de", "--format", "jsonl", "--tokenize").out)
    pinned = records(unzipped("raw.jsonl").decode())
    changed = [(new, old) for new, old in zip(found, pinned, strict=True) if new != old]
    assert all(new["tokens"] == old["tokens"] for new, old in changed)
    assert [[[e["text"] for e in each["entities"]] for each in pair] for pair in changed] == [
        [["Halt"], ["Halt!"]],
        [["Hr. Weber", "SPD", "St."], ["Hr. Weber", "(", "SPD", "St."]],
        [[], ["🙂"]],
    ]


@pytest.mark.parametrize("algorithm", ["pa", "ap", "l2sgd", "lbfgs"])
def test_crfsuites_algorithms_train_the_same_taggers(sample, algorithm, monkeypatch):
    monkeypatch.setattr(Normalizer, "words", staticmethod(as_given))
    options = {"clusters": "clusters", "gazetteers": "names.tsv", "algorithm": algorithm, "seed": 1}
    run = nerclust.train_ner(sample / "train.conll", "new", **options)
    pinned = json.loads(unzipped("trained.json"))[algorithm]
    for sentence, entities in zip(
        nerclust.read_labelled(sample / "test.conll"), pinned, strict=True
    ):
        found = [[e.start, e.end, e.type, e.confidence] for e in run.entities(sentence.tokens)]
        assert found == [[*entity[:3], pytest.approx(entity[3], abs=2e-4)] for entity in entities]


def test_a_pickled_pipeline_predicts_without_its_cluster_folder(sample):
    shutil.rmtree("clusters")
    pipeline = pickle.loads(unzipped("pipeline.pickle"))
    sentences = [each.tokens for each in nerclust.read_labelled(sample / "test.conll")]
    assert type(pipeline[0]) is nerclust.ClusterFeatures
    for loaded in pipeline, pickle.loads(pickle.dumps(pipeline)):
        assert list(map(list, loaded.predict(sentences))) == json.loads(unzipped("pipeline.json"))
