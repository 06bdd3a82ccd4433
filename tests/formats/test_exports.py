"""Exports as the tools really write them: with unlabelled documents, repeats and older labels."""

import csv
import json
import re
import zipfile
from pathlib import Path

import pytest

import nerclust
from tests.helpers import entities, records, write, write_lines

TEXT = "Ida Kern lebt in Trier."
FOUND = [("Ida Kern", "PER"), ("Trier", "LOC")]
PERSON, PLACE = (
    {"start": 0, "end": 8, "text": "Ida Kern", "labels": ["PER"]},
    {"start": 17, "end": 22, "text": "Trier", "labels": ["LOC"]},
)
TRIPLES = [[0, 8, "PER"], [17, 22, "LOC"]]


def annotation(*values, **keys):
    return {"result": [{"type": "labels", "value": value} for value in values], **keys}


def lines(*records):
    return "\n".join(map(json.dumps, records))


def binary(start, end, label, answer="accept"):
    spans = [{"start": start, "end": end, "label": label}]
    return {"text": TEXT, "_input_hash": 1, "_view_id": "ner", "spans": spans, "answer": answer}


SAME = {
    "json-min, newest first": json.dumps(
        [
            {"id": 1, "text": TEXT, "annotation_id": 2, "label": [PERSON, PLACE]},
            {"id": 1, "text": TEXT, "annotation_id": 1, "label": [PLACE | {"labels": ["ORG"]}]},
        ]
    ),
    "json-min, two controls": json.dumps([{"text": TEXT, "people": [PERSON], "places": [PLACE]}]),
    "json-min, another key": json.dumps([{"title": "x" * 99, "body": TEXT, "a": [PERSON, PLACE]}]),
    "an edited older annotation": json.dumps(
        [
            {
                "data": {"text": TEXT},
                "annotations": [
                    annotation(PERSON, PLACE, id=1, updated_at="2024-03-01"),
                    annotation(PERSON, id=2, updated_at="2024-02-01"),
                ],
            }
        ]
    ),
    "an emptied annotation": json.dumps(
        [
            {
                "data": {"text": "Ein Kern.", "label": [[4, 8, "PER"]]},
                "annotations": [annotation()],
            },
            {"data": {"body": "", "text": TEXT}, "annotations": [annotation(PERSON, PLACE)]},
        ]
    ),
    "an emptied record of doccano's": lines(
        {"text": "Ein Kern.", "label": [], "Comments": [], "labels": [[4, 8, "PER"]]},
        {"text": TEXT, "label": TRIPLES, "Comments": []},
    ),
    "binary tasks": lines(binary(0, 8, "PER"), binary(9, 13, "X", "reject"), binary(17, 22, "LOC")),
    "a corrected task": lines(
        binary(17, 22, "ORG") | {"_view_id": "ner_manual"},
        binary(0, 8, "PER"),
        binary(17, 22, "LOC"),
    ),
    "joined lines": "\ufeff"
    + lines({"text": "Ida Kern", "label": TRIPLES[:1]})
    + "\n\ufeff"
    + lines({"text": "Trier", "label": [[0, 5, "LOC"]]}),
    "joined arrays": json.dumps([{"text": "Ida Kern", "label": TRIPLES[:1]}])
    + "\n\ufeff"
    + json.dumps([{"text": "Trier", "label": [[0, 5, "LOC"]]}]),
    "gliner": json.dumps(
        [{"tokenized_text": ["Ida", "Kern", "in", "Trier"], "ner": [[0, 1, "PER"], [3, 3, "LOC"]]}]
    ),
    "gliner with empty tokens": json.dumps(
        {"tokenized_text": ["", "Ida", "", "Kern", "Trier"], "ner": [[0, 3, "PER"], [4, 4, "LOC"]]}
    ),
    "rasa": json.dumps(
        {
            "rasa_nlu_data": {
                "common_examples": [
                    {
                        "text": TEXT,
                        "entities": [{"start": a, "end": b, "entity": t} for a, b, t in TRIPLES],
                    }
                ]
            }
        }
    ),
    "pubtator": "7|t|Ida Kern.\n7|a|In Trier.\n7\t0\t8\tIda Kern\tPER\t-\n"
    "7\t13\t18\tTrier\tLOC\tQ3138\n7\tCID\tD1\tD2\n\n",
    "parts of tokens": "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Span|label\n\n"
    "1-1\t0-3\tIda\tPER[1]\t\n1-2\t4-8\tKern\tPER[1]\t\n1-3\t9-21\t🙂Trier-Tour\t_\t\n"
    "1-3.1\t11-16\tTrier\tLOC\t\n1-3.2\t21-21\t\tLOC\t\n",
    "spaCy's groups": json.dumps(
        {
            "text": TEXT,
            "ents": [],
            "spans": {"sc": [{"start": a, "end": b, "label": t} for a, b, t in TRIPLES]},
        }
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_each_export_gives_the_same_entities_once(name):
    assert entities(write("f", SAME[name])) == FOUND


@pytest.mark.parametrize("delimiter", ",\t")
def test_label_studios_csv_is_read(delimiter):
    with Path("f").open("w", newline="") as file:
        rows = [["annotation_id", "id", "label", "text"], [4, 1, json.dumps([PERSON, PLACE]), TEXT]]
        csv.writer(file, delimiter=delimiter).writerows([*rows, ["", 2, "", "Noch\r\noffen."]])
    assert entities("f") == FOUND
    last = nerclust.read_documents("f")[-1]
    assert (last.id, last.text, last.is_unlabelled) == (2, "Noch\r\noffen.", True)


def test_brat_may_have_tabs_between_all_its_fields():
    write("a.txt", TEXT)
    assert entities(write("a.ann", "T1\tPER\t0\t8\tIda Kern\nT2\tLOC\t17\t22\tTrier\n")) == FOUND


def test_a_document_of_inceptions_without_annotations_does_not_stop_its_folder():
    Path("f").mkdir()
    write("f/a.tsv", SAME["parts of tokens"])
    write("f/b.tsv", "#FORMAT=WebAnno TSV 3.3\n\n\n#Text=Es regnet\n1-1\t0-2\tEs\t\n")
    assert entities("f") == FOUND


def test_the_members_of_doccanos_zip_are_merged():
    with zipfile.ZipFile("export.zip", "w") as archive:
        for name, labels in ("admin", []), ("ida", TRIPLES[:1]), ("ole", TRIPLES), ("zoe", []):
            archive.writestr(f"{name}.jsonl", lines({"id": 1, "text": TEXT, "label": labels}))
    assert entities("export.zip") == FOUND
    assert len(nerclust.read_documents("export.zip")) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            json.dumps([{"data": {"text": "/data/upload/1/a.txt"}, "annotations": []}]),
            "the address",
        ),
        (json.dumps([{"data": {"url": "s3://b/a.txt"}, "annotations": []}]), "the address"),
        (
            lines(
                {"text": TEXT, "annotations": [{"label": 4, "start_offset": 0, "end_offset": 8}]}
            ),
            "doccano's IDs of labels, such as 4; export the labels as text, or name each",
        ),
        (
            lines({"text": "❤️❤️ an Ida aus Bad Ems", "label": [[6, 9, "X"], [14, 21, "X"]]}),
            "graphemes",
        ),
        (
            lines({"doc-id": 1, "content": "x" * 99, "marks": []}),
            "keys 'doc-id', 'content', 'marks'",
        ),
        (lines({"text": "a b", "label": [[0, 1, "X"]] * 101}), "f:1: over 100 spans overlap"),
    ],
)
def test_what_cannot_be_read_rightly_is_refused_with_its_cause(content, message):
    with pytest.raises(nerclust.DataError, match=re.escape(message)):
        entities(write("f", content))


