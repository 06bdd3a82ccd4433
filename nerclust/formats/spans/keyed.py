"""Any other JSON with spans, whose keys `--keys` names."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from nerclust.formats.records import Record

_OF_RECORD = {"text": "text", "id": "id", "spans": "entities"}  # with our own format's names


def as_our_records(record: Record, keys: Mapping[str, str]) -> Iterator[Record]:
    """The records of the format `spans` that this one stands for.

    >>> keys = {"text": "doc.body", "spans": "marks", "type": "0", "start": "1", "length": "2"}
    >>> list(as_our_records({"doc": {"body": "in Ulm"}, "marks": [["LOC", 3, 3]]}, keys))
    [{'text': 'in Ulm', 'entities': [{'start': 3, 'type': 'LOC', 'end': 6}]}]
    """
    of_record = {name: keys[key] for key, name in _OF_RECORD.items() if key in keys}
    of_span = {key: keys[key] for key in ("start", "end", "length", "type") if key in keys}
    for item in _value(record, keys["records"]) if "records" in keys else [record]:
        ours = _renamed(item, of_record)
        if of_span and isinstance(ours.get("entities"), list):
            ours["entities"] = [_span(span, of_span) for span in ours["entities"]]
        yield ours


def _span(item: Any, paths: Mapping[str, str]) -> dict[str, Any]:
    span = _renamed(item, paths)
    if "length" in paths:
        edges = span["start"], span.pop("length")
        span["end"] = sum(msgspec.convert(edges, tuple[int, int], strict=False))
    if "type" in paths and "label" in span:  # It would be taken for the type.
        span["label_"] = span.pop("label")
    return span


def _renamed(item: Any, paths: Mapping[str, str]) -> dict[str, Any]:
    """The named values under our names, and the other keys, with a `_` where we need the name."""
    named = {name: _value(item, path) for name, path in paths.items()}
    others = {} if isinstance(item, list) else _without(item, {*paths.values()})
    return named | {key + "_" * (key in named): value for key, value in others.items()}


def _without(item: Mapping[str, Any], paths: set[str]) -> dict[str, Any]:
    rest = {}
    for key, value in item.items():
        inner = {path.removeprefix(f"{key}.") for path in paths if path.startswith(f"{key}.")}
        if key not in paths and not inner:
            rest[key] = value
        elif key not in paths and isinstance(value, dict) and (left := _without(value, inner)):
            rest[key] = left
    return rest


def _value(item: Any, path: str) -> Any:
    """A path has dots between its keys, and a number stands for an item of a list."""
    if isinstance(item, dict) and path in item:
        return item[path]
    key, _, rest = path.partition(".")
    value = item[int(key)] if isinstance(item, list) else item[key]
    return _value(value, rest) if rest else value
