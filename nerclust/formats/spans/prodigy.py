"""Prodigy's tasks in JSON Lines. Several tasks may be about one text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, NamedTuple

from nerclust.documents.document import Document, Original, Range
from nerclust.documents.span import Relation, Span, flattened
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import MALFORMED, Record, any_record, merged, take_spans, to_document
from nerclust.formats.repairs import joined_labels
from nerclust.formats.spans.reading import read_spans
from nerclust.io.json_text import json_line

_OF_TASK = "spans", "tokens", "answer", "_task_hash", "_view_id"
_ENDS = "head", "child"


class _Task(NamedTuple):
    """A record as it was read, and the edges of the spans that it gave to its document."""

    record: Record
    edges: set[Range]


def matches(file: InputFile) -> bool:
    if any_record(file, lambda record: "_task_hash" in record):
        return True
    return any_record(file, _fits) and not any_record(file, lambda record: "entities" in record)


def _fits(record: Mapping[str, Any]) -> bool:
    answered = record.get("answer") in ("accept", "reject", "ignore")
    return answered or isinstance(record.get("spans"), list)


def read(file: InputFile) -> Iterator[list[Document]]:
    expected = 'an object with "text" and "spans", each with "start", "end" and "label"'
    batches = read_spans(file, _parse, "Prodigy's JSON Lines", expected)
    return iter([_texts(list(chain(*batches)), file)]) if file.options.labelled else batches


def _parse(record: Record, file: InputFile) -> Iterator[Document]:
    document = to_document(record, file.options.text_key or "text", _OF_TASK)
    if document.id is None and isinstance(record.get("meta"), dict):
        document.id = record["meta"].get("id")
    links = document.extra.pop("relations") if _has_relations(record) else []
    if file.options.labelled:
        document.original = Original(["prodigy"], record)
    if file.options.labelled and not _is_refused(record):
        spans = record.get("spans", [])
        accepted = [_without_tokens(span) for span in spans if not _is_refused(span)]
        file.repairs["spans that were rejected or ignored"] += len(spans) - len(accepted)
        take_spans(document, accepted if "spans" in record else None, optional=True)
        _take_relations(document, links)
    yield document


def _is_refused(item: object) -> bool:
    return isinstance(item, dict) and item.get("answer", "accept") != "accept"


def _without_tokens(item: Any) -> Any:
    """The numbers of a span's tokens follow from its offsets."""
    if not isinstance(item, dict):
        return item
    return {key: value for key, value in item.items() if key not in ("token_start", "token_end")}


def _has_relations(record: Record) -> bool:
    links = record.get("relations")
    return isinstance(links, list) and all(isinstance(x, dict) and "head_span" in x for x in links)


def _take_relations(document: Document, links: Sequence[Record]) -> None:
    """A relation names its spans by their offsets. It may also join two plain tokens."""
    if not links:
        return
    document.spans = [
        replace(span, extra={"id": f"{span.start}-{span.end}", **span.extra})
        for span in document.spans
    ]
    id_at = {(span.start, span.end): span.extra["id"] for span in document.spans}
    ends = (
        [id_at.get((link[f"{end}_span"]["start"], link[f"{end}_span"]["end"])) for end in _ENDS]
        for link in links
    )
    pairs = zip(ends, links, strict=True)
    document.relations = [Relation(a, b, str(link["label"])) for (a, b), link in pairs if a and b]


def _texts(tasks: Sequence[Document], file: InputFile) -> list[Document]:
    """A document for each text that has an accepted task. The other tasks travel with them."""
    by_text: dict[object, list[Document]] = {}
    for number, task in enumerate(tasks):
        by_text.setdefault((str(task.extra.get("_input_hash", number)), task.text), []).append(task)
    documents, records = [], list[list[_Task]]()
    waiting: list[_Task] = []
    for same in by_text.values():
        accepted = [task for task in same if not _is_refused(task.original_for("prodigy"))]
        file.repairs["records that were rejected or ignored"] += len(same) - len(accepted)
        waiting += (
            _Task(task.original_for("prodigy"), {span.key[:2] for span in task.spans})
            for task in same
        )
        if accepted:
            documents.append(_joined(accepted, file))
            records.append(waiting)
            waiting = []
    if records:
        records[-1] += waiting
    for document, own in zip(documents, records, strict=True):
        links = sum(len(task.record["relations"]) for task in own if _has_relations(task.record))
        parts = {"relations": links - len(document.relations)}
        document.original = Original(["prodigy"], own, parts)
    return documents


def _joined(tasks: Sequence[Document], file: InputFile) -> Document:
    """A binary task asks about one span, and says nothing about the rest of its text."""
    document = joined_labels(tasks, file.repairs) if len(tasks) > 1 else tasks[0]
    records = (task.original_for("prodigy") for task in tasks)
    if all(record.get("_view_id") == "ner" and record.get("spans") for record in records):
        spans = flattened(document.spans)
        edges = [0, *(edge for span in spans for edge in span.key[:2]), len(document.text)]
        gaps = list(pairwise(edges))[::2]
        document.unlabelled = [(a, b) for a, b in gaps if document.text[a:b].strip()]
    return document


def write(document: Document) -> str:
    """With tokens, since Prodigy refuses a span that cuts one of its own."""
    if tasks := document.original_for("prodigy"):
        return "".join(json_line(_updated(task, document)) for task in tasks)
    own = {"id": document.id, "text": document.text, **_labels(document, document.entities)}
    if document.relations:
        own["relations"] = _relations(document)
    if document.predicted is None:
        own["answer"] = "accept"
    return json_line(merged(own, document.extra))


def _updated(task: _Task, document: Document) -> Record:
    """The record as it was read, with its spans as they are now."""
    record = task.record
    if _is_refused(record):
        return record
    spans = [span for span in document.spans if span.key[:2] in task.edges]
    if tokens := _own_tokens(record):
        document = replace(document, token_starts=tokens[0], token_ends=tokens[1])
    labels = _labels(document, spans)
    labels["spans"] += filter(_is_refused, record.get("spans") or ())
    return labels | record | {"spans": labels["spans"]}


def _own_tokens(record: Record) -> tuple[list[int], list[int]] | None:
    try:
        tokens = record["tokens"]
        return [int(token["start"]) for token in tokens], [int(token["end"]) for token in tokens]
    except MALFORMED:
        return None


def _labels(document: Document, spans: Sequence[Span]) -> dict[str, Any]:
    text, edges = document.text, zip(document.token_starts, document.token_ends, strict=True)
    tokens = [
        {"text": text[a:b], "start": a, "end": b, "id": number, "ws": text[b : b + 1].isspace()}
        for number, (a, b) in enumerate(edges)
    ]
    return {
        "spans": [merged(_span(document, span), span.extra) for span in spans],
        "tokens": tokens,
    }


def _span(document: Document, span: Span) -> dict[str, Any]:
    start, end, type = span.key
    first, stop = document.token_range(start, end)
    own = {"start": start, "end": end, "label": type, "text": document.text[start:end]}
    return own | {"token_start": first, "token_end": stop - 1}


def _relations(document: Document) -> list[Record]:
    spans = {str(span.extra.get("id")): _span(document, span) for span in document.spans}
    records = []
    for link in document.relations:
        head, child = spans[str(link.from_id)], spans[str(link.to_id)]
        own = {"head": head["token_end"], "child": child["token_end"], "label": link.type}
        records.append(merged(own | {"head_span": head, "child_span": child}, link.extra))
    return records
