"""The `tag` command: read files, find their entities, and write them in a format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nerclust.documents.document import Document, document_batches
from nerclust.errors import DataError, UsageError, log, require_choice
from nerclust.formats.format import InputFile, ReadOptions
from nerclust.formats.registry import FORMATS, WRITERS, check_output, input_files, read_batches
from nerclust.formats.spans.offsets import OFFSETS, recounted
from nerclust.io.executors import map_in_processes, thread_count
from nerclust.io.files import StrPath, StrPaths, is_stream, path_list
from nerclust.io.progress import progress
from nerclust.tagging.run_folder import RUNS, load_tagger, load_tokenizer
from nerclust.tokenization.languages import warn_of_odd_language

if TYPE_CHECKING:
    from nerclust.tagging.tagger import Tagger

_SUFFIXES = {".jsonl": "jsonl", ".spacy": "docbin", ".parquet": "parquet"}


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
    offsets: str | None = None,
    threads: int | None = None,
) -> None:
    """Tag files and folders. The arguments are the flags of `nerclust tag`.

    Of several files, a bad one is logged and skipped, and the error comes once all else is written.
    """
    by_suffix = (_SUFFIXES[each] for each in Path(output).suffixes if each in _SUFFIXES)
    format = format or next(by_suffix, "conll")
    warn_of_odd_language(language)
    paths, meta = path_list(inputs), RUNS.open(run)
    check_output(format, output, paths)
    if offsets is not None:
        require_choice("--offsets", offsets, OFFSETS)
        if format != "doccano":
            raise UsageError("--offsets goes with --format doccano; all others count code points")
    is_raw = tokenize or input_format == "text"
    options = ReadOptions(
        input_format,
        encoding,
        token_column,
        labelled=False,
        tokenizer=load_tokenizer(run, meta).for_language(language) if is_raw else None,
        whole=FORMATS[format].has_documents,
    )
    failed: list[str] = []
    batches = _read(paths, options, failed)
    work = _Work(Path(run).resolve(), str(meta["files"]), format, language, offsets)
    if any(map(is_stream, paths)):  # A pipe is answered as it arrives.
        tagged: Iterator[list[Any]] = map(work, batches)
    else:
        tagged = map_in_processes(
            work, document_batches(chain.from_iterable(batches)), thread_count(threads)
        )
    with progress("Tagging"):
        FORMATS[format].save(output, tagged)
    _loaded.cache_clear()
    if failed:
        named = ", ".join(failed[:3]) + ", ..." * (len(failed) > 3)
        raise DataError(f"all was tagged but {len(failed)} of the files: {named}")


def _read(
    paths: Sequence[StrPath], options: ReadOptions, failed: list[str]
) -> Iterator[list[Document]]:
    """A document without an id gets its number or, where several files give sentences, its file."""
    several, numbers = len(paths) > 1 or any(Path(path).is_dir() for path in paths), count(1)
    for file in chain.from_iterable(_files(path, options, len(paths) > 1) for path in paths):
        try:
            for documents in read_batches(file):
                for document, number in zip(documents, numbers, strict=False):
                    if document.id is None:
                        document.id = number if file.options.whole else file.id if several else None
                yield documents
        except DataError as error:
            if not several:
                raise
            log.warning(f"{error}. This file is left out, or the rest of it if it is large")
            failed.append(file.name)


def _files(path: StrPath, options: ReadOptions, among_others: bool) -> Iterator[InputFile]:
    """The texts in a folder are documents, whatever the output's format."""
    is_folder = Path(path).is_dir()
    for file in input_files(path, replace(options, whole=options.whole or is_folder)):
        file.id = f"{Path(path).name}/{file.id}" if is_folder and among_others else file.id
        yield file


@dataclass(frozen=True)
class _Work:
    """Tag a batch and write it. It is sent to worker processes, which each load the run once."""

    run: Path
    checksums: str
    format: str
    language: str | None
    offsets: str | None

    def __call__(self, documents: list[Document]) -> list[Any]:
        tagger = _loaded(self.run, self.checksums)
        tagger.tag_documents(documents, FORMATS[self.format].has_confidence, self.language)
        for document in documents if self.offsets else ():
            document.spans = recounted(document, self.offsets or "")
        return list(map(WRITERS[self.format], documents))


@lru_cache(1)
def _loaded(run: Path, _checksums: str) -> "Tagger":
    return load_tagger(run)
