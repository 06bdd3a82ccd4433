"""The `redact` command: write what it was given, with placeholders for the entities."""

from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import IO, NamedTuple

from nerclust.documents.document import Document
from nerclust.errors import DataError, UsageError, log
from nerclust.formats.faults import Faults
from nerclust.formats.in_memory import Data, one_input, paths_among
from nerclust.formats.input_file import InputFile
from nerclust.formats.inputs import is_collection
from nerclust.formats.options import ReadOptions, Renaming, listed
from nerclust.formats.output import check_output
from nerclust.formats.spans import native
from nerclust.io.batches import batches_of
from nerclust.io.executors import dask_pool, map_in_threads, thread_count
from nerclust.io.files import StrPath, StrPaths
from nerclust.io.folders import check_output_file, new_folder
from nerclust.io.progress import progress
from nerclust.redaction.key import LINKED, existing_key, extended_key, first_meanings
from nerclust.redaction.names import Secrets, gives_away, without_secrets
from nerclust.redaction.outputs import TEXTS, Found, Outputs
from nerclust.redaction.placeholders import Placeholders, with_placeholders
from nerclust.redaction.redactor import Redactor
from nerclust.redaction.review import Review, fitting_a_page, next_command
from nerclust.redaction.reviewed import Reviewed
from nerclust.redaction.workers import model_on_workers
from nerclust.taggers.contacts import Contacts
from nerclust.tagging.inputs import TextInputs
from nerclust.tagging.opening import AnyTagger, open_tagger

