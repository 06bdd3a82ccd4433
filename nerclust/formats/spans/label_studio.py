"""Label Studio's tasks, as its JSON export has them and as it imports them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

from nerclust.documents.document import Document, Original
from nerclust.documents.span import Relation, Span
from nerclust.errors import DataError, excerpt
from nerclust.formats.input_file import InputFile
from nerclust.formats.options import ReadOptions
from nerclust.formats.records import (
    MALFORMED,
    Record,
    Records,
    any_record,
    forget_plain_ids,
    merged,
    read_records,
    to_document,
    to_span,
    with_ids,
)
from nerclust.formats.spans import label_studio_rows
from nerclust.formats.spans.reading import read_spans
from nerclust.io.json_text import json_line

# An export always has the first, so nobody trains on predictions by accident.
_ANSWER_KEYS = "annotations", "completions", "predictions"
_TEMPLATE = {"from_name": "label", "to_name": "text"}  # Label Studio's own, for named entities
_ADDRESS = re.compile(r"(https?|s3|gs|azure-blob)://\S+")
_UPLOAD = re.compile(r"/data/(upload/|local-files/).+")
_IDS = "e{}"


class _Task(NamedTuple):
    """A task as it was read, with the key of its text and the annotation that counts."""

    record: Record
    text_key: str
    annotation: Record | None


def matches(file: InputFile) -> bool:
    return any_record(file, _is_task) or label_studio_rows.matches(file)


def _is_task(record: Record) -> bool:
    return (
        isinstance(record, dict) and isinstance(record.get("data"), dict) and "text" not in record
    )


def read(file: InputFile) -> Iterator[list[Document]]:
    expected = 'a task whose "data" has a "text", and whose "annotations" have a "result" of labels'
    are_tasks = any_record(file, _is_task)
    for records in read_records(file) if are_tasks else label_studio_rows.read_tasks(file):
        key = _text_key(records, file)
        parse = partial(_parse, text_key=key)
        yield from read_spans(file, parse, "Label Studio's export", expected, [records])


def _text_key(records: Records, file: InputFile) -> str:
    """The key whose values hold the labelled words; or else `text`, or the longest strings."""
    quoted, lengths, addresses = Counter[str](), Counter[str](), Counter[str]()
    tasks = [record for _, record in records[:1000] if _is_task(record)]
    for task in tasks:
        quotes = _quotes(task)
        for key, value in task["data"].items():
            if isinstance(value, str) and key != "id":
                quoted[key] += sum(quote in value for quote in quotes)
                lengths[key] += len(value)
                addresses[key] += bool(_ADDRESS.fullmatch(value))
    best = max(lengths, key=lambda key: (quoted[key], key == "text", lengths[key]), default="text")
    key = file.options.text_key or best
    if tasks and addresses[key] == len(tasks):
        raise _no_text(tasks[0]["data"][key], file)
    return key


def _quotes(task: Record) -> list[str]:
    try:
        values = [item.get("value", {}) for answer in _answers(task) for item in answer["result"]]
        return [value["text"] for value in values if isinstance(value.get("text"), str)]
    except MALFORMED:
        return []  # The parser names the fault.


def _no_text(address: str, file: InputFile) -> DataError:
    return DataError(
        f"{file.name}: a task holds the address of its text, {excerpt(address)}, and not the text; "
        "put each file's content in its place"
    )


def _answers(task: Record) -> list[Record]:
    return list(next((task[key] for key in _ANSWER_KEYS if key in task), []))


def _parse(task: Record, file: InputFile, text_key: str) -> Iterator[Document]:
    document = to_document({"id": task.get("id")} | task["data"], text_key, ())
    if _UPLOAD.fullmatch(document.text):
        raise _no_text(document.text, file)
    if not file.options.labelled:
        document.original = Original(["label-studio"], _Task(task, text_key, None))
        yield document
        return
    done = [answer for answer in _answers(task) if not answer.get("was_cancelled")]
    newest = max(reversed(done), key=_precedence, default=None)
    results = newest["result"] if newest else []
    file.repairs["tasks with several annotations, of which the newest counts"] += len(done) > 1
    if not newest:
        document.unlabelled = [(0, len(document.text))]
    document.spans = [span for item in filter(_is_span, results) for span in _spans(item)]
    document.relations = list(map(_relation, filter(_is_relation, results)))
    forget_plain_ids(document, _IDS)
    parts = {
        "other results of annotations": len(_other_results(results)),
        "further annotations": len(_answers(task)) - bool(newest),
    }
    document.original = Original(["label-studio"], _Task(task, text_key, newest), parts)
    yield document


def annotated_spans(text: str, results: Sequence[Record]) -> list[Span]:
    """Those of one annotation that comes from no file."""
    task = {"data": {"text": text}, "annotations": [{"result": results}]}
    file, parse = InputFile("annotation", ReadOptions()), partial(_parse, text_key="text")
    return next(read_spans(file, parse, "", 'a "result" of labels', [[(1, task)]]))[0].spans


def _precedence(annotation: Record) -> tuple[bool, str, int]:
    time = annotation.get("updated_at") or annotation.get("created_at") or ""
    number = annotation["id"] if isinstance(annotation.get("id"), int) else 0
    return bool(annotation.get("ground_truth")), str(time), number


def _is_span(item: Record) -> bool:
    return bool(item.get("value", {}).get("labels"))


def _is_relation(item: Record) -> bool:
    return bool(item.get("type") == "relation")


def _other_results(results: Sequence[Record]) -> list[Record]:
    return [item for item in results if not (_is_span(item) or _is_relation(item))]


def _spans(item: Record) -> Iterator[Span]:
    """A region with several labels is a span for each."""
    value = dict(item["value"])
    labels, usual = (
        value.pop("labels"),
        {**_TEMPLATE, "type": item.get("type"), "value": item["value"]},
    )
    extra = {key: given for key, given in item.items() if (key, given) not in usual.items()}
    score = extra.pop("score") if isinstance(item.get("score"), float) else None
    for label in [labels] if isinstance(labels, str) else labels:
        span = to_span(value | {"label": label})
        keys = {**extra, "value": span.extra} if span.extra else extra
        yield replace(span, confidence=score, extra=keys)


def _relation(item: Record) -> Relation:
    first, *more = item.get("labels") or [""]
    extra = {"labels": item["labels"]} if more else {}
    if item.get("direction", "right") != "right":
        extra["direction"] = item["direction"]
    return Relation(item["from_id"], item["to_id"], str(first), extra)


def write(document: Document) -> str:
    task: _Task | None = document.original_for("label-studio")
    if task:
        record = dict(task.record)
    else:
        record = {"data": merged({"id": document.id, "text": document.text}, document.extra)}
    names = _names(task) if task else _TEMPLATE
    if document.predicted is not None:
        record = {key: value for key, value in record.items() if key not in _ANSWER_KEYS}
        record["predictions"] = [prediction(document, "nerclust", names)]
    elif not task:
        # An import takes it for the ground truth, which no correction outranks, unless told so.
        annotation = {"result": _results(document, names), "ground_truth": False}
        record["annotations"] = [] if document.is_unlabelled else [annotation]
    elif old := task.annotation:
        new = old | {"result": _results(document, names) + _other_results(old["result"])}
        key = next(key for key in _ANSWER_KEYS if key in record)
        record[key] = [new if answer is old else answer for answer in record[key]]
    return json_line(record)


def prediction(
    document: Document, model_version: str, names: Mapping[str, str] = _TEMPLATE
) -> Record:
    """Label Studio takes the lowest score for the most useful task."""
    score = None if document.doubt is None else round(1 - document.doubt, 6)
    return {"model_version": model_version, "score": score, "result": _results(document, names)}


def _names(task: _Task) -> Mapping[str, str]:
    """Predictions must name the project's own controls. Its annotations show them."""
    if task.annotation is None:
        with suppress(*MALFORMED):
            for item in (item for answer in _answers(task.record) for item in answer["result"]):
                if _is_span(item):
                    return {key: item[key] for key in _TEMPLATE}
    return _TEMPLATE


def _results(document: Document, names: Mapping[str, str]) -> list[Record]:
    if not all(isinstance(span.extra.get("id"), str) for span in document.entities):
        document = with_ids(document, lambda _: False, _IDS)
    results = []
    for (start, end, _), same in groupby(
        document.entities, lambda s: (s.start, s.end, s.extra["id"])
    ):
        spans = list(same)
        extra, confidence = dict(spans[0].extra), spans[0].confidence
        value = {"start": start, "end": end, "text": document.text[start:end]}
        value["labels"] = [span.type for span in spans]
        if isinstance(extra.get("value"), dict):
            value |= extra.pop("value")
        own = {key: extra.pop(key, name) for key, name in names.items()}
        own |= {"type": "labels", "value": value}
        if confidence is not None:
            own["score"] = confidence
        results.append(merged(own, extra))
    for link in document.relations:
        own = {"type": "relation", "from_id": link.from_id, "to_id": link.to_id}
        labels = [link.type] if link.type else []
        results.append({"direction": "right", "labels": labels, **link.extra, **own})
    return results
