"""What Label Studio's events leave in the file of `--learn`."""

import asyncio
import json
import shutil
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nerclust
from nerclust.serving.backend import Backend
from nerclust.serving.journal import Journal
from nerclust.serving.label_config import config_for
from nerclust.serving.schemas import Event
from tests.helpers import entities, write

TEXT = "Anna Berg Clara Dorn"
WORDS = {word: TEXT.index(word) for word in TEXT.split()}


def send(path, action, project=1, **keys):
    """Each event meets a server that has just been started."""
    journal = Journal(path)
    retrainer = SimpleNamespace(journal=journal, notify=lambda: None)
    backend = Backend(lambda: SimpleNamespace(version=""), retrainer)
    project = {"id": project, "label_config": config_for(["PER"])}
    asyncio.run(backend.webhook(Event(action=action, project=project, **keys)))
    return journal


def annotation(number, word, **keys):
    value = {"start": WORDS[word], "end": WORDS[word] + len(word), "labels": ["PER"]}
    return {"id": number, "result": [{"value": value}], **keys}


def submit(path, number, word, task=1, project=1, **keys):
    task = {"id": task, "data": {"text": TEXT}}
    new = annotation(number, word, **keys)
    return send(path, "ANNOTATION_UPDATED", project, task=task, annotation=new)


def words(path):
    return [word for word, _ in entities(path)]


def test_an_annotator_changes_and_deletes_only_their_own_work():
    submit("file", 1, "Anna")
    submit("file", 2, "Berg")
    submit("file", 3, "Dorn", was_cancelled=True)
    assert words("file") == ["Berg"]
    submit("file", 1, "Clara")
    assert words("file") == ["Clara"]
    send("file", "ANNOTATIONS_DELETED", annotations=[{"id": 1}])
    assert words("file") == ["Berg"]
    submit("file", 2, "Berg", was_cancelled=True)
    assert Path("file").read_text() == ""


def test_the_newest_counts_in_whatever_order_events_arrive():
    submit("file", 1, "Anna", updated_at="2025-01-02T10:00:00Z")
    submit("file", 2, "Berg", updated_at="2025-01-01T10:00:00Z")
    assert words("file") == ["Anna"]


EVENTS = st.tuples(
    st.sampled_from(["submit"] * 5 + ["truth", "truth", "cancel", "delete", "task", "project"]),
    st.integers(1, 2),
    st.sampled_from([10, 11, 12, 20]),  # The first digit is the task.
    st.sampled_from(list(WORDS)),
)


@settings(max_examples=settings().max_examples // 3)  # Each event is written to disk.
@given(st.lists(EVENTS, min_size=4, max_size=12))
def test_the_file_says_what_label_studio_would_export(events):
    path, held, truth = Path(mkdtemp(dir="."), "file"), {}, {}
    for kind, project, number, word in events:
        task = number // 10
        held.pop((project, task, number), None)
        if truth.get((project, task)) == number:
            del truth[project, task]
        if kind == "delete":
            journal = send(path, "ANNOTATIONS_DELETED", project, annotations=[{"id": number}])
        elif kind == "task":
            journal = send(path, "TASKS_DELETED", project, tasks=[{"id": task}])
            held = {key: word for key, word in held.items() if key[:2] != (project, task)}
        elif kind == "project":
            journal = send(path, "PROJECT_DELETED", project)
            held = {key: word for key, word in held.items() if key[0] != project}
        else:
            keys = {"ground_truth": kind == "truth", "was_cancelled": kind == "cancel"}
            journal = submit(path, number, word, task, project, **keys)
            if kind != "cancel":
                held[project, task, number] = word
            if kind == "truth":
                truth[project, task] = number
        ranked = sorted(held, key=lambda key: truth.get(key[:2]) == key[2])
        read = nerclust.read_documents(path) if held else []
        assert [d.spans for d in journal.documents] == [d.spans for d in read]
        assert sorted(((d.extra["project"], d.id), d.spans[0].text) for d in read) == sorted(
            {key[:2]: held[key] for key in ranked}.items()
        )


def test_a_releases_file_and_a_persons_lines_lose_only_what_is_deleted():
    path = Path(shutil.copy(Path(__file__).parents[1] / "release/version3/learned.jsonl", "file"))
    path.chmod(0o644)
    with path.open("a") as file:
        file.write('{"id": 1, "project": 1, "text": "In Ulm.", "entities": [[3, 6, "LOC"]]}\n')
    task = {"id": 1, "data": {"text": "Er isst Grünkohl."}}
    send(path, "ANNOTATION_CREATED", task=task, annotation={"id": 9, "result": []})
    assert (words(path), path.stat().st_mode & 0o777) == (["Ulm"], 0o600)
    send(path, "ANNOTATIONS_DELETED", annotations=[{"id": 9}, {"id": 5}])
    assert words(path) == ["Grünkohl", "Ulm"]
    journal = send(path, "TASKS_DELETED", tasks=[{"id": 1}, {"id": 2}])
    assert [document.text for document in journal.documents] == ["Es regnet in Ulm.", "In Ulm."]
    assert "Grünkohl" not in path.read_text()


def test_an_odd_annotation_costs_the_others_nothing_and_its_text_is_not_logged(caplog):
    texts = "Secret", TEXT, None, 12345.0, TEXT
    tasks = [{"id": number, "data": {"text": text}} for number, text in enumerate(texts)]
    annotations = [annotation(n, word) for n, word in enumerate(["Dorn", "Berg", "Anna", "Anna"])]
    annotations.append({"id": 4, "result": ["Secret"]})
    send("file", "ANNOTATIONS_CREATED", task=tasks, annotation=annotations)
    assert words("file") == ["Berg", "1234"]
    assert ("3 of 5 tasks" in caplog.text, "Secret" in caplog.text) == (True, False)


@pytest.mark.parametrize("others", [5, [5], [{"entities": [[0, 99, "PER"]]}]])
def test_damaged_other_annotations_are_refused_with_their_line(others):
    record = {"text": TEXT, "entities": [], "annotation": 1}
    write("file", f"{json.dumps(record)}\n{json.dumps(record | {'other_annotations': others})}\n")
    with pytest.raises(nerclust.DataError, match=r"file: .*other_annotations.* record 2"):
        Journal("file")


def test_the_words_of_a_span_without_a_label_are_not_learned_as_no_entity():
    new = annotation(1, "Anna")
    new["result"].append({"type": "labels", "value": {"start": 5, "end": 9, "text": "Berg"}})
    send("file", "ANNOTATION_CREATED", task={"id": 1, "data": {"text": TEXT}}, annotation=new)
    (document,) = nerclust.read_documents("file")
    assert (words("file"), document.lies_unlabelled(5, 9)) == (["Anna"], True)
