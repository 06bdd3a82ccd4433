"""Label Studio's tasks, as its JSON export has them and as it imports them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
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
    with_ids,
)
from nerclust.formats.spans import label_studio_rows
from nerclust.formats.spans.label_studio_regions import (
    TEMPLATE,
    in_code_points,
    is_region,
    naming_results,
    quote_of,
    result_of,
    spans_of,
    type_key,
)
from nerclust.formats.spans.label_studio_texts import Shown, texts_of
from nerclust.formats.spans.reading import read_spans
from nerclust.io.json_text import json_line

# An export always has the first, so nobody trains on predictions by accident.
_ANSWER_KEYS = "annotations", "completions", "predictions"
_ADDRESS = re.compile(r"\s*([a-z][\w-]+://\S+|\S+\.(txt|text|html?|xml|json|md|pdf))\s*", re.I)
_UPLOAD = re.compile(
    r"\s*(\w+://\S+?)?(/data/upload/|/?(data/)?upload/\d+/|/?data/local-files/|/storage-data/"
    r"|/tasks/\d+/(resolve|presign)/).+\s*"
)
_IDS = "e{}"


class _Task(NamedTuple):
    """A task as it was read, the annotation that counts, and its results that gave no span."""

    record: Record
    annotation: Record | None = None
    other_results: Sequence[Record] = ()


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
        parse = partial(_parse, text_key=_text_key(records, file))
        yield from read_spans(file, parse, "Label Studio's export", expected, [records])


def _text_key(records: Records, file: InputFile) -> str:
    """The key whose values hold the labelled words; or else `text`, uploads or the longest."""
    quoted, uploads, lengths = Counter[str](), Counter[str](), Counter[str]()
    tasks = [record for _, record in records[:1000] if _is_task(record)]
    texts = [_texts(task, file) for task in tasks]
    for task, own in zip(tasks, texts, strict=True):
        quotes = _quotes(task)
        for key, text in ((key, shown.text) for key, shown in own.items() if key != "id"):
            quoted[key] += sum(quote in text for quote in quotes)
            uploads[key] += bool(_UPLOAD.fullmatch(text) and _ADDRESS.fullmatch(text))
            lengths[key] += len(text)
    key = file.options.text_key or max(
        lengths, key=lambda k: (quoted[k], k == "text", uploads[k], lengths[k]), default="text"
    )
    if (
        texts
        and not quoted[key]
        and all(key in t and _ADDRESS.fullmatch(t[key].text) for t in texts)
    ):
        raise _no_text(texts[0][key].text, file)
    return key


def _texts(task: Record, file: InputFile) -> dict[str, Shown]:
    """A dialogue is read only for its labels, since no prediction could name its paragraphs."""
    return {
        key: Shown(paragraphs)
        for key, paragraphs in texts_of(task["data"]).items()
        if file.options.labelled or not isinstance(task["data"].get(key), list)
    }


def _quotes(task: Record) -> list[str]:
    try:
        results = (item for answer in _answers(task) for item in answer["result"])
        return [quote for item in filter(is_region, results) if (quote := quote_of(item))]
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
    texts = _texts(task, file)
    data = {"id": task.get("id")} | task["data"] | {text_key: texts[text_key].text}
    document = to_document(data, text_key, ())
    if _UPLOAD.fullmatch(document.text):
        raise _no_text(document.text, file)
    if not file.options.labelled:
        document.original = Original(["label-studio"], _Task(task))
        yield document
        return
    done = [answer for answer in _answers(task) if not answer.get("was_cancelled")]
    newest = max(reversed(done), key=_precedence, default=None)
    results = newest["result"] if newest else []
    file.repairs["tasks with several annotations, of which the newest counts"] += len(done) > 1
    if not newest:
        document.unlabelled = [(0, len(document.text))]
    used = {id(item) for item in _take_spans(document, results, texts, text_key, file)}
    if document.spans and _ADDRESS.fullmatch(document.text) and not _quotes(task):
        raise _no_text(document.text, file)
    document.relations = list(map(_relation, filter(_is_relation, results)))
    forget_plain_ids(document, _IDS)
    others = [item for item in results if id(item) not in used and not _is_relation(item)]
    parts = {
        "other results of annotations": len(others),
        "further annotations": len(_answers(task)) - bool(newest),
    }
    document.original = Original(["label-studio"], _Task(task, newest, others), parts)
    yield document


def _take_spans(
    document: Document,
    results: Sequence[Record],
    texts: Mapping[str, Shown],
    text_key: str,
    file: InputFile,
) -> list[Record]:
    """Return the results that gave spans with a type."""
    used = []
    for item in naming_results(results):
        if _marks_another_text(item, texts, text_key):
            file.repairs["spans in another text of their task, which --text-key can name"] += 1
        elif (spans := spans_of(item, texts[text_key])) is None:
            file.repairs["spans that are not found, so the rest of their text is unlabelled"] += 1
            document.unlabelled = [(0, len(document.text))]
        else:
            document.spans += spans
            used += [item] if type_key(item["value"]) else []
    return used


def _marks_another_text(item: Record, texts: Mapping[str, Shown], text_key: str) -> bool:
    """A task may show several texts, such as a title and a body."""
    start, end, quote = item["value"].get("start"), item["value"].get("end"), quote_of(item)
    if quote and type(start) is type(end) is int:
        fitting = [key for key, shown in texts.items() if shown.text[start:end] == quote]
    else:
        fitting = []
    target = item.get("to_name")
    if target in texts and target != text_key and (target in fitting or not quote):
        return bool(target != TEMPLATE["to_name"] or (fitting and text_key not in fitting))
    return bool(fitting) and text_key not in fitting


def annotated(text: str, results: Sequence[Record]) -> Document:
    """The document of one annotation that comes from no file."""
    task = {"data": {"text": text}, "annotations": [{"result": results}]}
    file, parse = InputFile("annotation", ReadOptions()), partial(_parse, text_key="text")
    return next(read_spans(file, parse, "", 'a "result" of labels', [[(1, task)]]))[0]


def _precedence(annotation: Record) -> tuple[bool, str, int]:
    time = annotation.get("updated_at") or annotation.get("created_at") or ""
    number = annotation["id"] if isinstance(annotation.get("id"), int) else 0
    return bool(annotation.get("ground_truth")), str(time), number


def _is_relation(item: Record) -> bool:
    return bool(item.get("type") == "relation")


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
    names = _names(task) if task else TEMPLATE
    if document.predicted is not None:
        record = {key: value for key, value in record.items() if key not in _ANSWER_KEYS}
        record["predictions"] = [prediction(document, "nerclust", names)]
    elif not task:
        # An import takes it for the ground truth, which no correction outranks, unless told so.
        annotation = {"result": _results(document, names), "ground_truth": False}
        record["annotations"] = [] if document.is_unlabelled else [annotation]
    elif old := task.annotation:
        others = [in_code_points(item, document.text) for item in task.other_results]
        new = old | {"result": _results(document, names) + others}
        key = next(key for key in _ANSWER_KEYS if key in record)
        record[key] = [new if answer is old else answer for answer in record[key]]
    return json_line(record)


def prediction(
    document: Document, model_version: str, names: Mapping[str, str] = TEMPLATE
) -> Record:
    """Label Studio takes the lowest score for the most useful task."""
    score = None if document.doubt is None else round(1 - document.doubt, 6)
    return {"model_version": model_version, "score": score, "result": _results(document, names)}


def _names(task: _Task) -> Mapping[str, str]:
    """Predictions must name the project's own controls. Its annotations show them."""
    if task.annotation is None:
        with suppress(*MALFORMED):
            for item in (item for answer in _answers(task.record) for item in answer["result"]):
                if item.get("value", {}).get("labels"):
                    return {key: item[key] for key in TEMPLATE}
    return TEMPLATE


def _region(span: Span) -> tuple[object, ...]:
    """What the spans of one result share."""
    return span.start, span.end, span.extra["id"], span.extra.get("from_name")


def _results(document: Document, names: Mapping[str, str]) -> list[Record]:
    if not all(isinstance(span.extra.get("id"), str) for span in document.entities):
        document = with_ids(document, lambda _: False, _IDS)
    results = []
    for _, same in groupby(document.entities, _region):
        spans = list(same)
        extra, confidence = dict(spans[0].extra), spans[0].confidence
        if isinstance(extra.get("value"), dict):
            del extra["value"]
        own = {key: extra.pop(key, name) for key, name in names.items()}
        own |= result_of(spans, document.text)
        if confidence is not None:
            own["score"] = confidence
        results.append(merged(own, extra))
    for link in document.relations:
        own = {"type": "relation", "from_id": link.from_id, "to_id": link.to_id}
        labels = [link.type] if link.type else []
        results.append({"direction": "right", "labels": labels, **link.extra, **own})
    return results
