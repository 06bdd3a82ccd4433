"""`convert` keeps all that a format can hold, and counts the rest in one warning."""

import json
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

import nerclust
from tests.helpers import entities, records, write, write_lines

TEXT = "Ida Kern lehrt an der Uni Trier."
NESTED = {"id": "a", "text": TEXT, "label": [[0, 8, "PER"], [22, 31, "ORG"], [26, 31, "LOC"]]}
RELATED = {
    "id": 7,
    "text": TEXT,
    "entities": [
        {"id": 4, "label": "PER", "start_offset": 0, "end_offset": 8},
        {"id": 9, "label": "ORG", "start_offset": 22, "end_offset": 31},
    ],
    "relations": [{"id": 2, "from_id": 4, "to_id": 9, "type": "teaches_at"}],
    "meta": {"source": "x"},
    "Comments": ["unsure"],
}
STANDOFF = [
    "T3\tPER 0 8\tIda Kern",
    "T7\tORG 22 31\tUni Trier",
    "R2\tteaches_at Arg1:T3 Arg2:T7",
    "A5\tConfidence T7 High",
    "N1\tReference T7 Wikidata:Q1\tUni Trier",
    "#1\tAnnotatorNotes T3\tborn 1970",
    "E1\tPER:T3 Place:T7",
]


@pytest.fixture
def brat():
    Path("brat/2024").mkdir(parents=True)
    write("brat/2024/a.txt", TEXT)
    write_lines("brat/2024/a.ann", STANDOFF)
    return "brat"


def region(id, start, end, *labels):
    value = {"start": start, "end": end, "text": TEXT[start:end], "labels": list(labels)}
    return {"id": id, "from_name": "ner", "to_name": "body", "type": "labels", "value": value}


def relations(path):
    (document,) = nerclust.read_documents(path)
    text_of = {str(span.extra["id"]): span.text for span in document.spans if "id" in span.extra}
    return [(text_of[str(r.from_id)], r.type, text_of[str(r.to_id)]) for r in document.relations]


def test_types_are_chosen_before_a_flat_format_flattens(command):
    write("f", json.dumps(NESTED))
    flat = command("convert", "f", "--format", "conll")
    assert "Trier\tI-ORG" in flat.out
    assert "nested or overlapping spans (1)" in flat.err
    assert "Trier\tB-LOC" in command("convert", "f", "--format", "conll", "--types", "LOC").out
    assert nerclust.read_labelled("f", types=["LOC"])[0].tags[-2] == "B-LOC"


def test_our_own_format_keeps_every_key(command):
    entity = {"start": 22, "end": 31, "type": "ORG", "text": "Uni Trier", "kb_id": "Q1"}
    record = {"id": "a", "text": TEXT, "entities": [entity], "relations": [1], "Comments": ["x"]}
    outcome = command("convert", write("f", json.dumps(record)), "--format", "spans")
    assert (records(outcome.out), outcome.err) == ([record], "")
    assert "other keys of spans (1)" in command("convert", "f", "--format", "doccano").err


def test_doccano_keeps_its_relations_and_ids(command):
    outcome = command("convert", write("f", json.dumps(RELATED)), "--format", "doccano")
    assert (records(outcome.out), outcome.err) == ([RELATED], "")


def test_brat_keeps_every_line_but_those_about_a_type_that_is_left_out(command, brat):
    assert command("convert", brat, "--format", "brat", "-o", "same").err == ""
    assert Path("same/2024/a.ann").read_text().splitlines() == STANDOFF
    command("convert", brat, "--format", "brat", "-o", "less", "--types", "PER")
    assert Path("less/2024/a.ann").read_text().splitlines() == [STANDOFF[0], STANDOFF[5]]


