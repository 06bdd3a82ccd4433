"""Prodigy's tasks in JSON Lines. Those that were rejected or ignored have no labels."""

from collections.abc import Iterator, Mapping
from typing import Any

from nerclust.documents.document import Document
from nerclust.formats.format import InputFile
from nerclust.formats.spans.records import Record, any_record, read_spans, to_document
from nerclust.io.json_text import json_line

_USED = "spans", "tokens", "answer", "_input_hash", "_task_hash"


def matches(file: InputFile) -> bool:
    return any_record(file, _fits) and not any_record(file, lambda record: "entities" in record)


def _fits(record: Mapping[str, Any]) -> bool:
    answered = record.get("answer") in ("accept", "reject", "ignore")
    return answered or isinstance(record.get("spans"), list)


def read(file: InputFile) -> Iterator[list[Document]]:
    expected = 'an object with "text" and "spans", each with "start", "end" and "label"'
    return read_spans(file, _parse, "Prodigy's JSON Lines", expected)


def _parse(record: Record, file: InputFile) -> Iterator[tuple[Document, Any]]:
    if file.options.labelled and _is_refused(record):
        file.repairs["rejected or ignored records, left out"] += 1
        return
    document = to_document(record, "text", _USED)
    if document.id is None and isinstance(record.get("meta"), dict):
        document.id = record["meta"].get("id")
    spans = record.get("spans", []) if file.options.labelled else []
    accepted = [span for span in spans if not _is_refused(span)]
    file.repairs["rejected or ignored spans, left out"] += len(spans) - len(accepted)
    yield document, accepted


def _is_refused(item: object) -> bool:
    return isinstance(item, dict) and item.get("answer", "accept") != "accept"


def write(document: Document) -> str:
    """With our tokens, since Prodigy refuses a span that cuts one of its own."""
    text, tokens, spans = document.text, [], []
    for at, (token, start) in enumerate(zip(document.tokens, document.token_starts, strict=True)):
        end = start + len(token)
        spaced = text[end : end + 1].isspace()
        tokens.append({"text": token, "start": start, "end": end, "id": at, "ws": spaced})
    for start, end, name, _ in document.spans:
        first, stop = document.token_range(start, end)
        span = {"start": start, "end": end, "label": name, "text": text[start:end]}
        spans.append(span | {"token_start": first, "token_end": stop - 1})
    record = {"id": document.id, **(document.extra or {}), "text": text}
    answer = {} if document.predicted else {"answer": "accept"}
    return json_line(record | {"spans": spans, "tokens": tokens} | answer)
