"""Find which column of a CoNLL-style file holds what."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, count, islice, pairwise, repeat
from operator import contains, itemgetter

from nerclust.documents.tags import OUTSIDE, PREFIXED, is_tag, respelled
from nerclust.errors import DataError, UsageError, excerpt, log
from nerclust.formats.columns.labels import BLANKS, PREFIXES, Rows
from nerclust.formats.columns.marks import document_column, document_lines, split_by_marks
from nerclust.formats.columns.quoting import refuse_csv
from nerclust.formats.columns.rows import (
    TAG_HEADING,
    TOKEN_HEADING,
    Dialect,
    Row,
    find_dialect,
    is_comment,
    split_rows,
    take_header,
)
from nerclust.formats.columns.uneven import even_out, is_uneven

_CHUNK_TYPES = {"NP", "VP", "PP", "NC", "VC", "PC", "ADJP", "ADVP", "SBAR", "PRT"}
_NUMBER = re.compile(r"\d+([-.:]\d+)?")
_CONLLU_WIDTH, _HEAD = 10, 6
_SAMPLE = 5000  # rows
_EMPTY = "", *BLANKS
_CELLS = itemgetter(1)  # of a row


@dataclass(frozen=True)
class Columns:
    """Sentences of rows that all have `width` cells."""

    name: str
    sentences: list[list[Row]]
    width: int
    numbered: bool  # the first column counts the tokens of each sentence
    dialect: Dialect
    header: Sequence[str]
    token_column: int
    document_column: int | None
    document_lines: Mapping[int, str | None]  # those that announce a document, with its ID
    glued_lines: Collection[int]  # those with `SpaceAfter=No`

    def chosen(self, column: int | None, default: int) -> int:
        """The index of a column that the user counts from 1."""
        if column is not None and not 1 <= column <= self.width:
            raise UsageError(f"{self.name} has columns 1 to {self.width}, not {column}")
        return default if column is None else column - 1

    def rows(self, token_column: int, tag_column: int) -> list[Rows]:
        """A row without a token is left out, with a warning."""
        sentences, empty = [], list[int]()
        token_of, tag_of = itemgetter(token_column), itemgetter(tag_column)
        for rows in self.sentences:
            lines, cells, _ = zip(*rows, strict=True)
            own = Rows(list(map(token_of, cells)), list(map(tag_of, cells)), lines)
            if not all(tokens := own.tokens):
                empty += (line for line, token in zip(lines, tokens, strict=True) if not token)
                own = Rows._make(list(compress(column, tokens)) for column in own)
            if own.tokens:
                sentences.append(own)
        if empty:
            log.warning(
                f"{self.name}:{empty[0]}: the token in column {token_column + 1} is empty; "
                f"such rows are left out ({len(empty):,})"
            )
        return sentences

    def join_types(self, tag_column: int) -> None:
        """Make `B-PER` of a `B` whose type stands in another column, as spaCy's tokens have it."""
        rows, bare = self._cells, {*PREFIXES, OUTSIDE}
        if not all(cells[tag_column] in bare for cells in rows):
            return
        for column in (column for column in range(self.width) if column != tag_column):
            untyped = (cells[column] in (OUTSIDE, *_EMPTY) for cells in rows)
            if list(untyped) == [cells[tag_column] == OUTSIDE for cells in rows]:
                for cells in (cells for cells in rows if cells[tag_column] != OUTSIDE):
                    cells[tag_column] += f"-{cells[column]}"
                return

    def values(self, column: int) -> Counter[str]:
        return Counter(map(itemgetter(column), self._cells))

    @cached_property
    def _cells(self) -> list[list[str]]:
        return list(map(_CELLS, chain(*self.sentences)))

    def count_others(self, used: Collection[int | None]) -> int:
        """How many further columns say something about the tokens."""
        others = (column for column in range(self.numbered, self.width) if column not in used)
        return sum(not self.values(column).keys() <= {OUTSIDE, *_EMPTY} for column in others)

    def has_tags(self, token_column: int) -> bool:
        values = (self.values(column) for column in range(self.width) if column != token_column)
        return any(OUTSIDE in counts or _holds_entity_tags(counts) for counts in values)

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
        named = [
            c for c, name in enumerate(self.header) if TAG_HEADING.fullmatch(name) and c in values
        ]
        if named := [column for column in named if column in tagged or not tagged]:
            tagged = named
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
        return self._column_of_other_tags(values, token_column)

    def _column_of_other_tags(self, values: Mapping[int, Counter[str]], token_column: int) -> int:
        """A column with a blank such as `_` for `O`, with bare labels, or with numbered tags."""
        first = self.sentences[0][0]
        for column, counts in values.items():
            if _holds_entity_tags(Counter({v: n for v, n in counts.items() if v not in _EMPTY})):
                return column
        has_heads = all(value.isdecimal() or value == "_" for value in values.get(_HEAD, ()))
        if _has_conllu_shape(self.numbered, self.width) and has_heads:
            raise DataError(
                f"{self.name}:{first.line}: this CoNLL-U has no entity tags such as NE=B-PER in "
                "its last column, MISC; if they stand in another, give --tag-column"
            )
        if bare := [column for column in values if {OUTSIDE, "o"} & {*values[column]}]:
            return max(bare, key=lambda column: values[column][OUTSIDE] + values[column]["o"])
        numbers = [column for column in values if all(map(str.isdecimal, values[column]))]
        if len(numbers := [c for c in numbers if c > token_column] or numbers) == 1:
            return numbers[0]
        raise DataError(
            f"{self.name}:{first.line}: no column holds tags such as B-PER and O, in "
            f"{excerpt(' '.join(first.cells))}. Expected a token and its tag on each line; "
            "for another order, give --token-column and --tag-column"
        )


