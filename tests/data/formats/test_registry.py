"""The contract that every format keeps."""

import pytest

from nerclust.data.document import Document
from nerclust.data.formats.format import InputFile, ReadOptions
from nerclust.data.formats.registry import (
    FORMATS,
    WRITERS,
    format_of,
    read_documents,
    read_sentences,
)
from nerclust.data.tokenizer import Tokenizer
from tests.helpers import write

TOKENS = [["Bad", "Ems", "ruft", "."], ["Ko\u0308ln", "🙂", "auch"]]
TAGS = [["B-LOC", "I-LOC", "O", "O"], ["B-LOC", "O", "O"]]
EXAMPLES = {
    "conll": "Bad\nEms\nruft\n.\n\nKo\u0308ln\n🙂\nauch\n",
    "jsonl": '{"tokens": ["Bad", "Ems", "ruft", "."]}\n{"tokens": ["Ko\u0308ln", "🙂", "auch"]}',
    "lines": "Bad Ems ruft .\n\n Ko\u0308ln  🙂 auch\n",
    "text": "Bad Ems\nruft. Ko\u0308ln 🙂 auch",
    "wit3": "<mteval><seg>Bad Ems ruft .</seg>\n<seg>Ko\u0308ln 🙂 auch</seg>\n</mteval>",
}


@pytest.mark.parametrize("block_bytes", [3, 1000])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", FORMATS)
def test_a_format_is_recognised_and_its_tokens_are_slices(name, line_end, block_bytes, monkeypatch):
    monkeypatch.setattr("nerclust.io.files.BLOCK_BYTES", block_bytes)
    content = EXAMPLES[name].replace("\n", line_end)
    options = ReadOptions(labelled=False, tokenizer=Tokenizer() if name == "text" else None)
    file = InputFile(write("file", content), options)
    assert format_of(file) == name
    documents = list(read_documents(file))
    assert [tokens for each in documents for tokens in each.sentence_tokens()] == TOKENS
    for document in documents:
        assert document.offset is None or content.startswith(document.text, document.offset)
        for token, start in zip(document.tokens, document.token_starts, strict=True):
            assert document.text.startswith(token, start)


@pytest.mark.parametrize("name", WRITERS)
def test_what_a_format_writes_it_reads_again(name):
    documents = list(map(Document.from_tokens, TOKENS, TAGS))
    file = InputFile(write("file", "".join(map(WRITERS[name], documents))), ReadOptions())
    assert read_sentences(file) == [each for document in documents for each in document.sentences()]
