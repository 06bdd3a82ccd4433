"""spaCy's JSON: pairs of a text and its entities, `Doc.to_json`, and version 2's training data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from nerclust.documents.document import Document, Original
from nerclust.documents.iob import from_tags
from nerclust.documents.span import Span
from nerclust.documents.tags import OUTSIDE, UNKNOWN_TAG, to_iob2
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import Record, any_record, to_document, to_span
from nerclust.formats.spans.groups import ENTS, from_groups, to_groups
from nerclust.formats.spans.reading import read_spans
from nerclust.io.json_text import json_line

_OWN_KEYS = "ids"  # spaCy refuses annotations with an unknown key, but passes over this one.
_MISSING = "-"


def matches(file: InputFile) -> bool:
    lists = (record for record in file.first_records if isinstance(record, list))
    if any(len(record) == 2 and isinstance(record[1], dict) for record in lists):
        return True
    return any_record(file, lambda record: "ents" in record or _is_collection(record))


def _is_collection(record: Record) -> bool:
    return "text" not in record and ("paragraphs" in record or "classes" in record)


def read(file: InputFile) -> Iterator[list[Document]]:
    expected = (
        '[text, {"entities": [[start, end, type], ...]}], or an object with "text" and "ents"'
    )
    return read_spans(file, _parse, "spaCy's JSON", expected)


def _parse(record: Record, file: InputFile) -> Iterator[Document]:
    if isinstance(record, list):
        yield _from_pair(*record, file=file)
    elif not _is_collection(record):
        yield _from_doc(record, file)
    elif "classes" in record:  # the pairs, as spaCy's NER Annotator wraps them
        yield from (_from_pair(*pair, file=file) for pair in record["annotations"] if pair)
    else:
        yield _from_paragraphs(record, file)


def _from_pair(text: str, annotations: Mapping[str, Any], *, file: InputFile) -> Document:
    ours = annotations[_OWN_KEYS] if isinstance(annotations.get(_OWN_KEYS), dict) else {}
    used = {"id", "entities", "spans", *([_OWN_KEYS] if ours else [])}
    theirs = {key: value for key, value in annotations.items() if key not in used}
    document = to_document({"id": annotations.get("id"), **theirs, **ours, "": text}, "", ())
    document.original = Original(["spacy"], list(theirs))
    if file.options.labelled:
        entities = (
            annotations.get("entities", []) if "spans" in annotations else annotations["entities"]
        )
        document.spans = _spans({ENTS: entities, **annotations.get("spans", {})})
    return document


def _from_doc(record: Record, file: InputFile) -> Document:
    document = to_document(record, "text", ["ents", "spans", "tokens", "sents"])
    if file.options.labelled:
        document.spans = _spans({ENTS: record.get("ents", []), **record.get("spans", {})})
        if not record.keys() & {"ents", "spans"}:
            document.unlabelled = [(0, len(document.text))]
        file.unread["values of tokens, such as lemmas"] += _count_others(
            record.get("tokens", ()), {"id", "start", "end"}
        )
    return document


def _spans(groups: Mapping[str, Sequence[Any]]) -> list[Span]:
    """`Doc.to_json` gives an empty `kb_id` to a span that has none."""

    def read_span(item: Any) -> Span:
        span = to_span(item)
        return replace(span, extra={key: value for key, value in span.extra.items() if value != ""})

    return from_groups({name: map(read_span, items) for name, items in groups.items()})


def _from_paragraphs(record: Record, file: InputFile) -> Document:
    sentences = [
        words
        for paragraph in record["paragraphs"]
        for sentence in paragraph["sentences"]
        if (words := [token for token in sentence["tokens"] if token["orth"].strip()])
    ]
    tokens = [token for sentence in sentences for token in sentence]
    written = [
        (token.get("ner") or _MISSING) if file.options.labelled else OUTSIDE for token in tokens
    ]
    tags = to_iob2([OUTSIDE if tag == _MISSING else tag for tag in written])
    tags = [UNKNOWN_TAG if old == _MISSING else tag for old, tag in zip(written, tags, strict=True)]
    document = from_tags([token["orth"] for token in tokens], tags)
    document.id, document.sentence_ends = record.get("id"), list(accumulate(map(len, sentences)))
    file.unread["values of tokens, such as lemmas"] += _count_others(tokens, {"id", "orth", "ner"})
    return document.fitted(document.spans)


def _count_others(tokens: Sequence[Mapping[str, Any]], used: set[str]) -> int:
    return sum(len(token.keys() - used) for token in tokens)


def write(document: Document) -> str:
    spans = to_groups(document.entities)
    groups = {name: [span.key for span in group] for name, group in spans.items()}
    annotations: dict[str, Any] = {"entities": groups.pop(ENTS)}
    if groups:
        annotations["spans"] = groups
    keys = {"id": document.id, **document.extra}
    annotations |= {
        key: keys.pop(key) for key in document.original_for("spacy") or () if key in keys
    }
    return json_line([document.text, annotations | {_OWN_KEYS: keys}])
