"""Cut a CoNLL-style file into sentences of rows, and find which column holds what."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from nerclust.data.formats.labels import RawSentence
from nerclust.data.quoting import is_quoted, refuse_csv, unquoted
from nerclust.data.tags import OUTSIDE, PREFIXED, is_tag
from nerclust.errors import DataError, UsageError, excerpt

_DOCUMENT_MARKER = re.compile(r'[\s"]*(\d+\s+)?-*DOC[_-]?START-*"?(\s|$)', re.IGNORECASE)
_NOTE = re.compile(r"#+\s*[\w. -]+ ?= ?\S|#+ (newdoc|newpar)\b")  # as in CoNLL-U
_HEADER_TOKENS = {"token", "tokens", "word", "words", "form", "text"}
_HEADER_TAGS = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags", "gold", "entity"}
_CHUNK_TYPES = {"NP", "VP", "PP", "NC", "VC", "PC", "ADJP", "ADVP", "SBAR", "PRT"}


class Row(NamedTuple):
    line: int
    cells: list[str]
    written: list[str]  # the cells as they stand in the line


class Dialect(NamedTuple):
    split: Callable[[str], list[str]]
    quoted: bool


@dataclass(frozen=True)
class Columns:
    """Sentences of rows that all have `width` cells."""

    name: str
    sentences: list[list[Row]]
    width: int
    numbered: bool  # the first column counts the tokens of each sentence
    dialect: Dialect

    @property
    def token_column(self) -> int:
        return int(self.numbered)

    def chosen(self, column: int | None, default: int) -> int:
        """The index of a column that the user counts from 1."""
        if column is not None and not 1 <= column <= self.width:
            raise UsageError(f"{self.name} has columns 1 to {self.width}, not {column}")
        return default if column is None else column - 1

    def raw_sentences(self, token_column: int, tag_column: int) -> list[RawSentence]:
        sentences = []
        for rows in self.sentences:
            lines, cells, _ = zip(*rows, strict=True)
            tokens = [row[token_column] for row in cells]
            if not all(tokens):
                line = lines[tokens.index("")]
                raise DataError(
                    f"{self.name}:{line}: the token in column {token_column + 1} is empty"
                )
            sentences.append(RawSentence(tokens, [row[tag_column] for row in cells], lines))
        return sentences

    def values(self, column: int) -> Counter[str]:
        return Counter([row.cells[column] for rows in self.sentences for row in rows])

    def has_tags(self, token_column: int) -> bool:
        values = (self.values(column) for column in range(self.width) if column != token_column)
        return any(OUTSIDE in each or _holds_entity_tags(each) for each in values)

    def tag_column(self, token_column: int, given: int | None) -> int:
        """The column that the user gave, counting from 1, or else the one that holds the tags."""
        column = self._guess_tag_column(token_column) if given is None else self.chosen(given, 0)
        if column == token_column:
            raise UsageError(
                f"column {given} cannot hold both tokens and tags; give --token-column"
            )
        return column

    def _guess_tag_column(self, token_column: int) -> int:
        others = (c for c in range(self.numbered, self.width) if c != token_column)
        values = {column: self.values(column) for column in others}
        tagged = [column for column in values if _holds_entity_tags(values[column])]
        if len(tagged) > 1 and self.numbered:
            return tagged[0]  # GermEval: the outer layer, then the nested one.
        if with_prefixes := [c for c in tagged if any(map(PREFIXED.fullmatch, values[c]))]:
            tagged = with_prefixes
        if len(tagged) > 1:
            raise DataError(
                f"{self.name}: columns {' and '.join(str(column + 1) for column in tagged)} "
                "could each hold the tags; choose one with --tag-column"
            )
        if tagged:
            return tagged[0]
        if _holds_entity_tags(self.values(token_column)):
            raise DataError(
                f"{self.name}: column {token_column + 1} holds tags, not tokens; "
                "choose the tokens' with --token-column"
            )
        if bare := [column for column in values if OUTSIDE in values[column]]:
            return max(bare, key=lambda column: values[column][OUTSIDE])
        if len(numbers := [c for c in values if all(map(str.isdecimal, values[c]))]) == 1:
            return numbers[0]
        first = self.sentences[0][0]
        raise DataError(
            f"{self.name}:{first.line}: no column holds tags such as B-PER and O, in "
            f"{excerpt(' '.join(first.cells))}. Expected a token and its tag on each line; "
            "for another order, give --token-column and --tag-column"
        )


def split_cells(line: str, tabbed: bool) -> list[str]:
    """Only tabs and plain spaces separate cells, and a `tabbed` line's cells may hold spaces."""
    if " " not in line and all(cells := line.split("\t")):
        return cells
    line = line.strip(" \t")
    pieces = line.split("\t") if tabbed and "\t" in line else line.replace("\t", " ").split(" ")
    return [cell for piece in pieces if (cell := piece.strip(" "))]


