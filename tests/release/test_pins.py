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
from tests.helpers import feature_names
from tests.release import surface

PINS = Path(__file__).parent / "pins"
SURFACE = json.loads((PINS / "surface.json").read_bytes())
# Where the surface is meant to differ from the release's. Every call that worked still works.
CHANGED = {
    ("nerclust train-ner", "--algorithm"): {"default": "'adagrad'"},
    ("nerclust.train_ner", "algorithm"): {"default": "'adagrad'"},
    ("nerclust train-ner", "argument 1"): {"repeats": True},
    ("nerclust tag", "argument 2"): {"repeats": True, "default": "None"},
    ("nerclust tag", "--language"): {"default": "None"},
    ("nerclust.Run.entities", "2: language"): {"default": "None"},
}


@pytest.fixture(autouse=True)
def _beside_the_pins(tmp_path):
    shutil.copytree(PINS, tmp_path, dirs_exist_ok=True)


def unzipped(name):
    return gzip.decompress((PINS / f"{name}.gz").read_bytes())


def test_every_feature_string_and_its_place():
    pinned = json.loads(unzipped("features.json"))
    lookups = read_lookups(["clusters", "paths"], None, "utf-8")
    groups = default_groups(lookups, [read_gazetteer("names.tsv", "utf-8")])
    assert feature_names(groups, pinned["sentences"]) == pinned["train-ner"]


def test_the_transformers_dicts_and_their_order():
    pinned = json.loads(unzipped("features.json"))
    found = nerclust.ClusterFeatures(["clusters", "paths"]).transform(pinned["sentences"])
    assert json.dumps(found) == json.dumps(pinned["transform"])


@pytest.mark.parametrize(("name", "flags"), [("unseen", []), ("raw", ["--tokenize"])])
def test_a_stored_run_gives_its_tags_and_confidences(command, name, flags):
    outcome = command("tag", "run", f"{name}.de", "--format", "jsonl", *flags)
    assert outcome.out == unzipped(f"{name}.jsonl").decode()


@pytest.mark.parametrize("algorithm", ["pa", "ap", "l2sgd", "lbfgs"])
def test_crfsuites_algorithms_train_the_same_taggers(sample, algorithm):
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


def test_pickles_of_the_other_public_classes_load():
    *values, scorer, error = pickle.loads(unzipped("values.pickle"))
    names = "Sentence", "Entity", "Run", "Scores", "Comparison", "LinkScores", "Results"
    assert list(map(type, values)) == [getattr(nerclust, name) for name in names]
    assert (scorer, type(error)) == (nerclust.entity_f1, nerclust.DataError)
    assert values[2].entities("Er wohnt in Hamburg.") == [values[1]]


@pytest.mark.parametrize(
    ("kind", "describe"), [("commands", surface.commands), ("python", surface.python_names)]
)
def test_every_flag_and_argument_stays_and_new_ones_are_optional(kind, describe):
    today = describe()
    for name, pinned in SURFACE[kind].items():
        expected = {key: each | CHANGED.get((name, key), {}) for key, each in pinned.items()}
        assert {key: today[name].get(key) for key in pinned} == expected, name
        assert not [
            key for key, new in today[name].items() if new["required"] and key not in pinned
        ]


def test_every_json_key_stays(command, sample):
    today = surface.json_keys(lambda *words: command(*words).out, sample)
    missing = {name: set(keys) - set(today[name]) for name, keys in SURFACE["json"].items()}
    assert missing == {name: set() for name in missing}


def test_a_stored_run_splits_emoji_sequences_as_it_did(command):
    Path("in").write_text("Hi 👍🏽", "utf-8")
    assert command("tag", "run", "in", "--tokenize").out.split()[::2] == ["Hi", "👍", "🏽"]
