import re
import shutil
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest

import nerclust
from nerclust import Document
from nerclust.taggers.function import FunctionStep
from nerclust.teaching import own_clusters, rounds, teacher, text
from tests.helpers import contents, write, write_lines

pytestmark = pytest.mark.usefixtures("sample_here")

PLACES = re.compile("Hamburg|Berlin|Kassel|München|Köln")


class Places:
    """A teacher that keeps what it has read."""

    def __init__(self):
        self.read = []

    def __call__(self, texts):
        self.read += texts
        return [[(*match.span(), "GPE") for match in PLACES.finditer(one)] for one in texts]


def lines():
    return Path("text.de").read_text().splitlines()


def running_text():
    return re.sub(r" ([.,])", r"\1", " ".join(lines()))


@pytest.fixture
def clustered(monkeypatch):
    """The sentences that the student's clusters were learned from."""
    seen, cluster = [], own_clusters.cluster

    def watched(sentences, **options):
        sentences = list(sentences)
        seen.extend(one.text for one in sentences)
        return cluster(sentences, **options)

    monkeypatch.setattr(own_clusters, "cluster", watched)
    return seen


def test_the_student_learns_from_tags_alone_and_stands_beside_its_teacher(command, run):
    outcome = command("distil", run.path, "text.de", "-o", "student", "--test", "test.conll")
    student = nerclust.open_run("student")
    f1s = [run.scores["test"][0].f1, fmean(seed.f1 for seed in student.scores["test"])]
    assert f1s[1] > 40
    rows = [line.split()[:2] for line in outcome.out.splitlines()[-2:]]
    assert rows == [["teacher", f"{f1s[0]:.2f}"], ["student", f"{f1s[1]:.2f}"]]
    names = [
        sorted(group["name"] for group in own.meta["feature_groups"]) for own in (run, student)
    ]
    assert names[0] == names[1]


def test_labels_in_the_text_are_ignored_and_those_of_train_count(run):
    write_lines("odd.conll", ["Er\tO", "isst\tO", "Grünkohl\tB-FOOD", ""] * 20)
    plain = nerclust.distil(run, ["text.de", "odd.conll"], "plain")
    gold = nerclust.distil(run, ["text.de", "odd.conll"], "gold", train="odd.conll")
    assert "FOOD" not in plain.types
    assert gold.tag([["Er", "isst", "Grünkohl"]]) == [["O", "O", "B-FOOD"]]


@pytest.mark.parametrize(
    ("max_words", "blow"), [(None, KeyboardInterrupt), (2000, nerclust.NerclustError)]
)
def test_it_goes_on_after_a_kill_and_leaves_no_text(run, monkeypatch, max_words, blow):
    monkeypatch.setattr(teacher, "_BATCH_CHARACTERS", 5000)
    calls, tag = [], teacher._found

    def counted(*arguments):
        calls.append(None)
        if len(calls) == stop:
            raise blow("cut off")
        return tag(*arguments)

    monkeypatch.setattr(teacher, "_found", counted)
    stop = None
    nerclust.distil(run, "text.de", "whole", max_words=max_words, threads=1)
    steps, stop = len(calls), len(calls) + 3
    with pytest.raises(blow):
        nerclust.distil(run, "text.de", "resumed", max_words=max_words)
    assert b"Hamburg" not in b"".join(contents(".resumed.checkpoints").values())
    nerclust.distil(run, "text.de", "resumed", max_words=max_words, threads=2)
    assert len(calls) == 2 * steps + 1
    assert contents("resumed") == contents("whole")
    assert not Path(".resumed.checkpoints").exists()


def test_the_teacher_is_never_replaced(command, run):
    shutil.copytree(run.path, "teacher")
    assert command("distil", "teacher", "text.de", "-o", "teacher/").code == 2


@pytest.mark.parametrize("shape", ["lines", "one document", "no full stops"])
def test_the_teacher_reads_no_more_than_it_may_and_nothing_twice(shape, clustered):
    given = {
        "lines": ["text.de", "text.de"],
        "one document": [Document(running_text())],
        "no full stops": [Document(re.sub("[.?!]", "", running_text().lower()).title())],
    }
    places = Places()
    student = nerclust.distil(places, given[shape], max_words=1500)
    student.sides_text()
    assert 1200 < len(re.findall(r"\w+|[.,]", " ".join(places.read))) <= 1530  # with hyphens
    assert len(" ".join(places.read).split()) <= 1500
    assert len(set(places.read)) == len(places.read)
    assert student.types == ["GPE"]
    assert len(" ".join(clustered).split()) > 3000


def test_later_rounds_go_to_what_the_student_doubts(monkeypatch):
    def names_read():
        places = Places()
        nerclust.distil(places, pool, max_words=2000)
        return sum(bool(PLACES.search(one)) for one in places.read)

    words = [a + b + c for a in "bdfgklmn" for b in "aeiou" for c in ("ft", "st", "ch", "ng")]
    pool = [f"es ist {a} und {b} ." for a in words for b in words[:12]]
    pool += [f"in {name} ist {a} ." for a in words[:30] for name in PLACES.pattern.split("|")]
    pool = [Document.from_tokens(line.split()) for line in pool]
    by_doubt = names_read()
    monkeypatch.setattr(rounds, "_ROUNDS", 1)
    assert by_doubt > 2 * names_read() > 0


