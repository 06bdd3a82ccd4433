"""Running text, which the tokeniser splits into sentences and tokens."""

from collections.abc import Iterator
from itertools import chain

from nerclust.documents.document import Document
from nerclust.formats.input_file import InputFile
from nerclust.formats.plain.sniff import warn_if_csv
from nerclust.tokenization.tokenizer import Tokenizer, with_tokens


def matches(file: InputFile) -> bool:
    return file.options.tokenizer is not None or file.options.whole


def read(file: InputFile) -> Iterator[list[Document]]:
    """Unless the file is wanted whole, each block's last sentence waits for the next block."""
    warn_if_csv(file.name, file.head)
    if file.options.whole:
        yield [Document(file.text(), id=file.id)]
        return
    tokenizer, text, done, offset, line = file.options.tokenizer or Tokenizer(), "", 0, 0, 1
    for block in chain(file.blocks(), [None]):
        text += block.text if block else ""
        # `text` starts with a whole line, since its length may count, but `done` of it is blanked.
        sentences = tokenizer.split_sentences(unread := " " * done + text[done:])
        for tokens in sentences:
            if len(tokens) > file.options.max_tokens:
                file.check_length(len(tokens), line + text.count("\n", 0, tokens[0].start))
        cut = len(text)
        if block and sentences and not tokenizer.is_finished(unread[sentences[-1][0].start :]):
            cut = sentences.pop()[0].start
        yield [with_tokens(Document(text[:cut], offset=offset), sentences)] if sentences else []
        start = text.rfind("\n", 0, cut) + 1
        line, offset = line + text.count("\n", 0, cut), offset + start
        text, done = text[start:], cut - start
