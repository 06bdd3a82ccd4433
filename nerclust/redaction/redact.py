"""The `redact` command: write what it was given, with placeholders for the entities."""

from collections.abc import Collection, Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, tee
from operator import itemgetter
from pathlib import Path, PurePosixPath

from nerclust.documents.document import Document, document_batches
from nerclust.errors import UsageError, log
from nerclust.formats.in_memory import Data
from nerclust.formats.input_file import InputFile
from nerclust.formats.inputs import is_collection
from nerclust.formats.options import ReadOptions, Renaming, listed
from nerclust.formats.output import check_output
from nerclust.formats.spans import native
from nerclust.io.executors import map_in_threads, thread_count
from nerclust.io.files import StrPath, StrPaths, new_file, write_text
from nerclust.io.folders import FreshNames, check_output_file, new_folder
from nerclust.io.json_text import json_line
from nerclust.io.progress import progress
from nerclust.redaction.redactor import Redaction, Redactor
from nerclust.redaction.review import Review
from nerclust.taggers.contacts import Contacts
from nerclust.tagging.inputs import TextInputs
from nerclust.tagging.opening import AnyTagger, open_tagger

Redacted = Generator[tuple[InputFile, Redaction], None, None]


def redact(
    run: AnyTagger,
    inputs: Data,
    output: StrPath,
    *,
    rules: StrPaths = (),
    threshold: float | None = None,
    types: Collection[str] = (),
    rename: Renaming = (),
    key: StrPath | None = None,
    html: StrPath | None = None,
    input_format: str = "auto",
    language: str | None = None,
    encoding: str = "utf-8",
    text_key: str | None = None,
    cache: StrPath | None = None,
    threads: int | None = None,
) -> None:
    """Replace entities by placeholders. Some will be missed, so a person must check the result.

    A bad record or file is logged and left out, and the error comes once all else is written.

    Args:
        run: Any tagger, as for `open_tagger`.
        inputs: Files, folders, `Document`s or a table. `-` is standard input.
        output: A file for one file, or else a new folder. `-` is standard output.
        rules: Files of names and patterns that are always replaced, or never.
        threshold: Replace every token whose chance of being in an entity is above this.
        types: Of the tagger's types and the built-in ones, replace only these.
        rename: As for `tag`.
        key: A file to write the original documents to, with each placeholder's place.
        html: A file to write a page for review to.
        input_format: `text` or any format, in place of the guess.
        language: Whose rules split the text, if not as the training data was split.
        encoding: The encoding of the inputs, and of the text files that are written.
        text_key: The key or column that has each record's text, if that is not `text`.
        cache: As for `tag`.
        threads: How many cores to use; by default all.

    >>> _ = Path("letter.txt").write_text("Er wohnt in Hamburg.")
    >>> redact(run, "letter.txt", "redacted.txt", threshold=0.5)
    >>> Path("redacted.txt").read_text()
    'Er wohnt in [LOC-1].'
    """
    options, threads = ReadOptions(input_format, encoding, text_key=text_key), thread_count(threads)
    texts = TextInputs(inputs, "inputs", options, language=language)
    tagger = open_tagger(
        run, rules=rules, threshold=threshold, encoding=encoding, cache=cache, threads=threads
    )
    to_folder = len(texts.inputs) > 1 or any(map(is_collection, texts.inputs))
    _check_outputs(
        output, to_folder, [*filter(None, [key, html])], [*texts.paths, *tagger.source_files]
    )
    request = tagger.request_for(types, rename, Contacts.types)
    redactor = Redactor(tagger, request._replace(language=language))
    review = Review(redactor.threshold)
    with progress("Redacting"), ExitStack() as stack:
        folder = stack.enter_context(new_folder(output)) if to_folder else None
        redacted = _redacted(texts.batches(tagger, whole=True), redactor, threads)
        stack.enter_context(closing(redacted))
        noted = stack.enter_context(closing(_noted(redacted, key, review, html)))
        place = partial(_place_in, folder, FreshNames(), redactor) if folder else None
        for file, of_file in groupby(noted, itemgetter(0)):
            redactions = (redaction for _, redaction in of_file)
            first = next(redactions)
            _write(place(file, first) if place else output, file, chain([first], redactions))
    if not tagger.model.types and (unused := {*listed(types)} - review.types - {*Contacts.types}):
        log.warning(f"--types names {', '.join(sorted(unused))}, which {tagger.name} never found")
    log.info(f"{review.summary}. Some names will have been missed, so a person must check")
    texts.faults.raise_if_any("redacted")


def _check_outputs(
    output: StrPath, to_folder: bool, secrets: Sequence[StrPath], inputs: Sequence[StrPath]
) -> None:
    check_output(output, inputs, to_folder)
    for number, secret in enumerate(secrets):
        check_output(secret, inputs)
        check_output_file(secret, secrets[:number])
        if Path(secret).resolve().is_relative_to(Path(output).resolve()):
            raise UsageError(f"{secret} holds the original text, so keep it out of {output}")


def _redacted(
    batches: Iterable[tuple[InputFile, list[Document]]], redactor: Redactor, threads: int
) -> Redacted:
    files, documents = tee((file, document) for file, batch in batches for document in batch)
    work = map_in_threads(redactor, document_batches(map(itemgetter(1), documents)), threads)
    for redaction, (file, _) in zip(chain.from_iterable(work), files, strict=True):
        yield file, redaction


def _noted(
    redacted: Redacted, key: StrPath | None, review: Review, html: StrPath | None
) -> Redacted:
    """Pass the redactions on, and write the key and the page, which are whole before the output."""
    with ExitStack() as stack:
        key_file = key and stack.enter_context(new_file(key, private=True))
        for file, redaction in redacted:
            if key_file:
                key_file.write(native.write(_original(redaction)).encode())
            review.count(redaction)
            if html:
                review.add(redaction)
            yield file, redaction
        if html:
            review.write(html)


def _original(redaction: Redaction) -> Document:
    document = redaction.document
    if redaction.id == document.id:
        return document
    return replace(document, extra={**document.extra, "redacted_as": redaction.id})


def _place_in(
    folder: Path, names: FreshNames, redactor: Redactor, file: InputFile, first: Redaction
) -> Path:
    """Where a file's output goes. Its name loses what was replaced, and records become .jsonl."""
    if file.format == "text":
        path = PurePosixPath(str(first.id))
    else:
        path = PurePosixPath(str(redactor([Document("", id=file.id)])[0].id))
        path = path if ".jsonl" in path.suffixes else path.with_suffix(".jsonl")
    return folder / names.fresh(str(path.with_suffix("")), path.suffix)


def _write(path: StrPath, file: InputFile, redactions: Iterable[Redaction]) -> None:
    if file.format == "text":
        write_text(path, (redaction.text for redaction in redactions), file.options.encoding)
    else:
        write_text(path, (json_line(redaction.record) for redaction in redactions))
