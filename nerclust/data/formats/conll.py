"""CoNLL-style columns: a token on each line, and an empty line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from nerclust.data.document import Document
from nerclust.data.formats.columns import is_row, parse_columns
from nerclust.data.formats.format import InputFile
from nerclust.data.formats.labels import to_documents

_PLAIN_TAG = re.compile(r"O|[BIES]-[A-Z]{3}\S*|[BI]-[a-z]\S*|[LU]-[A-Z]{3}\S*")
_SEPARATOR = re.compile(r"[ \t\r\n]")


def matches(file: InputFile) -> bool:
    if file.options.labelled or file.options.token_column:
        return True
    if file.options.tokenizer:
        return False
    if file.options.whole:
        return has_tag_column(file.head)
    rows = [line.strip() for line in file.head if line.strip() and not line.startswith("#")]
    one_column = len(rows) > 1 and all(len(row.split()) == 1 for row in rows)
    tabbed = 2 * sum("\t" in row and " " not in row for row in rows) > len(rows)
    gaps = sum(not line.strip() for line in file.head)
    even = len(rows) > 20 and 1 < gaps < len(rows) / 2 and len({len(r.split()) for r in rows}) == 1
    return one_column or tabbed or even or has_tag_column(file.head)


def has_tag_column(lines: Sequence[str]) -> bool:
    """Whether one column is mostly tags. Running text may well hold `U-Bahn` or `E-Mail`."""
    rows = [line.split() for line in lines if line.strip() and not line.startswith("#")]
    tags = Counter(
        (len(cells), column)
        for cells in rows
        for column, cell in enumerate(cells[1:])
        if _PLAIN_TAG.fullmatch(cell)
    )
    return 2 * max(tags.values(), default=0) > max(len(rows), 2)


def read(file: InputFile) -> Iterator[list[Document]]:
    if not file.options.labelled:
        yield from _read_tokens(file)
        return
    columns = parse_columns(file.lines(), file.name)
    token = columns.chosen(file.options.token_column, columns.token_column)
    tag = columns.tag_column(token, file.options.tag_column)
    file.layout = (
        f"{columns.width} columns, with tokens in column {token + 1} and tags in {tag + 1}"
    )
    yield to_documents(columns.raw_sentences(token, tag), file)


def _read_tokens(file: InputFile) -> Iterator[list[Document]]:
    """Read sentences as they arrive. The first of them settle the layout."""
    columns = None
    for line, lines in _whole_sentences(file):
        if columns or any(map(is_row, lines)):
            columns = parse_columns(lines, file.name, line, columns)
            token = columns.chosen(file.options.token_column, columns.token_column)
            yield to_documents(columns.raw_sentences(token, token), file)


def _whole_sentences(file: InputFile) -> Iterator[tuple[int, list[str]]]:
    """Yield the lines up to each block's last empty one, with the number of the first."""
    waiting, line = list[str](), 1
    for block in file.blocks():
        waiting += block.lines()
        cut = next((at for at in range(len(waiting), 0, -1) if not waiting[at - 1].strip()), 0)
        yield line, waiting[:cut]
        waiting, line = waiting[cut:], line + cut
    yield line, waiting


def write(document: Document) -> str:
    """`token TAB tag` in IOB2."""
    lines = [
        f"{token}\t{tag}\n"
        for token, tag in zip(as_cells(document.tokens), document.tags(), strict=True)
    ]
    for end in document.sentence_ends:
        lines[end - 1] += "\n"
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
