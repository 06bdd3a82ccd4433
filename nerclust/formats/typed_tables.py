"""Tables whose cells may hold lists, as Parquet files, DataFrames and data sets do."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from nerclust.documents.document import Document
from nerclust.documents.tags import is_tag
from nerclust.errors import DataError, UsageError
from nerclust.formats.columns import jsonl
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import SPAN_KEYS, TYPE_KEYS, Record, Records, holds_spans
from nerclust.formats.spans import native

TOKEN_KEYS = "tokens", "words"

_CHUNKS = "B-NP", "B-VP"


def read_table(
    file: InputFile,
    kind: str,
    columns: Sequence[str],
    batches: Iterable[Records],
    names: Mapping[str, Sequence[str]],
) -> Iterator[list[Document]]:
    """Read a sentence from each row or, if the table has no tokens, a document.

    `names` are from `class_names`. With labels, all the rows must be in one batch.
    """
    if keys := file.options.keys:
        key = keys.get("spans", "entities")
        yield from native.read_rows(file, (_with_span_list(rows, key) for rows in batches), kind)
        return
    if file.options.text_key or {*TOKEN_KEYS}.isdisjoint(columns):
        yield from native.read_rows(file, (_with_entities(rows, names) for rows in batches), kind)
        return
    for records in batches:
        rows = [row for _, row in records]
        key = _tag_column(columns, rows, names, file)
        for row in rows:
            # The numbers of other columns mean nothing without their names, which the schema has.
            for column in names.keys() - {key}:
                row[column] = _named(row.get(column), names[column])
        file.options = replace(file.options, tag_names=file.options.tag_names or names.get(key, ()))
        file.layout = f"{kind}, with tags in the column {key}"
        yield jsonl.read_sentences(records, key, file)


def class_names(features: Mapping[str, Any]) -> dict[str, list[str]]:
    """The names of the classes in each column that has such, from Hugging Face's schema."""
    names = {}
    for column, feature in features.items():
        inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if isinstance(inner, Mapping) and column in SPAN_KEYS:  # Its spans may have classes.
            inner = next((inner[key] for key in TYPE_KEYS if key in inner), inner)
            inner = inner.get("feature", inner)
        if isinstance(inner, Mapping) and inner.get("names"):
            names[column] = list(map(str, inner["names"]))
    return names


def _with_entities(records: Records, names: Mapping[str, Sequence[str]]) -> Records:
    """The rows with their spans as `entities`, since a row without any shows no column."""
    with_spans = (k for k in SPAN_KEYS if any(holds_spans(span_list(r.get(k))) for _, r in records))
    if key := next(with_spans, None):
        for _, row in records:
            row["entities"] = spans = span_list(row.pop(key))
            for span in spans if key in names and spans else ():
                span |= {k: _named(span[k], names[key]) for k in TYPE_KEYS if k in span}
    return records


def _with_span_list(records: Records, key: str) -> Records:
    return [(n, row | {key: span_list(row[key])} if key in row else row) for n, row in records]


def span_list(cell: Any) -> Any:
    """The spans of a cell, which Hugging Face may keep as a list for each of their keys."""
    if isinstance(cell, dict) and all(isinstance(values, list) for values in cell.values()):
        return [
            dict(zip(cell, values, strict=True)) for values in zip(*cell.values(), strict=False)
        ]
    return cell


def _named(value: Any, names: Sequence[str]) -> Any:
    """The name of each class's number. Hugging Face writes -1 for one that is not known."""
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
