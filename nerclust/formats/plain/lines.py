"""Text with a sentence on each line. Unless a tokeniser is given, spaces separate the tokens."""

import re
from collections.abc import Iterable, Iterator

from nerclust.documents.document import Document
from nerclust.formats.input_file import InputFile
from nerclust.formats.plain.sniff import looks_raw, looks_tokenized
from nerclust.tokenization.tokenizer import Tokenizer

_WORD = re.compile(r"(?!\A\ufeff)\S+")  # Files that were joined keep their byte-order marks.


def matches(_: InputFile) -> bool:
    return True


def read(file: InputFile) -> Iterator[list[Document]]:
    """If the first lines do not show whether the text is raw, each line decides for itself."""
    if_raw = None if looks_tokenized(file.head) else file.options.if_raw
    for block in file.blocks():
        documents, offset = [], block.offset
        lines = one_sentence_each(block.text.split("\n"), file.options.tokenizer)
        if if_raw and not file.options.tokenizer:
            raw = {at: line.text for at, line in enumerate(lines) if looks_raw([line.text])}
            for at, document in zip(raw, one_sentence_each(raw.values(), if_raw), strict=True):
                lines[at] = document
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
