"""Annotation tools' files, as those tools write them."""

import json
import re
from pathlib import Path
from unicodedata import normalize

import pyarrow
import pyarrow.parquet
import pytest

import nerclust
from tests.helpers import entities, write, write_lines

TEXT = "🎉 Ida Möhring lebt in Trier.\r\nSie mag Bad\r\nEms."
ENTITIES = [("Ida Möhring", "PER"), ("Trier", "LOC"), ("Bad\r\nEms", "LOC")]
LENGTHS = {
    "code-points": len,
    "utf-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "crlf-as-one": lambda text: len(text.replace("\r\n", "\n")),
    "utf-16-crlf-as-one": lambda text: len(text.replace("\r\n", "\n").encode("utf-16-le")) // 2,
}


def spans(*keys, counting="code-points"):
    rows = [
        [LENGTHS[counting](TEXT[: TEXT.index(name) + size]) for size in (0, len(name))] + [label]
        for name, label in ENTITIES
    ]
    return [dict(zip(keys, row, strict=True)) for row in rows] if keys else rows


def studio_values(counting="code-points"):
    pairs = zip(spans(counting=counting), ENTITIES, strict=True)
    return [
        {"start": start, "end": end, "labels": [label], "text": name.replace("\r\n", "\\n")}
        for (start, end, label), (name, _) in pairs
    ]


def studio(counting="code-points"):
    result = [{"value": value} for value in (*studio_values(counting), {"choices": ["news"]})]
    annotations = [{"result": result}, {"result": [], "was_cancelled": True}]
    waiting = {"data": {"body": "Ulm"}, "annotations": [], "predictions": [{"result": []}]}
    return [{"id": 1, "data": {"body": TEXT}, "annotations": annotations}, waiting]


