"""`Document`s, DataFrames and data sets in the place of files, and results without a folder."""

import pickle
import tempfile
from copy import deepcopy
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import nerclust
from nerclust import Document
from tests.helpers import contents, records

pytestmark = pytest.mark.usefixtures("sample_here")

TAGS = ["O", *(f"{prefix}-{type}" for type in ("PER", "LOC", "ORG") for prefix in "BI")]
SECRET = "Geheim wohnt in Ulm."


def of_spans(documents, key="entities", span=lambda span: span.key):
    return pd.DataFrame({"text": d.text, key: list(map(span, d.spans))} for d in documents)


def of_tokens(sentences):
    return pd.DataFrame({"tokens": s.tokens, "ner_tags": s.tags} for s in sentences)


def data_set(sentences):
    columns = {
        "tokens": [sentence.tokens for sentence in sentences],
        "ner_tags": [list(map(TAGS.index, sentence.tags)) for sentence in sentences],
    }
    tags = datasets.Sequence(datasets.ClassLabel(names=TAGS))
    return datasets.Dataset.from_dict(columns).cast_column("ner_tags", tags)


def spans_with_classes(documents):
    types = ["PER", "LOC", "ORG"]
    entities = [
        {
            "start": [s.start for s in d.spans],
            "end": [s.end for s in d.spans],
            "label": [types.index(s.type) for s in d.spans],
        }
        for d in documents
    ]
    number = datasets.Value("int64")
    span = datasets.Sequence(
        {"start": number, "end": number, "label": datasets.ClassLabel(names=types)}
    )
    columns = {"text": [document.text for document in documents], "entities": entities}
    return datasets.Dataset.from_dict(columns).cast_column("entities", span)


def token_rows(sentences):
    rows = (
        (n, *pair) for n, s in enumerate(sentences) for pair in zip(s.tokens, s.tags, strict=True)
    )
    return pd.DataFrame(rows, columns=["sentence_id", "word", "tag"])


def as_object(span):
    return {"start": np.int64(span.start), "end": float(span.end), "label": span.type}


