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
    is_foreign = batches is None and file.options.labelled
    hint = "; for other keys, give --keys text=NAME,spans=NAME,start=NAME,end=NAME,type=NAME"
    for records in read_records(file) if batches is None else batches:
        parsed = []
        for line, record in records:
            place = f"{file.name}:{line}"
            try:
                for document in parse(record, file):
                    check_text(document.text, place)
                    _refuse_label_ids(document, record, place, file)
                    parsed.append((line, document))
            except DataError as error:
                file.reject(error)
            except MALFORMED:
                found = shown(record, file) + (hint if is_foreign else "")
                file.reject(DataError(f"{place}: expected {expected}; found {found}"))
        yield settled(parsed, file)


def _refuse_label_ids(document: Document, record: Record, place: str, file: InputFile) -> None:
    """A type that the record has as a number, and not as a string, only stands for a name."""
    numbers = {span.type for span in document.spans if span.type.isdecimal()}
    for number in sorted(numbers - file.options.rename.keys()):
        if repr(number) not in repr(record):
            whose = "doccano's " if file.format.startswith("doccano") else ""
            raise DataError(
                f"{place}: the types are {whose}IDs of labels, such as {number}; export the "
                f"labels as text, or name each as in --rename {number}=PER"
            )
