"""JSON Lines with a sentence on each line, as lists of tokens and tags."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from nerclust.data.document import Document
from nerclust.data.formats.format import InputFile
from nerclust.data.formats.labels import RawSentence, to_documents
from nerclust.errors import DataError, excerpt

_TAG_KEYS = "ner_tags", "tags", "labels"
_START = re.compile(r'(\[\s*)?\{(\s*"\w+"\s*:|.*"tokens")')


def matches(file: InputFile) -> bool:
    return is_json(file.head)


def is_json(lines: Sequence[str]) -> bool:
    """True also for JSON that is one array, or indented, which then gets an error that says so."""
    start = islice(filter(None, map(str.strip, lines)), 3)
    return bool(_START.match(" ".join(start)))


def read(file: InputFile) -> Iterator[list[Document]]:
    file.layout = "JSON Lines"
    batches = (_sentences(block.lines(), block.line, file) for block in file.blocks())
    for sentences in [_sentences(file.lines(), 1, file)] if file.options.labelled else batches:
        yield to_documents(sentences, file)


def _sentences(lines: Sequence[str], first_line: int, file: InputFile) -> list[RawSentence]:
    sentences = []
    for number, line in enumerate(lines, first_line):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            tags = tokens = record["tokens"]
            if file.options.labelled:
                tags = next(record[key] for key in _TAG_KEYS if key in record)
            "".join(tokens).encode()
            valid = isinstance(tokens, list) and isinstance(tags, list) and len(tokens) == len(tags)
            valid = valid and all(isinstance(tag, str | int) for tag in tags)
        except (ValueError, KeyError, TypeError, StopIteration, RecursionError):
            valid = False
        if not valid or not all(tokens):
            raise DataError(
                f"{file.name}:{number}: expected JSON Lines: on each line an object with equally "
                f'long lists "tokens" and "ner_tags", and nothing empty; found {excerpt(line)}'
            )
        if tokens:
            sentences.append(RawSentence(tokens, list(map(str, tags)), [number] * len(tokens)))
    return sentences


def write(document: Document) -> str:
    """A record for each sentence. Its entities are characters of the sentence's own text."""
    records = (
        {
            "text": sentence.text,
            "offset": sentence.offset,
            "tokens": sentence.tokens,
            "tags": sentence.tags(),
            "entities": [
                {
                    "text": sentence.text[span.start : span.end],
                    "type": span.type,
                    "start": span.start,
                    "end": span.end,
                    "confidence": span.confidence,
                }
                for span in sentence.spans
            ],
        }
        for sentence in document.split()
    )
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
