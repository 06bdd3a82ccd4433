"""The contract that every format keeps."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerclust
from nerclust.documents.iob import token_spans
from nerclust.formats.format import InputFile, ReadOptions
from nerclust.formats.registry import (
    FORMATS,
    WRITERS,
    format_of,
    input_files,
    read_documents,
)
from nerclust.tokenization.tokenizer import Tokenizer
from tests.helpers import write, write_lines

TOKENS = [["Bad", "Ems", "ruft", "."], ["Ko\u0308ln", "🙂", "auch"]]
TAGS = [["B-LOC", "I-LOC", "O", "O"], ["B-LOC", "O", "O"]]
SUFFIXES = {"docbin": ".spacy", "parquet": ".parquet"}
EXAMPLES = {
    "conll": "Bad\nEms\nruft\n.\n\nKo\u0308ln\n🙂\nauch\n",
    "jsonl": '{"tokens": ["Bad", "Ems", "ruft", "."]}\n{"tokens": ["Ko\u0308ln", "🙂", "auch"]}',
    "lines": "Bad Ems ruft .\n\n Ko\u0308ln  🙂 auch\n",
    "text": "Bad Ems\nruft. Ko\u0308ln 🙂 auch",
    "tmx": "<tmx><tu><tuv xml:lang='de'><seg>Bad <ph>x</ph>Ems ruft .</seg></tuv></tu>\n"
    "<tu><tuv xml:lang='de'><seg>Ko\u0308ln 🙂 auch</seg></tuv></tu></tmx>",
    "webanno": "#FORMAT=WebAnno TSV 3.3\n"
    + "".join(f"{s}-1\t0-1\t{token}\t_\n" for s, tokens in enumerate(TOKENS) for token in tokens),
    "wit3": "<mteval><seg>Bad Ems ruft .</seg>\n<seg>Ko\u0308ln 🙂 auch</seg>\n</mteval>",
}


@pytest.mark.parametrize("block_bytes", [3, 1000])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_a_format_is_recognised_and_its_tokens_are_slices(name, line_end, block_bytes, monkeypatch):
    monkeypatch.setattr("nerclust.io.files.BLOCK_BYTES", block_bytes)
    content = EXAMPLES[name].replace("\n", line_end)
    options = ReadOptions(labelled=False, tokenizer=Tokenizer() if name == "text" else None)
    file = InputFile(write(f"file.{name}", content), options)
    assert format_of(file) == name
    documents = list(read_documents(file))
    assert [tokens for each in documents for tokens in each.sentence_tokens()] == TOKENS
    for document in documents:
        assert document.offset is None or content.startswith(document.text, document.offset)
        for token, start in zip(document.tokens, document.token_starts, strict=True):
            assert document.text.startswith(token, start)


WORDS = st.sampled_from(
    ["Ulm", "Ko\u0308ln", "🙂", "👩\u200d🚒", "a.b", "§", "東京", "\\n", '"', "7"]
)
GAPS = st.sampled_from([" ", "  ", "\r\n", "\n\n", "\t", ", ", "\u2028", "\xa0", ". "])


@st.composite
def documents(draw):
    text, spans = draw(GAPS | st.just("")), []
    for phrase in draw(st.lists(st.lists(WORDS, min_size=1, max_size=3), min_size=1, max_size=4)):
        start, text = len(text), text + draw(GAPS).join(phrase)
        if name := draw(st.sampled_from([None, "LOC", "Work-of-Art"])):
            spans.append({"start": start, "end": len(text), "type": name, "text": text[start:]})
        text += draw(GAPS)
    return {"text": text, "entities": spans}


@pytest.mark.parametrize("name", [name for name in WRITERS if FORMATS[name].has_documents])
@given(st.lists(documents(), min_size=1, max_size=3))
def test_any_document_survives_each_format_of_spans(name, records):
    with TemporaryDirectory() as folder:
        first, between = Path(folder, "first"), Path(folder, "out" + SUFFIXES.get(name, ""))
        write_lines(first, (json.dumps({"id": f"d{n}"} | each) for n, each in enumerate(records)))
        nerclust.convert(first, between, format=name)
        nerclust.convert(between, "last", format="spans")
    found = list(map(json.loads, Path("last").read_text("utf-8").splitlines()))
    assert [{key: each[key] for key in ("text", "entities")} for each in found] == records
    assert name == "spacy" or [each["id"] for each in found] == ["d0", "d1", "d2"][: len(found)]


@pytest.mark.parametrize("name", [name for name in WRITERS if not FORMATS[name].has_documents])
@given(documents())
def test_any_entity_survives_each_format_of_tokens(name, record):
    path = "out" + SUFFIXES.get(name, "")
    nerclust.convert(write("first", json.dumps(record)), path, format=name)
    found = [
        ("".join(each.tokens[first:stop]), label)
        for each in nerclust.read_labelled(path)
        for first, stop, label in token_spans(each.tags)
    ]
    assert found == [("".join(each["text"].split()), each["type"]) for each in record["entities"]]


@pytest.mark.parametrize("name", WRITERS)
def test_what_a_format_writes_is_recognised_and_read_again(name):
    sentences, path = list(map(nerclust.Sentence, TOKENS, TAGS)), "out" + SUFFIXES.get(name, "")
    nerclust.convert(write_lines("in", (json.dumps(vars(s)) for s in sentences)), path, format=name)
    assert format_of(next(input_files(path, ReadOptions()))) == name
    assert (
        nerclust.read_labelled(path) == nerclust.read_labelled(path, input_format=name) == sentences
    )


def test_every_format_has_one_of_these_tests():
    assert {*EXAMPLES, *WRITERS} == {*FORMATS}
