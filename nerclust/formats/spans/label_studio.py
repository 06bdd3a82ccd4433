"""Label Studio's tasks, as its JSON and JSON-MIN exports have them and as it imports them."""

from collections.abc import Iterator, Mapping
from itertools import chain, groupby
from typing import Any

from nerclust.documents.document import Document
from nerclust.formats.format import InputFile
from nerclust.formats.spans.records import Record, any_record, read_spans, to_document
from nerclust.io.json_text import json_line

_BOOKKEEPING = "annotator", "annotation_id", "created_at", "updated_at", "lead_time"
_OPEN = "tasks without an annotation, left out"
_SEVERAL = "tasks with several annotations, of which one counts"


def matches(file: InputFile) -> bool:
    return any_record(file, _is_task) or any_record(file, _minimal_key)


def _is_task(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("data"), dict) and "text" not in record


def _minimal_key(record: Mapping[str, Any]) -> str | None:
    """In JSON-MIN, the spans stand under the name that the project gave to its labels."""
    for key, value in record.items():
        first = value[0] if isinstance(value, list) and value else None
        if isinstance(first, dict) and {"start", "end", "labels"} <= first.keys():
            return key
    return None


def read(file: InputFile) -> Iterator[list[Document]]:
    expected = 'a task whose "data" has a "text", and whose "annotations" have a "result" of labels'
    batches = read_spans(file, _parse, "Label Studio's JSON", expected)
    if not _has_a_row_for_each_annotation(file):
        return batches
    tasks = [list(rows) for _, rows in groupby(chain(*batches), lambda row: (row.id, row.text))]
    file.repairs[_SEVERAL] += sum(len(rows) > 1 for rows in tasks)
    return iter([[rows[-1] for rows in tasks]])


def _has_a_row_for_each_annotation(file: InputFile) -> bool:
    return any_record(file, lambda record: "annotation_id" in record)


def _parse(record: Record, file: InputFile) -> Iterator[tuple[Document, Any]]:
    if not _is_task(record):
        key = _minimal_key(record) or ""
        is_open = not (key or record.get("annotation_id"))
        if file.options.labelled and is_open and _has_a_row_for_each_annotation(file):
            file.repairs[_OPEN] += 1
        else:
            yield to_document(record, "text", [key, *_BOOKKEEPING]), record.get(key, [])
        return
    data = {"id": record.get("id")} | record["data"]
    strings = [key for key, value in data.items() if isinstance(value, str) and key != "id"]
    (text_key,) = ["text"] if "text" in strings else strings
    # An export always has the key `annotations`, so nobody trains on predictions by accident.
    given = record.get("annotations", record.get("completions", record.get("predictions", [])))
    done = [each for each in given if not each.get("was_cancelled")]
    if file.options.labelled and not done:
        file.repairs[_OPEN] += 1
        return
    file.repairs[_SEVERAL] += len(done) > 1
    chosen = [each for each in done if each.get("ground_truth")] or done or [{"result": []}]
    values = [item.get("value", {}) for item in chosen[-1]["result"]]
    yield to_document(data, text_key, ()), [value for value in values if value.get("labels")]


def write(document: Document) -> str:
    """The names `label` and `text` are those of Label Studio's template for named entities."""
    result = [
        {
            "id": f"e{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {
                "start": start,
                "end": end,
                "text": document.text[start:end],
                "labels": [name],
            },
        }
        | ({} if confidence is None else {"score": confidence})
        for number, (start, end, name, confidence) in enumerate(document.spans, 1)
    ]
    task: dict[str, Any] = {
        "data": {"id": document.id, **(document.extra or {}), "text": document.text}
    }
    if not document.predicted:
        return json_line(task | {"annotations": [{"result": result}]})
    score = min((span.confidence or 0 for span in document.spans), default=1)
    prediction = {"model_version": "nerclust", "score": score, "result": result}
    return json_line(task | {"predictions": [prediction]})
