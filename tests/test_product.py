import json
import os
import pty
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import typer

import nerclust
from nerclust import translation
from nerclust.cli import app
from nerclust.crf.learners import registry as learners
from nerclust.crf.learners.learner import Algorithm
from nerclust.features import registry as groups
from nerclust.formats import registry as formats
from nerclust.formats.format import Format
from nerclust.formats.input_file import InputFile
from nerclust.formats.options import ReadOptions
from nerclust.taggers import kinds

ROOT = Path(__file__).parent.parent
PAGES = "docs/python.md", "docs/other-taggers.md", "README.md"


def test_the_demo_runs_the_chain_and_calls_itself_a_toy(command):
    outcome = command("demo", "-o", "demo")
    assert (outcome.code, outcome.err) == (0, "")
    assert "toy" in outcome.out
    assert outcome.out.count("McNemar  ") == 2
    assert outcome.out.count("Hamburg (LOC)") == 2
    assert "<html" in Path(outcome.out.splitlines()[-1].split()[1]).read_text("utf-8")
    runs = [nerclust.open_run(f"demo/{name}") for name in ("baseline", "monolingual", "bilingual")]
    groups = [[group["name"] for group in run.meta["feature_groups"]] for run in runs]
    used = [(names.count("clusters"), names.count("translations")) for names in groups]
    assert used == [(0, 0), (1, 0), (1, 1)]


def test_the_help_lists_every_command_once_under_a_job(command):
    jobs = command("--help").out.partition("Start here:")[2]
    listed = re.findall(r"^  ([a-z-]+)  ", jobs, re.MULTILINE)
    assert listed[:4] == ["demo", "cluster", "train-ner", "compare"]
    assert sorted(listed) == sorted(typer.main.get_command(app).commands)


def test_every_public_name_loads_and_is_documented():
    page = (ROOT / "docs/python.md").read_text("utf-8")
    for package in nerclust, translation:
        for name in package.__all__:
            assert callable(getattr(package, name))
            assert f"`{name}" in page


def test_progress_shows_on_a_terminal_and_users_text_is_no_markup():
    script = "from nerclust.io.progress import track; list(track([1], '[/red].de'))"
    screen, terminal = pty.openpty()
    arguments, environment = [sys.executable, "-c", script], os.environ | {"TERM": "xterm"}
    subprocess.run(arguments, stderr=terminal, env=environment, check=True)
    assert b"[/red].de" in os.read(screen, 10_000)
    assert subprocess.run(arguments, capture_output=True, check=True).stderr == b""


def test_the_tutorial_shows_what_each_command_prints(sample, command):
    """Another processor may round differently, so figures and their columns are left out."""

    def shape(text):
        return re.sub(r"[-+]?\d[\d.,e-]*|data:\w+", "0", text).split()

    shutil.copytree(sample, ".", dirs_exist_ok=True)
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", page, re.MULTILINE)
    assert len(steps) > 6
    for line, shown in steps:
        if line.startswith("nerclust "):
            outcome = command(*shlex.split(line)[1:])
            assert (outcome.code, shape(outcome.err + outcome.out)) == (0, shape(shown)), line
        else:
            assert subprocess.check_output(line, shell=True, text=True) == shown


def test_the_python_examples_run(sample_here, capsys):
    pages = "".join((ROOT / page).read_text("utf-8") for page in PAGES)
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", pages, re.DOTALL)), names)
    assert "B-LOC" in capsys.readouterr().out
    assert len(names["crf"].predict_single(names["features"][0])) == 4
    assert names["search"].best_score_ > 0.4


def test_the_way_from_a_dataframe_to_a_saved_run_works(capsys):
    page = (ROOT / "docs/dataframes.md").read_text("utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert capsys.readouterr().out.splitlines() == [
        "[100.0, 100.0, 100.0]",
        "100.0",
        "[('Lea Horn', 'PER'), ('Trier', 'LOC')]",
        "Kiel",
    ]
    assert list(Path().iterdir()) == [Path("people")]