_BATCH, _OPEN_FILE = 1_000_000, 100_000  # characters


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
    link: bool = False,
    keep_names: bool = False,
    html: StrPath | None = None,
    reviewed: Data | None = None,
    input_format: str = "auto",
    language: str | None = None,
    encoding: str = "utf-8",
    text_key: str | None = None,
    cache: StrPath | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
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
        key: A file to add the original documents to, with each placeholder's place.
        link: Whether a name has one placeholder in all documents, and in those of the `key`.
        keep_names: Whether a folder's files keep their names, less what was found anywhere.
        html: A file to write a page for review to.
        reviewed: Labelled data with these documents, whose spans are replaced and no others.
        input_format: `text` or any format, in place of the guess.
        language: Whose rules split the text, if not as the training data was split.
        encoding: The encoding of the inputs, and of the text files that are written.
        text_key: The key or column that has each record's text, if that is not `text`.
        cache: As for `tag`.
        threads: How many cores to use; by default all.
        scheduler: The address of a Dask scheduler, whose workers then run the tagger's model.

    >>> _ = Path("letter.txt").write_text("Er wohnt in Hamburg.")
    >>> redact(run, "letter.txt", "redacted.txt", threshold=0.5)
    >>> Path("redacted.txt").read_text()
    'Er wohnt in [LOC-1].'
    """
    wants_records = bool(text_key) or input_format != "auto" or ".jsonl" in Path(output).suffixes
    options = ReadOptions(
        input_format, encoding, text_key=text_key, keeps_spans=True, keeps_tables=not wants_records
    )
    texts, threads = TextInputs(inputs, "inputs", options, language=language), thread_count(threads)
    tagger = open_tagger(
        run, rules=rules, threshold=threshold, encoding=encoding, cache=cache, threads=threads
    )
    corrections = [] if reviewed is None else [one_input(reviewed, "reviewed")]
    to_folder = len(texts.inputs) > 1 or any(map(is_collection, texts.inputs))
    read = [*texts.paths, *tagger.source_files, *paths_among(corrections)]
    _check_outputs(output, to_folder, [*filter(None, [key, html])], read)
    earlier, request = existing_key(key), tagger.request_for(types, rename, Contacts.types)
    redactor = Redactor(tagger, request._replace(language=language))
    again = next_command(
        run, texts.inputs, output, rules=rules, key=key, link=link, keep_names=keep_names,
        input_format=input_format != "auto" and input_format,
        encoding=encoding != "utf-8" and encoding, text_key=text_key,
    )  # fmt: skip
    learned = tagger.model.types if tagger.model.has_chances else ()
    review = Review(redactor.threshold, (request.rename.get(t, t) for t in learned), again)
    given: Iterable[Found] = _documents(texts.batches(tagger, whole=True))
    given = fitting_a_page(given) if html else given
    with progress("Redacting"), ExitStack() as stack:
        folder = stack.enter_context(new_folder(output)) if to_folder else None
        if scheduler:
            pool = stack.enter_context(dask_pool(scheduler))
            redactor.use_model(stack.enter_context(model_on_workers(tagger, pool)))
            threads = max(threads, pool.size)
        found: Iterable[Found]
        if corrections:
            found = _corrected(given, Reviewed(corrections[0]), texts.faults)
        else:
            found = stack.enter_context(closing(_found(given, redactor, threads)))
        job = _Job(output, folder, key, earlier, link, keep_names, html)
        job.write(found, redactor.for_names(), review, texts.faults)
    if not tagger.model.types and (unused := {*listed(types)} - review.types - {*Contacts.types}):
        log.warning(f"--types names {', '.join(sorted(unused))}, which {tagger.name} never found")
    if corrections:
        log.info(review.summary)
    else:
        missed = "Some names will have been missed, so a person must check"
        log.info(". ".join([review.summary, *redactor.notes(), missed]))
    texts.faults.raise_if_any("redacted")


class _Job(NamedTuple):
    """Where and how the results of one command are written."""

    output: StrPath
    folder: Path | None  # that will become the output
    key: StrPath | None
    earlier: Sequence[Document]  # the records of the key
    link: bool
    keep_names: bool
    html: StrPath | None

    def write(
        self, found: Iterable[Found], listed: Redactor, review: Review, faults: Faults
    ) -> None:
        secrets = placeholders = cleaned = note = None
        if self.link or self.keep_names:  # Both depend on all that is found in the job.
            found = [_lean(one, self.html) for one in found]
            secrets = Secrets(one.document for one in found)
        if self.link:
            placeholders = Placeholders(
                (one.document for one in found), first_meanings(self.earlier)
            )
        if secrets and self.keep_names:
            cleaned = partial(without_secrets, secrets=secrets, listed=listed)
        with ExitStack() as key_file:
            if self.key:
                added = extended_key(self.key, len(self.earlier) if self.link else None)
                note = partial(_add, key_file.enter_context(added), self.link)
            outputs = Outputs(self.output, self.folder, self.earlier, cleaned, note)
            done = _reviewed_by(review, _assigned(found, placeholders, secrets, listed), self.html)
            # The key and the page are whole before any output appears.
            for file, of_file in groupby(_ending(done, key_file), attrgetter("file")):
                try:
                    outputs.write(file, of_file)
                except DataError as error:
                    if not (self.folder and file.format == "file"):
                        raise
                    faults.add(error, "The file is")


def _check_outputs(
    output: StrPath, to_folder: bool, secrets: Sequence[StrPath], inputs: Sequence[StrPath]
) -> None:
    check_output(output, inputs, to_folder)
    for number, secret in enumerate(secrets):
        check_output(secret, inputs)
        check_output_file(secret, secrets[:number])
        if Path(secret).resolve().is_relative_to(Path(output).resolve()):
            raise UsageError(f"{secret} holds the original text, so keep it out of {output}")


def _documents(batches: Iterable[tuple[InputFile, list[Document]]]) -> Iterator[Found]:
    for file, documents in batches:
        if file.format in TEXTS:
            _ = file.stored_as  # A file from an archive is gone by the time that it is written.
        if file.opened and file.opened.presumed:
            documents = [document.with_predicted(file.opened.presumed) for document in documents]
        yield from (Found(file, document) for document in documents)


def _found(
    given: Iterable[Found], redactor: Redactor, threads: int
) -> Generator[Found, None, None]:
    def tagged(batch: list[Found]) -> list[Found]:
        documents = redactor([one.document for one in batch])
        for one, document in zip(batch, documents, strict=True):
            if one.file.opened:
                document.predicted = one.file.opened.widened(document.entities)
        return [Found(one.file, document) for one, document in zip(batch, documents, strict=True)]

    yield from chain.from_iterable(map_in_threads(tagged, _batches(given), threads))


def _batches(found: Iterable[Found]) -> Iterator[list[Found]]:
    """An open file takes far more memory than its text, so it counts for more."""
    return batches_of(
        found, lambda one: len(one.document.text) + 1 + _OPEN_FILE * bool(one.file.opened), _BATCH
    )


def _corrected(given: Iterable[Found], reviewed: Reviewed, faults: Faults) -> list[Found]:
    found = []
    for file, document, _ in given:
        try:
            found.append(Found(file, reviewed.applied(document, file.name)))
        except DataError as error:
            faults.add(error, "It is")
    if not found:
        raise DataError("no document has been reviewed as it stands, so nothing was written")
    return found


def _lean(found: Found, html: StrPath | None) -> Found:
    """Without the tokens' chances, which only the page needs."""
    return found if html else found._replace(document=replace(found.document, chances=None))


def _assigned(
    found: Iterable[Found], linked: Placeholders | None, secrets: Secrets | None, listed: Redactor
) -> Iterator[Found]:
    """With placeholders, and with a mark on each record whose ID must go."""
    for batch in _batches(found):
        hidden = gives_away([one.document for one in batch], secrets, listed)
        for hides_id, (file, document, _) in zip(hidden, batch, strict=True):
            yield Found(
                file, (linked.assigned if linked else with_placeholders)(document), hides_id
            )


def _reviewed_by(review: Review, found: Iterable[Found], html: StrPath | None) -> Iterator[Found]:
    for one in found:
        review.count(one.document)
        if html:
            review.add(one.document)
        yield one
    if html:
        review.write(html)


def _ending(found: Iterable[Found], stack: ExitStack) -> Iterator[Found]:
    """Close the stack as soon as the last has been taken."""
    yield from found
    stack.close()


def _add(key: IO[bytes], link: bool, record: Document) -> None:
    if link:
        record.extra[LINKED] = True
    key.write(native.write(record).encode())
