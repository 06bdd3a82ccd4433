"""Sentences to be tagged."""

import os
from collections.abc import Sequence
from unicodedata import normalize

from nerclust.corpus.glance import warn_if_untokenized
from nerclust.corpus.labelled import is_json, looks_labelled, tokens_only
from nerclust.corpus.names import locate
from nerclust.corpus.tokenizer import tokenize_lines
from nerclust.errors import DataError, UsageError, excerpt, require_choice
from nerclust.files import StrPath, read_lines

INPUT_FORMATS = "auto", "columns", "lines"


def normalized(tokens: Sequence[str]) -> list[str]:
    if isinstance(tokens, str):
        raise UsageError(f"a sentence is a list of tokens, not a string such as {excerpt(tokens)}")
    return [normalize("NFC", token) for token in tokens]


def read_tokens(
    path: StrPath,
    *,
    input_format: str = "auto",
    encoding: str = "utf-8",
    token_column: int | None = None,
    tokenize_as: str | None = None,
) -> list[list[str]]:
    """Read a token a line, with or without more columns, or else a sentence a line."""
    require_choice("--input-format", input_format, INPUT_FORMATS)
    name, lines = os.fspath(path), list(read_lines(locate(path), encoding, os.fspath(path)))
    if not any(map(str.strip, lines)):
        raise DataError(f"{name}: the file has no sentences")
    if input_format == "auto":
        columns = token_column or (not tokenize_as and _looks_like_columns(lines))
        input_format = "columns" if columns or is_json(lines) else "lines"
    if input_format == "columns":
        return tokens_only(lines, name, token_column)
    if tokenize_as:
        lines = list(tokenize_lines(lines, tokenize_as, 1))
    warn_if_untokenized(name, lines[:1000])
    return [tokens for line in lines if (tokens := line.split())]


def _looks_like_columns(lines: Sequence[str]) -> bool:
    rows = [line.strip() for line in lines[:1000] if line.strip() and not line.startswith("#")]
    single = len(rows) > 1 and all(len(row.split()) == 1 for row in rows)
    tabbed = 2 * sum("\t" in row and " " not in row for row in rows) > len(rows)
    return single or tabbed or looks_labelled(lines[:1000])
