"""Label Studio's spans, whatever control made them."""

import csv
import json
from pathlib import Path

import pytest

import nerclust
from nerclust.documents.iob import tags_of
from nerclust.documents.tags import UNKNOWN_TAG
from nerclust.formats.labelled import Labelled
from nerclust.formats.options import ReadOptions
from tests.helpers import entities, write

TEXT = "🎉 Ida Kern lebt in Trier."
PAGE = "<p>🎉 Ida Kern &amp; Ida Kern<br>in <b>Trier</b></p><p>Trier</p>"
TALK = [{"author": "A", "text": "Ida Kern?"}, {"author": "B", "text": "🎉 Ida Kern in Trier"}]
FOUND = [("Ida Kern", "PER"), ("Trier", "LOC")]
IDA, TRIER = {"start": 3, "end": 11, "text": "Ida Kern"}, {"start": 20, "end": 25, "text": "Trier"}


def within(node, start, words):
    edges = {"startOffset": start, "endOffset": float(start + len(words))}
    return {"start": node, "end": node, "text": words, **edges}


def anywhere(start, words):
    return within("/lost[1]", 0, words) | {
        "globalOffsets": {"start": start, "end": start + len(words)}
    }


# The text, each result's region, control and value, and where the entities begin
TASKS = {
    "taxonomy": (
        TEXT,
        [
            ("a", "who", IDA | {"taxonomy": [["Name", "PER"]]}),
            ("b", "label", TRIER | {"labels": ["LOC"]}),
        ],
        [2, 19],
    ),
    "choices": (
        TEXT,
        [
            ("a", "label", IDA | {"labels": []}),
            ("a", "kind", IDA | {"choices": ["PER"]}),
            ("b", "label", TRIER | {"labels": ["LOC"]}),
            ("b", "kind", TRIER | {"choices": ["town"]}),
        ],
        [2, 19],
    ),
    "hypertext": (
        PAGE,
        [
            ("a", "label", within("/p[1]/text()[1]", 14, "Ida Kern") | {"labels": ["PER"]}),
            ("b", "ner", within("/p[2]/text()[1]", 0, "Trier") | {"hypertextlabels": ["LOC"]}),
        ],
        [PAGE.rindex("Ida"), PAGE.rindex("Trier")],
    ),
    "global offsets": (
        PAGE,
        [
            ("a", "ner", anywhere(13, "Ida Kern") | {"hypertextlabels": ["PER"]}),
            ("b", "ner", anywhere(25, "Trier") | {"hypertextlabels": ["LOC"]}),
        ],
        [PAGE.rindex("Ida"), PAGE.index("Trier")],
    ),
    "paragraphs": (
        TALK,
        [
            ("a", "ner", within("1", 3, "Ida Kern") | {"paragraphlabels": ["PER"]}),
            ("b", "ner", within("1", 15, "Trier") | {"paragraphlabels": ["LOC"]}),
        ],
        [12, 24],
    ),
}


def as_json(text, results, **data):
    items = [
        {
            "id": region,
            "from_name": control,
            "to_name": "text",
            "type": [*value][-1],
            "value": value,
        }
        for region, control, value in results
    ]
    return write(
        "f", json.dumps([{"data": {"body": text, **data}, "annotations": [{"result": items}]}])
    )


def row(text, results):
    controls = {name: [v for _, own, v in results if own == name] for _, name, _ in results}
    return {"id": 1, "body": text, **controls}


def as_json_min(text, results):
    return write("f", json.dumps([row(text, results)]))


def as_csv(text, results):
    cells = {k: v if isinstance(v, str) else json.dumps(v) for k, v in row(text, results).items()}
    with Path("f").open("w", newline="") as file:
        csv.writer(file).writerows([cells, cells.values()])
    return "f"


each_export = pytest.mark.parametrize("export", [as_json, as_json_min, as_csv])


@each_export
@pytest.mark.parametrize("name", TASKS)
def test_the_spans_of_every_control_are_read(name, export, caplog):
    text, results, starts = TASKS[name]
    (document,) = nerclust.read_documents(export(text, results))
    assert [(span.text, span.type) for span in document.spans] == FOUND
    assert [span.start for span in document.spans] == starts
    assert (document.unlabelled, caplog.text) == ((), "")


@pytest.mark.parametrize("name", TASKS)
def test_a_span_is_written_again_for_its_own_control(name):
    def controls(path):
        results = json.loads(Path(path).read_text())[0]["annotations"][0]["result"]
        return sorted((item["id"], item["from_name"], item["type"]) for item in results)

    nerclust.convert(as_json(*TASKS[name][:2]), "g", format="label-studio", rename={"PER": "P"})
    assert controls("g") == controls("f")
    assert entities("g") == [("Ida Kern", "P"), FOUND[1]]


def learned(path):
    (document,) = Labelled(path, ReadOptions()).tokenized()
    return dict(zip(document.tokens(), tags_of(document, document.spans, UNKNOWN_TAG), strict=True))


@each_export
@pytest.mark.parametrize("value", [IDA, IDA | {"labels": []}, IDA | {"end": 9, "text": "Ida Ke"}])
def test_the_words_of_a_span_without_a_label_are_not_learned(export, value, caplog):
    tags = learned(export(TEXT, [("a", "x", value), ("b", "label", TRIER | {"labels": ["LOC"]})]))
    assert [tags[word] for word in value["text"].split()] == [UNKNOWN_TAG] * 2
    assert (tags["lebt"], tags["Trier"]) == ("O", "B-LOC")
    assert "spans without a type, whose words count as unlabelled (1)" in caplog.text


def test_a_span_that_cannot_be_placed_leaves_no_word_outside(caplog):
    lost = within("/lost[1]", 0, "Ida Kern") | {"hypertextlabels": ["PER"]}
    tags = learned(as_json(PAGE, [("a", "ner", lost), TASKS["hypertext"][1][1]]))
    assert {*tags.values()} == {UNKNOWN_TAG, "B-LOC"}
    assert "spans that are not found, so the rest of their text is unlabelled (1)" in caplog.text


def test_the_spans_of_a_second_text_are_counted(caplog):
    title = "c", "other", {"start": 0, "end": 3, "text": "Ulm", "labels": ["LOC"]}
    as_json(TEXT, [*TASKS["taxonomy"][1], title], title="Ulm ruft")
    assert entities("f") == FOUND
    assert "spans in another text of their task, which --text-key can name (1)" in caplog.text


def test_the_text_may_have_a_nested_key():
    assert entities(as_json({"words": TEXT}, TASKS["taxonomy"][1])) == FOUND


@each_export
@pytest.mark.parametrize(
    "address",
    ["upload/3/9f-ein brief.txt", "letters/first.txt", "/storage-data/uploaded/?filepath=upload/3"],
)
def test_the_path_of_a_text_is_never_the_text(export, address):
    with pytest.raises(nerclust.DataError, match="the address of its text"):
        entities(export(address, [("a", "label", {"start": 0, "end": 6, "labels": ["PER"]})]))


def test_a_long_title_does_not_stand_in_for_an_upload():
    results = [("a", "label", {"start": 0, "end": 6, "labels": ["PER"]})]
    with pytest.raises(nerclust.DataError, match="the address of its text"):
        entities(as_json("upload/3/a.txt", results, title="Briefe " * 9))
