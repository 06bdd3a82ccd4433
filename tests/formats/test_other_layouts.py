"""JSON with keys of its own, formats that are not read, and labels that cannot be meant."""

import json
import re

import pandas as pd
import pytest

import nerclust
from nerclust.formats.input_file import InputFile
from nerclust.formats.options import ReadOptions
from nerclust.formats.registry import read_file
from tests.helpers import entities, records, write

TEXT = "Ida Kern lebt in Trier."
FOUND = [("Ida Kern", "PER"), ("Trier", "LOC")]
TRIPLES = [[0, 8, "PER"], [17, 22, "LOC"]]
MARKS = [{"from": a, "to": b, "tag": type, "label": "sure"} for a, b, type in TRIPLES]
KEYED = {
    "text=body,spans=marks,start=from,end=to,type=tag": {"body": TEXT, "marks": MARKS, "text": 1},
    "spans=label,type=0,start=1,end=2": {"text": TEXT, "label": [[t, a, b] for a, b, t in TRIPLES]},
    "records=all.documents,text=doc.body,start=offset,length=size": {
        "all": {
            "documents": [
                {
                    "doc": {"body": TEXT},
                    "entities": [{"offset": a, "size": b - a, "type": t} for a, b, t in TRIPLES],
                }
            ]
        }
    },
}


@pytest.mark.parametrize("keys", KEYED)
def test_one_flag_names_the_keys_of_any_json(command, keys):
    write("f", json.dumps(KEYED[keys]))
    assert "--keys text=NAME" in command("check", "f").err
    (record,) = records(command("convert", "f", "--keys", keys, "--format", "doccano").out)
    assert (record["text"], record["label"]) == (TEXT, TRIPLES)
    assert entities(pd.DataFrame([KEYED[keys]]), keys=keys) == FOUND


def test_keys_go_with_the_key_of_the_text_and_leave_other_formats_alone():
    keys = {"spans": "marks", "start": "from", "end": "to", "type": "tag"}
    write("f", json.dumps({"body": TEXT, "marks": MARKS}))
    assert entities("f", keys=keys, text_key="body") == FOUND
    assert entities(write("g", "in O\nTrier B-LOC\n"), keys=keys) == FOUND[1:]
    with pytest.raises(nerclust.DataError, match="f:1: expected the keys text=body, spans=mark;"):
        entities("f", keys="text=body,spans=mark")
    with pytest.raises(nerclust.UsageError, match="--keys takes pairs"):
        entities("f", keys="body")


@pytest.mark.parametrize(
    ("content", "look"),
    [
        ("<collection><source/>\n<document><passage><text>Ida</text>", "BioC XML"),
        ('{"source": "", "infons": {}, "documents": [{"passages": []}]}', "BioC JSON"),
        ("Corpus\n7|t|Ida Kern\n7|a|In Trier.\n", "PubTator"),
        ("T1\tPER 0 8\tIda Kern\n", "brat's annotations"),
        ('<?xml version="1.0"?>\n<notes>\n<note at="3"/>\n</notes>', "XML"),
        ("<PER>Ida</PER> lebt in <LOC>Trier</LOC>.\nEs regnet.", "text with inline tags"),
        ('<ENAMEX TYPE="PERSON">Ida</ENAMEX> lebt hier', "MUC's inline tags"),
        ("<START:person> Ida <END> lebt hier .", "OpenNLP's inline tags"),
        ("- [Ida](PER) lebt in [Trier](LOC)\n- Es regnet", "text with entities in brackets"),
        ("[PER Ida Kern] lebt hier", "text with entities in brackets"),
        ("Ida/B-PER lebt/O hier/O\nEs/O regnet/O", "text with a tag joined to each word"),
        ("Ida|B-PER\nlebt|O\n", "text with a tag joined to each word"),
        ("DATA = [\n('Ida', {'entities': [(0, 3, 'PER')]})]", "Python's literals"),
        ("tokens,tags\n\"['in', 'Ulm']\",\"['O', 'B-LOC']\"", "a table with lists"),
    ],
)
def test_a_format_that_is_not_read_is_named(content, look):
    with pytest.raises(nerclust.DataError, match=rf"f:\d: this looks like {re.escape(look)}"):
        entities(write("f", content))


