import json
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerclust
from nerclust import Document
from nerclust.documents.chances import doubts_between
from nerclust.documents.document import document_batches
from nerclust.formats.registry import FORMATS, WRITERS
from nerclust.teaching import select
from nerclust.teaching.repeats import fingerprint
from tests.helpers import records, write, write_lines


@pytest.fixture
def sentences(sample):
    return [" ".join(own.tokens) for own in nerclust.read_labelled(sample / "test.conll")]


@pytest.fixture
def pool(sentences):
    texts = ["\n\n".join(sentences[first : first + 5]) for first in range(0, 50, 5)]
    lines = (json.dumps({"id": f"d{n}", "text": text, "year": n}) for n, text in enumerate(texts))
    write_lines("pool.jsonl", lines)
    return {f"d{number}": text for number, text in enumerate(texts)}


def chosen(command, run, *arguments):
    outcome = command("select", run.path, *arguments, "--format", "spans")
    assert outcome.code == 0
    return records(outcome.out)


@given(st.lists(st.lists(st.floats(0, 1, width=32), max_size=5), min_size=1, max_size=5))
def test_doubt_is_the_sum_over_the_length_plus_five(rows):
    edges = np.cumsum([0, *map(len, rows)])
    found = doubts_between(np.float32([value for row in rows for value in row]), edges)
    assert found == pytest.approx([sum(row) / (len(row) + 5) for row in rows], abs=1e-5)


def test_the_most_doubtful_come_first_with_their_place_and_entities(command, run, pool):
    found = chosen(command, run, "pool.jsonl", "-n", 1000)
    assert len(found) >= 50
    for record in found:
        assert pool[record["id"]][record["offset"] :].startswith(record["text"])
        assert record["id"] == f"d{record['year']}"
    tagged = list(run.predict(Document(record["text"]) for record in found))
    doubts = [document.doubt for document in tagged]
    assert doubts == sorted(doubts, reverse=True)
    assert doubts[0] > 10 * doubts[-1]
    spans = [[(e["start"], e["end"], e["type"]) for e in record["entities"]] for record in found]
    assert spans == [[span.key for span in document.entities] for document in tagged]
    assert chosen(command, run, "pool.jsonl", "-n", 7) == found[:7]


def test_batches_threads_and_repeats_change_nothing(command, run, pool, monkeypatch):
    expected = chosen(command, run, "pool.jsonl", "-n", 9, "--threads", 1)
    monkeypatch.setattr(select, "document_batches", partial(document_batches, characters=100))
    assert chosen(command, run, "pool.jsonl", "pool.jsonl", "-n", 9, "--threads", 3) == expected


@pytest.mark.parametrize("format", WRITERS)
def test_what_was_chosen_is_excluded_in_any_format(command, run, pool, format):
    first = {"docbin": "first.spacy", "parquet": "first.parquet"}.get(format, "first")
    nerclust.select(run, "pool.jsonl", first, n=4, format=format)
    texts = [record["text"] for record in chosen(command, run, "pool.jsonl", "-n", 8)]
    later = chosen(command, run, "pool.jsonl", "-n", 4, "--exclude", first)
    assert [record["text"] for record in later] == texts[4:]
    if FORMATS[format].has_documents:
        assert {d.text for d in nerclust.read_documents(first, empty="labelled")} == {*texts[:4]}


def test_whole_documents_rank_as_label_studio_is_told(command, run, pool):
    tasks = json.loads(command("tag", run.path, "pool.jsonl", "--format", "label-studio").out)
    tasks.sort(key=lambda task: task["predictions"][0]["score"])
    found = chosen(command, run, "pool.jsonl", "-n", 3, "--unit", "document")
    assert [(r["id"], r["text"]) for r in found] == [
        (task["data"]["id"], task["data"]["text"]) for task in tasks[:3]
    ]


def test_a_small_pool_and_a_bad_record_are_named(command, run):
    write("pool.jsonl", '{"text": "Seite 1."}\n{"text": null}\n{"text": "SEITE  22."}\n')
    outcome = command("select", run.path, "pool.jsonl", "-n", 5, "--format", "spans")
    assert (outcome.code, [record["text"] for record in records(outcome.out)][1:]) == (1, [])
    assert "pool.jsonl:2" in outcome.err
    assert "only 1 " in outcome.err
    assert fingerprint(["Seite"]) != fingerprint(["Saite"])


def test_it_never_writes_over_what_it_excludes(command, run, pool):
    write("done.jsonl", '{"text": "Ulm"}\n')
    flags = "-n", 1, "--exclude", "done.jsonl", "-o", "done.jsonl"
    assert command("select", run.path, "pool.jsonl", *flags).code == 2
