"""Write documents in any format, and the `convert` command."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from nerclust.documents.document import Document
from nerclust.errors import DataError, log, require_choice
from nerclust.formats.capacity import reduced
from nerclust.formats.labelled import AMBIGUOUS_FORMATS, counted, fit_tokens, read_all
from nerclust.formats.options import Reading, read_options
from nerclust.formats.registry import FORMATS, WRITERS
from nerclust.formats.spans.repairs import drop_loose_relations
from nerclust.io.files import StrPath, StrPaths, check_writable, path_list
from nerclust.io.folders import check_output_file
from nerclust.tokenization.learned import tokenizer_for


def convert(
    inputs: StrPaths,
    output: StrPath,
    *,
    format: str,
    language: str | None = None,
    **reading: Unpack[Reading],
) -> None:
    """Write labelled data in another format. A warning counts what that cannot hold.

    Args:
        inputs: One or more labelled files or folders, which are joined.
        output: The file to write, or for `brat` a new folder. `-` is standard output.
        format: The output's format, such as `spans`, `conll` or `doccano`.
        language: Whose rules split raw text, if the format needs tokens; by default a guess.
        **reading: As for `read_documents`.

    >>> convert("test.conll", "test.jsonl", format="spans")
    >>> nerclust.read_documents("test.jsonl")[0].id
    1
    """
    options = read_options(reading, convert)
    check_output(format, output, path_list(inputs))
    if format in AMBIGUOUS_FORMATS:  # Whoever reads the output can still be asked.
        options = replace(options, empty=options.empty or "labelled")
    documents = []
    for file in read_all(path_list(inputs), options):
        documents += _for_format(file.documents, format, language, file.repairs, file.unread)
        file.warn(_left_out(format, file.unread))
    _save(documents, output, format)


def write_documents(
    documents: Iterable[Document], output: StrPath, *, format: str, language: str | None = None
) -> None:
    """Write documents: their predicted spans if a tagger has seen them, or else their gold ones.

    Args:
        documents: The documents, as from `read_documents` or `Run.predict`.
        output: The file to write, or for `brat` a new folder. `-` is standard output.
        format: The output's format. A warning counts what it cannot hold.
        language: Whose rules split raw text, if the format needs tokens; by default a guess.

    >>> document = Document("In Ulm.", [nerclust.Span(3, 6, "LOC")], id="a")
    >>> write_documents([document], "out.jsonl", format="doccano")
    >>> Path("out.jsonl").read_text()
    '{"id": "a", "text": "In Ulm.", "label": [[3, 6, "LOC"]]}\\n'
    """
    check_output(format, output, [])
    repairs, losses = Counter[str](), Counter[str]()
    checked = [replace(document) for document in documents]  # This puts their spans in order.
    for document in checked:
        drop_loose_relations(document, repairs)
    written = _for_format(checked, format, language, repairs, losses)
    if notes := "; ".join(filter(None, [counted(repairs), _left_out(format, losses)])):
        log.warning(f"{output}: {notes}")
    _save(written, output, format)


def _for_format(
    documents: Sequence[Document],
    name: str,
    language: str | None,
    repairs: Counter[str],
    losses: Counter[str],
) -> list[Document]:
    """Cut the documents down to what the format holds, and give them tokens if it needs any."""
    format, kept = FORMATS[name], []
    for document in documents:
        if document.predicted is not None:
            document = replace(document, spans=[], relations=(), unlabelled=(), original=None)
        is_own = document.original and name in document.original.formats
        if is_own and (format.holds.unlabelled_documents or not document.is_unlabelled):
            kept.append(document)
        elif held := reduced(document, format.holds, losses):
            kept.append(held)
    if not format.has_tokens:
        return kept
    tokenizer = tokenizer_for([document for document in kept if document.is_raw], language)
    kept = [fit_tokens(doc, doc.entities, repairs) for doc in tokenizer.tokenized(kept)]
    if not format.has_documents:
        losses["documents without any token"] += sum(document.is_raw for document in kept)
    return kept


def _left_out(format: str, losses: Counter[str]) -> str:
    return f"{format} cannot hold, and so leaves out: {counted(losses)}" if +losses else ""


def _save(documents: list[Document], output: StrPath, name: str) -> None:
    format = FORMATS[name]
    for number, document in enumerate(documents, 1):
        if document.id is None and format.holds.ids:
            document.id = number
    format.save(output, [list(map(WRITERS[name], format.prepare(documents)))])


def check_output(format: str, output: StrPath, inputs: Sequence[StrPath]) -> None:
    """Fail before the work if the output cannot be written, or is or would be read as input."""
    require_choice("--format", format, WRITERS)
    if format == "brat":
        check_writable(output)
    else:
        check_output_file(output, inputs)
    for folder in (path for path in inputs if Path(path).is_dir() and str(output) != "-"):
        if Path(output).resolve().is_relative_to(Path(folder).resolve()):
            raise DataError(f"{output} lies in the input folder {folder}; choose another output")