@pytest.mark.parametrize("outside", "Oo_")
def test_tokens_that_look_like_markup_are_tokens(outside):
    write("f", "<b>Ida</b>\tB-PER\n" + f"[a](b)\t{outside}\n" * 2)
    assert entities("f") == [("<b>Ida</b>", "PER")]


NUMBERED = [[0, 8, 12], [17, 22, 15]]


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "label": NUMBERED},
        {"text": TEXT, "spans": [{"start": a, "end": b, "label": n} for a, b, n in NUMBERED]},
        {"text": TEXT, "entities": [{"start": a, "end": b, "type": n} for a, b, n in NUMBERED]},
        [TEXT, {"entities": NUMBERED}],
    ],
)
def test_the_ids_of_labels_are_no_types(record):
    write("f", json.dumps(record))
    with pytest.raises(nerclust.DataError, match=r"f:1: .*IDs of labels.* --rename 15=PER"):
        entities("f", rename={12: "PER"})
    assert entities("f", rename={12: "PER", 15: "LOC"}) == FOUND


def test_a_type_may_be_a_string_of_digits():
    assert entities(write("f", '{"text": "Ulm", "label": [[0, 3, "7"]]}')) == [("Ulm", "7")]


@pytest.mark.parametrize("content", ["ID,Text\nA-17,In Ulm.\n", '{"Id": "A-17", "text": "Ulm"}'])
def test_the_id_may_be_named_in_any_case(content):
    file = InputFile(write("f.csv", content), ReadOptions(labelled=False))
    assert [document.id for document in read_file(file)] == ["A-17"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("second", ["Trier", "Rat Trier", "\nA 1", "T2 X 0 1"])
def test_the_words_of_a_span_of_brats_may_run_over_lines(second, line_end):
    name = f"Neuer\n{second}".replace("\n", line_end)
    write("a.txt", f"{name} mag Ida")
    at = len(name) + 5
    write("a.ann", f"T1\tORG 0 {len(name)}\t{name}{line_end}T3\tPER {at} {at + 3}\tIda{line_end}")
    assert entities("a.ann") == [(name, "ORG"), ("Ida", "PER")]


def test_a_stray_line_of_brats_is_refused():
    write("a.txt", "Neuer\nRat")
    with pytest.raises(nerclust.DataError, match=r"a\.ann:2: expected"):
        entities(write("a.ann", "T1\tORG 0 9\tNeuer\nUnrat\n"))


def test_types_that_differ_only_in_case_must_be_joined_or_kept_apart():
    write("f", "Ida B-PER\nund O\nOle B-per\n")
    with pytest.raises(nerclust.DataError, match="--rename per=PER"):
        nerclust.read_labelled("f")
    for name in "PER", "per":
        assert nerclust.read_labelled("f", rename={"per": name})[0].tags[-1] == f"B-{name}"


def test_a_misspelt_type_stops_the_command():
    write("f", json.dumps({"text": TEXT, "label": TRIPLES}))
    with pytest.raises(nerclust.UsageError, match="--types names loc, but the types are LOC, PER"):
        entities("f", types=["PER", "loc"])
    assert entities("f", rename={"per": "PER"}, types=["PER", "ORG"]) == FOUND[:1]


def test_a_doubtful_column_must_be_chosen_if_there_are_others():
    rows = zip("abcdefghijklmnopqrst", ["B-PER", "O", "O", "O"] * 5, strict=True)
    write("f", "".join(f"{word}/NN\t{word}\t{tag}\n" for word, tag in rows))
    with pytest.raises(nerclust.DataError, match="Choose the column by --token-column"):
        nerclust.read_labelled("f")
    assert [nerclust.read_labelled("f", token_column=n)[0].tokens[0] for n in (1, 2)] == [
        *("a/NN", "a")
    ]


def test_empty_lines_within_entities_stop_the_command():
    write("f", "Ida B-PER\n\nKern I-PER\n\nlebt O\n\n" * 6)
    with pytest.raises(nerclust.DataError, match="Remove those within sentences"):
        nerclust.read_labelled("f")