FORMS = {
    "documents": lambda documents, _: iter(documents),
    "sentences": lambda _, sentences: sentences,
    "tuples": lambda documents, _: of_spans(documents),
    "spans": lambda documents, _: of_spans(documents, span=lambda span: span),
    "doccano's column": lambda documents, _: of_spans(documents, "label"),
    "objects": lambda documents, _: of_spans(documents, "spans", as_object),
    "tokens": lambda _, sentences: of_tokens(sentences),
    "arrays": lambda _, sentences: pa.table(of_tokens(sentences)).to_pandas(),
    "arrow": lambda _, sentences: pa.table(of_tokens(sentences)),
    "data set": lambda _, sentences: data_set(sentences),
    "formatted data set": lambda _, sentences: data_set(sentences).with_format("pandas"),
    "streamed data set": lambda _, sentences: data_set(sentences).to_iterable_dataset(),
    "spans with classes": lambda documents, _: spans_with_classes(documents),
    "an index of sentences": lambda _, sentences: token_rows(sentences).set_index("sentence_id"),
    "token rows": lambda _, sentences: token_rows(sentences),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_read_as_its_file_is(form):
    documents, sentences = (
        nerclust.read_documents("test.conll"),
        nerclust.read_labelled("test.conll"),
    )
    read = nerclust.read_documents(FORMS[form](documents, sentences))
    assert [(d.text, d.spans) for d in read] == [(d.text, d.spans) for d in documents]


def test_memory_gives_the_bytes_that_files_give_and_writes_nothing(clusters, run, monkeypatch):
    train, test = (of_tokens(nerclust.read_labelled(f"{name}.conll")) for name in ("train", "test"))
    sides = {side: Path(f"text.{side}").read_text("utf-8").splitlines() for side in ("de", "en")}
    Path("scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(Path("scratch").resolve()))
    before = sorted(Path().rglob("*"))
    new_clusters = nerclust.cluster(pd.DataFrame(sides), k=[8, 20])
    new_run = nerclust.train_ner(train, test=test, clusters=new_clusters, seeds=1)
    assert (new_clusters.path, new_run.path, sorted(Path().rglob("*"))) == (None, None, before)
    assert new_run.scores == run.scores
    assert nerclust.compare(run, new_run)[0].gain == 0
    for new, old in (new_clusters, clusters), (new_run, run):
        saved = new.save(type(new).__name__)
        assert contents(saved) | {"meta.json": b""} == contents(old) | {"meta.json": b""}
        assert saved.meta == new.meta


def test_results_in_memory_stand_wherever_their_paths_can():
    documents = nerclust.read_documents("train.conll")
    untouched = deepcopy(documents)
    clusters = nerclust.cluster(documents, mono=pd.Series(["Es regnet in Ulm."]), k=8)
    run = nerclust.train_ner(
        documents, clusters=clusters, rename={"LOC": "place"}, test="test.conll"
    )
    assert documents == untouched
    for made in (
        nerclust.train_ner(documents[:9], init=run, rename={"LOC": "place"}),
        nerclust.distil(run, of_spans(documents)),
        pickle.loads(pickle.dumps(run)),
    ):
        assert [span.type for span in made.entities("Er wohnt in Hamburg.")] == ["place"]
    assert b"Hamburg" not in pickle.dumps(run)
    assert nerclust.ClusterFeatures(clusters).transform([["regnet"]])[0][0]["cluster0.0"] != "?"
    nerclust.export(clusters, "table", format="mkcls")
    assert "regnet\t" in Path("table").read_text("utf-8")
    with pytest.raises(nerclust.UsageError, match=r"clusters\.save\(path\)"):
        clusters.tables()


@pytest.mark.parametrize("column", ["text", "tokens"])
def test_each_row_gets_its_own_answer_even_an_empty_one(run, column):
    texts = ["Er wohnt in Hamburg .", "", "Es regnet .", "Er wohnt in Hamburg ."]
    frame = pd.DataFrame({"id": 7, column: texts if column == "text" else map(str.split, texts)})
    expected = list(run.pipe(texts))
    for table in frame, datasets.Dataset.from_pandas(frame):
        assert list(run.pipe(table)) == [d.predicted for d in run.predict(table)] == expected


def test_predictions_stand_beside_a_tables_labels_and_can_be_scored(run):
    table = data_set(nerclust.read_labelled("test.conll"))
    assert nerclust.evaluate(run.predict(table)) == run.evaluate(table) == run.scores["test"][0]


def test_the_commands_that_write_files_read_tables_too(run):
    frame = pd.DataFrame({"id": ["a"], "body": ["Er wohnt in Hamburg."], "year": [pd.NA]})
    nerclust.tag(run, frame, "tagged", format="spans", text_key="body")
    nerclust.redact(run, frame, "redacted", text_key="body", threshold=0.5)
    (tagged,), (redacted,) = (records(Path(name).read_text()) for name in ("tagged", "redacted"))
    assert (tagged["entities"][0]["text"], tagged["year"]) == ("Hamburg", None)
    assert redacted == {"id": "a", "text": "Er wohnt in [LOC-1]."}


CALLS = {
    "cluster": lambda _, data: nerclust.cluster(data),
    "train_ner": lambda _, data: nerclust.train_ner(data),
    "dev": lambda _, data: nerclust.train_ner("train.conll", dev=data),
    "distil": nerclust.distil,
    "evaluate": nerclust.evaluate,
    "run.evaluate": lambda run, data: run.evaluate(data),
    "predict": lambda run, data: list(run.predict(data)),
    "pipe": lambda run, data: list(run.pipe(data)),
}
WRONG = {
    "a text": SECRET,
    "texts": [SECRET] * 2,
    "a long text": SECRET.replace(" ", "") * 50,
    "tokens": [SECRET.split()],
    "records": [{"text": SECRET}],
    "columns": {"text": [SECRET]},
    "pairs": [(SECRET, [(0, 6, "PER")])],
    "bytes": SECRET.encode(),
    "a number": 7,
    "a document and a text": [Document(SECRET, [(0, 6, "PER")]), SECRET.encode()],
    "another column": pd.DataFrame({SECRET: [SECRET]}),
    "a column like a language": pd.DataFrame({"to": ["a@example.org"], "body": [SECRET]}),
    "splits": datasets.DatasetDict(train=datasets.Dataset.from_dict({"text": [SECRET]})),
}


@pytest.mark.parametrize("call", CALLS)
def test_a_wrong_kind_of_argument_is_told_the_right_call_and_not_its_text(run, call):
    for name, data in WRONG.items():
        if (call, name) != ("pipe", "texts"):
            with pytest.raises(nerclust.UsageError, match=r"`.*(\(|Document)") as caught:
                CALLS[call](run, data)
            assert "Geheim" not in str(caught.value), name


def test_a_text_in_the_place_of_a_tagger_is_not_shown():
    with pytest.raises(nerclust.UsageError, match="names no file") as caught:
        nerclust.open_tagger(SECRET)
    assert "Geheim" not in str(caught.value)


@pytest.mark.parametrize("method", ["entities", "tag"])
def test_a_tables_column_names_are_never_tagged(run, method):
    with pytest.raises(nerclust.UsageError, match=r"run\.pipe"):
        getattr(run, method)(pd.DataFrame({"text": [SECRET]}))


def test_a_bad_row_is_named_by_its_number(run):
    frame = pd.DataFrame({"text": [SECRET, None], "note": SECRET})
    with pytest.raises(nerclust.DataError, match="<texts>:2: expected") as caught:
        list(run.pipe(frame))
    assert "Geheim" not in str(caught.value)


def test_a_command_names_a_missing_file_whatever_its_name(command):
    assert command("check", "my labels").err == "error: my labels: No such file or directory\n"
