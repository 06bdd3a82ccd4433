"""Running text, which the tokeniser splits into sentences and tokens."""

from collections.abc import Iterator

from nerclust.data.document import Document
from nerclust.data.formats.format import InputFile
from nerclust.data.sniff import warn_if_csv
from nerclust.data.tokenizer import Tokenizer, set_tokens


def matches(file: InputFile) -> bool:
    return file.options.tokenizer is not None or file.options.whole


def read(file: InputFile) -> Iterator[list[Document]]:
    """Unless the file is wanted whole, each block's last sentence waits for the next block."""
    warn_if_csv(file.name, file.head)
    if file.options.whole:
        yield [Document(file.text(), id=file.id)]
        return
    tokenizer, text, offset, line = file.options.tokenizer or Tokenizer(), "", 0, 1
    for block in file.blocks():
        text += block.text
        sentences = tokenizer.split_sentences(text)
        for tokens in sentences:
            if len(tokens) > file.options.max_tokens:
                file.check_length(len(tokens), line + text.count("\n", 0, tokens[0].start))
        cut = sentences[-1][0].start if sentences else len(text)
        if not text.endswith("\n") or (sentences and tokenizer.is_finished(text[cut:])):
            cut = len(text)
        else:
            del sentences[-1:]
        yield [set_tokens(Document(text[:cut], offset=offset), sentences)]
        # Spaces stand in for the start of a line that is done with, as its length may count.
        done = text.rfind("\n", 0, cut) + 1
        text, offset, line = (
            " " * (cut - done) + text[cut:],
            offset + done,
            line + text.count("\n", 0, cut),
        )
    yield [set_tokens(Document(text, offset=offset), tokenizer.split_sentences(text))]
