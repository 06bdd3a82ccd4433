"""doccano's JSON Lines, of projects with and without relations."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from nerclust.documents.document import Document, Original
from nerclust.documents.span import Span
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import (
    Record,
    any_record,
    merged,
    relation_record,
    take_any_spans,
    take_relations,
    take_spans,
    to_document,
    with_ids,
)
from nerclust.formats.spans.counting import CODE_POINTS, UTF_16, positions, recounted
from nerclust.formats.spans.offsets import COUNTING_KEY
from nerclust.formats.spans.reading import read_spans
from nerclust.io.json_text import json_line

_KEYS = "label", "labels", "entities", "annotations"  # in doccano's several versions


class _Project(NamedTuple):
    """What the project that is to import a document expects."""

    has_relations: bool = False
    counting: str = UTF_16


def matches(file: InputFile) -> bool:
    return any_record(file, _spans_key)


def _spans_key(record: Mapping[str, Any]) -> str | None:
    """The key that has spans or, if none has, the one that would. `entities` alone is ours."""
    lists = {key: record[key] for key in _KEYS if isinstance(record.get(key), list)}
    # doccano exports whatever a record was imported with, and so perhaps older spans too.
    if "Comments" in record and "label" in lists and "relations" not in record:
        return "label"
    if "Comments" in record and lists.get("entities") == [] and "relations" in record:
        return "entities"
    for key, items in lists.items():
        if items and (isinstance(items[0], list) or "start_offset" in str(items[0])):
            return key
    empty = [key for key, items in lists.items() if not items and key != "entities"]
    return empty[0] if empty and not record.get("entities") else None


def read(file: InputFile) -> Iterator[list[Document]]:
    expected = 'an object with "text" and "label", a list of [start, end, type]'
    return read_spans(file, _parse, "doccano's JSON Lines", expected)


def _parse(record: Record, file: InputFile) -> Iterator[Document]:
    key = _spans_key(record) or "entities"
    text_key = file.options.text_key or ("text" if "text" in record else "data")
    document = to_document(record, text_key, [key])
    take_relations(document)
    has_relations = key == "entities" and "relations" in record
    if document.extra.get("relations") == [] and has_relations:
        del document.extra["relations"]
    is_objects = key == "entities" and (has_relations or bool(record.get(key)))
    document.original = Original(["doccano"], _Project(is_objects))
    if file.options.keeps_spans:
        take_any_spans(document, record.get(key))
    elif file.options.labelled:
        take_spans(document, record.get(key))
    else:
        document.relations = ()
    yield document


def for_project(document: Document, **settings: Any) -> Document:
    """A copy that is written with these fields of `_Project`."""
    project = document.original_for("doccano") or _Project()
    return replace(document, original=Original(["doccano"], project._replace(**settings)))


def prepare(documents: list[Document]) -> list[Document]:
    """An import takes its spans from one key, so one relation decides for all documents."""
    projects = (document.original_for("doccano") or _Project() for document in documents)
    if any(document.relations for document in documents) or any(p.has_relations for p in projects):
        return [for_project(document, has_relations=True) for document in documents]
    return documents


def write_with_relations(document: Document) -> str:
    return write(for_project(document, has_relations=True))


def write(document: Document) -> str:
    """Where doccano's counting differs from code points, the record says so, for our own reader."""
    has_relations, counting = document.original_for("doccano") or _Project()
    if has_relations:
        document = with_ids(document, lambda id: type(id) is int)
    spans = recounted(document.text, document.entities, counting)
    own = {"id": document.id, "text": document.text}
    if has_relations:
        own["entities"] = list(map(_entity, spans))
        own["relations"] = [
            record | {"id": record["id"] if type(record.get("id")) is int else number}
            for number, record in enumerate(map(relation_record, document.relations), 1)
        ]
    else:
        own["label"] = [span.key for span in spans]
    if (
        counting != CODE_POINTS
        and len(positions(document.text, counting)) != len(document.text) + 1
    ):
        own[COUNTING_KEY] = counting
    return json_line(merged(own, document.extra))


def _entity(span: Span) -> dict[str, Any]:
    own = {"label": span.type, "start_offset": span.start, "end_offset": span.end}
    return {"id": span.extra["id"]} | merged(own, span.extra)
