"""Formats that are only read: GLiNER's and Rasa's JSON, and PubTator."""

import re
from collections.abc import Iterator
from itertools import accumulate

from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.errors import DataError, excerpt
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import Record, any_record, to_document, to_span
from nerclust.formats.spans import native
from nerclust.formats.spans.offsets import settled
from nerclust.formats.spans.reading import read_spans

_PASSAGE = re.compile(r"([^|\t]+)\|([a-z]+)\|(.*)")
_MENTION = re.compile(
    r"([^\t]+)\t(\d{1,18})\t(\d{1,18})\t([^\t]*)\t([^\t]+)(?:\t([^\t]*))?(?:\t.*)?"
)


def is_gliner(file: InputFile) -> bool:
    return any_record(file, lambda record: "tokenized_text" in record)


def read_gliner(file: InputFile) -> Iterator[list[Document]]:
    expected = 'an object with "tokenized_text" and "ner", a list of [first token, last, type]'
    return read_spans(file, _parse_gliner, "GLiNER's JSON", expected)


def _parse_gliner(record: Record, file: InputFile) -> Iterator[Document]:
    tokens = record["tokenized_text"]
    if not isinstance(tokens, list) or "\0" in "".join(tokens):
        raise TypeError
    document = Document.from_tokens([token.strip() or token for token in tokens if token])
    file.repairs["empty tokens, left out"] += tokens.count("")
    kept_before = [0, *accumulate(map(bool, tokens))]
    keys = to_document({**record, "tokenized_text": ""}, "tokenized_text", ["ner"])
    document.id, document.extra = keys.id, keys.extra
    for span in map(to_span, record["ner"] if file.options.labelled else ()):
        if not 0 <= span.start <= span.end:
            raise ValueError
        first, stop = kept_before[span.start], kept_before[span.end + 1]
        document.spans += [document.token_span(first, stop, span.type)] if first < stop else []
        file.repairs["empty spans, left out"] += first == stop
    yield document


def is_rasa(file: InputFile) -> bool:
    return any_record(file, lambda record: "rasa_nlu_data" in record)


def read_rasa(file: InputFile) -> Iterator[list[Document]]:
    expected = '"rasa_nlu_data" with "common_examples", each with "text" and "entities"'
    return read_spans(file, _parse_rasa, "Rasa's JSON", expected)


def _parse_rasa(record: Record, file: InputFile) -> Iterator[Document]:
    data = dict(record["rasa_nlu_data"])
    for example in data.pop("common_examples"):
        yield from native.parse({"entities": []} | example, file)
    file.unread["synonyms, patterns and lookup tables"] += sum(map(len, data.values()))


def is_pubtator(file: InputFile) -> bool:
    lines = [line for line in file.head if line.strip()]
    return bool(lines and (match := _PASSAGE.match(lines[0])) and match[2] == "t")


def read_pubtator(file: InputFile) -> Iterator[list[Document]]:
    """Offsets count the title, one character, and then the abstract."""
    file.layout, file.scheme = "PubTator", "character spans"
    documents: list[tuple[int, Document]] = []
    for number, line in enumerate(file.lines(), 1):
        last = documents[-1][1] if documents else Document("")
        passage, mention = _PASSAGE.fullmatch(line), _MENTION.fullmatch(line)
        if passage and passage[2] == "t":
            documents.append((number, Document(passage[3], id=passage[1])))
        elif passage and passage[1] == last.id:
            last.text += f"\n{passage[3]}"
        elif mention and mention[1] == last.id:
            link = {} if mention[6] in (None, "", "-") else {"kb_id": mention[6]}
            span = Span(
                int(mention[2]), int(mention[3]), mention[5].strip(), mention[4], extra=link
            )
            last.spans += [span] if file.options.labelled else []
        elif line.startswith(f"{last.id}\t") and not line.split("\t")[1].isdecimal():
            file.unread["relations between concepts"] += 1
        elif line.strip():
            raise DataError(
                f"{file.name}:{number}: expected `ID|t|title`, `ID|a|abstract` or a mention with "
                f"tabs between its ID, start, end, text and type; found {excerpt(line)}"
            )
    yield settled(documents, file)
