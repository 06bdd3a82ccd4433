"""Turn documents and tables into text files that can be read more than once."""

from collections.abc import Iterator
from math import inf
from typing import Any

from nerclust.errors import DataError
from nerclust.formats.frames import rows_of
from nerclust.formats.in_memory import InMemory
from nerclust.formats.input_file import InputFile
from nerclust.formats.options import ReadOptions
from nerclust.formats.records import Record
from nerclust.formats.registry import read_file
from nerclust.formats.typed_tables import TOKEN_KEYS
from nerclust.io.files import is_table
from nerclust.text.files import Text, TextOpener
from nerclust.tokenization.languages import is_language_code


def texts_in_memory(given: InMemory, language: str, opener: TextOpener) -> list[Text]:
    """One text in this `language`, or one for each column that is named for a language."""
    if not opener.text_key and (codes := _languages(given.content)):
        return [
            opener.tokenized(opener.written(given.name, code, _column(given, code)))
            for code in codes
        ]
    documents = read_file(
        InputFile(given, ReadOptions(text_key=opener.text_key, labelled=False, max_tokens=inf))
    )
    return [opener.written(given.name, language, opener.sentence_lines(documents, language))]


def _languages(table: Any) -> list[str]:
    """The columns of texts, if all are named for languages."""
    row: Record = next(_rows(table), {}) if is_table(table) else {}
    # `id` is also the code of Indonesian.
    names = [name for name, cell in row.items() if name != "id" and isinstance(cell, str)]
    return names if all(map(is_language_code, names)) and {*TOKEN_KEYS}.isdisjoint(row) else []


def _rows(table: Any) -> Iterator[Record]:
    """Hugging Face's translations have their languages inside one column."""
    nested = ((row, row.get("translation")) for row in rows_of(table))
    return (inner if isinstance(inner, dict) else row for row, inner in nested)


def _column(given: InMemory, language: str) -> Iterator[str]:
    for number, row in enumerate(_rows(given.content), 1):
        if not isinstance(row.get(language), str):
            raise DataError(f"{given.name}:{number}: has no text in the column {language}")
        yield " ".join(row[language].split())
