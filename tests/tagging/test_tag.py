import json
import os
import select
import subprocess
import sys
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

import nerclust
from tests.helpers import records, token_lists, write, write_lines


def test_tag_reads_columns_lines_and_raw_text(command, run):
    tokens = ["Anna", "wohnt", "in", "Ko\u0308ln", "."]
    (tags,) = run.tag([["Anna", "wohnt", "in", "Köln", "."]])
    assert tags[3] == "B-LOC"
    expected = "".join(f"{token}\t{tag}\n" for token, tag in zip(tokens, tags, strict=True)) + "\n"
    layouts = (
        " ".join(tokens),
        "\n".join(tokens),
        " O\n".join([*tokens, ""]),
        json.dumps({"tokens": tokens}),
    )
    for content in layouts:
        assert command("tag", run.path, write("in", content)).out == expected
    command("tag", run.path, write("raw", "Anna wohnt in Köln."), "--tokenize", "-o", "out")
    assert [row[1] for row in token_lists("out") if row] == tags


@pytest.mark.parametrize("line", ["Anna nimmt die U-Bahn .", "Eine E-Mail", "Gruppe O ist selten"])
def test_a_sentence_is_not_taken_for_a_labelled_row(command, run, line):
    rows = command("tag", run.path, write("in", line)).out.strip().split("\n")
    assert [row.split("\t")[0] for row in rows] == line.split()


def test_tag_never_overwrites_its_input_or_its_run(command, run):
    assert command("tag", run.path, write("in", "Ulm ruft"), "-o", "in").code == 2
    assert command("tag", run.path, "in", "-o", run.path / "test.predictions.conll").code == 2


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        ([], "Er wohnt in Hamburg .\n"),
        (["--tokenize"], "Er wohnt in Hamburg.\n"),
        ([], "Er\nwohnt\nin\nHamburg\n.\n\n"),
        ([], '{"text": "Er wohnt in Hamburg."}\n'),
    ],
)
def test_a_line_on_a_pipe_is_answered_before_the_next_arrives(run, flags, line):
    arguments = sys.executable, "-m", "nerclust", "tag", run.path, *flags
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            for _ in range(2):
                os.write(process.stdin.fileno(), line.encode())
                assert select.select([process.stdout], [], [], 120)[0]
                assert b"Hamburg\tB-LOC\n.\tO\n\n" in os.read(process.stdout.fileno(), 1000)
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("name", "flags"), [("test.conll", []), ("parallel.de", []), ("parallel.de", ["--tokenize"])]
)
def test_blocks_and_workers_change_no_byte(command, run, sample, monkeypatch, name, flags):
    arguments = "tag", run.path, sample / name, "--format", "jsonl", *flags
    whole = command(*arguments, "--threads", 1).out
    monkeypatch.setattr("nerclust.io.files.BLOCK_BYTES", 999)
    monkeypatch.setattr("nerclust.documents.document._BATCH_CHARACTERS", 3000)
    assert command(*arguments, "--threads", 2).out == whole != ""


def test_documents_keep_their_text_and_their_other_keys(command, run):
    given = {
        "id": 7,
        "text": " 🙂 Er wohnt\r\nin Hamburg.\u2028",
        "label": "news",
        "meta": {"a": 1},
    }
    (found,) = records(
        command("tag", run.path, write("in", json.dumps(given)), "--format", "spans").out
    )
    (entity,) = found.pop("entities")
    assert found == given
    assert given["text"][entity["start"] : entity["end"]] == entity["text"] == "Hamburg"
    assert 0.5 < entity["confidence"] <= 1
    (found,) = records(command("tag", run.path, "in", "--format", "doccano").out)
    assert found["label"] == [[entity["start"] + 1, entity["end"] + 1, "LOC"]]


def test_a_bad_file_in_a_folder_is_named_and_nothing_else_is_lost(command, run):
    Path("in/more").mkdir(parents=True)
    texts = {"a.txt": "Er wohnt in Hamburg.", "c.txt": "", "more/d.txt": "Ulm\nBonn\n"}
    for name, content in (texts | {"b.txt": b"K\xf6ln", ".hidden": b"\xff"}).items():
        write(f"in/{name}", content)
    outcome = command("tag", run.path, "in", "--format", "spans", "-o", "out")
    assert outcome.code == 1
    assert "in/b.txt:1: this is not utf-8" in outcome.err
    assert {each["id"]: each["text"] for each in records(Path("out").read_text("utf-8"))} == texts
    assert "lies in the input folder" in command("tag", run.path, "in", "-o", "in/out").err


def test_a_run_tokenises_in_its_own_language_unless_another_is_named(command):
    nerclust.train_ner(write("train", "the O\ncat O\nof O\nIda B-PER\n"), "run")
    write("in", "Ida's cat")
    for flags, first in ([], "Ida"), (["--language", "en"], "Ida"), (["--language", "de"], "Ida's"):
        assert command("tag", "run", "in", "--tokenize", *flags).out.split()[0] == first


