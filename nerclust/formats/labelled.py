"""Read a labelled file or folder in any format."""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from nerclust.documents.document import Document, Sentence
from nerclust.errors import UsageError, log, require_choice
from nerclust.formats.format import InputFile, ReadOptions
from nerclust.formats.plausibility import doubts, first_rows
from nerclust.formats.registry import (
    input_files,
    read_documents,
)
from nerclust.formats.spans.offsets import OFFSETS
from nerclust.io.files import StrPath, path_list
from nerclust.tokenization.languages import guess_language, warn_of_odd_language
from nerclust.tokenization.learned import learn_tokenizer
from nerclust.tokenization.tokenizer import Tokenizer


class Labelled:
    """The documents of one file or folder, and what was noticed in reading them."""

    def __init__(self, source: StrPath | InputFile, options: ReadOptions) -> None:
        files = [source] if isinstance(source, InputFile) else input_files(source, options)
        self.name = source.name if isinstance(source, InputFile) else os.fspath(source)
        self.documents, self.repaired_lines = list[Document](), list[int]()
        self._repairs = Counter[str]()
        layouts, schemes = dict[str, None](), dict[str, None]()
        for file in files:
            self.documents += read_documents(file)
            layouts[file.layout] = schemes[file.scheme] = None
            self.repaired_lines += file.repaired_lines
            self._repairs += file.repairs
        self.layout, self.scheme = " and ".join(layouts), " and ".join(schemes)
        self.written_types = {span.type for each in self.documents for span in each.spans}
        if options.rename or options.types:
            for document in self.documents:
                reconcile(document, options)

    @property
    def is_raw(self) -> bool:
        return any(document.is_raw for document in self.documents)

    def sentences(self, tokenizer: Tokenizer | None = None) -> list[Sentence]:
        """Raw documents are tokenised, by default as they themselves suggest."""
        self.tokenize(tokenizer)
        return self._checked(self.documents)

    def gold_sentences(self, tokenizer: Tokenizer) -> list[Sentence]:
        """The same, but raw documents stay raw, so that they can be scored end to end."""
        self.warn_of_repairs()
        copies = [replace(document) for document in self.documents]
        _tokenize(copies, tokenizer)
        return self._checked(copies)

    def _checked(self, documents: Sequence[Document]) -> list[Sentence]:
        sentences = [sentence for document in documents for sentence in document.sentences()]
        for doubt in doubts(sentences):
            log.warning(
                f"{self.name}: {doubt} It was read as {self.layout}: {first_rows(sentences)}"
            )
        return sentences

    def tokenize(self, tokenizer: Tokenizer | None = None, language: str | None = None) -> None:
        if self.is_raw:
            tokenizer = tokenizer or tokenizer_for(self.documents, language)
            cutting = _tokenize(self.documents, tokenizer)
            self._repairs["spans that cut a token, which is split there"] += cutting
        self.warn_of_repairs()

    def warn_of_repairs(self) -> None:
        if repairs := [f"{what} ({count:,})" for what, count in (+self._repairs).items()]:
            log.warning(f"{self.name}: {'; '.join(repairs)}")
        self._repairs.clear()


def _tokenize(documents: Sequence[Document], tokenizer: Tokenizer) -> int:
    """Returns the number of spans that cut a token."""
    raw = [document for document in documents if document.is_raw]
    for document in raw:
        tokenizer.fill(document)
    return sum(document.fit_tokens(document.spans) for document in raw)


def reconcile(document: Document, options: ReadOptions) -> None:
    """Apply `--rename`, and then `--types`."""
    spans = (
        each._replace(type=options.rename.get(each.type, each.type)) for each in document.spans
    )
    document.spans = [span for span in spans if not options.types or span.type in options.types]


def tokenizer_for(
    documents: Sequence[Document], language: str | None, default: str = ""
) -> Tokenizer:
    """`default` is the language if none is given, and the documents do not show theirs."""
    warn_of_odd_language(language)
    return learn_tokenizer(documents, language or guess_language(documents) or default)


def read_all(paths: Sequence[StrPath], options: ReadOptions) -> list[Labelled]:
    """Also warn of `--types` and `--rename` that match nothing, which may be typing errors."""
    if sum(str(path) == "-" for path in path_list(paths)) > 1:
        raise UsageError("standard input, `-`, can be given only once")
    read = [Labelled(path, options) for path in paths]
    written = set[str]().union(*(each.written_types for each in read))
    renamed = {options.rename.get(name, name) for name in written}
    for flag, asked, present in (
        ("--rename", options.rename, written),
        ("--types", options.types, renamed),
    ):
        if missing := [name for name in asked if name not in present]:
            log.warning(
                f"{flag} names {', '.join(missing)}, but the types are {', '.join(sorted(present))}"
            )
    return read


def read_options(
    input_format: str = "auto",
    encoding: str = "utf-8",
    token_column: int | None = None,
    tag_column: int | None = None,
    tag_names: Sequence[str] = (),
    types: Collection[str] = (),
    rename: Mapping[str, str] | Sequence[str] = (),
    offsets: str | None = None,
) -> ReadOptions:
    """Check the arguments that all readers of labels share. `rename` may be `OLD=NEW` strings."""
    if offsets is not None:
        require_choice("--offsets", offsets, OFFSETS)
    if not isinstance(rename, Mapping):
        pairs = [each.partition("=") for each in ([rename] if isinstance(rename, str) else rename)]
        rename = {old.strip(): " ".join(new.split()) for old, _, new in pairs}
    if not all(chain(*rename.items())):
        raise UsageError("--rename takes OLD=NEW, as in --rename person=PER")
    types = types.split(",") if isinstance(types, str) else list(types)
    return ReadOptions(
        input_format, encoding, token_column, tag_column, tag_names, types, rename, offsets
    )


def read_labelled(
    path: StrPath,
    *,
    input_format: str = "auto",
    encoding: str = "utf-8",
    token_column: int | None = None,
    tag_column: int | None = None,
    tag_names: Sequence[str] = (),
    types: Collection[str] = (),
    rename: Mapping[str, str] | Sequence[str] = (),
    offsets: str | None = None,
) -> list[Sentence]:
    """Read a file or a folder in any labelled format. Documents with spans are tokenised.

    Columns count from 1. `tag_names` are the tags that the numbers 0, 1, ... stand for.
    """
    options = read_options(
        input_format, encoding, token_column, tag_column, tag_names, types, rename, offsets
    )
    return read_all([path], options)[0].sentences()
