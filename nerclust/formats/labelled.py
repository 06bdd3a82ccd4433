"""Read a labelled file or folder in any format."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice
from typing import Self, Unpack

from nerclust.documents.document import Document, sentences_of
from nerclust.documents.iob import Sentence, tagged_sentences
from nerclust.documents.span import Span, flattened, tidy_type
from nerclust.errors import DataError, UsageError, log
from nerclust.formats.empty import settle_empty
from nerclust.formats.in_memory import Data, InMemory, Input, input_name, one_input, paths_among
from nerclust.formats.input_file import InputFile
from nerclust.formats.inputs import input_files
from nerclust.formats.options import Reading, ReadOptions, chosen_types, listed, read_options
from nerclust.formats.plausibility import doubts, first_rows, twin_types
from nerclust.formats.registry import read_file
from nerclust.formats.repairs import drop_loose_relations, joined_versions
from nerclust.formats.spans.cas import keep_one_layer
from nerclust.tokenization.learned import tokenizer_for
from nerclust.tokenization.tokenizer import Tokenizer

# These write a document that nobody has labelled as they write one without entities.
AMBIGUOUS_FORMATS = {
    "brat",
    "cas",
    "doccano",
    "doccano-relations",
    "json",
    "spacy",
    "spans",
    "webanno",
}

_MISSPELT = 0.85  # the likeness of two names from which one is a slip for the other
_SAMPLE = 2000  # sentences that show whether a file was read as it was meant


class Labelled:
    """The documents of one file or folder, and what was noticed in reading them."""

    def __init__(self, source: Input | InputFile, options: ReadOptions) -> None:
        files = [source] if isinstance(source, InputFile) else input_files(source, options)
        self.name = source.name if isinstance(source, InputFile) else input_name(source)
        self.repaired_lines, self.repairs, self.unread = list[int](), Counter[str](), Counter[str]()
        documents, layouts, schemes = list[Document](), dict[str, None](), dict[str, None]()
        formats, repeated, self.needs_offsets = set[str](), set[str](), False
        self._options, self._has_other_columns = options, False
        for file in files:
            documents += (own := list(read_file(file)))
            repeated |= {str(d.id) for d in own if file.is_version or d.original_for("doccano")}
            self._has_other_columns |= file.format == "conll" and file.unread["other columns"] > 0
            formats.add(file.format)
            layouts[file.layout] = schemes[file.scheme] = None
            self.repaired_lines += file.repaired_lines
            self.repairs += file.repairs
            self.unread += file.unread
            self.needs_offsets |= file.needs_offsets
        self.layout, self.scheme = " and ".join(layouts), " and ".join(schemes)
        keep_one_layer(documents, self.repairs)
        self.documents = joined_versions(documents, repeated, self.repairs)
        self.types = {span.type for document in self.documents for span in document.spans}
        if any(name != tidy_type(name) for name in self.types):
            for document in self.documents:
                document.spans = [replace(s, type=tidy_type(s.type)) for s in document.spans]
            self.types = set(map(tidy_type, self.types))
        if options.empty or formats <= AMBIGUOUS_FORMATS:
            settle_empty(self.documents, options.empty, self.name)
        # The user has said so, and it counts against every type.
        self.has_no_entities = options.empty == "labelled" and not self.types
        if options.rename or options.types:
            for document in self.documents:
                document.spans = chosen_types(document.spans, options)
                drop_loose_relations(document, self.repairs)
        for document in self.documents:
            if document.labelled_types is not None:
                document.labelled_types = _labelled_types(document, options)

    @classmethod
    def of(cls, name: str, documents: Sequence[Document]) -> Self:
        """Copies of documents that were made, and not read."""
        return cls(InMemory(name, documents), ReadOptions())

    def labelled(self) -> list[Document]:
        """The documents that somebody has labelled."""
        documents = [document for document in self.documents if not document.is_unlabelled]
        if not documents:
            raise DataError(f"{self.name}: nobody has labelled any of its documents")
        left_out = len(self.documents) - len(documents)
        self.repairs["documents that nobody has labelled, left out"] += left_out
        self.documents = documents
        return documents

    def tokenized(
        self, tokenizer: Tokenizer | None = None, language: str | None = None, nested: bool = False
    ) -> list[Document]:
        """The labelled documents with tokens that fit their flattened spans, or also the `nested`.

        Raw ones are split by `tokenizer`, and by default as they themselves suggest.
        """
        documents = self.labelled()
        if any(document.is_raw for document in documents):
            tokenizer = tokenizer or tokenizer_for(documents, language)
            split = zip(documents, tokenizer.tokenized(documents), strict=True)
            documents = [
                self._fitted(tokenized, nested) if doc.is_raw else doc for doc, tokenized in split
            ]
        self.warn()
        if self.layout:  # `Document`s have none, and cannot have been misread.
            self._report_doubts(documents)
        return documents

    def _report_doubts(self, documents: Sequence[Document]) -> None:
        """Stop where the file could have been read in a better way, and else warn."""
        sample = tagged_sentences(islice(sentences_of(documents), _SAMPLE))
        how, options = f"It was read as {self.layout}: {first_rows(sample)}", self._options
        types = {span.type for document in documents for span in document.spans}
        if twins := twin_types(
            types - {name for name in types if options.rename.get(name) == name}
        ):
            raise DataError(
                f"{self.name}: the types {twins[0]} and {twins[1]} differ only in case; join them "
                f"by --rename {twins[1]}={twins[0]}, or keep both by --rename "
                f"{twins[1]}={twins[1]}. {how}"
            )
        is_guessed = {
            "--token-column": options.token_column is None,
            "--tag-column": options.tag_column is None,
        }
        for doubt, flag in doubts(sample):
            if flag and self._has_other_columns and is_guessed[flag]:
                raise DataError(f"{self.name}: {doubt} Choose the column by {flag}. {how}")
            if not flag and self.repaired_lines:  # An `I-` tag stands after such a line.
                raise DataError(f"{self.name}: {doubt} Remove those within sentences. {how}")
            log.warning(f"{self.name}: {doubt} {how}")

    def _fitted(self, document: Document, nested: bool) -> Document:
        spans = document.spans if nested else flattened(document.spans)
        return fit_tokens(document, spans, self.repairs)

    def warn(self, further: str = "") -> None:
        """Say in one line what had to be repaired, unless that has been said."""
        if notes := "; ".join(filter(None, [counted(self.repairs), further])):
            log.warning(f"{self.name}: {notes}")
        self.repairs.clear()


def counted(counts: Counter[str]) -> str:
    return "; ".join(f"{what} ({count:,})" for what, count in (+counts).items())


def fit_tokens(document: Document, spans: Sequence[Span], repairs: Counter[str]) -> Document:
    cutting = (any(map(document.is_inside_token, (span.start, span.end))) for span in spans)
    repairs["spans that cut a token, which is split there"] += sum(cutting)
    edges = [Span(edge, edge, "") for part in document.unlabelled for edge in part]
    fitted = document.fitted([*spans, *edges])
    ranges = (fitted.token_range(span.start, span.end) for span in spans)
    repairs["spans that lie in markup, and get no tokens"] += sum(a >= b for a, b in ranges)
    return fitted


def _labelled_types(document: Document, options: ReadOptions) -> list[str]:
    """The types that a document says it has, as they are now called, and those that it uses."""
    said = map(tidy_type, listed(document.labelled_types or ()))
    renamed = {options.rename.get(type, type) for type in said}
    chosen = {type for type in renamed if not options.types or type in options.types}
    return sorted(chosen | {span.type for span in document.spans})


def read_all(
    paths: Sequence[Input], options: ReadOptions, taught: Collection[str] = ()
) -> list[Labelled]:
    """Read each input, and report `--types` and `--rename` that match nothing in any.

    They may also name the types that are `taught` by a tagger.
    """
    if sum(str(path) == "-" for path in paths_among(paths)) > 1:
        raise UsageError("standard input, `-`, can be given only once")
    files = [Labelled(path, options) for path in paths]
    written = set(taught).union(*(file.types for file in files))
    renamed = {options.rename.get(name, name) for name in written}
    for flag, asked, present in (
        ("--rename", options.rename, written),
        ("--types", options.types, renamed),
    ):
        if (files or taught) and (missing := [name for name in asked if name not in present]):
            fault = (
                f"{flag} names {', '.join(missing)}, but the types are {', '.join(sorted(present))}"
            )
            unnamed = [name.lower() for name in present - {*asked, *options.rename.values()}]
            if any(get_close_matches(name.lower(), unnamed, 1, _MISSPELT) for name in missing):
                raise UsageError(f"{fault}; spell them as the file does")
            log.warning(fault)
    return files


def read_named(
    inputs: Sequence[Input],
    named: Mapping[str, Input],
    options: ReadOptions,
    taught: Collection[str] = (),
) -> tuple[list[Labelled], dict[str, Labelled]]:
    """`read_all` for some inputs, and for further ones such as `dev`, which keep their names."""
    files = read_all([*inputs, *named.values()], options, taught)
    return files[: len(inputs)], dict(zip(named, files[len(inputs) :], strict=True))


def read_documents(path: Data, **reading: Unpack[Reading]) -> list[Document]:
    """Read a labelled file, folder or zip archive in any format, and drop nothing.

    Every function that reads labels takes these keyword arguments.

    Args:
        path: The file or folder, a registered name such as `germeval2014:dev`, or a DataFrame.
        input_format: A format such as `conll` or `doccano`, in place of the guess.
        encoding: The encoding of text files; UTF-8 by default.
        token_column: The column with the tokens, counted from 1.
        tag_column: The column with the tags, counted from 1, or those of several nested layers.
        tag_names: The tags that the numbers 0, 1, ... stand for.
        types: The types to keep, after renaming; by default all.
        rename: New names for types, as a dict or as `OLD=NEW` strings.
        offsets: How spans count characters, such as `utf-16`.
        text_key: The key of a record that has its text, if that is not `text`.
        keys: The names that other JSON has for `text`, `spans`, `start`, `end` and `type`, as a
            dict or as `text=body,spans=marks`.
        empty: Which documents without entities nobody has labelled: `unlabelled` for all,
            `trailing` for those after the last entity, or `labelled` for none.

    >>> first = read_documents("train.conll", types=["LOC"])[0]
    >>> [(span.text, span.type) for span in first.spans]
    [('Bielefeld', 'LOC')]
    """
    (file,) = read_all([one_input(path, "path")], read_options(reading, read_documents))
    file.warn()
    return file.documents


def read_labelled(path: Data, **reading: Unpack[Reading]) -> list[Sentence]:
    """Read labelled data as sentences of tokens and IOB2 tags, which is what other taggers take.

    Raw documents are tokenised, and of entities that overlap the longest stays.

    Args:
        path: A labelled file or folder in any format.
        **reading: As for `read_documents`.

    >>> sentence = read_labelled("train.conll")[0]
    >>> sentence.tokens[:3], sentence.tags[:3]
    (['In', 'Bielefeld', 'wird'], ['O', 'B-LOC', 'O'])
    """
    (file,) = read_all([one_input(path, "path")], read_options(reading, read_labelled))
    return flat_sentences(file)


def flat_sentences(file: Labelled) -> list[Sentence]:
    """The labelled sentences with their tags. A warning counts what tags cannot say."""
    for document in file.labelled():
        inner = len(document.spans) - len(flattened(document.spans))
        file.repairs["nested or overlapping spans, left out for a longer one"] += inner
        file.repairs["unlabelled parts, left out or tagged O"] += len(document.unlabelled)
    sentences = sentences_of(file.tokenized())
    return tagged_sentences(sentence for sentence in sentences if not sentence.is_unlabelled)
