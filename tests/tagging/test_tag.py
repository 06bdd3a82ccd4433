import json

import pytest

from tests.helpers import token_lists, write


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
