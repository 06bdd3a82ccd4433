"""What the JSON formats share: reading records with their lines, and the spans in them."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from nerclust.documents.document import Document
from nerclust.errors import DataError, excerpt
from nerclust.formats.format import InputFile
from nerclust.formats.spans.offsets import RawDocument, RawSpan, set_spans
from nerclust.io.json_text import is_json_lines, json_values

Record = Any
# A format's parser gives a record's documents, each with its spans as the file has them.
Parser = Callable[[Record, InputFile], Iterable[tuple[Document, Sequence[Any] | None]]]

_SPAN_KEYS = "entities", "label", "labels", "spans", "ents", "annotations"


def read_records(file: InputFile) -> Iterator[list[tuple[int, Record]]]:
    """Batches of records with their lines. JSON Lines come as they arrive."""
    if not is_json_lines(file.head):
        yield list(json_values(file.text(), file.name))
        return
    for block in file.blocks():
        lines = enumerate(block.lines(), block.line)
        yield [found for number, line in lines for found in json_values(line, file.name, number)]


def any_record(file: InputFile, fits: Callable[[Mapping[str, Any]], object]) -> bool:
    return any(isinstance(record, dict) and fits(record) for record in file.first_records)


def read_spans(
    file: InputFile, parse: Parser, layout: str, expected: str
) -> Iterator[list[Document]]:
    """`expected` describes a record, for errors."""
    file.layout, file.scheme = layout, "character spans"
    for records in read_records(file):
        batch = []
        for line, record in records:
            try:
                for document, spans in parse(record, file):
                    check_text(document.text, f"{file.name}:{line}")
                    given = _raw_spans(spans, document, file) if file.options.labelled else []
                    batch.append(RawDocument(document, given, line))
            except (AttributeError, LookupError, TypeError, ValueError):
                raise DataError(
                    f"{file.name}:{line}: expected {expected}; found {shown(record)}"
                ) from None
        yield set_spans(batch, file)


def _raw_spans(items: Any, document: Document, file: InputFile) -> list[RawSpan]:
    """If a file joins the exports of several tools, some spans are under another tool's key."""
    extra = document.extra or {}
    for key in (key for key in _SPAN_KEYS if key in extra and not items):
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            if isinstance(extra[key], list) and all(map(raw_span, extra[key])):
                items = extra.pop(key)
    spans = list(map(raw_span, items))
    several = sum(isinstance(item, dict) and len(item.get("labels", ())) > 1 for item in items)
    file.repairs["spans with several types, of which the first counts"] += several
    return spans


def to_document(record: Mapping[str, Any], text_key: str, used: Collection[str]) -> Document:
    extra = {key: value for key, value in record.items() if key not in ("id", text_key, *used)}
    return Document(record[text_key], id=record.get("id"), extra=extra)


def raw_span(item: Any) -> RawSpan:
    """A span is `[start, end, type]`, or an object with any tool's names for these."""
    if isinstance(item, list):
        item = dict(zip(("start", "end", "type"), item, strict=False))
    start, end = (
        _offset(item[key if key in item else f"{key}_offset"]) for key in ("start", "end")
    )
    name = item["labels"][0] if "labels" in item else item["label" if "label" in item else "type"]
    text, confidence = item.get("text"), item.get("confidence")
    if type(name) not in (str, int):
        raise TypeError
    name = " ".join(str(name).split())
    if not name or not name.isprintable():
        raise ValueError
    confidence = confidence if isinstance(confidence, float) else None
    return RawSpan(start, end, name, confidence, text if isinstance(text, str) else None)


def _offset(value: object) -> int:
    """pandas writes 7 as 7.0, and some tools as "7"."""
    return int(str(value).removesuffix(".0"))


def check_text(text: str, place: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise DataError(
            f"{place}: the text has half of a character, the lone surrogate "
            f"{excerpt(text[error.start])}; was it cut in the middle of an emoji?"
        ) from None


def shown(record: Record) -> str:
    return excerpt(json.dumps(record, ensure_ascii=False, default=str))
