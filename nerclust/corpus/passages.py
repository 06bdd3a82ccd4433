"""Sentences to be tagged, with the place of each token."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from nerclust.corpus.glance import warn_if_untokenized
from nerclust.corpus.labelled import is_json, looks_labelled, tokens_only
from nerclust.corpus.names import locate
from nerclust.corpus.tokenizer import Token, split_sentences, tokenize
from nerclust.corpus.tokens import MAX_TOKENS, check_length
from nerclust.errors import DataError, require_choice
from nerclust.files import StrPath, read_chunks

INPUT_FORMATS = "auto", "columns", "lines", "text"

_LINE = re.compile(r"[^\n]+")
_WORD = re.compile(r"\S+")


@dataclass(frozen=True)
class Passage:
    """One sentence. `words[i]` starts at `text[starts[i]]`, and `text` at `offset` in its source.

    A sentence that came as tokens has no offset, and spaces between them.
    """

    text: str
    offset: int | None
    words: list[str]
    starts: list[int]


def spaced(words: Sequence[str]) -> Passage:
    starts = list(accumulate((len(word) + 1 for word in words[:-1]), initial=0))
    return Passage(" ".join(words), None, list(words), starts)


def running_text(text: str, language: str) -> list[Passage]:
    return [_cut(text, tokens, 0) for tokens in split_sentences(text, language)]


def read_passages(
    path: StrPath,
    input_format: str,
    raw: bool,
    language: str,
    encoding: str,
    token_column: int | None,
) -> list[Passage]:
    """Read a token a line, with or without more columns; a sentence a line; or running text."""
    require_choice("--input-format", input_format, INPUT_FORMATS)
    name = os.fspath(path)
    text = "".join(read_chunks(locate(path), encoding, name))
    lines = [line.rstrip("\r") for line in text.split("\n")]
    if not text.strip():
        raise DataError(f"{name}: the file has no sentences")
    if input_format == "auto":
        columns = token_column or is_json(lines) or (not raw and _looks_like_columns(lines))
        input_format = "columns" if columns else "text" if raw else "lines"
    if input_format == "columns":
        return list(map(spaced, tokens_only(lines, name, token_column, to_be_tagged=True)))
    if input_format == "text":
        passages = running_text(text, language)
    else:
        passages = list(_lines(text, language if raw else None))
    for passage in (each for each in passages if len(each.words) > MAX_TOKENS):
        check_length(len(passage.words), name, text.count("\n", 0, passage.offset) + 1)
    if input_format == "lines" and not raw:
        warn_if_untokenized(name, lines[:1000])
    return passages


def _lines(text: str, language: str | None) -> Iterator[Passage]:
    for line in _LINE.finditer(text):
        words = (Token(word[0], *word.span()) for word in _WORD.finditer(line[0]))
        if tokens := tokenize(line[0], language) if language else list(words):
            yield _cut(line[0], tokens, line.start())


def _cut(text: str, tokens: Sequence[Token], offset: int) -> Passage:
    first, last = tokens[0].start, tokens[-1].end
    starts = [token.start - first for token in tokens]
    return Passage(text[first:last], offset + first, [token.text for token in tokens], starts)


def _looks_like_columns(lines: Sequence[str]) -> bool:
    rows = [line.strip() for line in lines[:1000] if line.strip() and not line.startswith("#")]
    single = len(rows) > 1 and all(len(row.split()) == 1 for row in rows)
    tabbed = 2 * sum("\t" in row and " " not in row for row in rows) > len(rows)
    gaps = sum(not line.strip() for line in lines[:1000])
    even = len(rows) > 20 and 1 < gaps < len(rows) / 2 and len({len(r.split()) for r in rows}) == 1
    return single or tabbed or even or looks_labelled(lines[:1000])