def parse_columns(
    lines: Iterable[str],
    name: str,
    first_line: int = 1,
    earlier: Columns | None = None,
    uneven: bool = False,
) -> Columns:
    """If `lines` go on from an `earlier` part of the file, they must have its layout.

    With `uneven`, rows may differ in what stands between the token and a final tag.
    """
    lines = list(lines)
    dialect = earlier.dialect if earlier else find_dialect(lines)
    sentences = split_rows(lines, first_line, dialect)
    header = earlier.header if earlier else take_header(sentences)
    plain = list(chain(*sentences))
    firsts = {*map(itemgetter(0), map(_CELLS, plain))}
    if has_hashes := any(first[:1] == "#" for first in firsts):
        plain = [row for row in plain if row.cells[0][:1] != "#"]
    if not (plain or earlier):
        raise DataError(f"{name}: the file has no sentences")
    widths = Counter(map(len, map(_CELLS, plain)))
    width = earlier.width if earlier else widths.most_common(1)[0][0]
    if width == 1 and not earlier:
        refuse_csv((" ".join(row.written) for row in plain), name)
    numbered = earlier.numbered if earlier else width > 1 and _is_numbered(plain[:_SAMPLE])
    if has_hashes or numbered:
        sentences = [kept for rows in sentences if (kept := _token_rows(rows, width, numbered))]
    if uneven and width > 2 + numbered and widths.keys() != {width}:
        rows = list(chain(*sentences))
        if is_uneven(rows, [lines[row.line - first_line] for row in rows], numbered):
            even_out(rows, width)
    for row in [row for rows in sentences for row in rows if len(row.cells) != width]:
        if "\t" not in lines[row.line - first_line] and _join_type(row.cells, width):
            continue
        hint = ""
        if 2 * widths[width] < len(plain):
            hint = "; is this a sentence on each line, and not a token?"
        elif len(row.cells) == width + 1 and PREFIXED.fullmatch(row.cells[-1]):
            hint = f"; if only entities have a tag, give the other tokens {OUTSIDE}"
        raise DataError(
            f"{name}:{row.line}: expected {width} columns like the other lines, found "
            f"{len(row.cells)} in {excerpt(' '.join(row.cells))}{hint}"
        )
    if _has_conllu_shape(numbered, width):
        _take_tags_from_misc(sentences)
    token = earlier.token_column if earlier else _token_column(sentences, header, numbered)
    _respell_tags(sentences, width, token)
    sentences = split_by_marks(sentences, width, token)
    ids = earlier.document_column if earlier else document_column(sentences, header, token)
    announced = document_lines(lines, first_line)
    glued = {*compress(count(first_line), map(contains, lines, repeat("SpaceAfter=No")))}
    return Columns(name, sentences, width, numbered, dialect, header, token, ids, announced, glued)


def _respell_tags(sentences: Sequence[Sequence[Row]], width: int, token_column: int) -> None:
    """Write `B-PER` in each column that has tags such as `B_PER` or `PER-B`."""
    for column in (column for column in range(width) if column != token_column):
        if respelled({row.cells[column] for row in islice(chain(*sentences), _SAMPLE)}):
            spellings = respelled({row.cells[column] for row in chain(*sentences)})
            for _, cells, _ in chain(*sentences):
                cells[column] = spellings.get(cells[column], cells[column])