def test_doccanos_label_ids_are_read_once_they_have_names():
    record = {"text": TEXT, "annotations": [{"label": 4, "start_offset": 0, "end_offset": 8}]}
    assert entities(write("f", lines(record)), rename={4: "PER"}) == FOUND[:1]


@pytest.mark.parametrize("algorithm", ["adagrad", "lbfgs"])
def test_training_learns_nothing_about_tokens_that_spacy_marks_as_missing(algorithm):
    def sentence(tag):
        return {"tokens": [{"orth": "in", "ner": "O"}, {"orth": "Ulm", "ner": tag}]}

    sentences = [sentence("U-LOC")] * 5 + [sentence("-")] * 50
    write("f", json.dumps([{"id": 0, "paragraphs": [{"sentences": sentences}]}]))
    run = nerclust.train_ner("f", "run", dev="f", algorithm=algorithm)
    assert (run.tag([["in", "Ulm"]]), run.scores["dev"][0].f1) == ([["O", "B-LOC"]], 100)


def export(pattern, repeats=1):
    """A document for each sign: `x` has entities and `.` has none."""
    labels = [[a + 24 * n, b + 24 * n, type] for n in range(repeats) for a, b, type in TRIPLES]
    text = f"{TEXT} " * repeats
    rows = (
        {"id": n, "text": text, "label": labels * (sign == "x")} for n, sign in enumerate(pattern)
    )
    return write_lines("f", map(json.dumps, rows))


