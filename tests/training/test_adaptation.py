"""`--init` and `--curve`."""

import json
import shutil
from itertools import chain
from pathlib import Path

import numpy as np
import pytest

import nerclust
from nerclust.crf.learners import adapted
from tests.helpers import contents, write_lines

pytestmark = pytest.mark.usefixtures("sample_here")


def test_a_new_type_is_learned_and_the_old_ones_stay(clusters):
    old = nerclust.train_ner("train.conll", "old", clusters=clusters, types=["PER", "LOC"])
    before = nerclust.evaluate(old, "test.conll").types
    new = nerclust.train_ner("train.conll", "new", init=old, types=["ORG"], dev="test.conll")
    shutil.rmtree("old")
    after = nerclust.evaluate("new", "test.conll").types
    assert after["ORG"].f1 > 50
    assert all(after[type].f1 > before[type].f1 - 5 > 50 for type in ("PER", "LOC"))
    assert list(new.scores["dev"][0].types) == ["ORG"]
    assert new.meta["options"]["clusters"] == [clusters.path.name]
    assert json.loads(Path("new/features.json").read_bytes())["examples"]  # of the clusters


def test_three_sentences_teach_their_name_and_spoil_little(run):
    texts = "Er mag blubb sehr", "Heute kommt blubb nicht", "Wir fragen blubb danach"
    sentences, tags = [text.split() for text in texts], ["O", "O", "B-PER", "O"]
    rows = ([*map("\t".join, zip(tokens, tags, strict=True)), ""] for tokens in sentences)
    write_lines("three.conll", chain.from_iterable(rows))
    new = nerclust.train_ner("three.conll", "new", init=run)
    assert new.tag(sentences) == [tags] * 3
    assert tags not in run.tag(sentences)
    assert nerclust.evaluate(new, "test.conll").f1 > run.scores["test"][0].f1 - 5


def test_adapting_in_place_again_and_again_stays_bounded(run, monkeypatch):
    monkeypatch.setattr(adapted, "_MOST_FEATURES", 0)
    shutil.copytree(run.path, "run")
    size = len(run.model.cascade.features.keys)
    for _ in range(3):
        new = nerclust.train_ner("test.conll", "run", init="run")
        assert len(new.model.cascade.features.keys) <= size
        assert new.meta["files"].keys() <= run.meta["files"].keys()
    assert np.abs(new.model.cascade.layers[0].states).max() < 20
    assert nerclust.evaluate(new, "test.conll").f1 > 95


def test_a_run_from_crfsuite_can_be_adapted_and_threads_change_nothing():
    old = nerclust.train_ner("train.conll", "old", algorithm="pa")
    for threads in 1, 2:
        nerclust.train_ner("test.conll", f"new{threads}", init=old, seeds=2, threads=threads)
    assert contents("new1") == contents("new2")
    assert nerclust.evaluate("new1", "test.conll").f1 > nerclust.evaluate(old, "test.conll").f1


@pytest.mark.parametrize(
    "flags", [("--clusters", "other"), ("--language", "fr"), ("--algorithm", "pa")]
)
def test_other_features_are_refused(command, run, flags):
    outcome = command("train-ner", "train.conll", "-o", "new", "--init", run.path, *flags)
    assert (outcome.code, flags[0] in outcome.err) == (2, True)


@pytest.mark.parametrize("scored_on", [("--dev", "test.conll"), ("--folds", 2)])
def test_the_curve_rises_to_the_runs_own_score(command, scored_on):
    outcome = command("train-ner", "train.conll", "-o", "run", "--curve", "--seeds", 1, *scored_on)
    run = nerclust.open_run("run")
    points, total = run.meta["curve"], run.meta["inputs"]["train"]["sentences"]
    assert [point["sentences"] for point in points] == [total >> n for n in (4, 3, 2, 1, 0)]
    assert points[0]["f1"] + 10 < points[-1]["f1"] == pytest.approx(run.scores["dev"][0].f1)
    assert f"{points[1]['f1'] - points[0]['f1']:+.2f}" in outcome.out
    assert Path("run/curve.png").read_bytes().startswith(b"\x89PNG")
    assert "--dev or --folds" in command("train-ner", "train.conll", "-o", "run", "--curve").err
