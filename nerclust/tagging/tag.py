"""The `tag` command: read files, find their entities, and write them in a format."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from nerclust.documents.document import Document, document_batches
from nerclust.errors import UsageError, require_at_least, require_choice
from nerclust.formats.convert import check_output
from nerclust.formats.faults import Faults, read_inputs
from nerclust.formats.options import OFFSETS, ReadOptions
from nerclust.formats.registry import FORMATS, WRITERS
from nerclust.formats.spans.doccano import for_project
from nerclust.io.executors import dask_pool, map_in_threads
from nerclust.io.files import StrPath, StrPaths, is_stream, path_list
from nerclust.io.progress import progress
from nerclust.runs.run import open_run
from nerclust.taggers.crf import Tagger
from nerclust.tokenization.languages import warn_of_odd_language

_SUFFIXES = {".jsonl": "jsonl", ".spacy": "docbin", ".parquet": "parquet"}


def tag(
    run: StrPath,
    inputs: StrPaths,
    output: StrPath,
    *,
    format: str | None = None,
    rules: StrPaths = (),
    threshold: float | None = None,
    input_format: str = "auto",
    tokenize: bool = False,
    language: str | None = None,
    encoding: str = "utf-8",
    token_column: int | None = None,
    text_key: str | None = None,
    offsets: str | None = None,
    cache: StrPath | None = None,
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
        rules: Files of names and patterns that are always an entity, or never one.
        threshold: Mark every token whose chance of being in an entity is above this.
        input_format: `columns`, `lines`, `text` or any format, in place of the guess.
        tokenize: Whether plain text is raw, and must be split into tokens.
        language: Whose rules split raw text, if not as the training data was split.
        encoding: The encoding of the inputs.
        token_column: The column with the tokens, counted from 1.
        text_key: The key or column that has each record's text, if that is not `text`.
        offsets: What doccano's project counts, if not UTF-16 units.
        cache: If the run has an encoder, a folder that keeps its states for later commands.
        threads: How many cores to use; by default all.
        scheduler: The address of a Dask scheduler, whose workers then do the tagging.

    >>> _ = Path("letter.txt").write_text("Er wohnt in Hamburg.")
    >>> tag(run, "letter.txt", "tagged.jsonl", format="spans")
    >>> nerclust.read_documents("tagged.jsonl")[0].spans[0].text
    'Hamburg'
    """
    format = format or format_for(output)
    warn_of_odd_language(language)
    paths, faults = path_list(inputs), Faults()
    opened = open_run(
        run, rules=rules, threshold=threshold, encoding=encoding, cache=cache, threads=threads
    )
    check_output(format, output, [*paths, *opened.rules])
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
        in_context=tagger.reads_documents,
        on_bad_record=faults.add,
    )
    batches = (documents for _, documents in read_inputs(paths, options, faults))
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
    faults.raise_if_any("tagged")


def format_for(output: StrPath) -> str:
    return next((_SUFFIXES[s] for s in Path(output).suffixes if s in _SUFFIXES), "conll")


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
        if self.format == "label-studio":
            documents = [document for document, _ in self.tagger.examine(documents, self.language)]
        else:
            documents = self.tagger.predict(documents, *wanted)
        if self.offsets:
            documents = [for_project(document, counting=self.offsets) for document in documents]
        return list(map(WRITERS[self.format], documents))
