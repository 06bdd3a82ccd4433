"""The table of formats, and reading and writing files in any of them."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from nerclust.documents.document import Document
from nerclust.errors import DataError, require_choice
from nerclust.formats.columns import conll, jsonl, parquet, webanno
from nerclust.formats.format import Format, InputFile, ReadOptions, as_it_is, save_json_array
from nerclust.formats.plain import lines, text, tmx, wit3
from nerclust.formats.spans import brat, docbin, doccano, label_studio, native, prodigy, spacy_json
from nerclust.io.files import StrPath, check_writable
from nerclust.io.folders import check_output_file
from nerclust.io.json_text import is_json

_OfSpans = partial(Format, has_documents=True, has_tokens=False)

# A file's format is guessed to be the first that matches.
FORMATS = {
    "parquet": Format(parquet.matches, parquet.read, as_it_is, parquet.save),
    "docbin": _OfSpans(docbin.matches, docbin.read, as_it_is, docbin.save, has_tokens=True),
    "brat": _OfSpans(brat.matches, brat.read, as_it_is, brat.save),
    "tmx": Format(tmx.matches, tmx.read),
    "webanno": Format(webanno.matches, webanno.read),
    "jsonl": Format(jsonl.matches, jsonl.read, jsonl.write, has_confidence=True),
    "label-studio": _OfSpans(
        label_studio.matches,
        label_studio.read,
        label_studio.write,
        save_json_array,
        has_confidence=True,
    ),
    "spacy": _OfSpans(spacy_json.matches, spacy_json.read, spacy_json.write, save_json_array),
    "prodigy": _OfSpans(prodigy.matches, prodigy.read, prodigy.write, has_tokens=True),
    "doccano": _OfSpans(doccano.matches, doccano.read, doccano.write),
    "spans": _OfSpans(native.matches, native.read, native.write, has_confidence=True),
    "wit3": Format(wit3.matches, wit3.read),
    "conll": Format(conll.matches, conll.read, conll.write),
    "text": Format(text.matches, text.read),
    "lines": Format(lines.matches, lines.read),
}
WRITERS = {name: each.write for name, each in FORMATS.items() if each.write}


def format_of(file: InputFile) -> str:
    """Return the format that the options name, or a guess. `columns` means conll or jsonl."""
    name = file.options.format
    require_choice("--input-format", name, ["auto", "columns", *FORMATS])
    if name == "columns":
        return "jsonl" if is_json(file.head) else "conll"
    if name == "auto":
        return next(name for name, each in FORMATS.items() if each.matches(file))
    return name


def looks_labelled(head: Sequence[str]) -> bool:
    """Whether the first lines of a file are those of a labelled file, and not plain text."""
    return is_json(head) or webanno.is_webanno(head) or conll.has_tag_column(head)


def input_files(path: StrPath, options: ReadOptions) -> Iterator[InputFile]:
    """A file, or those in a folder and below it in the order of their names, less hidden ones.

    In a folder of brat's, only the annotations are labelled files, and only the texts are texts.
    """
    if not Path(path).is_dir():
        yield InputFile(path, options)
        return
    found = False
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        suffix = ".ann" if options.labelled else ".txt"
        is_brat = "annotation.conf" in names or any(name.endswith(".ann") for name in names)
        for name in sorted(names):
            if not name.startswith(".") and (name.endswith(suffix) or not is_brat):
                file, found = Path(folder, name), True
                yield InputFile(file, options, id=file.relative_to(path).as_posix())
    if not found:
        raise DataError(f"{path}: the folder has no files to read")


def read_batches(file: InputFile) -> Iterator[list[Document]]:
    found = False
    for documents in FORMATS[format_of(file)].read(file):
        found = found or any(each.id is not None or each.text.strip() for each in documents)
        yield documents
    if not found:
        left_out = "".join(f"; {what} ({count:,})" for what, count in (+file.repairs).items())
        raise DataError(f"{file.name}: the file has no sentences{left_out}")


def read_documents(file: InputFile) -> Iterator[Document]:
    return (document for documents in read_batches(file) for document in documents)


def check_output(format: str, output: StrPath, inputs: Sequence[StrPath]) -> None:
    """Fail before the work if the output cannot be written, or would be read as input."""
    require_choice("--format", format, WRITERS)
    if format == "brat":
        check_writable(output)
    else:
        check_output_file(output, inputs)
    for folder in (path for path in inputs if Path(path).is_dir() and str(output) != "-"):
        if Path(output).resolve().is_relative_to(Path(folder).resolve()):
            raise DataError(f"{output} lies in the input folder {folder}; choose another output")
