"""Read what is in memory as the file with the same content would be read."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from io import StringIO
from itertools import chain, islice
from typing import Any

from nerclust.documents.document import Document, document_batches
from nerclust.documents.iob import Sentence, from_sentence
from nerclust.errors import UsageError, kind_of
from nerclust.formats.columns import conll, jsonl
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import SPAN_KEYS, Record, Records, check_text, holds_spans
from nerclust.formats.repairs import trimmed_spans
from nerclust.formats.typed_tables import TOKEN_KEYS, class_names, read_table, span_list
from nerclust.io.files import is_table

_BATCH_ROWS = 2000
_TOKEN_COLUMNS = "token", "word", "form"  # of a table with a row for each token


def read(file: InputFile) -> Iterator[list[Document]]:
    return _read_table(file) if is_table(file.content) else _read_documents(file)


def has_labels(table: Any) -> bool:
    """Whether a table has a column of tags or of spans. Classes of whole texts are neither."""
    rows = list(islice(rows_of(table), _BATCH_ROWS))
    has_spans = any(holds_spans(span_list(row.get(key))) for row in rows for key in SPAN_KEYS)
    return has_spans or any(map(_has_tags, rows))


def rows_of(table: Any) -> Iterator[Record]:
    """Each row as a dict of Python's values. A missing one is None."""
    if hasattr(table, "features") and hasattr(table, "with_format"):
        return map(_plain, table.with_format(None))
    if not hasattr(table, "__len__"):
        raise UsageError("a lazy table must be in memory first, as after `table.collect()`")
    if hasattr(table, "reset_index"):  # A named index of pandas may be the IDs.
        table = table.reset_index([n for n in table.index.names if n and n not in table.columns])
    names = list(table.column_names if hasattr(type(table), "column_names") else table.columns)
    if len({*names}) < len(names):
        raise UsageError("two columns of the table have the same name; rename or drop one")
    rows = zip(*(table[name] for name in names), strict=True)
    return (dict(zip(map(str, names), map(_plain, row), strict=True)) for row in rows)


def _plain(value: Any) -> Any:
    if isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    for method in "tolist", "to_list", "as_py":  # of NumPy, Polars and Arrow
        if hasattr(value, method):
            return _plain(getattr(value, method)())
    return None if str(value) in ("nan", "<NA>", "NaT") else value


def _has_tags(row: Record) -> bool:
    """Whether the row has tokens, and an equally long list under one of the names for tags."""
    tags = (row.get(key) for key in jsonl.TAG_KEYS)
    lengths = {len(row[key]) for key in TOKEN_KEYS if isinstance(row.get(key), list)} - {0}
    return any(isinstance(c, list) and len(c) in lengths and not holds_spans(c) for c in tags)


def _read_table(file: InputFile) -> Iterator[list[Document]]:
    rows, options = rows_of(file.content), file.options
    if not (first := list(islice(rows, _BATCH_ROWS))):
        return iter(())
    columns, rows = list(first[0]), chain(first, rows)
    if options.keys:
        file.format = "json"
        return read_table(file, "a table", columns, [list(enumerate(rows, 1))], {})
    if options.text_key or (
        "text" in columns and not (options.labelled and any(map(_has_tags, first)))
    ):
        file.format, file.options = "spans", replace(options, text_key=options.text_key or "text")
    elif {*TOKEN_KEYS}.isdisjoint(columns) and _has_row_for_each_token(columns, file):
        if options.by_row:
            raise UsageError(
                "a table of single tokens needs `nerclust.read_documents(table)` first"
            )
        return _read_token_rows(file, columns, rows)
    if {*([file.options.text_key] if file.options.text_key else TOKEN_KEYS)}.isdisjoint(columns):
        raise UsageError(  # The names of the columns may be a first row of texts.
            f"{file.name}: has no column `{options.text_key or 'text'}`, nor `tokens`; "
            'rename the one with the texts, as in `frame.rename(columns={"body": "text"})`'
        )
    records = enumerate(rows, 1)
    features = getattr(file.content, "features", None)
    names = class_names(features.to_dict()) if isinstance(features, Mapping) else {}  # type: ignore[attr-defined]
    batches = [list(records)] if options.labelled else _in_batches(records)
    return read_table(file, "a table", columns, batches, names)


def _in_batches(records: Iterator[tuple[int, Record]]) -> Iterator[Records]:
    while batch := list(islice(records, _BATCH_ROWS)):
        yield batch


def _has_row_for_each_token(columns: Sequence[str], file: InputFile) -> bool:
    is_named = any(column.lower() in _TOKEN_COLUMNS for column in columns)
    return is_named or bool(file.options.token_column)


def _read_token_rows(
    file: InputFile, columns: Sequence[str], rows: Iterator[Record]
) -> Iterator[list[Document]]:
    csv.writer(text := StringIO(), delimiter="\t").writerows([columns, *map(dict.values, rows)])
    file.hold(text.getvalue())
    return conll.read(file)


def _read_documents(file: InputFile) -> Iterator[list[Document]]:
    copies = (_copy(given, number, file) for number, given in enumerate(file.content, 1))
    return document_batches(copies)


def _copy(given: object, number: int, file: InputFile) -> Document:
    """A copy for us to change, with the same repairs as a file's documents get."""
    if isinstance(given, Sentence):
        given = from_sentence(given)
    if not isinstance(given, Document):
        raise UsageError(f"{file.name}: item {number} is {kind_of(given)}, and not a `Document`")
    check_text(given.text, f"{file.name}:{number}")
    if not file.options.labelled:
        return replace(given, spans=[], relations=(), unlabelled=(), labelled_types=None)
    document = replace(given)
    if document.is_raw:
        document.spans = trimmed_spans(document.text, document.spans, file, number)
    return document
