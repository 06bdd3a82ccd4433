"""Text with a sentence on each line. Unless a tokeniser is given, spaces separate the tokens."""

import re
from collections.abc import Iterator

from nerclust.documents.document import Document
from nerclust.formats.input_file import InputFile
from nerclust.formats.plain.sniff import warn_if_csv, warn_if_untokenized
from nerclust.tokenization.tokenizer import Token, Tokenizer, with_tokens

_WORD = re.compile(r"(?!\A\ufeff)\S+")  # Files that were joined keep their byte-order marks.


def matches(_: InputFile) -> bool:
    return True


def read(file: InputFile) -> Iterator[list[Document]]:
    warn_if_csv(file.name, file.head)
    if not file.options.tokenizer:
        warn_if_untokenized(file.name, file.head)
    for block in file.blocks():
        documents, offset = [], block.offset
        for number, line in enumerate(block.text.split("\n"), block.line):
            document = one_sentence(line, file.options.tokenizer)
            document.offset = offset
            offset += len(line) + 1
            if not document.is_raw:
                file.check_length(len(document.token_starts), number)
                documents.append(document)
        yield documents


def one_sentence(line: str, tokenizer: Tokenizer | None) -> Document:
    if tokenizer:
        tokens = tokenizer.tokenize(line)
    elif (document := Document.from_tokens(line.split())).text == line.rstrip().lstrip("\ufeff"):
        document.text = line
        return document  # With single spaces, the offsets need no search.
    else:
        tokens = [Token(word[0], *word.span()) for word in _WORD.finditer(line)]
    return with_tokens(Document(line), [tokens] if tokens else [])
