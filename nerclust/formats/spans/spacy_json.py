"""spaCy's JSON: pairs of a text and its entities, `Doc.to_json`, and version 2's training data."""

from collections.abc import Iterator
from typing import Any

from nerclust.documents.document import Document
from nerclust.documents.iob import OUTSIDE, to_iob2
from nerclust.formats.format import InputFile
from nerclust.formats.spans.records import Record, any_record, read_spans, to_document
from nerclust.io.json_text import json_line


def matches(file: InputFile) -> bool:
    if any(isinstance(record, list) for record in file.first_records):
        return True
    return any_record(file, lambda record: "ents" in record or _is_collection(record))


def _is_collection(record: Record) -> bool:
    return "text" not in record and ("paragraphs" in record or "classes" in record)


def read(file: InputFile) -> Iterator[list[Document]]:
    expected = (
        '[text, {"entities": [[start, end, type], ...]}], or an object with "text" and "ents"'
    )
    return read_spans(file, _parse, "spaCy's JSON", expected)


def _parse(record: Record, file: InputFile) -> Iterator[tuple[Document, Any]]:
    if isinstance(record, list):
        text, annotations = record
        yield Document(text, id=annotations.get("id")), annotations["entities"]
    elif not _is_collection(record):
        yield to_document(record, "text", ["ents", "tokens", "sents"]), record.get("ents", [])
    elif "classes" in record:  # the pairs, as spaCy's NER Annotator wraps them
        for pair in filter(None, record["annotations"]):
            yield from _parse(pair, file)
    else:
        for sentence in (each for part in record["paragraphs"] for each in part["sentences"]):
            words = [token for token in sentence["tokens"] if token["orth"].strip()]
            tags = [OUTSIDE if each.get("ner", "-") == "-" else each["ner"] for each in words]
            document = Document.from_tokens([each["orth"] for each in words], to_iob2(tags))
            yield document, [list(span) for span in document.spans]


def write(document: Document) -> str:
    entities = [span[:3] for span in document.spans]
    return json_line([document.text, {"entities": entities}])
