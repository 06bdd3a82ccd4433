"""Hugging Face's Parquet files: a row for each sentence, with the tags' names in the schema."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from nerclust.documents.document import Document
from nerclust.documents.iob import OUTSIDE
from nerclust.errors import DataError, import_extra
from nerclust.formats.columns.jsonl import raw_sentences, tags_key
from nerclust.formats.columns.labels import to_documents
from nerclust.formats.format import InputFile
from nerclust.io.files import StrPath, new_file, read_bytes

_MODULES = "pyarrow", "pyarrow.parquet"


def matches(file: InputFile) -> bool:
    return Path(file.path).suffix == ".parquet"


def read(file: InputFile) -> Iterator[list[Document]]:
    """Errors give the number of a row as its line."""
    arrow, parquet = (import_extra(name, "parquet", "Parquet") for name in _MODULES)
    content = read_bytes(file.path, file.name)
    try:
        table = parquet.ParquetFile(arrow.BufferReader(content)).read()
        rows, about = table.to_pylist(), (table.schema.metadata or {}).get(b"huggingface", "{}")
        features = json.loads(about).get("info", {}).get("features", {})
    except (arrow.ArrowException, OSError, ValueError):
        raise DataError(f"{file.name}: is no Parquet file, or is damaged") from None
    feature = features.get(tags_key(rows), {})
    feature = feature[0] if isinstance(feature, list) else feature.get("feature", {})
    file.options = replace(
        file.options, tag_names=file.options.tag_names or feature.get("names", ())
    )
    file.layout = "Parquet"
    yield to_documents(raw_sentences(list(enumerate(rows, 1)), file), file)


def save(path: StrPath, batches: Iterable[list[Document]]) -> None:
    arrow, parquet = (import_extra(name, "parquet", "--format parquet") for name in _MODULES)
    sentences = [each for document in chain.from_iterable(batches) for each in document.sentences()]
    types = sorted({tag[2:] for each in sentences for tag in each.tags if tag != OUTSIDE})
    names = [OUTSIDE, *(f"{prefix}-{name}" for name in types for prefix in "BI")]
    number = {name: at for at, name in enumerate(names)}
    columns = {
        "tokens": [each.tokens for each in sentences],
        "ner_tags": [[number[tag] for tag in each.tags] for each in sentences],
    }
    kinds = {"dtype": "string", "_type": "Value"}, {"names": names, "_type": "ClassLabel"}
    features = {
        key: {"feature": kind, "_type": "Sequence"}
        for key, kind in zip(columns, kinds, strict=True)
    }
    about = {"huggingface": json.dumps({"info": {"features": features}})}
    with new_file(path) as file:
        parquet.write_table(arrow.table(columns, metadata=about), file)