def test_a_bad_record_is_named_and_the_good_ones_are_written(command, run):
    lines = (
        '{"id": 1, "text": "Ulm"}',
        '{"id": 2, "text": null}',
        '{"id": 3',
        '{"id": 4, "text": "a"}',
    )
    outcome = command("tag", run.path, write_lines("in", lines), "--format", "spans", "-o", "out")
    assert (outcome.code, "in:2: " in outcome.err, "in:3: " in outcome.err) == (1, True, True)
    assert [record["id"] for record in records(Path("out").read_text())] == [1, 4]


def test_if_nothing_can_be_read_the_earlier_output_stays(command, run):
    write("out", "earlier")
    for inputs in [write("a", b"\xff"), write("b", b"\xfe")], [write("c", '{"text": null}')]:
        assert command("tag", run.path, *inputs, "-o", "out").code == 1
        assert Path("out").read_text() == "earlier"


def test_linked_folders_are_read_once_and_a_text_that_looks_like_a_table_stays(command, run):
    table = "Name\tGruppe\nIda Kern\tO\nOle Berg\tO\nEva Lang\tO\n"
    for folder in "in", "elsewhere":
        Path(folder).mkdir()
    write("elsewhere/table.txt", table)
    Path("in/link").symlink_to("../elsewhere")
    Path("elsewhere/back").symlink_to("../in")
    found = records(command("tag", run.path, "in", "--format", "spans").out)
    assert [(record["id"], record["text"]) for record in found] == [("link/table.txt", table)]


@pytest.mark.parametrize("content", ['{"doc-id": 1, "body": "In Ulm."}', '["In Ulm.", "In Bonn."]'])
def test_unknown_json_is_never_tagged_as_prose(command, run, content):
    outcome = command("tag", run.path, write("in", content), "--format", "spans")
    assert (outcome.code, outcome.out, "--text-key" in outcome.err) == (1, "", True)


def test_tables_of_texts_and_other_keys_for_the_text_are_read(command, run):
    rows = [{"id": "1", "body": "Er wohnt\nin Hamburg; gut."}, {"id": "2", "body": "Es regnet."}]
    write("in.csv", 'Our letters\nid;body\r\n1;"Er wohnt\nin Hamburg; gut."\r\n2;Es regnet.\r\n')
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), "in.parquet")
    for path in "in.csv", "in.parquet", write_lines("in.jsonl", map(json.dumps, rows)):
        assert "body" in command("tag", run.path, path).err
        found = records(
            command("tag", run.path, path, "--text-key", "body", "--format", "spans").out
        )
        assert [(record["id"], record["text"]) for record in found] == [
            (*r.values(),) for r in rows
        ]


def test_each_tool_gets_its_own_keys_back(command, run):
    text = "Er wohnt in Hamburg."
    value = {"start": 0, "end": 2, "labels": ["X"]}
    result = [{"from_name": "ner", "to_name": "letter", "value": value}]
    write("in", json.dumps([{"data": {"body": text}, "annotations": [{"result": result}]}]))
    (task,) = json.loads(command("tag", run.path, "in", "--format", "label-studio").out)
    (region,) = task.pop("predictions")[0]["result"]
    assert (task, region["from_name"], region["to_name"]) == (
        {"data": {"body": text}},
        "ner",
        "letter",
    )
    write("in", json.dumps({"text": text, "entities": [], "relations": [], "Comments": []}))
    for path, name in ("in", "doccano"), (write("plain", text), "doccano-relations"):
        (record,) = records(command("tag", run.path, path, "--format", name).out)
        assert record["entities"] == [
            {"id": 1, "label": "LOC", "start_offset": 12, "end_offset": 19}
        ]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Er wohnt in Ham\xadburg.", "Ham\xadburg"),
        ("Er wohnt in Ham-\r\nburg.", "Ham-\r\nburg"),
        ("<p>Er wohnt in [_Hamb&#117;rg_](/ulm).</p>", "Hamb&#117;rg"),
        ("Er wohnt in Hamburg¹.", "Hamburg"),
        ("ER WOHNT IN HAMBURG.", "HAMBURG"),
        ("er wohnt in hamburg.", "hamburg"),
        ("Er wohnt in HAMBURG.", "HAMBURG"),
    ],
)
def test_untidy_text_gives_the_entities_of_the_tidy_one_over_its_own_characters(run, text, name):
    (tidy,), (found,) = run.pipe(["Er wohnt in Hamburg.", text])
    assert (text[found.start : found.end], found.type) == (name, "LOC")
    assert found.confidence == tidy.confidence
