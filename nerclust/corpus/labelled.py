"""Read labelled sentences from CoNLL-style columns or JSON Lines."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from nerclust.corpus.columns import Columns, is_tag, parse_columns
from nerclust.corpus.tags import OUTSIDE, PREFIXED, to_iob2
from nerclust.errors import DataError, UsageError, excerpt
from nerclust.files import StrPath, read_lines

_JSON_TAG_KEYS = "ner_tags", "tags", "labels"

Tagged = list[tuple[int, str]]  # a sentence's tags, each with its line


@dataclass(frozen=True)
class Sentence:
    """Tokens as the file spells them, and their tags in IOB2."""

    tokens: list[str]
    tags: list[str]


@dataclass(frozen=True)
class Layout:
    """What a user can say of a labelled file that leaves doubt. Columns count from 1."""

    token_column: int | None = None
    tag_column: int | None = None
    tag_names: Sequence[str] = ()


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
    layout = Layout(token_column, tag_column, tag_names)
    return parse_labelled(read_lines(path, encoding), os.fspath(path), layout)


def parse_labelled(lines: Iterable[str], name: str, layout: Layout = Layout()) -> list[Sentence]:
    lines = list(lines)
    if is_json(lines):
        tokens, tags = zip(*json_sentences(lines, name), strict=True)
    else:
        tokens, tags = zip(*_column_sentences(parse_columns(lines, name), layout), strict=True)
    return list(map(Sentence, tokens, checked_tags(tags, name, layout.tag_names)))


def looks_labelled(lines: Sequence[str]) -> bool:
    """Whether the first lines of a file are a labelled file's, not running text."""
    rows = [line.split() for line in lines if line.strip() and not line.startswith("#")]
    tagged = sum(any(map(is_tag, cells[1:])) for cells in rows if len(cells) <= 12)
    return is_json(lines) or 2 * tagged > len(rows)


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
        looks_prefixed = any_prefix or tag[1:2] in ("-", "_") or len(tag.split()) != 1
        if looks_prefixed and not is_tag(numbers.get(tag, tag)):
            raise DataError(
                f"{name}:{line}: tag {excerpt(tag)} is neither {OUTSIDE} nor a type with a known "
                "prefix (B-, I-, E-, S-, L-, U-)"
            )
    return [to_iob2([numbers.get(tag, tag) for _, tag in sentence]) for sentence in sentences]


def _column_sentences(columns: Columns, layout: Layout) -> Iterator[tuple[list[str], Tagged]]:
    token = columns.chosen(layout.token_column, columns.token_column)
    tag = columns.chosen(layout.tag_column, 0) if layout.tag_column else columns.tag_column(token)
    if tag == token:
        raise UsageError(f"column {tag + 1} cannot hold both tokens and tags; give --token-column")
    return zip(columns.cells(token), columns.cells_with_lines(tag), strict=True)


def is_json(lines: Sequence[str]) -> bool:
    first = next((line.strip() for line in lines if line.strip()), "")
    return first.startswith("{") and '"tokens"' in first


def json_sentences(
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
        except (ValueError, KeyError, TypeError, StopIteration):
            valid = False
        if not valid or not all(tokens):
            raise DataError(
                f'{name}:{number}: expected an object with equally long lists "tokens" and '
                f'"ner_tags", and no empty token; found {excerpt(line)}'
            )
        if tokens:
            sentences.append((tokens, [(number, str(tag)) for tag in tags]))
    if not sentences:
        raise DataError(f"{name}: the file has no sentences")
    return sentences
