"""What the JSON formats share: records with their lines, and the keys and spans in them."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from nerclust.documents.document import Document
from nerclust.documents.span import Relation, Span
from nerclust.errors import DataError, excerpt, kind_of
from nerclust.formats.input_file import InputFile
from nerclust.io.json_text import is_json_lines, json_values

Record = Any
Records = list[tuple[int, Record]]  # each with its line

MALFORMED = AttributeError, LookupError, TypeError, ValueError, msgspec.ValidationError
SPAN_KEYS = "entities", "label", "labels", "spans", "ents", "annotations"
LABELLED_TYPES = "labelled_types"
UNTYPED = ""  # as the type of a span that a reader gives: its words are to be unlabelled
TYPE_KEYS = "label", "type", "entity", "entity_group"


class _Edges(msgspec.Struct):
    start: int
    end: int
    type: str | int


def read_records(file: InputFile) -> Iterator[Records]:
    """Batches of records. With labels there is one, and without, JSON Lines come as they arrive."""
    if not is_json_lines(file.head):
        return iter([list(json_values(file.text(), file.name))])
    if file.options.labelled and not file.options.keeps_spans:
        return iter([_records(file.lines(), 1, file)])
    return (_records(block.lines(), block.line, file) for block in file.blocks())


def _records(lines: Sequence[str], first_line: int, file: InputFile) -> Records:
    records: Records = []
    for number, line in enumerate(lines, first_line):
        try:
            records += json_values(line, file.name, number)
        except DataError as error:
            file.reject(error)
    return records


def any_record(file: InputFile, fits: Callable[[Mapping[str, Any]], object]) -> bool:
    return any(isinstance(record, dict) and fits(record) for record in file.first_records)


def to_document(record: Mapping[str, Any], text_key: str, used: Collection[str]) -> Document:
    """The text, the ID and the other keys. Those in `used` are left to the caller."""
    if not isinstance(record[text_key], str):
        raise TypeError
    extra = {key: value for key, value in record.items() if key not in ("id", text_key, *used)}
    ids = (record[key] for key in ("id", "ID", "Id", "iD") if record.get(key) is not None)
    return Document(record[text_key], id=next(ids, None), extra=extra)


def to_span(item: Any) -> Span:
    """Read `[start, end, type]`, or an object with any tool's names for these.

    The span's `text` is what the file says that it covers, if it says so.

    >>> to_span({"start_offset": 3.0, "end_offset": "6", "label": "LOC", "kb_id": "Q3012"})
    Span(start=3, end=6, type='LOC', text='', confidence=None, extra={'kb_id': 'Q3012'})
    """
    if isinstance(item, Span):
        return item
    keys = dict(zip(("start", "end", "type"), item, strict=False) if type(item) is list else item)
    named = {
        edge: keys.pop(edge if edge in keys else f"{edge}_offset") for edge in ("start", "end")
    }
    named["type"] = keys.pop(next((key for key in TYPE_KEYS if key in keys), "type"))
    edges = msgspec.convert(named, _Edges, strict=False)  # pandas writes 7 as 7.0
    name = " ".join(str(edges.type).split())
    if not name or not name.isprintable():
        raise ValueError
    text = keys.pop("text") if isinstance(keys.get("text"), str) else ""
    is_confidence = isinstance(keys.get("confidence"), float | None)
    confidence = keys.pop("confidence", None) if is_confidence else None
    return Span(edges.start, edges.end, name, text, confidence, keys)


def holds_spans(value: object) -> bool:
    try:
        return isinstance(value, list) and bool(list(map(to_span, value)))
    except MALFORMED:
        return False


def take_spans(document: Document, items: Any, optional: bool = False) -> None:
    """If a file joins the exports of several tools, some spans are under another tool's key."""
    if items is None:
        others = [key for key in SPAN_KEYS if holds_spans(document.extra.get(key))]
        items = document.extra.pop(others[0]) if others else [] if optional else None
    if not isinstance(items, list):
        raise TypeError
    document.spans = list(map(to_span, items))


def take_any_spans(document: Document, items: Any) -> None:
    """The same for a record that need not have any, and may use their key for something else."""
    take_spans(document, items if holds_spans(items) else None, optional=True)