def test_brats_links_attributes_and_notes_survive_our_format(command, brat):
    assert (
        "events and other annotations (1)"
        in command("convert", brat, "--format", "spans", "-o", "f").err
    )
    command("convert", "f", "--format", "brat", "-o", "back")
    (before,), (after,) = nerclust.read_documents(brat), nerclust.read_documents("back")
    assert after.spans == before.spans
    assert after.spans[1].extra == {
        "id": "T7",
        "attributes": {"Confidence": "High"},
        "kb_id": "Wikidata:Q1",
    }


@pytest.mark.parametrize("name", ["spans", "doccano", "label-studio", "prodigy", "brat"])
def test_relations_cross_into_every_format_that_has_them(name, brat):
    for number, source in enumerate([write("f", json.dumps(RELATED)), brat]):
        nerclust.convert(source, f"out{number}", format=name)
        assert relations(f"out{number}") == [("Ida Kern", "teaches_at", "Uni Trier")]


def test_one_warning_counts_all_that_a_format_cannot_hold(command):
    warning = command("convert", write("f", json.dumps(RELATED)), "--format", "conll").err
    assert warning.count("\n") == 1
    for loss in "IDs of documents (1)", "other keys of documents (2)", "relations (1)", "spans (2)":
        assert loss in warning


def test_a_label_studio_task_comes_back_whole(command):
    link = {"type": "relation", "from_id": "p", "to_id": "o", "direction": "bi", "labels": ["at"]}
    choice = {"type": "choices", "value": {"choices": ["news"]}}
    result = [region("p", 0, 8, "PER"), region("o", 22, 31, "ORG", "LOC"), link, choice]
    annotations = [{"id": 1, "result": []}, {"id": 2, "completed_by": 3, "result": result}]
    done = {"id": 1, "data": {"body": TEXT}, "annotations": annotations, "meta": {"a": 1}}
    tasks = [done, {"id": 2, "data": {"body": "Später."}, "annotations": [], "predictions": [5]}]
    write("f", json.dumps(tasks))
    assert json.loads(command("convert", "f", "--format", "label-studio").out) == tasks
    outcome = command("convert", "f", "--format", "doccano")
    assert len(records(outcome.out)) == 1
    assert "nobody has labelled (1)" in outcome.err
    assert "other results of annotations (1); further annotations (1)" in outcome.err


def test_prodigy_keeps_its_tasks_and_their_own_tokens(command):
    tokens = [{"text": "Ida Kern", "start": 0, "end": 8, "id": 0}]
    span = {
        "start": 0,
        "end": 8,
        "label": "PER",
        "text": "Ida Kern",
        "token_start": 0,
        "token_end": 0,
    }
    task = {"text": "Ida Kern", "tokens": tokens, "spans": [span], "_task_hash": 1}
    tasks = [task | {"answer": "reject", "text": "Bad Ems!"}, task | {"answer": "accept"}]
    write_lines("f", map(json.dumps, tasks))
    assert records(command("convert", "f", "--format", "prodigy").out) == tasks


def test_a_docbin_keeps_the_text_around_a_token_that_is_a_space():
    document = nerclust.Document("Ulm  ruft").with_tokens([[(0, 3), (3, 4), (5, 9)]])
    nerclust.write_documents([document], "out.spacy", format="docbin")
    assert nerclust.read_documents("out.spacy")[0].text == "Ulm  ruft"


def test_a_docbin_keeps_its_groups_its_links_and_its_other_layers():
    nlp = spacy.blank("de")
    doc = nlp(TEXT)
    doc[2].lemma_ = "lehren"
    doc.set_ents([doc.char_span(0, 8, "PER", kb_id="Q2")], missing=[doc[-1:]])
    doc.spans["places"] = [doc.char_span(22, 31, "ORG"), doc.char_span(26, 31, "LOC")]
    DocBin(docs=[doc]).to_disk("in.spacy")
    assert entities("in.spacy") == [("Ida Kern", "PER"), ("Uni Trier", "ORG"), ("Trier", "LOC")]
    assert nerclust.read_documents("in.spacy")[0].unlabelled == [(31, 32)]
    nerclust.convert("in.spacy", "out.spacy", format="docbin")
    (copy,) = DocBin().from_disk("out.spacy").get_docs(nlp.vocab)
    assert copy.to_json() == doc.to_json()
    assert [token.ent_iob for token in copy] == [token.ent_iob for token in doc]


