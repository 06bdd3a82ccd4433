"""The `tag` command: read files, find their entities, and write them in a format."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from nerclust.documents.document import Document, document_batches
from nerclust.errors import DataError, UsageError, log, require_at_least, require_choice
from nerclust.formats.convert import check_output
from nerclust.formats.input_file import InputFile
from nerclust.formats.inputs import input_files, is_collection
from nerclust.formats.options import OFFSETS, ReadOptions
from nerclust.formats.registry import FORMATS, WRITERS, read_batches
from nerclust.formats.spans.doccano import for_project
from nerclust.io.executors import dask_pool, map_in_threads
from nerclust.io.files import StrPath, StrPaths, is_stream, path_list
from nerclust.io.progress import progress
from nerclust.tagging.run import open_run
from nerclust.tagging.tagger import Tagger
from nerclust.tokenization.languages import warn_of_odd_language

_SUFFIXES = {".jsonl": "jsonl", ".spacy": "docbin", ".parquet": "parquet"}
_MOST_NAMED = 100  # bad files and records


def tag(
    run: StrPath,
    inputs: StrPaths,
    output: StrPath,
    *,
    format: str | None = None,
    input_format: str = "auto",
    tokenize: bool = False,
    language: str | None = None,
    encoding: str = "utf-8",
    token_column: int | None = None,
    text_key: str | None = None,
    offsets: str | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
) -> None:
    """Tag files and folders.

    A bad record or file is logged and skipped, and the error comes once all else is written.

    Args:
        run: A run folder.
        inputs: One or more files or folders. `-` is standard input.
        output: The file to write, or for `brat` a new folder. `-` is standard output.
        format: The output's format; by default `conll`, unless its suffix names another.
        input_format: `columns`, `lines`, `text` or any format, in place of the guess.
        tokenize: Whether plain text is raw, and must be split into tokens.
        language: Whose rules split raw text, if not as the training data was split.
        encoding: The encoding of the inputs.
        token_column: The column with the tokens, counted from 1.
        text_key: The key or column that has each record's text, if that is not `text`.
        offsets: What doccano's project counts, if not UTF-16 units.
        threads: How many cores to use; by default all.
        scheduler: The address of a Dask scheduler, whose workers then do the tagging.

    >>> _ = Path("letter.txt").write_text("Er wohnt in Hamburg.")
    >>> tag(run, "letter.txt", "tagged.jsonl", format="spans")
    >>> nerclust.read_documents("tagged.jsonl")[0].spans[0].text
    'Hamburg'
    """
    by_suffix = (_SUFFIXES[suffix] for suffix in Path(output).suffixes if suffix in _SUFFIXES)
    format = format or next(by_suffix, "conll")
    warn_of_odd_language(language)
    paths, opened, faults = path_list(inputs), open_run(run), _Faults()
    check_output(format, output, paths)
    if offsets is not None:
        require_choice("--offsets", offsets, OFFSETS)
        if not format.startswith("doccano"):
            raise UsageError("--offsets goes with --format doccano; all others count code points")
    if threads is not None:
        require_at_least("--threads", threads, 1)
    tagger = opened.tagger
    tokenizer = tagger.tokenizer.for_language(language)
    options = ReadOptions(
        input_format,
        encoding,
        token_column,
        text_key=text_key,
        labelled=False,
        tokenizer=tokenizer if tokenize or input_format == "text" else None,
        whole=FORMATS[format].has_documents,
        on_bad_record=faults.add,
    )
    batches = _read(paths, options, faults)
    work = _Work(tagger, format, language, offsets)
    with progress("Tagging"), ExitStack() as stack:
        tagged: Iterator[list[Any]]
        whole_batches = document_batches(chain.from_iterable(batches))
        if scheduler:
            tagged = stack.enter_context(dask_pool(scheduler)).map_shared(work, whole_batches)
        elif any(map(is_stream, paths)):  # A pipe is answered as it arrives.
            tagged = map(work, batches)
        else:
            tagged = map_in_threads(work, whole_batches, threads)
        FORMATS[format].save(output, stack.enter_context(closing(batch for batch in tagged)))
    if faults.count:
        raise DataError(f"all was tagged but {faults.count:,} bad records or files")


class _Faults:
    """Counts the bad records and files, and names the first hundred."""

    def __init__(self) -> None:
        self.count = 0

    def add(self, error: DataError, what: str = "The record is") -> None:
        self.count += 1
        if self.count <= _MOST_NAMED:
            log.warning(f"{error}. {what} left out")


def _read(
    paths: Sequence[StrPath], options: ReadOptions, faults: _Faults
) -> Iterator[list[Document]]:
    """A document without an id gets its number or, where several files give sentences, its file.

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
                    yield documents
        except DataError as error:
            if len(paths) == 1:
                raise
            faults.add(error, "It is")
    if faults.count and not read:
        raise DataError("nothing could be read, so nothing was tagged")


def _good_batches(file: InputFile, faults: _Faults, among_others: bool) -> Iterator[list[Document]]:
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


def _files(path: StrPath, options: ReadOptions, among_others: bool) -> Iterator[InputFile]:
    """The texts in a folder are documents, whatever the output's format."""
    is_folder = is_collection(path)
    for file in input_files(path, replace(options, whole=options.whole or is_folder)):
        if is_folder and among_others:
            file.id = f"{Path(path).name}/{file.id}"
        yield file


@dataclass(frozen=True)
class _Work:
    """Tag a batch and write it."""

    tagger: Tagger
    format: str
    language: str | None
    offsets: str | None

    def __call__(self, documents: list[Document]) -> list[Any]:
        format = FORMATS[self.format]
        wanted = format.holds.confidence, self.language, format.has_tokens
        documents = self.tagger.predict(documents, *wanted)
        if self.offsets:
            documents = [for_project(document, counting=self.offsets) for document in documents]
        return list(map(WRITERS[self.format], documents))