def take_relations(document: Document) -> None:
    """Move the key `relations` to its field, if it is shaped as ours and doccano's are."""
    items = document.extra.get("relations")
    if not (items and isinstance(items, list)):
        return
    if all(isinstance(item, dict) and {"from_id", "to_id", "type"} <= {*item} for item in items):
        document.relations = [
            Relation(keys.pop("from_id"), keys.pop("to_id"), str(keys.pop("type")), keys)
            for keys in map(dict, document.extra.pop("relations"))
        ]


def relation_record(relation: Relation) -> dict[str, Any]:
    own = {"from_id": relation.from_id, "to_id": relation.to_id, "type": relation.type}
    return {**relation.extra, **own}


def with_ids(document: Document, fits: Callable[[Any], object], pattern: str = "") -> Document:
    """Give every span an ID. Unless all have one that `fits`, they are numbered by `pattern`."""
    old = [span.extra.get("id") for span in document.entities]
    if all(map(fits, old)) and len({*old}) == len(old):
        return document
    new = [pattern.format(number) if pattern else number for number in range(1, len(old) + 1)]
    pairs = zip(document.entities, new, strict=True)
    spans = [replace(span, extra={**span.extra, "id": id}) for span, id in pairs]
    if document.predicted is not None:
        return replace(document, predicted=spans)
    new_id = dict(zip(map(str, old), new, strict=True))
    relations = [
        replace(link, from_id=new_id.get(str(link.from_id)), to_id=new_id.get(str(link.to_id)))
        for link in document.relations
    ]
    return replace(document, spans=spans, relations=relations)


def forget_plain_ids(document: Document, pattern: str) -> None:
    """IDs that only number the spans say nothing, unless relations name them."""
    numbers = (pattern.format(number) for number in range(1, len(document.spans) + 1))
    if [span.extra.get("id") for span in document.spans] == list(
        numbers
    ) and not document.relations:
        document.spans = [
            replace(span, extra={key: value for key, value in span.extra.items() if key != "id"})
            for span in document.spans
        ]


def take_labelled_types(document: Document) -> None:
    """Move the key `labelled_types` to its field."""
    types = document.extra.get(LABELLED_TYPES)
    if isinstance(types, list | tuple) and all(isinstance(type, str) for type in types):
        document.labelled_types = list(types)
        document.extra = {k: value for k, value in document.extra.items() if k != LABELLED_TYPES}


def with_labelled_types_key(document: Document) -> Document:
    """The document with its `labelled_types` among its other keys, which is how formats hold it."""
    if document.labelled_types is None:
        return document
    extra = {**document.extra, LABELLED_TYPES: sorted(document.labelled_types)}
    return replace(document, extra=extra, labelled_types=None)


def merged(own: Mapping[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
    """A format's own keys, and other keys beside them.

    Another key gets a `_` if the format needs its name, or if it would be read as the labels.

    >>> merged({"label": []}, {"label": "news", "year": 1999})
    {'label': [], 'label_': 'news', 'year': 1999}
    """
    record = dict(own)
    for key, value in extra.items():
        name = key
        if key in own or (key in SPAN_KEYS and holds_spans(value)):
            while name in record or name in extra:
                name += "_"
        record[name] = value
    return record


def check_text(text: str, place: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise DataError(
            f"{place}: the text has half of a character, the lone surrogate "
            f"{excerpt(text[error.start])}; was it cut in the middle of an emoji?"
        ) from None


def shown(record: Record, file: InputFile) -> str:
    """The start of a record for an error, and its keys if that does not show them all."""
    if file.content is not None:  # A notebook or a log would keep its text.
        keys = file.options.text_key, "tokens", "ner_tags", *SPAN_KEYS, *file.options.keys.values()
        kinds = (f"{kind_of(record[key])} as `{key}`" for key in keys if key in record)
        return (
            f"{', '.join(kinds)}. Drop rows with missing values, and parse lists that are strings"
        )
    text = json.dumps(record, ensure_ascii=False, default=str)
    if not isinstance(record, dict) or text in excerpt(text):
        return excerpt(text)
    return f"{excerpt(text)}, with the keys {', '.join(map(excerpt, list(record)[:20]))}"
