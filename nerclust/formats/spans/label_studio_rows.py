"""Label Studio's JSON-MIN and CSV exports, which have a row for each annotation of a task."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import Any

from nerclust.errors import DataError, excerpt
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import Record, Records, any_record, read_records
from nerclust.formats.spans.label_studio_regions import PLACE_KEYS, TYPE_KEYS, type_key
from nerclust.formats.spans.table import read_table

_TYPES = re.compile(f'"({"|".join(TYPE_KEYS)})"')
_OF_ANNOTATION = {
    "annotation_id": "id",
    "annotator": "completed_by",
    "created_at": "created_at",
    "updated_at": "updated_at",
    "lead_time": "lead_time",
}


def matches(file: InputFile) -> bool:
    return _is_csv(file) or any_record(file, _is_row)


def _is_row(row: Mapping[str, Any]) -> bool:
    regions = (region for value in row.values() for region in _regions(value))
    return "annotation_id" in row or any(region.keys() & TYPE_KEYS for region in regions)


def _is_csv(file: InputFile) -> bool:
    if file.first_records:
        return False
    has_regions = any('""start""' in line and _TYPES.search(line) for line in file.head)
    return has_regions or any(
        "annotation_id" in line and "lead_time" in line for line in file.head[:5]
    )


def _controls(row: Mapping[str, Any]) -> list[str]:
    """The regions stand under the names that the project gave to its controls."""
    return [key for key, value in row.items() if _regions(value)]


def _regions(value: Any) -> list[Record]:
    """The items that have a place, and either types or nothing else but their words."""
    return [
        item
        for item in (value if isinstance(value, list) else ())
        if isinstance(item, dict)
        and {"start", "end"} <= item.keys()
        and (item.keys() & TYPE_KEYS or item.keys() <= {*PLACE_KEYS, "text"})
    ]


def read_tasks(file: InputFile) -> Iterator[Records]:
    """Yield the rows as the tasks of the full export."""
    if _is_csv(file):
        rows = [
            (line, _decoded(row, f"{file.name}:{line}")) for line, row in chain(*read_table(file))
        ]
    else:
        rows = list(chain(*read_records(file)))
    objects = [row for _, row in rows if isinstance(row, dict)]
    controls = list(dict.fromkeys(key for row in objects for key in _controls(row)))
    has_ids = any("annotation_id" in row for row in objects)
    tasks: dict[object, tuple[int, Record]] = {}
    for number, (line, row) in enumerate(rows):
        if not isinstance(row, dict):
            tasks[number] = line, row  # The parser names the fault.
            continue
        data = {k: value for k, value in row.items() if k not in (*controls, *_OF_ANNOTATION)}
        key = str(row["id"]) if has_ids and "id" in row else number
        _, task = tasks.setdefault(key, (line, {"data": data, "annotations": []}))
        if row.get("annotation_id") or _controls(row) or not has_ids:
            task["annotations"].insert(0, _annotation(row))  # The newest is listed first.
    yield list(tasks.values())


def _decoded(row: Mapping[str, str], place: str) -> dict[str, Any]:
    """CSV has the regions as JSON in their cell, and numbers as text."""
    decoded: dict[str, Any] = dict(row)
    for key, cell in row.items():
        if key in ("id", *_OF_ANNOTATION) or cell.lstrip().startswith("[{"):
            with suppress(ValueError, RecursionError):
                decoded[key] = json.loads(cell.strip())
        if isinstance(decoded[key], str) and '"start"' in cell and _TYPES.search(cell):
            raise DataError(f"{place}: the spans in the column {excerpt(key)} are not valid JSON")
    return decoded


def _annotation(row: Mapping[str, Any]) -> Record:
    result = [
        {
            "from_name": control,
            "to_name": "text",
            "type": type_key(value) or "labels",
            "value": value,
        }
        for control in _controls(row)
        for value in _regions(row[control])
    ]
    return {name: row[key] for key, name in _OF_ANNOTATION.items() if key in row} | {
        "result": result
    }
