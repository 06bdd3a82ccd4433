"""Hugging Face's Parquet files: a row for each sentence, with the tags' names in the schema."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from nerclust.documents.document import Document
from nerclust.documents.iob import tags_of
from nerclust.documents.tags import OUTSIDE, is_tag
from nerclust.errors import DataError, UsageError, import_extra
from nerclust.formats.columns import jsonl
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import Record, merged
from nerclust.formats.spans import native
from nerclust.io.files import StrPath, new_file, read_bytes
from nerclust.io.json_text import json_line

_MODULES = "pyarrow", "pyarrow.parquet"
_CHUNKS = "B-NP", "B-VP"


def matches(file: InputFile) -> bool:
    return Path(file.path).suffix == ".parquet"


def read(file: InputFile) -> Iterator[list[Document]]:
    """A table without tokens has a document in each row. Errors give a row's number as its line."""
    columns, rows, names = _table(file)
    records = list(enumerate(rows, 1))
    if file.options.text_key or not {"tokens", "words"} & {*columns}:
        yield from native.read_rows(file, [records], "Parquet")
        return
    key = _tag_column(columns, rows, names, file)
    for row in rows:
        # The numbers of other columns mean nothing without their names, which stand in the schema.
        for column in names.keys() - {key}:
            row[column] = _named(row.get(column), names[column])
    file.options = replace(file.options, tag_names=file.options.tag_names or names.get(key, ()))
    file.layout = f"Parquet, with tags in the column {key}"
    yield jsonl.read_sentences(records, key, file)


def _table(file: InputFile) -> tuple[list[str], list[Record], dict[str, list[str]]]:
    """The columns, the rows, and the names of the classes in each column that has such."""
    arrow, parquet = (import_extra(name, "parquet", "Parquet") for name in _MODULES)
    content = read_bytes(file.path, file.name)
    try:
        table = parquet.ParquetFile(arrow.BufferReader(content)).read()
        about = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
        features = about.get("info", {}).get("features", {})
        names = {column: _class_names(features.get(column, {})) for column in table.column_names}
        return table.column_names, table.to_pylist(), {c: own for c, own in names.items() if own}
    except (arrow.ArrowException, OSError, ValueError, AttributeError, LookupError):
        raise DataError(f"{file.name}: is no Parquet file, or is damaged") from None


def _class_names(feature: Any) -> list[str]:
    inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
    return list(map(str, inner.get("names", ())))


def _named(value: Any, names: Sequence[str]) -> Any:
    """Hugging Face writes -1 for a class that is not known."""
    if isinstance(value, list):
        return [_named(item, names) for item in value]
    if isinstance(value, int):
        return names[value] if 0 <= value < len(names) else None
    return value


def _tag_column(
    columns: Sequence[str],
    rows: Sequence[Record],
    names: Mapping[str, Sequence[str]],
    file: InputFile,
) -> str:
    """`--tag-column`, or else the column whose values or class names are entity tags."""
    if (given := file.options.tag_column) is not None:
        if not 1 <= given <= len(columns):
            raise UsageError(f"{file.name} has columns 1 to {len(columns)}, not {given}")
        return columns[given - 1]
    usual = [column for column in jsonl.TAG_KEYS if column in columns]
    tagged = []
    for column in dict.fromkeys([*usual, *columns]):
        lists = (row[column] for row in rows[:1000] if isinstance(row[column], list))
        values = names.get(column) or [str(value) for value in chain(*lists)]
        mostly_tags = 2 * sum(map(is_tag, values)) > len(values)
        if column == "ner_tags" or (mostly_tags and not {*_CHUNKS} & {*values}):
            tagged.append(column)
    if len(tagged) > 1 and tagged[0] not in usual and file.options.labelled:
        numbers = " and ".join(f"{columns.index(column) + 1} ({column})" for column in tagged)
        raise DataError(
            f"{file.name}: columns {numbers} could each hold the tags; choose one with --tag-column"
        )
    return next(chain(tagged, usual, jsonl.TAG_KEYS))


def save(path: StrPath, batches: Iterable[list[Document]]) -> None:
    arrow, parquet = (import_extra(name, "parquet", "--format parquet") for name in _MODULES)
    sentences = [part for whole in chain.from_iterable(batches) for part in jsonl.split(whole)]
    types = sorted({span.type for sentence in sentences for span in sentence.entities})
    names = [OUTSIDE, *(f"{prefix}-{name}" for name in types for prefix in "BI")]
    number = {name: at for at, name in enumerate(names)}
    rows = []
    for sentence in sentences:
        tags = [number[tag] for tag in tags_of(sentence, sentence.entities)]
        own = {"tokens": sentence.tokens(), "ner_tags": tags}
        rows.append(
            merged(own if sentence.id is None else {**own, "id": sentence.id}, sentence.extra)
        )
    keys = dict.fromkeys(chain(["tokens", "ner_tags"], *rows))
    columns = {
        key.encode(errors="backslashreplace"): _column(arrow, [row.get(key) for row in rows])
        for key in keys
    }
    features = {
        "tokens": {"feature": {"dtype": "string", "_type": "Value"}, "_type": "Sequence"},
        "ner_tags": {"feature": {"names": names, "_type": "ClassLabel"}, "_type": "Sequence"},
    }
    about = {"huggingface": json.dumps({"info": {"features": features}})}
    with new_file(path) as file:
        parquet.write_table(arrow.table(columns, metadata=about), file)


def _column(arrow: Any, values: Sequence[Any]) -> Any:
    """Values that have no type in common are written as JSON. So are objects without keys."""
    try:
        column = arrow.array(values)
        if "struct<>" not in str(column.type):
            return column
    except (arrow.ArrowException, OverflowError, ValueError):
        pass
    return arrow.array([None if value is None else json_line(value).strip() for value in values])
