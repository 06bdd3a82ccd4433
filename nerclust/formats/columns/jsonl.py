"""JSON with a record for each sentence, as lists of tokens and tags."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, groupby
from operator import attrgetter
from typing import Any

from nerclust.documents.document import Document, Original
from nerclust.documents.iob import tags_of
from nerclust.documents.span import Span, flattened, in_order
from nerclust.documents.tags import is_tag
from nerclust.errors import DataError
from nerclust.formats.columns.labels import Rows, to_documents
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import (
    MALFORMED,
    Record,
    any_record,
    check_text,
    merged,
    read_records,
    shown,
    to_span,
)
from nerclust.io.json_text import json_line

_FORMATS = "jsonl", "parquet"  # Both have keys for each sentence.
TAG_KEYS = "ner_tags", "ner", "tags", "labels"


def matches(file: InputFile) -> bool:
    """Prodigy's and spaCy's records have tokens too, but as objects."""

    def fits(record: Record) -> bool:
        if "text" not in record:
            return "tokens" in record or "words" in record
        tokens, has_tags = record.get("tokens"), any(key in record for key in TAG_KEYS)
        wanted = has_tags if file.options.labelled else not file.options.whole
        return wanted and isinstance(tokens, list) and isinstance(next(iter(tokens), None), str)

    return not file.options.text_key and any_record(file, fits)


def read(file: InputFile) -> Iterator[list[Document]]:
    file.layout, key = "JSON Lines", _tags_key(file.first_records)
    return (read_sentences(records, key, file) for records in read_records(file))


def _tags_key(records: Sequence[Record]) -> str:
    """Of several keys, the first that has entity tags. `tags` often has parts of speech."""
    records = [record for record in records if isinstance(record, dict)]
    present = [key for key in TAG_KEYS if any(key in record for record in records)]
    for key in present:
        lists = (record[key] for record in records if isinstance(record.get(key), list))
        tags = [str(tag) for tag in chain(*lists)]
        if key == "ner_tags" or 2 * sum(map(is_tag, tags)) > len(tags):
            return key
    return next(chain(present, TAG_KEYS))


def read_sentences(
    records: Sequence[tuple[int, Record]], key: str, file: InputFile
) -> list[Document]:
    """`key` has the tags. With labels, records that follow each other with one ID are joined."""
    rows, kept = [], []
    for line, record in records:
        try:
            rows.append(_rows(line, record, key, file))
            kept.append(record)
        except DataError as error:
            file.reject(error)
    filled = iter(to_documents([row for row in rows if row.tokens], file))
    sentences = [
        _with_keys(next(filled) if row.tokens else Document(""), record, key)
        for row, record in zip(rows, kept, strict=True)
        if row.tokens or file.options.by_row
    ]
    if file.options.by_row or not file.options.labelled:
        return sentences
    runs = [(id, list(run)) for id, run in groupby(sentences, attrgetter("id"))]
    return [part for id, run in runs for part in (run if id is None else [_joined(run)])]


def _rows(line: int, record: Record, key: str, file: InputFile) -> Rows:
    try:
        tokens = record["tokens" if "tokens" in record else "words"]
        tags = record[key] if file.options.labelled else tokens
        check_text("".join(tokens), f"{file.name}:{line}")
        valid = isinstance(tokens, list) and isinstance(tags, list) and len(tokens) == len(tags)
        valid = valid and all(isinstance(tag, str | int) for tag in tags)
    except (KeyError, TypeError):
        valid = False
    if not valid:
        record_kind = "JSON Lines: on each line an object" if file.content is None else "a row"
        raise DataError(
            f"{file.name}:{line}: expected {record_kind} with equally "
            f'long lists "tokens" and "ner_tags"; found {shown(record, file)}'
        )
    if file.options.labelled:
        tokens = [token.strip() or token for token in tokens]
    kept = [at for at, token in enumerate(tokens) if token]
    if len(kept) < len(tokens) and not file.options.labelled:
        raise DataError(f"{file.name}:{line}: a token is empty")
    file.check_length(len(kept), line)
    file.repairs["empty tokens, left out"] += len(tokens) - len(kept)
    return Rows([tokens[at] for at in kept], [str(tags[at]) for at in kept], [line] * len(kept))


def _with_keys(sentence: Document, record: Mapping[str, Any], key: str) -> Document:
    """A record that we wrote also has the sentence's own text, and the entities that nest."""
    used = {"id", key, "tokens" if "tokens" in record else "words"}
    if isinstance(record.get("text"), str) and (own := _in_text(sentence, record["text"])):
        sentence, used = own, {*used, "text"}
        with suppress(*MALFORMED):
            spans = Document(sentence.text, list(map(to_span, record["entities"]))).spans
            # Whoever corrects such a file edits the tags, and then only those count.
            if [span.key for span in flattened(spans)] == [span.key for span in sentence.spans]:
                sentence.spans = spans
            used.add("entities")
    if isinstance(record.get("offset"), int | None):
        sentence.offset = record.get("offset")
        used.add("offset")
    sentence.id = record.get("id")
    sentence.extra = {name: value for name, value in record.items() if name not in used}
    return sentence


def _in_text(sentence: Document, text: str) -> Document | None:
    """The sentence with this text, if that differs from its tokens only in white space."""
    starts, ends = list[int](), [0]
    for token in sentence.tokens():
        starts.append(text.find(token, ends[-1]))
        if starts[-1] < 0 or text[ends[-1] : starts[-1]].strip():
            return None
        ends.append(starts[-1] + len(token))
    if text[ends[-1] :].strip():
        return None
    own = replace(sentence, text=text, spans=[], token_starts=starts, token_ends=ends[1:])
    ranges = ((*sentence.token_range(span.start, span.end), span.type) for span in sentence.spans)
    own.spans = in_order(own.token_span(*tokens) for tokens in ranges)
    return own


def _joined(sentences: Sequence[Document]) -> Document:
    """The keys that all sentences share become the document's."""
    if len(sentences) == 1:
        return sentences[0]
    document, first = Document.joined(sentences), sentences[0]
    document.id = first.id
    document.extra = {
        key: value
        for key, value in first.extra.items()
        if all(sentence.extra.get(key) == value for sentence in sentences)
    }
    own = sum(len(sentence.extra.keys() - document.extra.keys()) for sentence in sentences)
    content = [(sentence.offset, sentence.extra) for sentence in sentences]
    document.original = Original(_FORMATS, content, {"other keys of sentences": own})
    return document


def split(document: Document) -> list[Document]:
    """The sentences, each with the offset and the keys that it was read with."""
    sentences = list(document.split())
    if content := document.original_for("jsonl"):
        for sentence, (offset, keys) in zip(sentences, content, strict=True):
            sentence.offset, sentence.extra = offset, keys
    return sentences


def write(document: Document) -> str:
    """A record for each sentence. Its entities are characters of the sentence's own text."""
    return "".join(json_line(_record(sentence)) for sentence in split(document))


def _record(sentence: Document) -> dict[str, Any]:
    own = {
        **({} if sentence.id is None else {"id": sentence.id}),
        "text": sentence.text,
        "offset": sentence.offset,
        "tokens": sentence.tokens(),
        "tags": tags_of(sentence, sentence.entities),
        "entities": [_entity(sentence.text, span) for span in sentence.entities],
    }
    return merged(own, sentence.extra)


def _entity(text: str, span: Span) -> dict[str, Any]:
    own = {
        "text": text[span.start : span.end],
        "type": span.type,
        "start": span.start,
        "end": span.end,
        "confidence": span.confidence,
    }
    return merged(own, span.extra)
