"""Text with a sentence on each line. Unless a tokeniser is given, spaces separate the tokens."""

import re
from collections.abc import Iterable, Iterator

from nerclust.documents.document import Document
from nerclust.formats.input_file import InputFile
from nerclust.formats.plain.sniff import warn_if_csv
from nerclust.tokenization.tokenizer import Tokenizer

_WORD = re.compile(r"(?!\A\ufeff)\S+")  # Files that were joined keep their byte-order marks.


def matches(_: InputFile) -> bool:
    return True


def read(file: InputFile) -> Iterator[list[Document]]:
    warn_if_csv(file.name, file.head)
    for block in file.blocks():
        documents, offset = [], block.offset
        lines = one_sentence_each(block.text.split("\n"), file.options.tokenizer)
        for number, document in enumerate(lines, block.line):
            document.offset = offset
            offset += len(document.text) + 1
            if not document.is_raw:
                file.check_length(len(document.token_starts), number)
                documents.append(document)
        yield documents


def one_sentence_each(lines: Iterable[str], tokenizer: Tokenizer | None) -> list[Document]:
    if tokenizer:
        return tokenizer.tokenized(list(map(Document, lines)), whole=True)
    return list(map(_split_at_spaces, lines))


def _split_at_spaces(line: str) -> Document:
    if (document := Document.from_tokens(line.split())).text == line.rstrip().lstrip("\ufeff"):
        document.text = line
        return document  # With single spaces, the offsets need no search.
    tokens = [word.span() for word in _WORD.finditer(line)]
    return Document(line).with_tokens([tokens] if tokens else [])
