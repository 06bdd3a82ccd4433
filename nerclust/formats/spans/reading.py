"""Turn the records of a JSON format into documents whose spans can be trusted."""

from collections.abc import Callable, Iterable, Iterator

from nerclust.documents.document import Document
from nerclust.errors import DataError
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import MALFORMED, Record, Records, check_text, read_records, shown
from nerclust.formats.spans.offsets import settled

# A format's parser gives a record's documents, with their spans as the file has them.
Parser = Callable[[Record, InputFile], Iterable[Document]]


def read_spans(
    file: InputFile,
    parse: Parser,
    layout: str,
    expected: str,
    batches: Iterable[Records] | None = None,
) -> Iterator[list[Document]]:
    """`expected` describes a record, for errors. The `batches` are by default the file's JSON."""
    file.layout, file.scheme = layout, "character spans"
    for records in read_records(file) if batches is None else batches:
        parsed = []
        for line, record in records:
            place = f"{file.name}:{line}"
            try:
                for document in parse(record, file):
                    check_text(document.text, place)
                    parsed.append((line, document))
            except DataError as error:
                file.reject(error)
            except MALFORMED:
                file.reject(DataError(f"{place}: expected {expected}; found {shown(record, file)}"))
        yield settled(parsed, file)
