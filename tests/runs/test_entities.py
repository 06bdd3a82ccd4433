import subprocess
import sys
from dataclasses import asdict
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean

import pytest

import nerclust
from nerclust.documents.tags import token_spans
from tests.helpers import records, write

PROSE = "Dr. Anna Weber wohnt in\r\nKo\u0308ln.  Sie fährt 🚲 nach Hamburg.\n"


def test_running_text_gives_sentences_whose_offsets_lead_back_to_the_file(command, run):
    command("tag", run.path, write("in", PROSE), "--tokenize", "-o", "out.jsonl")
    first, second = records(Path("out.jsonl").read_text("utf-8"))
    found = []
    for record in first, second:
        for entity in record["entities"]:
            place = {key: record["offset"] + entity[key] for key in ("start", "end")}
            assert record["text"][entity["start"] : entity["end"]] == entity["text"]
            assert PROSE[place["start"] : place["end"]] == entity["text"]
            found.append(entity | place)
    assert {"Ko\u0308ln", "Hamburg"} < {entity["text"] for entity in found}
    assert [asdict(span) for span in run.entities(PROSE)] == [e | {"extra": {}} for e in found]


def test_raw_lines_stay_sentences_when_asked(command, run):
    flags = "--tokenize", "--input-format", "lines", "--format", "jsonl"
    found = records(command("tag", run.path, write("in", PROSE), *flags).out)
    assert [(len(each["tokens"]), each["offset"]) for each in found] == [(5, 0), (8, 25)]


def test_columns_without_entity_tags_are_not_read_as_sentences(command, run):
    out = command("tag", run.path, write("in", "Er PPER\nwohnt VVFIN\nhier ADV\n\n" * 8)).out
    assert out.split()[::2] == ["Er", "wohnt", "hier"] * 8


def test_json_without_text_is_not_read_as_prose(command, run):
    outcome = command("tag", run.path, write("in", '{"body": "In Ulm."}\n'), "--tokenize")
    assert (outcome.code, outcome.out) == (1, "")
    assert 'in:1: expected an object with "text"' in outcome.err


def test_standard_input_is_the_default(run):
    arguments = sys.executable, "-m", "nerclust", "tag", run.path
    assert b"Hamburg\tB-LOC" in subprocess.check_output(arguments, input=b"Er wohnt in Hamburg .")


def test_right_entities_get_more_confidence_than_wrong_ones(run, sample):
    confidences = {True: [], False: []}
    for sentence in nerclust.read_labelled(sample / "test.conll"):
        (tags,) = run.tag([sentence.tokens])
        for span, entity in zip(token_spans(tags), run.entities(sentence.tokens), strict=True):
            assert entity.text == " ".join(sentence.tokens[span[0] : span[1]])
            assert 0 <= entity.confidence <= 1
            confidences[span in token_spans(sentence.tags)].append(entity.confidence)
    assert fmean(confidences[True]) > fmean(confidences[False]) + 0.1


@pytest.mark.parametrize("nothing", ["", " \n", []])
def test_no_text_has_no_entities(run, nothing):
    assert run.entities(nothing) == []


def test_pipe_gives_each_texts_entities_and_reads_only_as_far_as_it_must(run, monkeypatch):
    monkeypatch.setattr("nerclust.documents.document._BATCH_CHARACTERS", 100)
    texts = [PROSE, "", "Er wohnt in Hamburg."]
    assert list(islice(run.pipe(cycle(texts)), 9)) == list(map(run.entities, texts)) * 3


def test_generators_and_tuples_give_what_lists_give(run, sample):
    sentences = nerclust.read_labelled(sample / "test.conll")
    assert run.evaluate(iter(sentences)) == run.evaluate(sentences)
    tokens = sentences[0].tokens
    assert run.tag(iter([iter(tokens), tuple(tokens)])) == run.tag([tokens]) * 2
    assert run.entities(["Er", "wohnt", "in", "Bad Ems"])[0].text == "Bad Ems"


@pytest.mark.parametrize(
    ("method", "given", "message"),
    [
        ("entities", ["Er wohnt in Ulm", "Sie auch"], "Run.pipe"),
        ("entities", ["Er wohnt in Ulm.", "Ja"], "Run.pipe"),
        ("entities", [["Ulm"], ["Bonn"]], "a token is a string"),
        ("entities", {"text": "Ulm"}, "not a dict"),
        ("entities", b"Ulm", "not a bytes"),
        ("entities", None, "not a NoneType"),
        ("tag", [{"tokens": ["Ulm"]}], "not a dict"),
        ("tag", ["Ulm ruft"], "not a string"),
        ("pipe", "Ulm ruft", "several texts"),
        ("pipe", [{"text": "Ulm"}], "takes strings"),
        ("evaluate", "gold.conll", "nerclust.evaluate"),
        ("evaluate", [{"tokens": ["Ulm"], "tags": ["O"]}], "DataFrame"),
        ("evaluate", [nerclust.Sentence(["Ulm"], [])], "a tag for each token"),
    ],
)
def test_a_slip_gets_an_error_that_says_what_was_expected(run, method, given, message):
    with pytest.raises(nerclust.UsageError, match=message):
        list(getattr(run, method)(given))
