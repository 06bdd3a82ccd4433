"""Sentences to be tagged."""

import os
from collections.abc import Sequence
from unicodedata import normalize

from nerclust.corpus.columns import parse_columns
from nerclust.corpus.labelled import is_json, json_sentences, looks_labelled
from nerclust.corpus.tokenizer import RAW_WARNING, looks_raw, tokenize_lines
from nerclust.errors import DataError, UsageError, excerpt, log, require_choice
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
    name, lines = os.fspath(path), list(read_lines(path, encoding))
    if not any(map(str.strip, lines)):
        raise DataError(f"{name}: the file has no sentences")
    if is_json(lines):
        return [tokens for tokens, _ in json_sentences(lines, name, tags_needed=False)]
    if input_format == "auto":
        columns = token_column or (not tokenize_as and _looks_like_columns(lines))
        input_format = "columns" if columns else "lines"
    if input_format == "columns":
        table = parse_columns(lines, name)
        return table.cells(table.chosen(token_column, table.token_column))
    if tokenize_as:
        lines = list(tokenize_lines(lines, tokenize_as, 1))
    elif looks_raw(lines[:1000]):
        log.warning(f"{name}: {RAW_WARNING}")
    return [tokens for line in lines if (tokens := line.split())]


def _looks_like_columns(lines: Sequence[str]) -> bool:
    rows = [line.strip() for line in lines[:1000] if line.strip() and not line.startswith("#")]
    single = len(rows) > 1 and all(len(row.split()) == 1 for row in rows)
    tabbed = 2 * sum("\t" in row and " " not in row for row in rows) > len(rows)
    return single or tabbed or looks_labelled(lines[:1000])
