"""CoNLL-style columns: a token on each line, and an empty line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise

from nerclust.documents.document import Document, Original
from nerclust.documents.tags import OUTSIDE, to_iob2
from nerclust.errors import log
from nerclust.formats.columns.boundaries import Boundaries, Start, unmarked
from nerclust.formats.columns.labels import Rows, to_documents
from nerclust.formats.columns.layout import parse_columns
from nerclust.formats.columns.marks import document_lines
from nerclust.formats.columns.plain import plain_sentences
from nerclust.formats.columns.rows import csv_delimiter, is_row
from nerclust.formats.columns.stacks import stacked_tags
from nerclust.formats.input_file import InputFile
from nerclust.io.memory import without_collection
from nerclust.tokenization.unbroken import sentence_ends

_PLAIN_TAG = re.compile(
    r"O|[BIMES]-[A-Z]{3}\S*|[BI]-[a-z]\S*|[LU]-[A-Z]{3}\S*|[BIES]_[A-Z]{2,}|[A-Z]{2,}[-_][BIES]"
)
_LAYOUT = "{} columns, with tokens in column {} and tags in {}"
_SEPARATOR = re.compile(r"[ \t\r\n]")


def matches(file: InputFile) -> bool:
    if file.options.labelled or file.options.token_column:
        return True
    if file.options.tokenizer:
        return False
    if file.options.whole:
        return not file.is_named_as_text and has_tag_column(file.head)
    rows = [line.strip() for line in file.head if line.strip() and not line.startswith("#")]
    one_column = len(rows) > 1 and all(len(row.split()) == 1 for row in rows)
    tabbed = 2 * sum("\t" in row and " " not in row for row in rows) > len(rows)
    gaps = sum(not line.strip() for line in file.head)
    even = len(rows) > 20 and 1 < gaps < len(rows) / 2 and len({len(r.split()) for r in rows}) == 1
    return one_column or tabbed or even or has_tag_column(file.head)


def has_tag_column(lines: Sequence[str]) -> bool:
    """Whether one column is mostly tags. Running text may well hold `U-Bahn` or `E-Mail`."""
    if is_conllu(lines) or (len(lines) > 2 and csv_delimiter(lines)):
        return True
    rows = [line.split() for line in lines if line.strip() and not line.startswith("#")]
    tags = Counter(
        (len(cells), column)
        for cells in rows
        for column, cell in enumerate(cells[1:])
        if _PLAIN_TAG.fullmatch(cell)
    )
    return 2 * max(tags.values(), default=0) > max(len(rows), 2)


def is_conllu(lines: Sequence[str]) -> bool:
    rows = [line for line in lines if is_row(line)]
    return bool(rows) and all(row[0].isdigit() and row.count("\t") == 9 for row in rows)


def read(file: InputFile) -> Iterator[list[Document]]:
    """A sentence is a document of its own, unless the file marks where its documents begin."""
    return _read_labelled(file) if file.options.labelled else _read_tokens(file)


def _read_labelled(file: InputFile) -> Iterator[list[Document]]:
    yield _labelled_documents(file)


@without_collection()
def _labelled_documents(file: InputFile) -> list[Document]:
    lines, options = file.lines(), file.options
    is_told = (
        options.token_column is not None or options.tag_column is not None or options.inner_columns
    )
    if not is_told and (plain := plain_sentences(lines)):
        file.layout = _LAYOUT.format(2, 1, 2)
        return unmarked(to_documents(_with_breaks(plain, file), file))
    columns = parse_columns(lines, file.name, uneven=True)
    token = columns.chosen(file.options.token_column, columns.token_column)
    tag = columns.tag_column(token, file.options.tag_column)
    columns.join_types(tag)
    inner = [columns.tag_column(token, column) for column in file.options.inner_columns]
    named = " and ".join(str(column + 1) for column in (tag, *inner))
    file.layout = _LAYOUT.format(columns.width, token + 1, named)
    used = token, tag, *inner, columns.document_column
    file.unread["other columns"] += columns.count_others(used)
    sentences, boundaries = _with_breaks(columns.rows(token, tag), file), Boundaries(whole=True)
    layers = [_cut_like(sentences, columns.rows(token, column)) for column in inner]
    documents = to_documents(sentences, file, layers, columns.glued_lines)
    return boundaries.add(columns, sentences, documents) + boundaries.finish()


def _cut_like(sentences: Sequence[Rows], others: Sequence[Rows]) -> list[Rows]:
    """The sentences with the tags of `others`, which have the same tokens."""
    tags = chain.from_iterable(rows.tags for rows in others)
    return [rows._replace(tags=list(islice(tags, len(rows.tags)))) for rows in sentences]


def _read_tokens(file: InputFile) -> Iterator[list[Document]]:
    """Read sentences as they arrive. The first of them settle the layout."""
    columns, boundaries = None, Boundaries(file.options.whole or file.options.in_context)
    for line, lines in _whole_sentences(file):
        if not (columns or any(map(is_row, lines))):
            boundaries.announce(document_lines(lines, line))
            continue
        columns = parse_columns(lines, file.name, line, columns, uneven=True)
        token = columns.chosen(file.options.token_column, columns.token_column)
        sentences = _with_breaks(columns.rows(token, token), file)
        yield boundaries.add(columns, sentences, to_documents(sentences, file))
    yield boundaries.finish()


def _with_breaks(sentences: list[Rows], file: InputFile) -> list[Rows]:
    """Split a labelled file that has no breaks, and any sentence that is too long to be tagged."""
    labelled, split = file.options.labelled, list[Rows]()
    for tokens, tags, lines in sentences:
        ends = [len(tokens)]
        if len(tokens) > file.options.max_tokens or (labelled and len(sentences) == 1):
            outside = [OUTSIDE if tag in ("o", "0") else tag for tag in tags]
            ends = sentence_ends(tokens, [to_iob2(outside)] if labelled else [])
        if len(ends) > 1:
            log.warning(
                f"{file.name}:{lines[0]}: has no empty lines between its sentences, so its "
                f"{len(tokens):,} tokens are split into {len(ends):,} by their punctuation"
            )
            split += (Rows(tokens[a:b], tags[a:b], lines[a:b]) for a, b in pairwise([0, *ends]))
        else:
            split.append(Rows(tokens, tags, lines))
    return split


def _whole_sentences(file: InputFile) -> Iterator[tuple[int, list[str]]]:
    """Yield the lines up to each block's last empty one, with the number of the first."""
    waiting, line = list[str](), 1
    for block in file.blocks():
        waiting += block.lines()
        cut = next((at for at in range(len(waiting), 0, -1) if not waiting[at - 1].strip()), 0)
        cut = len(waiting) if len(waiting) - cut > file.options.max_tokens else cut
        yield line, waiting[:cut]
        waiting, line = waiting[cut:], line + cut
    yield line, waiting


