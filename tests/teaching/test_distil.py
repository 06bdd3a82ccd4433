import shutil
from pathlib import Path
from statistics import fmean

import pytest

import nerclust
from nerclust.teaching import teacher
from tests.helpers import contents, write_lines

pytestmark = pytest.mark.usefixtures("sample_here")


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


def test_it_goes_on_after_a_kill_and_leaves_no_text(run, monkeypatch):
    monkeypatch.setattr(teacher, "_BATCH_CHARACTERS", 5000)
    calls, tag = [], teacher._found

    def counted(*arguments):
        calls.append(None)
        if len(calls) == stop:
            raise KeyboardInterrupt
        return tag(*arguments)

    monkeypatch.setattr(teacher, "_found", counted)
    stop = None
    nerclust.distil(run, "text.de", "whole")
    steps, stop = len(calls), len(calls) + 3
    with pytest.raises(KeyboardInterrupt):
        nerclust.distil(run, "text.de", "resumed")
    assert b"Hamburg" not in b"".join(contents(".resumed.checkpoints").values())
    nerclust.distil(run, "text.de", "resumed")
    assert len(calls) == 2 * steps + 1
    assert contents("resumed") == contents("whole")
    assert not Path(".resumed.checkpoints").exists()


def test_the_teacher_is_never_replaced(command, run):
    shutil.copytree(run.path, "teacher")
    assert command("distil", "teacher", "text.de", "-o", "teacher/").code == 2