def is_row(line: str) -> bool:
    """Whether a line is surely a token's. One that starts with `#` may be a comment."""
    return line.lstrip()[:1] not in ("", "#") and not _DOCUMENT_MARKER.match(line)


def parse_columns(
    lines: Iterable[str], name: str, first_line: int = 1, earlier: Columns | None = None
) -> Columns:
    """If `lines` go on from an `earlier` part of the file, they must have its layout."""
    sentences, dialect = _split(list(lines), first_line, earlier.dialect if earlier else None)
    if earlier:
        width, numbered, hint = earlier.width, earlier.numbered, ""
    else:
        plain = [row for rows in sentences for row in rows if row.cells[0][:1] != "#"]
        if not plain:
            raise DataError(f"{name}: the file has no sentences")
        width, fitting = Counter([len(row.cells) for row in plain]).most_common(1)[0]
        if width == 1:
            refuse_csv((" ".join(row.written) for row in plain), name)
        hint = "; is this a sentence on each line, and not a token?" * (2 * fitting < len(plain))
        numbered = width > 1 and _is_numbered(sentences)
    sentences = [kept for rows in sentences if (kept := _uncommented(rows, width, numbered))]
    for row in (row for rows in sentences for row in rows):
        if len(row.cells) != width:
            raise DataError(
                f"{name}:{row.line}: expected {width} columns like the other lines, found "
                f"{len(row.cells)} in {excerpt(' '.join(row.cells))}{hint}"
            )
    return Columns(name, sentences, width, numbered, dialect)


def _split(
    lines: Sequence[str], first_line: int, known: Dialect | None
) -> tuple[list[list[Row]], Dialect]:
    breaks = [not line.strip() or _DOCUMENT_MARKER.match(line) for line in lines]
    filled = [line for line, gap in zip(lines, breaks, strict=True) if not gap and line[0] != "#"]
    split, quoted = dialect = known or Dialect(_splitter(filled), is_quoted(filled))
    sentences: list[list[Row]] = [[]]
    for number, (line, gap) in enumerate(zip(lines, breaks, strict=True), first_line):
        if gap:
            sentences.append([])
            continue
        cells = split(line)
        sentences[-1].append(Row(number, list(map(unquoted, cells)) if quoted else cells, cells))
    first = next(filter(None, sentences), [])
    names = {cell.lower() for cell in first[0].cells} if first and not known else set()
    if names & _HEADER_TOKENS and names & _HEADER_TAGS and not any(map(is_tag, first[0].cells)):
        del first[0]
    return [rows for rows in sentences if rows], dialect


def _splitter(lines: Sequence[str]) -> Callable[[str], list[str]]:
    """Runs of tabs are padding, unless only empty cells make all lines equally wide."""
    tabbed = 2 * sum("\t" in line.strip(" \t") for line in lines) > len(lines)
    loosely = partial(split_cells, tabbed=tabbed)
    if tabbed and len({line.rstrip(" \t").count("\t") for line in lines}) == 1:
        widths = (len(loosely(line)) for line in lines)
        if len(set(widths)) > 1:
            return lambda line: [cell.strip(" ") or cell for cell in line.rstrip(" \t").split("\t")]
    return loosely


def _is_numbered(sentences: list[list[Row]]) -> bool:
    firsts = [row.cells[0] for rows in sentences for row in rows if row.cells[0][:1] != "#"]
    second_is_word = any(
        len(rows[-1].cells) > 1 and not is_tag(rows[-1].cells[1]) for rows in sentences
    )
    return second_is_word and sum(map(str.isdecimal, firsts)) > 0.9 * len(firsts)


def _uncommented(rows: list[Row], width: int, numbered: bool) -> list[Row]:
    """`#` and `#Wien` are tokens. A comment precedes its sentence and does not fit as a row."""
    if numbered:
        return [row for row in rows if not row.cells[0].startswith("#")]
    for position, row in enumerate(rows):
        line = " ".join(row.cells)
        fits = len(row.cells) == width
        if fits and any(map(is_tag, row.cells[1:])):
            return rows[position:]
        if not (_NOTE.match(line) or (line.startswith("# ") and not fits)):
            return rows[position:]
    return []


def holds_chunks(values: Counter[str]) -> bool:
    prefixed = {value: count for value, count in values.items() if PREFIXED.fullmatch(value)}
    chunks = sum(count for value, count in prefixed.items() if value[2:] in _CHUNK_TYPES)
    return 2 * chunks > sum(prefixed.values())


def _holds_entity_tags(values: Counter[str]) -> bool:
    """Mostly tags, so that a few bad ones get their own error."""
    tags = sum(count for value, count in values.items() if is_tag(value))
    return 2 * tags > values.total() and not holds_chunks(values)