def test_one_file_adds_a_kind_of_tagger(command, monkeypatch):
    page = (ROOT / "docs/development.md").read_text("utf-8")
    Path("capitals.py").write_text(
        re.search(r"kind of tagger.*?```python\n(.*?)```", page, re.S)[1]
    )
    monkeypatch.setattr(kinds, "__path__", [*kinds.__path__, str(Path.cwd())])
    Path("text").write_text("Die NATO tagt .\n")
    assert command("tag", "capitals:ORG", "text").out.split()[2:4] == ["NATO", "B-ORG"]
    assert command("redact", "capitals:ORG", "text", "-o", "-").out == "Die [ORG-1] tagt .\n"
    assert command("distil", "capitals:ORG", "text", "-o", "student").code == 0


def test_the_walk_from_raw_texts_to_a_tagger_runs(sample, command):
    """The sample's labels play the annotator. tests/serving has the last step."""
    Path("texts").mkdir()
    shutil.copy(sample / "parallel.de", "texts/one.txt")
    nerclust.convert(sample / "train.conll", "first.jsonl", format="doccano")
    page = (ROOT / "docs/labelling.md").read_text("utf-8").partition("nerclust serve")[0]
    for line in re.findall(r"^(?:cat|nerclust) .*", page, re.MULTILINE):
        if line.startswith("cat"):
            subprocess.run(line, shell=True, check=True)
        else:
            assert command(*shlex.split(line)[1:]).code == 0, line
        if Path("next.jsonl").exists():
            shutil.copy("next.jsonl", "second.jsonl")
    assert nerclust.open_run("run").meta["inputs"]["train"]["sentences"] >= 220 + 100


def test_the_walk_from_an_export_to_the_next_batch_runs(sample, command, capsys):
    nerclust.convert(sample / "train.conll", "labelled.jsonl", format="doccano")
    nerclust.convert(sample / "test.conll", "held-out.jsonl", format="doccano")
    text = "Es regnet.\r\nEr wohnt in Hamburg.\r\n"
    Path("inbox").mkdir()
    Path("inbox/letter.txt").write_bytes(text.encode())
    page = (ROOT / "docs/documents.md").read_text("utf-8")
    for line in re.findall(r"```sh\n(.*?)```", page, re.DOTALL)[0].splitlines():
        outcome = command(*shlex.split(line.removeprefix("nerclust ")))
        assert (outcome.code, outcome.err) == (0, "")
    assert "Missed" in Path("errors.html").read_text("utf-8")
    batch = json.loads(Path("next-batch.jsonl").read_bytes())
    assert batch == {"id": "letter.txt", "text": text, "label": [[24, 31, "LOC"]]}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert capsys.readouterr().out.endswith("Hamburg,)\n")


def test_the_examples_of_a_format_a_feature_group_and_a_learner_work(sample, monkeypatch):
    page, names = (ROOT / "docs/development.md").read_text("utf-8"), {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    slashes = Format(names["matches"], names["read"], names["write"])
    monkeypatch.setattr(formats, "FORMATS", {"slashes": slashes, **formats.FORMATS})
    monkeypatch.setattr(groups, "_GROUPS", (*groups._GROUPS, names["Digits"]))
    monkeypatch.setattr(groups, "Context", names["Digits"])
    monkeypatch.setitem(sys.modules, "example", SimpleNamespace(**names))
    monkeypatch.setitem(learners._LEARNERS, "vote", "example:Vote")
    monkeypatch.setitem(learners.ALGORITHMS, "vote", Algorithm("vote", "vote", {}, {}))
    documents = formats.read_file(InputFile(sample / "train.conll", ReadOptions()))
    Path("train").write_text("".join(map(slashes.write, documents)), "utf-8")
    assert nerclust.read_labelled("train") == nerclust.read_labelled(sample / "train.conll")
    run = nerclust.train_ner("train", "run", algorithm="vote")
    assert {"name": "digits", "version": 1} in run.meta["feature_groups"]
    assert [entity.type for entity in run.entities("Er wohnt in Hamburg.")] == ["LOC"]