def test_a_budget_that_holds_the_text_changes_nothing_and_a_tiny_one_is_refused(run):
    whole, ample = (nerclust.distil(run, "text.de", max_words=n) for n in (None, 3560))
    assert whole.files["model.npz"] == ample.files["model.npz"]
    for words, cause in (0, "1 or more"), (1, "less than any sentence"):
        with pytest.raises(nerclust.UsageError, match=cause):
            nerclust.distil(run, "text.de", max_words=words)


def test_dask_workers_teach_the_same(run, client, monkeypatch):
    monkeypatch.setattr(teacher, "_BATCH_CHARACTERS", 1000)
    nerclust.distil(run, "text.de", "here", max_words=1000)
    monkeypatch.setattr(nerclust.Run, "apply", None)  # This process cannot teach now.
    nerclust.distil(run, "text.de", "there", max_words=1000, scheduler=client.scheduler.address)
    assert contents("here") == contents("there")


@pytest.mark.parametrize("max_words", [None, 3000])
def test_dev_and_test_are_cut_out_of_the_text_however_they_stand_there(
    max_words, clustered, caplog
):
    dev = write("dev.conll", "Zwetschgen O\n- O\nMus O\ngibt O\nes O\nin O\nKöln B-GPE\n")
    test = [Document("Quitten? Die reifen spät in Berlin.", [(28, 34, "GPE")])]
    hidden = " Es heißt: ZWETSCHGEN-Mus gibt  es\n\nin Köln, sagt er. "
    hidden += "Quitten?\nDie reifen spät in Berlin. "
    places, halves = Places(), running_text().partition(" Die Feuerwehr")
    given = [Document(halves[0] + hidden + "".join(halves[1:]))]
    nerclust.distil(places, given, dev=dev, test=test, max_words=max_words, seeds=1)
    for learned in places.read[:-2], clustered:
        assert not re.search("ZWETSCHGEN|Quitten|reifen spät|sagt er", " ".join(learned))
    assert "Die Feuerwehr holte" in " ".join(clustered)
    assert "2 that are in dev and 2 that are in test are left out" in caplog.text
    with pytest.raises(nerclust.DataError, match="no text to learn from outside dev"):
        nerclust.distil(places, dev, dev=dev)


def test_both_are_scored_on_the_chosen_types(command):
    write("names.tsv", "Hamburg\tGPE\nBerlin\tGPE\nStadtrat\tMISC\n")
    flags = "--dev", "test.conll", "--rename", "GPE=LOC", "--types", "LOC", "--seeds", 1
    outcome = command("distil", "rules:names.tsv", "text.de", "-o", "student", *flags)
    assert "--rename" not in outcome.err
    student, names = nerclust.open_run("student"), nerclust.open_tagger("rules:names.tsv")
    assert [*student.scores["dev"][0].types] == student.types == ["LOC"]
    scores = names.evaluate(
        nerclust.read_documents("test.conll"), rename={"GPE": "LOC"}, types="LOC"
    )
    assert student.meta["teacher"]["f1"]["dev"] == scores.f1 > 0


def groups_of(run):
    return [group["name"] for group in run.meta["feature_groups"]]


def test_only_a_student_without_clusters_learns_its_own(run, clusters, clustered, monkeypatch):
    nerclust.distil(run, "text.de")
    nerclust.distil(Places(), "text.de", clusters=clusters)
    assert not clustered
    plain = nerclust.train_ner("train.conll")
    monkeypatch.setattr(text, "MOST_TOKENS", 500)
    student = nerclust.distil(plain, "text.de", "student")
    assert "clusters" in {*groups_of(student)} - {*groups_of(plain)}
    assert student.meta["inputs"]["text"]["sentences"] < 100
    assert clustered == lines()
    assert b"Rohrbruchs" not in b"".join(contents("student").values())


@pytest.mark.parametrize("given", ["Hamburg", "In Hamburg regnet es.", "我 在 Hamburg 工作"])
def test_a_few_words_are_enough_for_clusters(given):
    assert nerclust.distil(Places(), [Document(given)]).types == ["GPE"]


def test_raw_lines_are_split_by_the_rules_of_their_language(clustered):
    raw = ["Köln's mayor didn't go to the fair, and that is it.", "It's in the north of Berlin."]
    student = nerclust.distil(Places(), write_lines("raw", raw))
    assert student.model.tokenizer.language == "en"
    assert clustered[0].startswith("Köln 's mayor")


def test_the_teachers_vectors_are_taken_unless_the_clusters_have_some(clusters, monkeypatch):
    words = sorted({*" ".join(lines()).split()})
    rows = np.random.default_rng(0).normal(size=(len(words), 4))
    vectors = write_lines(
        "words.vec", (f"{w} {' '.join(map(str, r))}" for w, r in zip(words, rows, strict=True))
    )
    monkeypatch.setattr(FunctionStep, "vectors", str(vectors))
    own = nerclust.cluster([], vectors=vectors)
    for given in [], [clusters], [clusters, own]:
        student = nerclust.distil(Places(), "text.de", clusters=given)
        assert [name for name in student.files if re.fullmatch(r"vectors.\d.npz", name)] == [
            "vectors.0.npz"
        ]
        assert "clusters" in groups_of(student)
