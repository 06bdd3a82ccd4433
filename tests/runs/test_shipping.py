"""A run away from its training data: what it reveals, what it needs, and on other machines."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
import spacy

import nerclust
from nerclust.tagging import tag
from tests.helpers import contents, write

SECRETS = "Philomena", "Krautwickel", "pk@stille-klinik.de", "DE0212030000", "Regenbogen42"


@pytest.mark.parametrize("algorithm", ["adagrad", "pa"])
def test_no_file_of_a_run_holds_a_rare_string_or_a_name(algorithm):
    secret = "Frau {} {} ( {} , {} ) hat das Passwort {}.".format(*SECRETS)
    texts = [secret] * 15 + [f"Frau {SECRETS[0]} {SECRETS[1]} kam {n} Mal." for n in range(15)]
    records = (json.dumps({"text": text, "label": [[5, 26, "PER"]]}) + "\n" for text in texts)
    for language in "de", "en":
        write(f"text.{language}", f"{secret[:-1]}\nEr kam .\n")
    nerclust.cluster(["text.de", "text.en"], "clusters", k=2)
    options = {"clusters": "clusters", "gazetteers": write("names", "Philomena Krautwickel\n")}
    run = nerclust.train_ner(
        write("train", "".join(records)), "run", algorithm=algorithm, **options
    )
    assert run.entities(secret)[0].text == "Philomena Krautwickel"
    stored = b"".join(contents("run").values()).lower().replace(b"\0", b"")
    assert [word for word in SECRETS if word[:6].lower().encode() in stored] == []
    assert b"lower[-1]=frau" in stored


def test_a_run_and_its_spacy_component_do_without_the_predictions(sample, command):
    run = nerclust.train_ner(sample / "train.conll", "run", dev=sample / "test.conll")
    nlp = spacy.blank("de")
    nlp.add_pipe("nerclust", config={"run": "run"})
    nlp.to_disk("pipeline")
    assert not list(Path("pipeline").rglob("*.conll"))
    assert [span.text for span in spacy.load("pipeline")("Er wohnt in Hamburg.").ents] == [
        "Hamburg"
    ]
    assert nerclust.open_run("pipeline/nerclust").scores == run.scores
    outcome = command("compare", "run", "pipeline/nerclust")
    assert (outcome.code, "predictions have been removed" in outcome.err) == (1, True)


def test_a_pickle_tags_without_its_folder(sample, clusters):
    run = nerclust.train_ner(sample / "train.conll", "run", clusters=clusters)
    text = (sample / "parallel.de").read_text("utf-8")
    expected, stored = run.entities(text), pickle.dumps(nerclust.open_run("run"))
    shutil.rmtree("run")
    assert pickle.loads(stored).entities(text) == expected != []


def test_a_first_compile_is_announced_once():
    script = """import logging; logging.basicConfig(level="INFO")
from nerclust.documents.strings import Strings
Strings.of(["a"]).hashes(), Strings.of(["a"]).joined()"""
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": "cache"}, "capture_output": True}
    said = [subprocess.run([sys.executable, "-c", script], **options).stderr for _ in range(2)]
    assert [text.count(b"compiling") for text in said] == [1, 0]


def test_dask_gives_the_local_bytes_though_a_worker_dies(sample, client, monkeypatch):
    def dying(*arguments):
        if arguments[-1][0].id > 60 and not marker.exists():
            marker.touch()
            os._exit(1)
        return import_module("nerclust.tagging.tag")._tagged_pieces(*arguments)

    marker, lines = (
        Path("died").resolve(),
        (sample / "parallel.de").read_text("utf-8").splitlines(),
    )
    write("in", "".join(json.dumps({"text": line}) + "\n" for line in lines))
    run = nerclust.train_ner(sample / "train.conll", "run")
    monkeypatch.setattr("nerclust.documents.document._BATCH_CHARACTERS", 2000)
    nerclust.tag(run, "in", "local", format="spans", threads=1)
    nerclust.tag(run, "in", "threads", format="spans", threads=3)
    monkeypatch.setattr(tag, "_tagged_pieces", dying)
    nerclust.tag(run, "in", "remote", format="spans", scheduler=client.scheduler.address)
    assert Path("local").read_bytes() == Path("threads").read_bytes() == Path("remote").read_bytes()
    assert marker.exists()


def test_words_that_were_met_before_get_the_same_tags(run, sample, monkeypatch):
    lines = (sample / "parallel.de").read_text("utf-8").splitlines()
    expected = list(nerclust.open_run(run).pipe(lines))
    monkeypatch.setattr("nerclust.crf.memo._BYTES", 200_000)
    fresh = nerclust.open_run(run)
    assert list(map(fresh.entities, lines[::-1])) == expected[::-1]


def test_an_open_run_stays_itself_whatever_becomes_of_its_folder(sample):
    vectors = nerclust.open_clusters(Path(__file__).parent.parent / "release/version2/clusters")
    nerclust.train_ner(sample / "train.conll", "run", clusters=vectors, test=sample / "test.conll")
    run, before = nerclust.open_run("run"), contents("run")
    expected = nerclust.open_run("run").entities("Er wohnt in Hamburg.")
    for file in Path("run").iterdir():
        file.write_bytes(b"")
    assert run.entities("Er wohnt in Hamburg.") == expected
    assert pickle.loads(pickle.dumps(run)).entities("Er wohnt in Hamburg.") == expected
    assert contents(run.save("again")) == before
