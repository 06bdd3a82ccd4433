"""Read labelled sentences from CoNLL-style columns or JSON Lines."""

import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from nerclust.corpus.columns import Columns, is_tag, parse_columns
from nerclust.corpus.names import locate
from nerclust.corpus.tags import OUTSIDE, PREFIXED, scheme_of, to_iob2
from nerclust.corpus.tokens import check_length
from nerclust.errors import DataError, UsageError, excerpt
from nerclust.files import StrPath, read_lines

_JSON_TAG_KEYS = "ner_tags", "tags", "labels"
_JSON_START = re.compile(r'(\[\s*)?\{(\s*"\w+"\s*:|.*"tokens")')
_PLAIN_TAG = re.compile(r"O|[BIES]-[A-Z]{3}\S*|[BI]-[a-z]\S*|[LU]-[A-Z]{3}\S*")
_BARE_LABEL = re.compile(r"(?![BIESLU]$|.[-_]|.*[-_][BIESLU]$)[^\W\d]\S*")  # no prefix gone wrong

Tagged = list[tuple[int, str]]  # a sentence's tags, each with its line


@dataclass(frozen=True)
class Sentence:
    """Tokens as the file spells them, and their tags in IOB2."""

    tokens: list[str]
    tags: list[str]


@dataclass(frozen=True)
class LabelledFile:
    """`repaired` are the lines where a tag that should continue an entity starts one."""

    sentences: list[Sentence]
    layout: str
    scheme: str
    repaired: list[int]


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
    return read_labelled_file(path, encoding, token_column, tag_column, tag_names).sentences


def read_labelled_file(
    path: StrPath,
    encoding: str,
    token_column: int | None,
    tag_column: int | None,
    tag_names: Sequence[str],
) -> LabelledFile:
    lines = list(read_lines(locate(path), encoding, os.fspath(path)))
    return parse_labelled(lines, os.fspath(path), token_column, tag_column, tag_names)


def parse_labelled(
    lines: Sequence[str],
    name: str,
    token_column: int | None,
    tag_column: int | None,
    tag_names: Sequence[str],
) -> LabelledFile:
    names = tag_names.split(",") if isinstance(tag_names, str) else tag_names
    if is_json(lines):
        layout, rows = "JSON Lines", _json_sentences(lines, name)
    else:
        layout, rows = _column_sentences(parse_columns(lines, name), token_column, tag_column)
    tokens, written = zip(*rows, strict=True)
    for tagged in written:
        check_length(len(tagged), name, tagged[0][0])
    sentences = list(map(Sentence, tokens, checked_tags(written, name, names)))
    numbers = {str(number): tag for number, tag in enumerate(names)}
    pairs = [
        (line, numbers.get(tag, tag), read)
        for tagged, sentence in zip(written, sentences, strict=True)
        for (line, tag), read in zip(tagged, sentence.tags, strict=True)
    ]
    starts = [(line, tag) for line, tag, read in pairs if read.startswith("B-")]
    scheme = scheme_of({tag for _, tag, _ in pairs}, [tag for _, tag in starts])
    strict = scheme not in ("IOB1", "bare labels")
    repaired = [line for line, tag in starts if strict and tag[0].upper() in "IEL"]
    return LabelledFile(sentences, layout, scheme, repaired)


def tokens_only(
    lines: Sequence[str], name: str, token_column: int | None = None, to_be_tagged: bool = False
) -> list[list[str]]:
    """The sentences of columns or JSON Lines, whose tags may be anything or missing."""
    if is_json(lines):
        records = _json_sentences(lines, name, tags_needed=False)
        sentences, starts = [tokens for tokens, _ in records], [tags[0][0] for _, tags in records]
    else:
        columns = parse_columns(lines, name)
        sentences = columns.tokens(columns.chosen(token_column, columns.token_column))
        starts = [rows[0].line for rows in columns.sentences]
    for tokens, line in zip(sentences, starts, strict=True) if to_be_tagged else ():
        check_length(len(tokens), name, line)
    return sentences


