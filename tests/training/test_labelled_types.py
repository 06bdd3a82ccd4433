"""Sources that were labelled for different types."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import nerclust
from nerclust import Document
from nerclust.serving.journal import Journal
from nerclust.serving.retrainer import learned
from nerclust.serving.served import ServedTagger
from tests.helpers import write_lines

pytestmark = pytest.mark.usefixtures("sample_here")


def without(type, documents, **fields):
    return [replace(d, spans=[s for s in d.spans if s.type != type], **fields) for d in documents]


def f1_of(type, run):
    return nerclust.evaluate(run, "test.conll").types[type].f1


@pytest.fixture
def parts():
    documents = nerclust.read_documents("train.conll")
    return documents[::2], documents[1::2]


@pytest.mark.parametrize("algorithm", ["adagrad", "pa"])
def test_a_file_without_a_common_type_is_no_evidence_against_it(command, parts, algorithm):
    first, second = parts[0], without("ORG", parts[1] * 3)
    nerclust.write_documents(first, "first.conll")
    nerclust.write_documents(second, "second.conll")
    outcome = command(
        "train-ner", "first.conll", "second.conll", "--algorithm", algorithm, "-o", "run"
    )
    assert "second.conll: has no ORG" in outcome.err
    joined = nerclust.train_ner(first + second, algorithm=algorithm)
    assert f1_of("ORG", "run") > f1_of("ORG", joined) + 10


def test_two_files_that_each_lack_a_type_teach_both(parts):
    first, second = without("ORG", parts[0]), without("PER", parts[1])
    apart, joined = nerclust.train_ner([first, second]), nerclust.train_ner(first + second)
    for type in "PER", "ORG":
        assert f1_of(type, apart) > f1_of(type, joined) + 10


def test_no_fold_takes_all_the_labels_of_a_type():
    documents = nerclust.read_documents("train.conll")
    run = nerclust.train_ner([documents[:70], without("ORG", documents[70:])], folds=3)
    assert run.scores["dev"][0].types["ORG"].f1 > 20


def test_a_few_sentences_and_a_rare_type_stay_evidence(parts, caplog):
    caplog.set_level("INFO")
    rare = Document("Er isst Grünkohl", [(8, 16, "FOOD")])
    nerclust.train_ner([[*parts[0], rare], parts[1], [Document("Es regnet.")]])
    assert "has no" not in caplog.text


def test_a_file_without_entities_counts_against_them_if_it_is_said_to_be_labelled(parts):
    sources = [parts[0], [replace(document, spans=[]) for document in parts[1] * 3]]
    default, said = nerclust.train_ner(sources), nerclust.train_ner(sources, empty="labelled")
    assert f1_of("LOC", default) > f1_of("LOC", said) + 20


def test_documents_say_their_types_in_files_and_under_other_names(parts):
    documents = parts[0] + without("ORG", parts[1], labelled_types=["PER", "LOC"])
    nerclust.write_documents(documents, "all.jsonl", format="spans")
    nerclust.convert("all.jsonl", "again.spacy")
    read = nerclust.read_documents("again.spacy", rename={"PER": "person"}, types=["person", "ORG"])
    assert (read[0].labelled_types, read[-1].labelled_types, read[-1].extra) == (
        None,
        ["person"],
        {},
    )
    assert (
        f1_of("ORG", nerclust.train_ner("all.jsonl"))
        > f1_of("ORG", nerclust.train_ner(parts[0])) - 5
    )


def test_scores_ignore_the_types_that_were_not_labelled(run):
    test = nerclust.read_documents("test.conll")
    scores = run.evaluate(without("ORG", test, labelled_types=["PER", "LOC"]))
    assert scores.types == {type: run.evaluate(test).types[type] for type in ("LOC", "PER")}


def test_a_student_learns_a_type_that_its_teacher_lacks(parts):
    teacher = nerclust.train_ner("train.conll", types=["PER", "LOC"])
    student = nerclust.distil(teacher, "text.de", train=parts[0])
    assert f1_of("ORG", student) > f1_of("ORG", nerclust.train_ner(parts[0])) - 10 > 30


@pytest.mark.parametrize("corrections_only", [False, True])
def test_a_learn_file_teaches_train_ner_what_it_taught_the_server(run, corrections_only):
    texts = [f"{who} isst in Hamburg gern Grünkohl." for who in ("Er", "Anna Schmidt", "Man")]
    food = [
        {"text": t, "entities": [[len(t) - 9, len(t) - 1, "FOOD"]], "labelled_types": ["FOOD"]}
        for t in texts
    ]
    none = [
        {"text": f"Es regnet in {place}.", "entities": [], "labelled_types": ["LOC"]}
        for place in ("Hamburg", "Berlin") * 20
    ]
    write_lines("labels.jsonl", map(json.dumps, none if corrections_only else food + none))
    served = learned(ServedTagger(run, run.request_for()), Journal("labels.jsonl").documents).tagger
    lines = [*texts, *Path("text.de").read_text("utf-8").splitlines()]
    found = list(nerclust.train_ner("labels.jsonl", init=run).pipe(lines))
    assert found == list(served.pipe(lines)) != list(run.pipe(lines))
