"""The table of formats, and reading and writing files in any of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from nerclust.documents.document import Document
from nerclust.errors import DataError, UsageError, require_choice
from nerclust.formats import frames, parquet, whole_file
from nerclust.formats.capacity import Capacity
from nerclust.formats.columns import conll, jsonl, webanno
from nerclust.formats.format import Format, as_it_is, save_json_array
from nerclust.formats.input_file import InputFile
from nerclust.formats.plain import lines, text, tmx, wit3
from nerclust.formats.plain.sniff import is_page, is_unspaced, looks_like_csv, looks_raw
from nerclust.formats.records import take_labelled_types
from nerclust.formats.spans import (
    brat,
    brat_folder,
    cas,
    docbin,
    doccano,
    label_studio,
    native,
    other_tools,
    prodigy,
    spacy_json,
    table,
)
from nerclust.formats.unknown import refuse_unknown_json, refuse_unknown_text
from nerclust.io.files import is_table
from nerclust.io.json_text import is_json

_OfSpans = partial(Format, has_documents=True, has_tokens=False)
_Record = partial(Capacity, ids=True, keys=True, nested=True)

# A file's format is guessed to be the first that matches.
FORMATS = {
    "file": Format(whole_file.matches, whole_file.read),
    "parquet": Format(parquet.matches, parquet.read, as_it_is, parquet.save, _Record(nested=False)),
    "docbin": _OfSpans(
        docbin.matches,
        docbin.read,
        as_it_is,
        docbin.save,
        _Record(span_keys=docbin.SPAN_KEYS, unlabelled_documents=True, unlabelled_parts=True),
        has_tokens=True,
    ),
    "brat": _OfSpans(
        brat.matches,
        brat.read,
        as_it_is,
        brat_folder.save,
        _Record(keys=False, span_keys=brat.SPAN_KEYS, relations=True),
    ),
    "tmx": Format(tmx.matches, tmx.read),
    "cas": Format(cas.matches, cas.read),
    "json": Format(native.has_named_keys, native.read),
    "webanno": Format(webanno.matches, webanno.read),
    "pubtator": Format(other_tools.is_pubtator, other_tools.read_pubtator),
    "gliner": Format(other_tools.is_gliner, other_tools.read_gliner),
    "rasa": Format(other_tools.is_rasa, other_tools.read_rasa),
    "jsonl": Format(
        jsonl.matches, jsonl.read, jsonl.write, holds=_Record(confidence=True, span_keys=None)
    ),
    "label-studio": _OfSpans(
        label_studio.matches,
        label_studio.read,
        label_studio.write,
        save_json_array,
        _Record(
            confidence=True, doubt=True, span_keys=None, relations=True, unlabelled_documents=True
        ),
    ),
    "spacy": _OfSpans(
        spacy_json.matches,
        spacy_json.read,
        spacy_json.write,
        save_json_array,
        _Record(span_keys=["groups"]),
    ),
    "prodigy": _OfSpans(
        prodigy.matches,
        prodigy.read,
        prodigy.write,
        holds=_Record(span_keys=None, relations=True),
        has_tokens=True,
    ),
    "doccano": _OfSpans(
        doccano.matches,
        doccano.read,
        doccano.write,
        holds=_Record(relations=True),
        prepare=doccano.prepare,
    ),
    "doccano-relations": _OfSpans(
        doccano.matches,
        doccano.read,
        doccano.write_with_relations,
        holds=_Record(span_keys=["id"], relations=True),
    ),
    "spans": _OfSpans(
        native.matches,
        native.read,
        native.write,
        holds=_Record(
            confidence=True,
            span_keys=None,
            relations=True,
            unlabelled_documents=True,
            unlabelled_parts=True,
        ),
    ),
    "wit3": Format(wit3.matches, wit3.read),
    "csv": Format(table.matches, table.read),
    "conll": Format(conll.matches, conll.read, conll.write, prepare=conll.prepare),
    "text": Format(text.matches, text.read),
    "lines": Format(lines.matches, lines.read),
}
WRITERS = {name: format.write for name, format in FORMATS.items() if format.write}


def format_of(file: InputFile) -> str:
    """Return the format that the options name, or a guess. `columns` means conll or jsonl."""
    name = file.options.input_format
    require_choice("--input-format", name, ["auto", "columns", *FORMATS])
    if name == "columns":
        return "jsonl" if is_json(file.head) else "conll"
    if name == "auto":
        name = next(name for name, format in FORMATS.items() if format.matches(file))
        if name in ("text", "lines", "conll", "csv") and whole_file.is_piped_mail(file):
            name = "file"
        elif name in ("lines", "conll") and _is_raw_text(file, is_columns=name == "conll"):
            file.options, name = replace(file.options, tokenizer=file.options.if_raw), "text"
        elif name == "conll" and _lacks_tags(file):
            refuse_unknown_text(file)
        elif name == "spans" and not file.options.text_key:
            refuse_unknown_json(file)
    return name


def _lacks_tags(file: InputFile) -> bool:
    """Whether labels are wanted, and neither the options nor the first lines show their column."""
    is_told = file.options.token_column or file.options.tag_column or file.options.tag_names
    return file.options.labelled and not (is_told or conll.has_tag_column(file.head))


def _is_raw_text(file: InputFile, is_columns: bool) -> bool:
    """Whether an input to tag is prose. Lines without spaces may have passed for a column."""
    if not file.options.if_raw or file.options.token_column:
        return False
    if is_page(file.name, file.head):
        return True
    if file.options.if_raw.splitter and not conll.has_tag_column(file.head):
        prose = [line for line in file.head if "\t" not in line and not line.startswith("# ")]
        if file.options.if_raw.splits_further(prose):
            return True
    if is_columns and any(len(line.split()) > 1 for line in file.head):
        return is_unspaced(file.head) and not conll.has_tag_column(file.head)
    return is_unspaced(file.head) or looks_raw(file.head) or looks_like_csv(file.name, file.head)


def _has_labels(file: InputFile) -> bool:
    """Whether a file whose format is known can be read as a labelled one."""
    if file.content is not None:
        return not is_table(file.content) or frames.has_labels(file.content)
    if file.format == "conll":
        return conll.has_tag_column(file.head)
    if file.format == "jsonl":
        return any(key in record for record in file.first_records for key in jsonl.TAG_KEYS)
    return file.format not in ("file", "text", "lines", "csv", "tmx", "wit3", "parquet")


def looks_labelled(head: Sequence[str]) -> bool:
    """Whether the first lines of a file are those of a labelled file, and not plain text."""
    return is_json(head) or webanno.is_webanno(head) or conll.has_tag_column(head)


def read_batches(file: InputFile) -> Iterator[list[Document]]:
    if file.content is None:
        file.format = format_of(file)
    if file.options.keeps_spans and _has_labels(file):
        file.options = replace(file.options, labelled=True)
    found, read = False, FORMATS[file.format].read if file.content is None else frames.read
    if file.options.inner_columns and file.format in ("parquet", "webanno"):
        raise UsageError(f"{file.name}: of this format, --tag-column can name only one column")
    for documents in read(file):
        for document in documents:
            if document.extra:
                take_labelled_types(document)
                if not file.options.labelled:  # It said something about labels that were dropped.
                    document.labelled_types = None
        found = found or any(d.id is not None or d.text.strip() for d in documents)
        yield documents
    if not (found or file.rejected or file.options.by_row):
        reasons = "".join(f"; {what} ({count:,})" for what, count in (+file.repairs).items())
        subject = "the file " if file.content is None else ""
        raise DataError(f"{file.name}: {subject}has no sentences{reasons}")


def read_file(file: InputFile) -> Iterator[Document]:
    return (document for documents in read_batches(file) for document in documents)
