"""Read unlabelled inputs, and go on after a bad record or file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from nerclust.documents.document import Document
from nerclust.errors import DataError, log
from nerclust.formats.in_memory import Input, input_name
from nerclust.formats.input_file import InputFile
from nerclust.formats.inputs import input_files, is_collection
from nerclust.formats.options import ReadOptions
from nerclust.formats.registry import read_batches

_MOST_NAMED = 100  # bad files and records


class Faults:
    """Counts the bad records and files, and names the first hundred."""

    def __init__(self) -> None:
        self.count = 0

    def add(self, error: DataError, what: str = "The record is") -> None:
        self.count += 1
        if self.count <= _MOST_NAMED:
            log.warning(f"{error}. {what} left out")

    def raise_if_any(self, done: str) -> None:
        if self.count:
            raise DataError(f"all was {done} but {self.count:,} bad records or files")


def read_inputs(
    paths: Sequence[Input], options: ReadOptions, faults: Faults
) -> Iterator[tuple[InputFile, list[Document]]]:
    """Yield each batch of documents with its file.

    A document without an id gets its number or, where several files give sentences, its file.
    If nothing can be read, the error comes from here, so that an earlier output stays.
    """
    several, numbers, read = len(paths) > 1 or any(map(is_collection, paths)), count(1), 0
    for path in paths:
        try:
            for file in _files(path, options, len(paths) > 1):
                for documents in _good_batches(file, faults, several):
                    for document, number in zip(documents, numbers, strict=False):
                        if document.id is None and (file.options.whole or several):
                            document.id = number if file.options.whole else file.id
                    read += len(documents)
                    yield file, documents
        except DataError as error:
            if len(paths) == 1:
                raise
            faults.add(error, "It is")
    if faults.count and not read:
        raise DataError("nothing could be read, so nothing was written")


def _good_batches(file: InputFile, faults: Faults, among_others: bool) -> Iterator[list[Document]]:
    """A fault that ends the reading of a file costs only the rest of that file."""
    has_begun = False
    try:
        for documents in read_batches(file):
            has_begun = has_begun or bool(documents)
            yield documents
    except DataError as error:
        if not (among_others or has_begun):
            raise
        faults.add(error, "The rest of the file is" if has_begun else "The file is")


def _files(path: Input, options: ReadOptions, among_others: bool) -> Iterator[InputFile]:
    """The texts in a folder are documents, whatever the output's format."""
    is_folder = is_collection(path)
    for file in input_files(path, replace(options, whole=options.whole or is_folder)):
        if is_folder and among_others:
            file.id = f"{Path(input_name(path)).name}/{file.id}"
        yield file