SAME = {
    "spans": [{"text": TEXT, "label": "news", "entities": spans("start", "end", "type")}],
    "doccano": [{"text": "Nichts.", "label": []}, {"text": TEXT, "label": spans()}],
    "old doccano": [{"data": TEXT, "labels": spans()}],
    "relations": [{"text": TEXT, "entities": spans("start_offset", "end_offset", "label")}],
    "prodigy": [
        {"text": "Nichts.", "answer": "accept"},
        {"text": TEXT, "spans": spans("start", "end", "label"), "tokens": [{"text": "🎉"}]},
        {"text": "Ulm", "spans": [{"start": 0, "end": 3, "label": "PER"}], "answer": "reject"},
    ],
    **{f"label studio, {counting}": studio(counting) for counting in LENGTHS},
    "joined exports": [{"text": "Nichts.", "spans": []}, {"text": TEXT, "label": spans()}],
    "json-min": [{"text": TEXT, "ner": studio_values()}, {"text": "Nichts."}],
    "json-min of two annotators": [
        {"id": 1, "text": TEXT, "annotation_id": 1, "ner": studio_values()[:1]},
        {"id": 1, "text": TEXT, "annotation_id": 2, "ner": studio_values()},
    ],
    "a rejected span": [
        {
            "text": TEXT,
            "spans": [
                *spans("start", "end", "label"),
                {"start": 14, "end": 18, "label": "ORG", "answer": "reject"},
            ],
        }
    ],
    "pairs": [[TEXT, {"entities": spans()}]],
    "wrapped pairs": [{"classes": [], "annotations": [[TEXT, {"entities": spans()}], None]}],
    "to_json": [{"text": TEXT, "ents": spans("start", "end", "label"), "tokens": [{"id": 0}]}],
}
SAVED = {
    "lines": lambda records: "\n".join(map(json.dumps, records)),
    "windows": lambda records: (
        "\ufeff" + "".join(json.dumps(each) + "\r\n\r\n" for each in records)
    ),
    "array": json.dumps,
    "indented": lambda records: json.dumps(records, indent=2, ensure_ascii=False),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", SAME)
def test_each_tools_export_gives_the_same_entities(name, saved):
    assert entities(write("f", SAVED[saved](SAME[name]))) == ENTITIES


def test_a_task_that_nobody_labelled_is_unlabelled_in_json_min():
    done = [{"text": TEXT, "ner": studio_values()}, {"text": "Nichts."}]
    rows = [*(row | {"annotation_id": n} for n, row in enumerate(done, 1)), {"text": "In Ulm."}]
    documents = nerclust.read_documents(write("f", json.dumps(rows)))
    assert [document.is_unlabelled for document in documents] == [False, False, True]


def test_spacys_old_training_data_is_read():
    tokens = [{"orth": "Bad", "ner": "B-LOC"}, {"orth": "Ems", "ner": "L-LOC"}, {"orth": "\n"}]
    content = json.dumps([{"id": 0, "paragraphs": [{"sentences": [{"tokens": tokens}]}]}])
    assert entities(write("f", content)) == [("Bad Ems", "LOC")]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_brat_gives_its_entities_and_skips_other_lines_and_files(mark):
    Path("brat").mkdir()
    write("brat/a.txt", mark + TEXT)
    write("brat/annotation.conf", "[entities]\n")
    ida, trier, bad, ems = (len(mark) + TEXT.index(name) for name in ("Ida", "Trier", "Bad", "Ems"))
    lines = [
        f"T1\tPER {ida} {ida + 11}\tIda Möhring\r",
        "R1\tLives Arg1:T1 Arg2:T2",
        f"T3\tLOC {bad} {bad + 3};{ems} {ems + 3}\tBad Ems",
        f"T2\tLOC {trier} {trier + 5}\tTrier",
    ]
    write_lines("brat/a.ann", lines)
    assert entities("brat") == entities("brat/a.txt") == entities("brat/a.ann") == ENTITIES


def test_parquet_names_its_numbered_tags():
    features = {"ner_tags": {"feature": {"names": ["O", "B-LOC"]}, "_type": "List"}}
    columns = {"tokens": [["in", "Ulm"]], "pos_tags": [[1, 0]], "ner_tags": [[0, 1]]}
    about = {"huggingface": json.dumps({"info": {"features": features}})}
    pyarrow.parquet.write_table(pyarrow.table(columns, metadata=about), "f.parquet")
    assert entities("f.parquet") == [("Ulm", "LOC")]


@pytest.mark.parametrize("counting", list(LENGTHS)[1:])
def test_offsets_that_count_otherwise_are_refused_until_a_flag_says_so(counting):
    records = {"text": "Ulm", "label": []}, {"text": TEXT, "label": spans(counting=counting)}
    write_lines("f", map(json.dumps, records))
    with pytest.raises(nerclust.DataError, match=f"f:2: .* give --offsets {counting},"):
        entities("f")
    assert entities("f", offsets=counting) == ENTITIES


def test_text_that_was_decomposed_after_labelling_keeps_its_entities():
    text, quoted = normalize("NFD", "Jörg fährt über Köln heim"), {"text": "Köln"}
    span = {"start": 16, "end": 20, "type": "LOC"}
    write("f", json.dumps({"text": text, "entities": [span | quoted]}))
    assert entities("f") == [(normalize("NFD", "Köln"), "LOC")]
    write("f", json.dumps({"text": text, "entities": [span]}))
    assert entities("f") == [(normalize("NFD", "Köln"), "LOC")]
    write("f", json.dumps({"text": text, "label": [[0, 5, "PER"], [19, 24, "LOC"]]}))
    assert [normalize("NFC", name) for name, _ in entities("f")] == ["Jörg", "Köln"]


def test_brat_text_whose_crlf_became_lf_keeps_its_entities():
    write("a.txt", "Sie mag\nsehr\nEms.")
    assert entities(write("a.ann", "T1\tLOC 15 18\tEms\n")) == [("Ems", "LOC")]


def test_offsets_may_be_written_as_floats_or_strings():
    assert entities(write("f", '{"text": "in Ulm", "label": [[3.0, "6", "X"]]}')) == [("Ulm", "X")]


def test_offsets_that_fit_either_way_are_refused_if_a_browser_may_have_counted(caplog):
    write("f", json.dumps({"text": "🎉🎉 a b", "label": [[5, 6, "X"]]}))
    with pytest.raises(nerclust.DataError, match="f:1: the offsets fit as code points, but may"):
        entities("f")
    assert entities("f", offsets="utf-16") == [("a", "X")]
    assert entities(write("f", json.dumps(["🎉🎉 a b", {"entities": [[5, 6, "X"]]}]))) == [
        ("b", "X")
    ]
    assert "may also count UTF-16" in caplog.text


def test_untidy_spans_are_repaired_and_counted_in_one_warning(command):
    labels = [[0, 4, "PER"], [10, 15, "LOC"], [24, 33, "ORG"], [28, 33, "LOC"], [3, 4, "PER"]]
    write("f", json.dumps({"text": "Ida plant Trier-Fahrten Uni Mainz", "label": labels}))
    outcome = command("convert", "f", "--format", "conll")
    assert outcome.out.split("\n")[:-2] == [
        *("Ida\tB-PER", "plant\tO", "Trier\tB-LOC", "-Fahrten\tO", "Uni\tB-ORG", "Mainz\tI-ORG")
    ]
    assert outcome.err.count("\n") == 1
    assert re.findall(r"[:;] (\w+ \w+).*?\((\d)\)", outcome.err) == [
        (kind, "1") for kind in ("spans with", "empty spans", "spans that", "conll cannot")
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "f",
            '{"text": "a", "label": []}\n{"text": "Ida", "label": [[0, 9, "X"]]}',
            "f:2: the span 0 to 9",
        ),
        ("f", '{"text": "Ida", "label": [[-1, 2, "X"]]}', "f:1: the span -1 to 2"),
        ("f", '{"text": "Ida", "label": [[0, 1.5, "X"]]}', "f:1: expected an object"),
        ("f", '{"text": "Ida", "label": [[0, 1, " "]]}', "f:1: expected an object"),
        (
            "f",
            '{"text": "a", "entities": []}\n{"text": "Ida"}',
            'f:2: expected an object with "text" and',
        ),
        ("f", '{"text": "a", "entities": []}\n{"text": "Id', "f:2: this is not valid JSON"),
        ("f", '{"text": "\\ud83c", "entities": []}', "f:1: the text has half of a character"),
        ("f", json.dumps(studio()).replace("Ida", "Eva", 1), "should be 'Ida Möhring'"),
        ("f", '{"text": "Ida in Ulm", "label": [[0, 2, "X"], [7, 9, "X"]]}', "one letter short"),
        ("f", '```json\n{"text": "a", "label": []}\n```', "f:1: this is not valid JSON"),
        ("f.ann", "T1\tPER 0\n", "f.txt: No such file"),
        ("f.spacy", "text", "f.spacy: is no DocBin"),
        ("f.parquet", "text", "f.parquet: is no Parquet file"),
    ],
)
def test_bad_files_are_refused_with_their_place(name, content, message):
    with pytest.raises(nerclust.DataError, match=re.escape(message)):
        entities(write(name, content))


def test_types_are_renamed_and_then_chosen(command):
    write("f", SAVED["lines"](SAME["doccano"]))
    outcome = command(
        "check", "f", "--json", "--rename", "LOC=Place Name", "--types", "Place Name,X"
    )
    report = json.loads(outcome.out)
    assert (report["documents"], report["entities"]) == (2, {"Place Name": 2})
    assert "--types names X, but the types are PER, Place Name" in outcome.err


def test_brat_never_overwrites_a_folder_nor_leaves_it(command):
    records = [{"id": name, "text": "Ulm", "entities": []} for name in ("../a", "../a", ".")]
    write_lines("f", map(json.dumps, records))
    assert command("convert", "f", "--format", "brat", "-o", "out").code == 0
    assert len(list(Path("out").glob("[!.]*.txt"))) == 3
    assert "not an empty folder" in command("convert", "f", "--format", "brat", "-o", "out").err
