"""Running text, which the tokeniser splits into sentences and tokens."""

from collections.abc import Iterator

from nerclust.data.document import Document
from nerclust.data.formats.format import InputFile
from nerclust.data.tokenizer import Tokenizer, to_document


def matches(file: InputFile) -> bool:
    return file.options.tokenizer is not None


def read(file: InputFile) -> Iterator[list[Document]]:
    tokenizer = file.options.tokenizer or Tokenizer()
    text = file.text()
    sentences = tokenizer.split_sentences(text)
    for tokens in sentences:
        if len(tokens) > file.options.max_tokens:
            file.check_length(len(tokens), text.count("\n", 0, tokens[0].start) + 1)
    yield [to_document(text, sentences)]
