"""A spreadsheet's CSV or TSV file with a header, and a text in each row."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from nerclust.documents.document import Document
from nerclust.errors import DataError, excerpt
from nerclust.formats.columns.conll import has_tag_column
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import Records
from nerclust.formats.spans import native
from nerclust.io.files import MAX_LINE

_TITLE_ROWS, _BATCH_ROWS = 5, 2000


def matches(file: InputFile) -> bool:
    """A table of tokens may have a column `text` too, but that holds single words."""
    if file.options.labelled or file.options.token_column:
        return False
    if file.options.text_key:
        return True
    is_csv = ".csv" in map(str.lower, file.suffixes)
    skipped, delimiter, header = _header(file.head, "text")
    names = [name.lower() for name in header]
    if "text" not in names:
        return is_csv and len(header) > 1 and not has_tag_column(file.head)
    column = names.index("text")
    cells = [row[column] for row in _rows(file.head[skipped + 1 :], delimiter) if row[column:]]
    has_texts = 2 * sum(" " in cell.strip() for cell in cells) > len(cells)
    return has_texts and (is_csv or (len(header) > 1 and not file.is_named_as_text))


def read(file: InputFile) -> Iterator[list[Document]]:
    wanted = file.options.text_key or "text"
    _, _, header = _header(file.head, wanted)
    key = next((name for name in header if name.lower() == wanted.lower()), None)
    if key is None:
        raise DataError(
            f"{file.name}: has no column {excerpt(wanted)}, but {', '.join(map(excerpt, header))}; "
            "name the one with the texts by --text-key, or give --input-format text"
        )
    file.options = replace(file.options, text_key=key)
    return native.read_rows(file, read_table(file), "a table of texts")


def read_table(file: InputFile) -> Iterator[Records]:
    """Batches of rows, each with its first line and as a dict by the header."""
    skipped, delimiter, header = _header(file.head, file.options.text_key or "text")
    csv.field_size_limit(MAX_LINE)
    lines = (line for block in file.blocks() for line in block.lines(keep_ends=True))
    reader = csv.reader(islice(lines, skipped + 1, None), delimiter=delimiter, strict=True)
    batch: Records = []
    while True:
        line = skipped + 2 + reader.line_num
        try:
            if (cells := next(reader, None)) is None:
                break
            if any(cells[len(header) :]):
                raise csv.Error(f"it has {len(cells)} cells, and the header {len(header)}")
        except csv.Error as error:
            file.reject(DataError(f"{file.name}:{line}: this row is not valid CSV: {error}"))
            continue
        if any(map(str.strip, cells)) and cells[: len(header)] != header:
            batch.append((line, dict(zip(header, cells, strict=False))))
        if len(batch) == _BATCH_ROWS:
            yield batch
            batch = []
    yield batch


def _header(head: Sequence[str], text_key: str) -> tuple[int, str, list[str]]:
    """How many lines stand above the header, its delimiter and its names."""
    candidates = [
        (number, delimiter, _names(row))
        for number, line in enumerate(head[: _TITLE_ROWS + 1])
        for delimiter in ",;\t"
        for row in _rows([line], delimiter)
    ]

    def fit(candidate: tuple[int, str, list[str]]) -> tuple[bool, bool, int, int]:
        number, _, names = candidate
        is_named = not {text_key.lower(), "annotation_id"}.isdisjoint(map(str.lower, names))
        return is_named, len(names) > 1, -number, len(names)

    return max(candidates, key=fit, default=(0, ",", []))


def _names(row: Sequence[str]) -> list[str]:
    """A column without a name, or with another's, is called by its number."""
    names = [name.strip() for name in row]
    while names and not names[-1]:
        names.pop()
    return [
        name if name and name not in names[:at] else f"column {at + 1}"
        for at, name in enumerate(names)
    ]


def _rows(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=delimiter))
    except csv.Error:
        return []
