"""The `select` command: choose what to label next, and write it with a run's predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import index

from nerclust.documents.document import Document, document_batches
from nerclust.errors import log, require_at_least, require_choice
from nerclust.formats.convert import check_output
from nerclust.formats.faults import Faults, read_inputs
from nerclust.formats.options import ReadOptions
from nerclust.formats.registry import FORMATS, WRITERS
from nerclust.io.executors import map_in_threads, thread_count
from nerclust.io.files import StrPath, StrPaths, path_list
from nerclust.io.progress import progress
from nerclust.runs.run import open_run
from nerclust.tagging.tag import format_for
from nerclust.teaching.ranking import Ranking
from nerclust.teaching.repeats import fingerprints
from nerclust.tokenization.languages import warn_of_odd_language


def select(
    run: StrPath,
    pool: StrPaths,
    output: StrPath,
    *,
    n: int,
    exclude: StrPaths = (),
    format: str | None = None,
    unit: str = "sentence",
    input_format: str = "auto",
    tokenize: bool = False,
    language: str | None = None,
    encoding: str = "utf-8",
    token_column: int | None = None,
    text_key: str | None = None,
    cache: StrPath | None = None,
    threads: int | None = None,
) -> None:
    """Write the sentences that are most worth labelling, the most useful first.

    Args:
        run: A run folder.
        pool: Files or folders to choose from, as for `tag`.
        output: The file to write, or for `brat` a new folder. `-` is standard output.
        n: How many to choose.
        exclude: Files or folders whose texts are not to be chosen, such as those already labelled.
        format: As for `tag`.
        unit: `sentence`, or `document` to choose whole ones.
        input_format: As for `tag`. It applies to the pool alone.
        tokenize: As for `tag`.
        language: As for `tag`.
        encoding: The encoding of the pool, and of `exclude`.
        token_column: As for `tag`. It applies to the pool alone.
        text_key: As for `tag`. It applies to the pool alone.
        cache: As for `tag`.
        threads: How many cores to use; by default all.

    >>> select(run, "text.de", "next.jsonl", n=5, exclude="train.conll")
    >>> len(Path("next.jsonl").read_text().splitlines())
    5
    """
    format, n, threads = format or format_for(output), index(n), thread_count(threads)
    require_at_least("-n", n, 1)
    require_choice("--unit", unit, ["sentence", "document"])
    warn_of_odd_language(language)
    paths, faults = path_list(pool), Faults()
    check_output(format, output, [*paths, *path_list(exclude)])
    tagger = open_run(run, cache=cache, threads=threads).tagger
    tokenizer, of_documents = tagger.tokenizer.for_language(language), unit == "document"
    excluded = set(fingerprints(_excluded(path_list(exclude), encoding), tokenizer))
    options = ReadOptions(
        input_format,
        encoding,
        token_column,
        text_key=text_key,
        labelled=False,
        tokenizer=tokenizer if tokenize or input_format == "text" else None,
        whole=FORMATS[format].has_documents or of_documents,
        in_context=tagger.reads_documents or of_documents,
        on_bad_record=faults.add,
    )
    documents = chain.from_iterable(batch for _, batch in read_inputs(paths, options, faults))
    ranking = Ranking(tagger, n, of_documents, excluded, language)
    with progress("Ranking"):
        for candidates in map_in_threads(ranking.candidates, document_batches(documents), threads):
            ranking.add(candidates)
    chosen = [candidate.document for candidate in ranking.best]
    if len(chosen) < n:
        log.warning(f"the pool has only {len(chosen):,} {unit}s that are new and not repeats")
    if FORMATS[format].has_documents and not of_documents:
        chosen = [replace(d, extra={**d.extra, "offset": d.offset}) for d in chosen]
    FORMATS[format].save(output, [list(map(WRITERS[format], chosen))])
    faults.raise_if_any("ranked")


def _excluded(paths: Sequence[StrPath], encoding: str) -> Iterator[Document]:
    """A bad record is an error here, as its text might be chosen again."""
    faults = Faults()
    for _, batch in read_inputs(paths, ReadOptions(encoding=encoding, labelled=False), faults):
        yield from batch
    faults.raise_if_any("excluded")
