"""The `select` command: choose what to label next, and write it with a run's predictions."""

from collections.abc import Collection
from dataclasses import replace
from operator import index

from nerclust.documents.document import document_batches
from nerclust.errors import log, require_at_least, require_choice
from nerclust.formats.in_memory import Data
from nerclust.formats.options import ReadOptions, Renaming
from nerclust.formats.output import Output
from nerclust.io.executors import map_in_threads, thread_count
from nerclust.io.files import StrPath
from nerclust.io.progress import progress
from nerclust.tagging.inputs import TextInputs
from nerclust.tagging.opening import AnyTagger, open_tagger
from nerclust.teaching.ranking import Ranking
from nerclust.teaching.repeats import fingerprints


def select(
    run: AnyTagger,
    pool: Data,
    output: StrPath,
    *,
    n: int,
    exclude: Data = (),
    format: str | None = None,
    unit: str = "sentence",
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
) -> None:
    """Write the sentences that are most worth labelling, the most useful first.

    Args:
        run: A tagger that has chances, as a run and published models have.
        pool: Files or folders to choose from, as for `tag`.
        output: The file to write, or for `brat` a new folder. `-` is standard output.
        n: How many to choose.
        exclude: Files or folders whose texts are not to be chosen, such as those already labelled.
        format: As for `tag`.
        unit: `sentence`, or `document` to choose whole ones.
        types: Of the tagger's types, those that are to be labelled.
        rename: As for `tag`.
        input_format: As for `tag`. It applies to the pool alone.
        tokenize: As for `tag`.
        language: As for `tag`.
        encoding: The encoding of the pool, and of `exclude`.
        token_column: As for `tag`. It applies to the pool alone.
        text_key: As for `tag`. It applies to the pool alone.
        offsets: As for `tag`.
        cache: As for `tag`.
        threads: How many cores to use; by default all.

    >>> select(run, "text.de", "next.jsonl", n=5, exclude="train.conll")
    >>> len(Path("next.jsonl").read_text().splitlines())
    5
    """
    n, threads, of_documents = index(n), thread_count(threads), unit == "document"
    require_at_least("-n", n, 1)
    require_choice("--unit", unit, ["sentence", "document"])
    options = ReadOptions(input_format, encoding, token_column, text_key=text_key)
    texts = TextInputs(pool, "pool", options, tokenize, language)
    seen = TextInputs(exclude, "exclude", ReadOptions(encoding=encoding))
    tagger = open_tagger(run, encoding=encoding, cache=cache, threads=threads)
    tagger.require_chances("`select`")
    out = Output.checked(output, format, offsets, [*texts.paths, *seen.paths])
    tokenizer = tagger.model.tokenizer.for_language(language)
    excluded = set(fingerprints(seen.documents(tagger), tokenizer))
    seen.faults.raise_if_any("excluded")  # The text of a bad record might be chosen again.

    request = tagger.request_for(types, rename)._replace(doubts=True, language=language)
    ranking = Ranking(tagger, request, n, of_documents, excluded)
    documents = texts.documents(tagger, out.format.has_documents or of_documents, of_documents)
    with progress("Ranking"):
        for candidates in map_in_threads(ranking.candidates, document_batches(documents), threads):
            ranking.add(candidates)
    chosen = [candidate.document for candidate in ranking.best]
    if len(chosen) < n:
        log.warning(f"the pool has only {len(chosen):,} {unit}s that are new and not repeats")
    if out.format.has_documents and not of_documents:
        chosen = [replace(d, extra={**d.extra, "offset": d.offset}) for d in chosen]
    out.save([out.pieces(chosen)])
    texts.faults.raise_if_any("ranked")