def looks_labelled(lines: Sequence[str]) -> bool:
    """Whether the first lines of a file are a labelled file's, not running text."""
    rows = [line.split() for line in lines if line.strip() and not line.startswith("#")]
    # One column must be mostly plain tags: a sentence may well hold `U-Bahn` or `E-Mail`.
    tags = Counter(
        (len(cells), column)
        for cells in rows
        for column, cell in enumerate(cells[1:])
        if _PLAIN_TAG.fullmatch(cell)
    )
    return is_json(lines) or 2 * max(tags.values(), default=0) > max(len(rows), 2)


def checked_tags(
    sentences: Sequence[Tagged], name: str, names: Sequence[str] = ()
) -> list[list[str]]:
    """Convert a file's tags to IOB2. Bare labels count only where no tag has a prefix."""
    first_line: dict[str, int] = {}
    for line, tag in (pair for sentence in sentences for pair in sentence):
        first_line.setdefault(tag, line)
    numbers = {str(number): tag for number, tag in enumerate(names)}
    any_prefix = any(PREFIXED.fullmatch(numbers.get(tag, tag)) for tag in first_line)
    for tag, line in first_line.items():
        if tag.isdecimal() and tag not in numbers and not any_prefix:
            raise DataError(
                f"{name}:{line}: tag {tag} is a number; give the tags' names in order from 0, "
                "as in --tag-names O,B-PER,I-PER,B-LOC,I-LOC"
            )
        named = numbers.get(tag, tag)
        if not is_tag(named) and (any_prefix or not _BARE_LABEL.fullmatch(named)):
            raise DataError(
                f"{name}:{line}: tag {excerpt(tag)} is neither {OUTSIDE} nor a type with a known "
                "prefix (B-, I-, E-, S-, L-, U-)"
            )
    return [to_iob2([numbers.get(tag, tag) for _, tag in sentence]) for sentence in sentences]


def _column_sentences(
    columns: Columns, token_column: int | None, tag_column: int | None
) -> tuple[str, list[tuple[list[str], Tagged]]]:
    token = columns.chosen(token_column, columns.token_column)
    given = tag_column is not None
    tag = columns.chosen(tag_column, 0) if given else columns.tag_column(token)
    if tag == token:
        raise UsageError(f"column {tag + 1} cannot hold both tokens and tags; give --token-column")
    layout = f"{columns.width} columns, with tokens in column {token + 1} and tags in {tag + 1}"
    return layout, list(zip(columns.tokens(token), columns.cells_with_lines(tag), strict=True))


def is_json(lines: Sequence[str]) -> bool:
    """Also for JSON that is one array, or indented, which then gets an error that says so."""
    start = islice(filter(None, map(str.strip, lines)), 3)
    return bool(_JSON_START.match(" ".join(start)))


def _json_sentences(
    lines: Sequence[str], name: str, tags_needed: bool = True
) -> list[tuple[list[str], Tagged]]:
    sentences = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            tokens = record["tokens"]
            tags = next(record[k] for k in _JSON_TAG_KEYS if k in record) if tags_needed else tokens
            "".join(tokens).encode()
            valid = isinstance(tokens, list) and isinstance(tags, list) and len(tokens) == len(tags)
            valid = valid and all(isinstance(tag, str | int) for tag in tags)
        except (ValueError, KeyError, TypeError, StopIteration, RecursionError):
            valid = False
        if not valid or not all(tokens):
            raise DataError(
                f"{name}:{number}: expected JSON Lines: on each line an object with equally long "
                f'lists "tokens" and "ner_tags", and nothing empty; found {excerpt(line)}'
            )
        if tokens:
            sentences.append((tokens, [(number, str(tag)) for tag in tags]))
    if not sentences:
        raise DataError(f"{name}: the file has no sentences")
    return sentences
