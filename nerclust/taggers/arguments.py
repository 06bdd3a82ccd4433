"""Turn what users give to a tagger's methods into documents, or say what the right call is."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from nerclust.documents.document import Document
from nerclust.errors import UsageError, kind_of
from nerclust.formats.frames import has_labels
from nerclust.formats.in_memory import InMemory, one_input
from nerclust.formats.input_file import InputFile
from nerclust.formats.labelled import read_all
from nerclust.formats.options import ReadOptions, chosen_types
from nerclust.formats.registry import read_file
from nerclust.io.files import is_path, is_table

_PIPE = (
    "`pipe` takes strings, `Document`s or a table, as in `run.pipe([text])` or `run.pipe(frame)`"
)
_PREDICT = "`predict` takes `Document`s or a table, as in `run.predict([nerclust.Document(text)])`"


def texts_in(texts: Any, text_key: str | None) -> Iterator[Document]:
    """A document for each text that `pipe` was given."""
    if isinstance(texts, str):
        raise UsageError("`pipe` takes several texts; give a single one as `run.entities(text)`")
    if is_table(texts):
        return _rows(texts, "<texts>", ReadOptions(text_key=text_key, labelled=False))
    items = (Document(text) if isinstance(text, str) else text for text in items_of(texts, _PIPE))
    return (_document(item, _PIPE) for item in items)


def documents_in(documents: Any, options: ReadOptions) -> Iterator[Document]:
    """The documents that `predict` was given. Those of a table have its labels, if it has any."""
    if is_table(documents):
        rows = _rows(documents, "<documents>", replace(options, labelled=has_labels(documents)))
        return (replace(row, spans=chosen_types(row.spans, options)) for row in rows)
    return (_document(item, _PREDICT) for item in items_of(documents, _PREDICT))


def labelled_in(data: Any, options: ReadOptions) -> list[Document]:
    """The labelled documents that `evaluate` was given."""
    if is_path(data):
        raise UsageError(
            "`run.evaluate` takes `Document`s, `Sentence`s or a table; "
            "for a file, call `nerclust.evaluate(run, path)`"
        )
    return read_all([one_input(data, "sentences")], options)[0].labelled()


def _rows(table: Any, name: str, options: ReadOptions) -> Iterator[Document]:
    return read_file(InputFile(InMemory(name, table), replace(options, by_row=True)))


def items_of(given: Any, usage: str) -> Iterable[Any]:
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise UsageError(f"{usage}, not {kind_of(given)}")
    return given


def _document(item: object, usage: str) -> Document:
    if not isinstance(item, Document):
        raise UsageError(f"{usage}; one of these is {kind_of(item)}")
    return item