@pytest.mark.parametrize(
    ("pattern", "repeats", "cause"),
    [
        ("x.xx" * 5 + "." * 40, 1, "the last 40 of 60 documents have no entities"),
        ("." * 30 + "x" * 10, 1, "the first 30 of 40 documents have no entities"),
        ("x..x..." * 4 + "x", 5, "20 of 29 documents are long but have no entities"),
    ],
)
def test_documents_that_may_never_have_been_labelled_stop_the_command(
    command, pattern, repeats, cause
):
    export(pattern, repeats)
    for words in "train-ner f -o run", "check f", "convert f --format conll":
        outcome = command(*words.split())
        assert (outcome.code, cause in outcome.err, "--empty" in outcome.err) == (1, True, True)
    assert len(records(command("convert", "f", "--format", "doccano").out)) == len(pattern)


def test_the_flag_decides_which_empty_documents_count(command):
    export("x.xx" * 5 + "." * 40)
    for choice, documents in ("labelled", 60), ("trailing", 20), ("unlabelled", 15):
        report = json.loads(command("check", "f", "--json", "--empty", choice).out)
        assert report["documents"] == documents
    nerclust.train_ner("f", "both", empty="trailing")
    nerclust.train_ner(export("x.xx" * 5), "alone")
    assert Path("both/model.npz").read_bytes() == Path("alone/model.npz").read_bytes()


@pytest.mark.parametrize("pattern", ["x........." * 20, "x" * 50 + "...", "..x" * 10 + "." * 9])
def test_a_corpus_with_many_empty_sentences_is_read_as_it_is(pattern):
    assert len(nerclust.read_labelled(export(pattern))) == len(pattern)


def test_types_that_look_the_same_are_the_same():
    write("f.txt", "Ulm")
    notes, rows = write("f.ann", "T1\t\ufeffA 0 3\tUlm\n"), write("f", "Ulm\tB-A\xa0B\n")
    assert [nerclust.read_documents(f)[0].spans[0].type for f in (notes, rows)] == ["A", "A B"]


def test_spaces_around_a_token_or_a_cell_of_spans_do_not_count():
    spans = '[{""start"": 0, ""end"": 3, ""labels"": [""LOC""]}]'
    table = f'id,label,text\n1," {spans} ",Ulm\n'
    records = (
        {"tokens": [" Ulm "], "tags": ["B-LOC"]},
        {"tokenized_text": [" Ulm "], "ner": [[0, 0, "LOC"]]},
    )
    for content in table, *map(lines, records):
        assert nerclust.read_labelled(write("f", content)) == [
            nerclust.Sentence(["Ulm"], ["B-LOC"])
        ]
    with pytest.raises(nerclust.DataError, match="f:2: the spans in the column 'label' are not"):
        nerclust.read_labelled(write("f", table.replace("}]", "}")))