def prepare(documents: list[Document]) -> list[Document]:
    """Mark where each document begins, unless the sentences' ends show that too."""
    has_marks = any(document.original_for("conll") for document in documents)
    has_several = any(len(document.sentence_ends) > 1 for document in documents)
    if not (has_marks or (has_several and len(documents) > 1)):
        return documents
    mark = Original(["conll"], Start(None))
    return [
        document if document.original_for("conll") else replace(document, original=mark)
        for document in documents
    ]


def write(document: Document) -> str:
    """`token TAB tag` in IOB2."""
    tokens, tags = as_cells(document.tokens()), stacked_tags(document, document.entities)
    lines = [f"{token}\t{tag}\n" for token, tag in zip(tokens, tags, strict=True)]
    for end in document.sentence_ends:
        lines[end - 1] += "\n"
    if start := document.original_for("conll"):
        name = "" if start.id is None else f" ({start.id})"
        lines.insert(0, f"-DOCSTART-{name}\t{OUTSIDE}\n\n")
    return "".join(lines)


def conll_lines(*columns: Iterable[Sequence[str]], separator: str = " ") -> Iterator[str]:
    """Yield each sentence as a line for each token, and an empty line."""
    for sentence in zip(*columns, strict=True):
        rows = zip(*map(as_cells, sentence), strict=True)
        yield "\n".join([*map(separator.join, rows), "", ""])


def as_cells(values: Sequence[str]) -> Sequence[str]:
    """A space inside a value becomes a no-break space, so that it splits no column."""
    joined = "".join(values)
    if " " not in joined and (joined.isprintable() or not _SEPARATOR.search(joined)):
        return values
    return [_SEPARATOR.sub("\N{NO-BREAK SPACE}", value) for value in values]