def _has_conllu_shape(numbered: bool, width: int) -> bool:
    return numbered and width == _CONLLU_WIDTH


def _join_type(cells: list[str], width: int) -> bool:
    """Mend a row whose type has spaces, such as `B-Work of Art`, if that is why it is too wide."""
    tag, *rest = cells[width - 1 :] or [""]
    words = all(word.isalpha() and not is_tag(word) for word in rest)
    if mendable := bool(rest and words and PREFIXED.fullmatch(tag)):
        cells[width - 1 :] = [" ".join([tag, *rest])]
    return mendable


def _is_numbered(rows: Sequence[Row]) -> bool:
    second_is_word = any(len(row.cells) > 1 and not is_tag(row.cells[1]) for row in rows)
    numbers = sum(bool(_NUMBER.fullmatch(row.cells[0])) for row in rows)
    return second_is_word and numbers > 0.9 * len(rows)


def _token_rows(rows: list[Row], width: int, numbered: bool) -> list[Row]:
    """Leave out comments, and CoNLL-U's multiword tokens (`3-4`) and empty nodes (`3.1`)."""
    if not numbered:
        return [row for row in rows if row.cells[0][:1] != "#" or not is_comment(row, width)]
    rows = [row for row in rows if not row.cells[0].startswith("#")]
    words = [row for row in rows if row.cells[0].isdecimal() or not _NUMBER.fullmatch(row.cells[0])]
    return words or rows


def _take_tags_from_misc(sentences: Sequence[list[Row]]) -> None:
    """CoNLL-U has entities among the pairs of its last column, as in `SpaceAfter=No|NE=B-LOC`."""
    misc = [
        dict(pair.rpartition("=")[::2] for pair in row.cells[-1].split("|"))
        for row in chain(*sentences)
    ]
    tags_of: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for key, value in (pair for pairs in misc for pair in pairs.items()):
        if PREFIXED.fullmatch(value):
            tags_of[key][value] += 1
    if keys := [key for key in tags_of if not holds_chunks(tags_of[key])]:
        key, found = max(keys, key=lambda key: tags_of[key].total()), iter(misc)
        for rows in sentences:
            tags = [next(found).get(key, "_") for _ in rows]
            pairs = zip(rows, tags, strict=True)
            rows[:] = [
                row._replace(cells=[*row.cells[:-1], tag if tag != "_" else OUTSIDE])
                for row, tag in pairs
            ]


def _token_column(sentences: Sequence[Sequence[Row]], header: Sequence[str], numbered: bool) -> int:
    """The one that the header names, or else the first that holds neither numbers nor IDs."""
    named = [at for at, name in enumerate(header) if TOKEN_HEADING.fullmatch(name)]
    rows = [row.cells for row in islice(chain(*sentences), _SAMPLE)]
    if named and rows and named[-1] < len(rows[0]):
        return min(named, key=lambda at: header[at].lower() == "text")
    for column, written in enumerate(zip(*rows, strict=True)):
        spellings = respelled({*written}) if OUTSIDE in written else {}
        values = [spellings.get(value, value) for value in written]
        if _holds_entity_tags(Counter(values)) or 6 * values.count(OUTSIDE) > len(values):
            if column == numbered and any(map(PREFIXED.fullmatch, values)):
                continue  # The tags stand before the tokens.
            break
        repeats = sum(not b or a == b for a, b in pairwise(values))
        numbers = sum(bool(_NUMBER.fullmatch(value)) for value in values)
        # An ID such as `doc7.s1.w3` differs in every row, but has a digit in every row too.
        serial = len(values) > 9 and all(any(map(str.isdigit, value)) for value in values)
        if 2 * repeats < len(values) and numbers <= 0.9 * len(values) and not serial:
            return column
    return int(numbered)


def holds_chunks(values: Counter[str]) -> bool:
    prefixed = {value: count for value, count in values.items() if PREFIXED.fullmatch(value)}
    chunks = sum(count for value, count in prefixed.items() if value[2:] in _CHUNK_TYPES)
    return 2 * chunks > sum(prefixed.values())


def _holds_entity_tags(values: Counter[str]) -> bool:
    """Mostly tags, so that a few bad ones get their own error."""
    tags = sum(count for value, count in values.items() if is_tag(value))
    tags += values["o"] + values["0"] if tags else 0
    return 2 * tags > values.total() and not holds_chunks(values)
