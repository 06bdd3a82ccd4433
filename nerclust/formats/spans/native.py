"""Our own JSON Lines, `spans`: a document on each line, with its entities as character spans."""

from collections.abc import Iterable, Iterator
from types import NoneType
from typing import Any

import msgspec

from nerclust.documents.document import Document
from nerclust.documents.span import Span, SpanColumns
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import (
    Record,
    Records,
    merged,
    relation_record,
    take_any_spans,
    take_relations,
    take_spans,
    to_document,
)
from nerclust.formats.spans.keyed import as_our_records
from nerclust.formats.spans.reading import read_spans
from nerclust.io.json_text import is_json, json_line, plain_json_line


class _Tagged(msgspec.Struct, omit_defaults=True, gc=False):
    start: int
    end: int
    type: str
    text: str
    confidence: float | None = None


def matches(file: InputFile) -> bool:
    """Whatever other JSON there is gets this format's error, and is never taken for prose."""
    is_named = not {".json", ".jsonl"}.isdisjoint(file.suffixes)
    return is_json(file.head) or (is_named and "".join(file.head).lstrip()[:1] in ("{", "[", '"'))


def has_named_keys(file: InputFile) -> bool:
    return bool(file.options.keys) and matches(file)


def read(file: InputFile) -> Iterator[list[Document]]:
    return read_rows(file, None, "documents in JSON Lines")


def read_rows(
    file: InputFile, batches: Iterable[Records] | None, layout: str
) -> Iterator[list[Document]]:
    """The records may also be the rows of a table."""
    expected = f'an object with "{file.options.text_key or "text"}"'
    if file.options.labelled and not file.options.keeps_spans:
        expected += ' and "entities", each with "start", "end" and "type"'
    if keys := file.options.keys:
        expected = f"the keys {', '.join(f'{role}={name}' for role, name in keys.items())}"
    elif file.content is None:
        expected += " (--text-key names another key)"
    return read_spans(file, parse, layout, expected, batches)


def parse(record: Record, file: InputFile) -> Iterator[Document]:
    keys, text_key = file.options.keys, file.options.text_key or "text"
    for ours in as_our_records(record, keys) if keys else [record]:
        must_have_spans = file.options.labelled and not file.options.keeps_spans
        document = from_record(ours, "text" if "text" in keys else text_key, must_have_spans)
        if file.options.keeps_spans:
            take_any_spans(document, ours.get("entities"))
        yield document


def from_record(record: Record, text_key: str = "text", labelled: bool = False) -> Document:
    document = to_document(record, text_key, ["entities"])
    take_relations(document)
    _take_unlabelled(document)
    if labelled:
        take_spans(document, record.get("entities"))
    else:
        document.relations = document.unlabelled = ()
    return document


def _take_unlabelled(document: Document) -> None:
    if not isinstance(document.extra.get("unlabelled"), list):
        return
    parts: list[tuple[int, int]] = []
    for start, end in sorted(
        msgspec.convert(document.extra.pop("unlabelled"), list[tuple[int, int]])
    ):
        if not 0 <= start <= end <= len(document.text):
            raise ValueError
        if parts and not document.text[parts[-1][1] : start].strip():
            before, reach = parts.pop()
            start, end = before, max(end, reach)
        parts.append((start, end))
    document.unlabelled = parts


def write(document: Document) -> str:
    text, spans = document.text, document.entities
    if isinstance(spans, SpanColumns):
        return _write_tagged(document, list(map(_Tagged, *spans.fields())))
    if document.predicted is None or any(span.extra for span in spans):
        return json_line(_record(document, [_entity(text, span) for span in spans]))
    return _write_tagged(
        document,
        [_Tagged(s.start, s.end, s.type, text[s.start : s.end], s.confidence) for s in spans],
    )


def _record(document: Document, entities: list[Any]) -> dict[str, Any]:
    own = {"id": document.id, "text": document.text, "entities": entities}
    if document.relations:
        own["relations"] = list(map(relation_record, document.relations))
    if document.unlabelled:
        own["unlabelled"] = document.unlabelled
    return merged(own, document.extra)


def _write_tagged(document: Document, entities: list[_Tagged]) -> str:
    """Threads wait for each other here, so the bulk of the record is written the fast way."""
    record = _record(document, entities)
    if len(record) == 3 and type(document.id) in (int, NoneType):
        return plain_json_line(record)
    bulk = {key: record.pop(key) for key in ("text", "entities")}
    parts = json_line({"id": record.pop("id")}), plain_json_line(bulk), json_line(record)
    return f"{{{', '.join(filter(None, (part[1:-2] for part in parts)))}}}\n"


def _entity(text: str, span: Span) -> dict[str, Any]:
    start, end, type = span.key
    own: dict[str, Any] = {"start": start, "end": end, "type": type, "text": text[start:end]}
    if span.confidence is not None:
        own["confidence"] = span.confidence
    return merged(own, span.extra) if span.extra else own
