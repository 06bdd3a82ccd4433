"""doccano's JSON Lines, of projects with and without relations."""

from collections.abc import Iterator, Mapping
from typing import Any

from nerclust.documents.document import Document
from nerclust.formats.format import InputFile
from nerclust.formats.spans.records import Record, any_record, read_spans, to_document
from nerclust.io.json_text import json_line

_KEYS = "label", "labels", "entities", "annotations"  # in doccano's several versions


def matches(file: InputFile) -> bool:
    return any_record(file, _spans_key)


def _spans_key(record: Mapping[str, Any]) -> str | None:
    """The key that has spans or, if none has, the one that would. `entities` alone is ours."""
    lists = {key: record[key] for key in _KEYS if isinstance(record.get(key), list)}
    for key, items in lists.items():
        if items and (isinstance(items[0], list) or "start_offset" in str(items[0])):
            return key
    empty = [key for key, items in lists.items() if not items and key != "entities"]
    return empty[0] if empty and not record.get("entities") else None


def read(file: InputFile) -> Iterator[list[Document]]:
    expected = 'an object with "text" and "label", a list of [start, end, type]'
    return read_spans(file, _parse, "doccano's JSON Lines", expected)


def _parse(record: Record, _: InputFile) -> Iterator[tuple[Document, Any]]:
    key = _spans_key(record) or "entities"
    text_key = "text" if "text" in record else "data"
    yield to_document(record, text_key, [key, "relations", "Comments"]), record.get(key)


def write(document: Document) -> str:
    record = {"id": document.id, **(document.extra or {}), "text": document.text}
    return json_line(record | {"label": [span[:3] for span in document.spans]})
