"""Hugging Face's Parquet files: a row for each sentence, with the tags' names in the schema."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from nerclust.documents.document import Document
from nerclust.documents.iob import tags_of
from nerclust.documents.tags import OUTSIDE
from nerclust.errors import DataError, import_extra
from nerclust.formats.columns import jsonl
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import merged
from nerclust.formats.typed_tables import class_names, read_table
from nerclust.io.files import StrPath, new_file, read_bytes
from nerclust.io.json_text import json_line

_MODULES = "pyarrow", "pyarrow.parquet"


def matches(file: InputFile) -> bool:
    return Path(file.path).suffix == ".parquet"


def read(file: InputFile) -> Iterator[list[Document]]:
    """Read the table. Errors give a row's number as its line."""
    arrow, parquet = (import_extra(name, "parquet", "Parquet") for name in _MODULES)
    content = read_bytes(file.path, file.name)
    try:
        table = parquet.ParquetFile(arrow.BufferReader(content)).read()
        about = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
        features = about.get("info", {}).get("features", {})
        names = class_names({column: features.get(column, {}) for column in table.column_names})
        records = list(enumerate(table.to_pylist(), 1))
    except (arrow.ArrowException, OSError, ValueError, AttributeError, LookupError):
        raise DataError(f"{file.name}: is no Parquet file, or is damaged") from None
    return read_table(file, "Parquet", table.column_names, [records], names)


def save(path: StrPath, batches: Iterable[list[Document]]) -> None:
    arrow, parquet = (import_extra(name, "parquet", "--format parquet") for name in _MODULES)
    sentences = [part for whole in chain.from_iterable(batches) for part in jsonl.split(whole)]
    types = sorted({span.type for sentence in sentences for span in sentence.entities})
    names = [OUTSIDE, *(f"{prefix}-{name}" for name in types for prefix in "BI")]
    number = {name: at for at, name in enumerate(names)}
    rows = []
    for sentence in sentences:
        tags = [number[tag] for tag in tags_of(sentence, sentence.entities)]
        row = {"tokens": sentence.tokens(), "ner_tags": tags}
        rows.append(
            merged(row if sentence.id is None else {**row, "id": sentence.id}, sentence.extra)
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
