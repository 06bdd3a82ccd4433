"""The format `file`: a Word file, a PDF, a workbook or a mail as one document."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from nerclust.documents.document import Document
from nerclust.errors import DataError, log
from nerclust.formats.input_file import InputFile
from nerclust.formats.office.editable import Given, place_at
from nerclust.formats.office.kinds import MAX_SIZE, START, kind_of_file, open_file
from nerclust.io.files import byte_chunks, is_stream, read_bytes

PLACE = "place"  # among a span's other keys


def matches(file: InputFile) -> bool:
    if is_stream(file.path) or Path(file.path).is_dir():
        return False
    start = next(byte_chunks(file.path, file.name, START))
    return kind_of_file(start, file.name, file.options.keeps_tables) is not None


def is_piped_mail(file: InputFile) -> bool:
    """Whether a pipe, whose first lines have been taken as text, brings a mail."""
    start = "\n".join(file.head).encode()[:START] if is_stream(file.path) else b""
    return kind_of_file(start, file.name, for_editing=False) == "mail"


def read(file: InputFile) -> Iterator[list[Document]]:
    options = file.options
    if options.labelled and not options.keeps_spans:
        raise DataError(
            f"{file.name}: has no labels; `tag --format spans` gives its text with some"
        )
    if not is_stream(file.path) and Path(file.path).stat().st_size > MAX_SIZE:
        raise DataError(f"{file.name}: has over {MAX_SIZE:,} bytes; split it")
    if is_stream(file.path) and options.input_format == "auto":
        content = file.text().encode(options.encoding)
    else:
        content = read_bytes(file.path, file.name)
    given = Given(content, file.name, options.keeps_spans, options.encoding)
    if not (opened := open_file(given)):
        raise DataError(f"{file.name}: is no Word file, workbook, PDF or mail")
    if given.for_editing:
        file.opened = opened
    elif left_out := ", ".join(f"{what} ({n:,})" for what, n in (+opened.left_out).items()):
        log.info(f"{file.name}: not read: {left_out}")
    yield [Document(opened.text, id=file.id, places=opened.places)]


def with_places(document: Document) -> Document:
    """The document, whose entities say in which page, cell or part they begin."""
    if not document.places:
        return document
    return document.with_predicted(
        [
            replace(span, extra={**span.extra, PLACE: place_at(document.places, span.start)})
            for span in document.entities
        ]
    )