def test_spacy_takes_the_pairs_that_we_write(command):
    write("f", json.dumps(NESTED | {"year": 2024}))
    ((text, annotations),) = json.loads(command("convert", "f", "--format", "spacy").out)
    gold = Example.from_dict(spacy.blank("de")(text), annotations).reference
    assert (len(gold.ents), len(gold.spans["sc"])) == (2, 3)


MARKED = {
    "markers": ("-DOCSTART- O\n\n{}\n{}\n-DOCSTART- O\n\n{}", [None, None]),
    "notes": ("# newdoc id = a\n{}\n{}\n# newdoc id = b\n{}", ["a", "b"]),
    "ontonotes": ("#begin document (a); part 0\n{}\n{}\n#begin document (b)\n{}", ["a", "b"]),
}
SENTENCES = "Ida B-PER\nlacht O\n", "Ems B-LOC\nruft O\n", "Ulm B-LOC\nruft O\n"


@pytest.mark.parametrize("name", ["conll", "spans", "jsonl", "parquet"])
@pytest.mark.parametrize("marks", MARKED)
def test_the_boundaries_of_documents_survive(marks, name):
    layout, ids = MARKED[marks]
    write("f", layout.format(*SENTENCES))
    assert [document.id for document in nerclust.read_documents("f")] == ids
    nerclust.convert("f", f"out.{name}", format=name)
    nerclust.convert(f"out.{name}", "back", format="conll")
    for path in "f", f"out.{name}", "back":
        texts = [document.text.split() for document in nerclust.read_documents(path)]
        assert texts == [["Ida", "lacht", "Ems", "ruft"], ["Ulm", "ruft"]]
    if marks != "markers":
        assert [document.id for document in nerclust.read_documents(f"out.{name}")] == ids


def test_a_column_of_ids_marks_documents_and_sentences_alone_are_no_document():
    rows = (
        "".join(f"{id} {row}\n" for row in s.splitlines())
        for id, s in zip("aab", SENTENCES, strict=True)
    )
    assert [d.id for d in nerclust.read_documents(write("f", "\n".join(rows)))] == ["a", "b"]
    nerclust.convert(write("f", "\n".join(SENTENCES)), "spans", format="spans")
    nerclust.convert("spans", "back", format="conll")
    assert Path("back").read_text().split() == "\n".join(SENTENCES).split()


def test_several_tags_in_a_cell_stay_nested_entities():
    write("f", "Die\tO\nUni\tB-ORG\nTrier\tI-ORG|B-LOC\n")
    nerclust.convert("f", "out", format="conll")
    assert entities("f") == entities("out") == [("Uni Trier", "ORG"), ("Trier", "LOC")]


def test_parquet_keeps_its_other_columns_by_their_names(command):
    names = {"tags": ["ADP", "PROPN"], "entity": ["O", "B-LOC"], "fine": ["O", "B-city"]}
    features = {column: {"feature": {"names": own}} for column, own in names.items()}
    about = {"huggingface": json.dumps({"info": {"features": features}})}
    columns = {"tokens": [["in", "Ulm"]], "tags": [[0, 1]], "entity": [[0, 1]]}
    pyarrow.parquet.write_table(pyarrow.table(columns, metadata=about), "f.parquet")
    nerclust.convert("f.parquet", "out.parquet", format="parquet")
    for path in "f.parquet", "out.parquet":
        assert entities(path) == [("Ulm", "LOC")]
        assert nerclust.read_documents(path)[0].extra == {"tags": ["ADP", "PROPN"]}
    table = pyarrow.table(columns | {"fine": [[0, 1]]}, metadata=about)
    pyarrow.parquet.write_table(table, "f.parquet")
    assert "columns 3 (entity) and 4 (fine)" in command("check", "f.parquet").err
    assert entities("f.parquet", tag_column=4) == [("Ulm", "city")]


