"""Each command that takes `--encoder`, or a run or clusters that have one."""

import copy
import pickle
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import nerclust
from nerclust.runs.folder import RUNS
from nerclust.transformer.transformer import Transformer
from tests.helpers import contents, token_lists

pytestmark = pytest.mark.usefixtures("sample_here")


@pytest.fixture
def encoded(monkeypatch):
    """How often each sentence has gone through the network."""
    counts, compute = Counter(), Transformer._computed

    def counting(self, sentences):
        counts.update(sentences)
        return compute(self, sentences)

    monkeypatch.setattr(Transformer, "_computed", counting)
    return counts


def test_a_sentence_is_encoded_once_and_the_stored_run_tags_alike(model, encoded):
    options = {"encoder": model, "test": "test.conll", "folds": 2, "seeds": 2}
    run = nerclust.train_ner("train.conll", "run", threads=2, **options)
    assert set(encoded.values()) == {1}
    assert nerclust.evaluate("run", "test.conll").f1 == run.scores["test"][0].f1 > 50
    text = "Er wohnt in Hamburg."
    assert pickle.loads(pickle.dumps(run)).entities(text) == run.entities(text) != []
    nerclust.train_ner("train.conll", "again", threads=1, cache="cache", **options)
    assert contents("again") == contents("run")
    encoded.clear()
    nerclust.train_ner("test.conll", "adapted", init=run, cache="cache")
    assert not encoded


def test_other_weights_are_refused_and_a_moved_model_is_found(model, command, monkeypatch):
    shutil.copytree(model, "model")
    nerclust.train_ner("test.conll", "run", encoder="model")
    with Path("model/model.safetensors").open("ab") as file:
        file.write(b" ")
    assert "weights are not those" in command("tag", "run", "text.de").err
    monkeypatch.setenv("NERCLUST_ENCODER", str(model))
    assert "B-LOC" in command("tag", "run", "text.de").out


def test_no_stored_file_holds_the_encoders_path(model):
    clusters = nerclust.cluster("text.de", "clusters", encoder=model, k=8)
    run = nerclust.train_ner("test.conll", "run", encoder=model, clusters="clusters")
    nerclust.train_ner("test.conll", "adapted", init="run")
    nerclust.transfer("test.conll", "carried", encoder=model)
    files = [
        file for name in ("clusters", "run", "adapted", "carried") for file in Path(name).iterdir()
    ]
    stored = [*map(Path.read_bytes, files), pickle.dumps((run, nerclust.ClusterFeatures(clusters)))]
    assert not any(str(model.parent).encode() in content for content in stored)


def test_an_older_run_keeps_its_tags_and_passes_on_no_path(model, monkeypatch):
    shutil.copytree(model, "model")
    run = nerclust.train_ner("train.conll", "run", encoder="model")
    meta = copy.deepcopy(run.meta)
    (group,) = (group for group in meta["feature_groups"] if group["name"] == "states")
    group.update(version=1, model=str(Path("model").resolve()))
    del group["tokenizer"]
    RUNS.save("older", meta, run.files.items())
    monkeypatch.setenv("NERCLUST_DATA", "no-notes")
    text = Path("text.de").read_text("utf-8")[:2000]
    assert (
        nerclust.open_run("older").entities(text) == nerclust.open_run("run").entities(text) != []
    )
    nerclust.train_ner("test.conll", "adapted", init="older")
    assert str(Path.cwd()) not in Path("adapted/meta.json").read_text("utf-8")
    adapted = Path("adapted").resolve()
    monkeypatch.setenv("NERCLUST_DATA", str(Path("no-notes").resolve()))
    monkeypatch.chdir("run")
    assert nerclust.open_run(adapted).entities(text)


def test_another_process_finds_the_encoder_of_a_pickled_run(model):
    """A Dask worker gets the run in this way."""
    run = nerclust.train_ner("train.conll", encoder=model)
    script = (
        "import pickle, sys; "
        "print(pickle.load(sys.stdin.buffer).entities('Er wohnt in Hamburg.')[0].text)"
    )
    found = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(run))
    assert found.split() == [b"Hamburg"]


def test_a_student_needs_no_torch(model):
    teacher = nerclust.train_ner("train.conll", "teacher", encoder=model)
    nerclust.distil(teacher, "text.de", "student")
    script = (
        "import sys; sys.modules['torch'] = None; import nerclust; "
        "print(nerclust.open_run('student').entities('Er wohnt in Hamburg.')[0].text)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "Hamburg\n"


def test_classes_of_states_depend_on_the_sentence_and_reach_every_format(model, command):
    for threads in 1, 2:
        made = command(
            "cluster", "text.de", "--encoder", model, "-o", threads, "--threads", threads
        )
        assert "de.states.npz" in made.out
    assert contents("1") == contents("2")
    sentences = [sentence.tokens for sentence in nerclust.read_labelled("test.conll")]
    features = nerclust.ClusterFeatures("1")
    tokens = [token for sentence in features.transform(sentences) for token in sentence]
    classes = [[token[f"state0.{n}"] for n in range(12)] for token in tokens]
    words = [word for sentence in sentences for word in sentence]
    assert len({tuple(own) for own, word in zip(classes, words, strict=True) if word == "in"}) > 1
    command("annotate", "1", "test.conll", "-o", "columns", "--template", "template")
    rows = list(filter(None, token_lists("columns")))
    assert [row[-13:-1] for row in rows] == classes
    assert f"%x[0,{len(rows[0]) - 2}]\nB" in Path("template").read_text()
    first = command("annotate", "1", "test.conll", "--format", "crfsuite").out.split("\n")[0]
    assert first.endswith(f"state0.11={classes[0][11]}")
    Path("plain").write_text(f"\n{' '.join(sentences[0])}\n")
    factors = command("annotate", "1", "plain", "--format", "moses").out.split()[0].split("|")
    assert factors[-12:] == classes[0]
    shutil.rmtree("1")
    assert pickle.loads(pickle.dumps(features)).transform(sentences[:1])[0][0] == tokens[0]


def test_transfer_needs_no_bitext_and_takes_one(model, command, encoded):
    """Both sides are German for the encoder, whose weights know no second language."""
    flags = "--encoder", model, "--dev", "test.conll"
    assert command("transfer", "train.conll", *flags, "-o", "direct").code == 0
    assert nerclust.evaluate("direct", "test.conll").f1 > 10
    english = "She lives in Hamburg."
    both = nerclust.transfer("train.conll", "both", encoder=model, bitext=["text.en", "text.de"])
    assert both.entities(english)[0].text == "Hamburg"
    assert not any("the" in sentence for sentence in encoded)
    text = nerclust.transfer("train.conll", "text", encoder=model, mono="text.de")
    assert nerclust.evaluate(text, "test.conll").f1 > 10
    assert (text.meta["language"], "projection" in text.meta) == ("de", False)
    taught = nerclust.transfer("test.conll", "taught", encoder=model, train="train.conll")
    assert nerclust.evaluate(taught, "train.conll").f1 > 90
    assert "--bitext" in command("transfer", "train.conll", "-o", "neither").err
