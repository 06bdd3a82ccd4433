"""The `tag` command: read files, find their entities, and write them in a format."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from nerclust.documents.document import Document, document_batches
from nerclust.errors import require_at_least
from nerclust.formats.in_memory import Data
from nerclust.formats.options import ReadOptions, Renaming
from nerclust.formats.output import Output
from nerclust.formats.whole_file import with_places
from nerclust.io.executors import dask_pool, map_in_threads
from nerclust.io.files import StrPath, StrPaths, is_stream
from nerclust.io.progress import progress
from nerclust.runs.run import Run, open_run
from nerclust.taggers.step import Request
from nerclust.taggers.tagger import Tagger
from nerclust.tagging.inputs import TextInputs
from nerclust.tagging.opening import AnyTagger, open_tagger


def tag(
    run: AnyTagger,
    inputs: Data,
    output: StrPath,
    *,
    format: str | None = None,
    rules: StrPaths = (),
    threshold: float | None = None,
    types: Collection[str] = (),
    rename: Renaming = (),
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
        run: Any tagger, as for `open_tagger`.
        inputs: Files, folders, `Document`s or a table. `-` is standard input.
        output: The file to write, or for `brat` a new folder. `-` is standard output.
        format: The output's format; by default `conll`, unless its suffix names another.
        rules: Files of names and patterns that are always an entity, or never one.
        threshold: Mark every token whose chance of being in an entity is above this.
        types: Of the tagger's types, find only these.
        rename: New names for types, as a dict or as `OLD=NEW`. `types` goes by the new names.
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
    if threads is not None:
        require_at_least("--threads", threads, 1)
    options = ReadOptions(input_format, encoding, token_column, text_key=text_key)
    texts = TextInputs(inputs, "inputs", options, tokenize, language)
    tagger = open_tagger(
        run, rules=rules, threshold=threshold, encoding=encoding, cache=cache, threads=threads
    )
    out = Output.checked(output, format, offsets, [*texts.paths, *tagger.source_files])
    request = tagger.request_for(types, rename)._replace(
        confidence=out.format.holds.confidence,
        doubts=out.format.holds.doubt,
        tokens=out.format.has_tokens,
        language=language,
        columns=out.format_name == "spans" and not tagger.later,
    )
    work = partial(_tagged_pieces, tagger, request, out)
    batches = (documents for _, documents in texts.batches(tagger, out.format.has_documents))
    with progress("Tagging"), ExitStack() as stack:
        tagged: Iterator[list[Any]]
        whole_batches = document_batches(document for batch in batches for document in batch)
        if scheduler:
            sent: Any = SentRun(tagger) if isinstance(tagger, Run) else tagger
            pool = stack.enter_context(dask_pool(scheduler))
            tagged = pool.map_shared(partial(_tagged_pieces, sent, request, out), whole_batches)
        elif any(map(is_stream, texts.paths)):  # A pipe is answered as it arrives.
            tagged = map(work, filter(None, batches))
        else:
            tagged = map_in_threads(work, whole_batches, threads)
        out.save(stack.enter_context(closing(batch for batch in tagged)))
    texts.faults.raise_if_any("tagged")


@dataclass(frozen=True)
class SentRun:
    """Arrives on a worker as the run with its cache and threads, which a run's pickle lacks."""

    run: Run

    def __reduce__(self) -> tuple[Any, ...]:
        cache = self.run.cache and Path(self.run.cache).absolute()  # A worker runs elsewhere.
        return partial(open_run, cache=cache, threads=self.run.threads), (self.run,)


def _tagged_pieces(
    tagger: Tagger, request: Request, output: Output, documents: list[Document]
) -> list[Any]:
    return output.pieces(map(with_places, tagger.apply(documents, request)))