@pytest.mark.parametrize("name", ["jsonl", "spans", "doccano", "prodigy", "label-studio", "spacy"])
def test_tag_passes_other_keys_through_every_json_output(command, run, name):
    write("f", json.dumps({"id": "a", "text": "Er wohnt in Hamburg.", "label": "news", "n": [1]}))
    command("tag", run.path, "f", "--format", name, "-o", "out")
    (document,) = nerclust.read_documents("out")
    assert (document.id, document.spans[0].text) == ("a", "Hamburg")
    assert document.extra == {"label_" if name == "doccano" else "label": "news", "n": [1]}


def test_tag_keeps_the_boundaries_of_documents(command, run):
    write("f", MARKED["notes"][0].format(*SENTENCES))
    assert command("tag", run.path, "f").out.count("-DOCSTART-") == 2
    found = records(command("tag", run.path, "f", "--format", "spans").out)
    assert [(r["id"], r["text"]) for r in found] == [
        ("a", "Ida lacht\nEms ruft"),
        ("b", "Ulm ruft"),
    ]


def test_doccano_gets_the_offsets_that_it_counts_and_we_read_them_again(command):
    record = {"text": "🙂 Ida", "entities": [{"start": 2, "end": 5, "type": "PER"}]}
    command("convert", write("f", json.dumps(record)), "--format", "doccano", "-o", "out")
    assert records(Path("out").read_text())[0]["label"] == [[3, 6, "PER"]]
    assert entities("out") == [("Ida", "PER")]


def test_brat_gets_types_and_lines_that_it_can_read():
    span = {"start": 0, "end": 7, "type": "Ort (groß)"}
    write("f", json.dumps({"id": "a", "text": "Bad\u2028Ems", "entities": [span]}))
    nerclust.convert("f", "out", format="brat")
    assert Path("out/a.ann").read_text().splitlines() == ["T1\tOrt__groudf_ 0 3;4 7\tBad Ems"]
    assert entities("out") == [("Bad\u2028Ems", "Ort (groß)")]


def test_no_output_replaces_the_text_of_brats_annotations(command, brat):
    for source, output in ("a.ann", "a.txt"), ("a.txt", "a.ann"):
        arguments = f"brat/2024/{source}", "--format", "conll", "-o", f"brat/2024/{output}"
        assert command("convert", *arguments).code == 2
    assert entities(brat) == [("Ida Kern", "PER"), ("Uni Trier", "ORG")]


def test_a_span_in_markup_is_counted_where_it_gets_no_tokens(command):
    record = {"text": 'Da <img alt="Ida"> ist Ulm.', "label": [[13, 16, "PER"], [23, 26, "LOC"]]}
    outcome = command("convert", write("f", json.dumps(record)), "--format", "conll")
    assert "spans that lie in markup, and get no tokens (1)" in outcome.err


def test_commands_agree_on_the_suffix_and_on_offsets(command, run):
    entity = {"start": 14, "end": 21, "type": "LOC", "text": "Hamburg"}
    write("in.jsonl", json.dumps({"text": "🙂 Er wohnt in Hamburg.", "entities": [entity]}))
    for words in ["convert"], ["tag", run.path], ["select", run.path, "-n", 1]:
        command(*words, "in.jsonl", "-o", "out.jsonl")
        assert records(Path("out.jsonl").read_text("utf-8"))[0]["tags"][-2] == "B-LOC"
        for flags, start in ([], 15), (["--offsets", "code-points"], 14):
            (record,) = records(command(*words, "in.jsonl", "--format", "doccano", *flags).out)
            assert record["label"][-1] == [start, start + 7, "LOC"]
