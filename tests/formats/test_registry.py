"""The contract that every format keeps."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerclust
from nerclust.documents.span import Span, flattened
from nerclust.formats.input_file import InputFile
from nerclust.formats.inputs import input_files
from nerclust.formats.options import ReadOptions
from nerclust.formats.registry import FORMATS, WRITERS, format_of, read_file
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
    "csv": 'id;text\n1;Bad Ems ruft .\n2;"Ko\u0308ln 🙂 auch"\n',
    "gliner": json.dumps([{"tokenized_text": tokens} for tokens in TOKENS]),
    "pubtator": "1|t|Bad Ems ruft .\n1|a|Ko\u0308ln 🙂 auch\n",
    "rasa": json.dumps(
        {"rasa_nlu_data": {"common_examples": [{"text": " ".join(tokens)} for tokens in TOKENS]}}
    ),
    "cas": '<XMI xmlns="http://www.omg.org/XMI" xmlns:x="http://www.omg.org/XMI"\n'
    'xmlns:cas="http:///uima/cas.ecore"><cas:Sofa x:id="1" sofaNum="1" sofaID="_InitialView"\n'
    'sofaString="Bad Ems ruft. Ko\u0308ln 🙂 auch"/></XMI>',
    "json": "\n".join(json.dumps({"body": " ".join(tokens)}) for tokens in TOKENS),
    "wit3": "<mteval><seg>Bad Ems ruft .</seg>\n<seg>Ko\u0308ln 🙂 auch</seg>\n</mteval>",
}


@pytest.mark.parametrize("block_bytes", [3, 1000])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_a_format_is_recognised_and_its_tokens_are_slices(name, line_end, block_bytes, monkeypatch):
    monkeypatch.setattr("nerclust.io.files.BLOCK_BYTES", block_bytes)
    content = EXAMPLES[name].replace("\n", line_end)
    needed = {"text": {"tokenizer": Tokenizer()}, "json": {"keys": {"text": "body"}}}
    options = ReadOptions(labelled=False, **needed.get(name, {}))
    file = InputFile(write(f"file.{name}", content), options)
    assert format_of(file) == name
    documents = list(read_file(file))
    tokenized = Tokenizer().tokenized(documents)
    assert [tokens for document in tokenized for tokens in document.sentence_tokens()] == TOKENS
    for document in documents:
        assert document.offset in (None, 0) or content.startswith(document.text, document.offset)


WORDS = st.sampled_from(
    ["Ulm", "Ko\u0308ln", "🙂", "👩\u200d🚒", "a.b", "§", "東京", "\\n", '"', "7"]
)
GAPS = st.sampled_from([" ", "  ", "\r\n", "\n\n", "\t", ", ", "\u2028", "\xa0", ". "])


TYPES = st.sampled_from(["LOC", "PER", "Work of Art", "人名"])


@st.composite
def documents(draw):
    """Spans run from any word to any later one, so they nest, cross and share their edges."""
    text, words = draw(GAPS | st.just("")), []
    for word in draw(st.lists(WORDS, min_size=1, max_size=8)):
        words.append((len(text), len(text) + len(word)))
        text += word + draw(GAPS)
    drawn = st.tuples(st.sampled_from(words), st.sampled_from(words), TYPES)
    keys = {(min(a, b)[0], max(a, b)[1], type) for a, b, type in draw(st.lists(drawn, max_size=5))}
    return nerclust.Document(text, [Span(*key) for key in sorted(keys)])


def converted(documents, *formats):
    with TemporaryDirectory() as folder:
        path = Path(folder, "first")
        nerclust.write_documents(documents, path, format="spans")
        for number, name in enumerate(formats):
            source, path = path, Path(folder, f"{number}{SUFFIXES.get(name, '')}")
            nerclust.convert(source, path, format=name, empty="labelled")
        return nerclust.read_documents(path, empty="labelled")


def contents(document):
    return (
        document.id,
        document.text,
        {(*span.key, span.text, *span.extra) for span in document.spans},
    )


@pytest.mark.parametrize("name", [name for name in WRITERS if FORMATS[name].has_documents])
@given(st.lists(documents(), min_size=1, max_size=3))
def test_any_nested_document_survives_each_format_of_spans(name, given):
    for number, document in enumerate(given):
        document.id = f"d{number}"
    found = converted(given, name, name, "spans")
    if name == "doccano-relations":  # It numbers the spans.
        for document in found:
            document.spans = [Span(*span.key, span.text) for span in document.spans]
    assert list(map(contents, found)) == list(map(contents, given))


@pytest.mark.parametrize("name", [name for name in WRITERS if not FORMATS[name].has_documents])
@given(documents())
def test_a_format_of_tokens_keeps_the_outer_entities_or_all(name, given):
    def squeezed(spans):
        return sorted(("".join(span.text.split()), span.type) for span in spans)

    found = [span for document in converted([given], name, name) for span in document.spans]
    expected = given.spans if FORMATS[name].holds.nested else flattened(given.spans)
    assert squeezed(found) == squeezed(expected)


@pytest.mark.parametrize("name", WRITERS)
def test_what_a_format_writes_is_recognised_and_read_again(name):
    sentences, path = list(map(nerclust.Sentence, TOKENS, TAGS)), "out" + SUFFIXES.get(name, "")
    nerclust.convert(write_lines("in", (json.dumps(vars(s)) for s in sentences)), path, format=name)
    assert name.startswith(format_of(next(input_files(path, ReadOptions()))))
    assert (
        nerclust.read_labelled(path) == nerclust.read_labelled(path, input_format=name) == sentences
    )


def test_every_format_has_one_of_these_tests():
    assert {*EXAMPLES, *WRITERS} == {*FORMATS} - {"file"}  # which office/ tests
