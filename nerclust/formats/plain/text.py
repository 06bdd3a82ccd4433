"""Running text, which the tokeniser splits into sentences and tokens."""

from collections.abc import Iterator

from nerclust.documents.document import Document
from nerclust.formats.input_file import InputFile
from nerclust.tokenization.tokenizer import Tokenizer, by_rules

_LAST_LINES = 200  # of a block, among which the end of a sentence is looked for
_MOST_WAITING = 1_000_000  # characters


def matches(file: InputFile) -> bool:
    return file.options.tokenizer is not None or file.options.whole


def read(file: InputFile) -> Iterator[list[Document]]:
    """Unless the file is wanted whole, it comes in pieces that end with a sentence and a line."""
    if file.options.whole:
        yield [Document(file.text(), id=file.id)]
        return
    tokenizer, text, offset = file.options.tokenizer or by_rules("de"), "", 0
    for block in file.blocks():
        text += block.text
        while cut := _next_cut(text, tokenizer, file.options.in_context):
            yield [Document(text[:cut], offset=offset)]
            text, offset = text[cut:], offset + cut
        yield []
    yield [Document(text, offset=offset)] if text else []


def _next_cut(text: str, tokenizer: Tokenizer, in_context: bool) -> int:
    """`in_context`, pieces are long, and do not depend on how a pipe's text arrives."""
    is_long = len(text) > _MOST_WAITING
    if in_context:
        return is_long and (_finished(text[:_MOST_WAITING], tokenizer) or _MOST_WAITING)
    return _finished(text, tokenizer) or len(text) * is_long


def _finished(text: str, tokenizer: Tokenizer) -> int:
    """Where the last line ends after which a sentence must begin, or 0."""
    end = text.rfind("\n") + 1
    for _ in range(_LAST_LINES):
        start = text.rfind("\n", 0, max(end - 1, 0)) + 1
        if not end or not text[start:end].strip():
            return end
        starts = tokenizer.batch([text[max(start, end - 200) : end] + "x"]).sentence_starts
        if len(starts) > 2 and starts[-1] - starts[-2] == 1:
            return end
        end = start
    return 0
