"""The table of formats, and reading a file in any of them."""

from collections.abc import Iterator, Sequence

from nerclust.data.document import Document, Sentence
from nerclust.data.formats import conll, jsonl, lines, text, wit3
from nerclust.data.formats.format import Format, InputFile, ReadOptions
from nerclust.errors import DataError, require_choice
from nerclust.io.files import StrPath

# A file's format is guessed to be the first that matches.
FORMATS = {
    "jsonl": Format(jsonl.matches, jsonl.read, jsonl.write, has_confidence=True),
    "wit3": Format(wit3.matches, wit3.read),
    "conll": Format(conll.matches, conll.read, conll.write),
    "text": Format(text.matches, text.read),
    "lines": Format(lines.matches, lines.read),
}
WRITERS = {name: each.write for name, each in FORMATS.items() if each.write}


def format_of(file: InputFile) -> str:
    """Return the format that the options name, or a guess. `columns` means conll or jsonl."""
    name = file.options.format
    require_choice("--input-format", name, ["auto", "columns", *FORMATS])
    if name == "columns":
        return "jsonl" if jsonl.matches(file) else "conll"
    if name == "auto":
        return next(name for name, each in FORMATS.items() if each.matches(file))
    return name


def looks_labelled(head: Sequence[str]) -> bool:
    """Whether the first lines of a file are those of a labelled file, and not plain text."""
    return jsonl.is_json(head) or conll.has_tag_column(head)


def read_batches(file: InputFile) -> Iterator[list[Document]]:
    found = False
    for documents in FORMATS[format_of(file)].read(file):
        found = found or any(document.tokens for document in documents)
        yield documents
    if not found:
        raise DataError(f"{file.name}: the file has no sentences")


def read_documents(file: InputFile) -> Iterator[Document]:
    return (document for documents in read_batches(file) for document in documents)


def read_sentences(file: InputFile) -> list[Sentence]:
    return [sentence for document in read_documents(file) for sentence in document.sentences()]


def read_labelled(
    path: StrPath,
    *,
    encoding: str = "utf-8",
    token_column: int | None = None,
    tag_column: int | None = None,
    tag_names: Sequence[str] = (),
) -> list[Sentence]:
    """Read CoNLL-2003, GermEval, other column layouts or JSON Lines, in any common tag scheme.

    Columns count from 1. `tag_names` are the tags that the numbers 0, 1, ... stand for.
    """
    options = ReadOptions("auto", encoding, token_column, tag_column, tag_names)
    return read_sentences(InputFile(path, options))
