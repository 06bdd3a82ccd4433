"""Our own JSON Lines: a document on each line, with its entities as character spans."""

from collections.abc import Iterator
from typing import Any

from nerclust.documents.document import Document, Span
from nerclust.formats.format import InputFile
from nerclust.formats.spans.records import Record, read_spans, to_document
from nerclust.io.json_text import is_json, json_line


def matches(file: InputFile) -> bool:
    return is_json(file.head)


def read(file: InputFile) -> Iterator[list[Document]]:
    labels = ' and "entities", each with "start", "end" and "type"' * file.options.labelled
    return read_spans(file, _parse, "documents in JSON Lines", f'an object with "text"{labels}')


def _parse(record: Record, _: InputFile) -> Iterator[tuple[Document, Any]]:
    yield to_document(record, "text", ["entities"]), record.get("entities")


def write(document: Document) -> str:
    entities = [_entity(document.text, span) for span in document.spans]
    record = {"id": document.id, "text": document.text, **(document.extra or {})}
    return json_line(record | {"text": document.text, "entities": entities})


def _entity(text: str, span: Span) -> dict[str, object]:
    start, end, name, confidence = span
    entity = {"start": start, "end": end, "type": name, "text": text[start:end]}
    return entity | ({} if confidence is None else {"confidence": confidence})
