"""Find where a file of columns marks new sentences and documents."""

import re
from collections.abc import Hashable, Sequence
from itertools import accumulate, chain, groupby, pairwise
from operator import itemgetter

from nerclust.documents.tags import is_tag
from nerclust.formats.columns.rows import DOCUMENT_MARKER, Row

_NAMED_MARKER = re.compile(r"-DOCSTART- \((.+)\)")  # as in AIDA
# As in CoNLL-U, OntoNotes and HIPE.
_DOCUMENT_NOTE = re.compile(
    r"#+ ?newdoc\b(?: id ?= ?(.+))?|#begin document(?: \((.+)\))?|#+ ?[\w:]*doc\w*_id ?= ?(.+)"
)
_DOCUMENT_HEADING = re.compile(r"(doc|document|file)([-_ ]?(id|name))?", re.IGNORECASE)


def split_by_marks(sentences: list[list[Row]], width: int, token_column: int) -> list[list[Row]]:
    """Columns after the tokens count only in a file that has no other sentence ends."""
    if not sentences or (width < 3 and not token_column):
        return sentences
    rows, starts = list(chain(*sentences)), {sentence[0].line for sentence in sentences}
    starts |= {after.line for before, after in pairwise(rows) if _is_flagged_end(before, after)}
    marked = set[int]()
    for column in range(width if len(starts) == 1 else token_column):
        if column != token_column:
            marked = marked | _marked_starts(rows, starts, column, column < token_column)
            starts = marked if len(marked) >= len(starts) else starts
    split: list[list[Row]] = []
    for row in rows:
        if row.line in starts:
            split.append([])
        split[-1].append(row)
    return split


def _is_flagged_end(before: Row, after: Row) -> bool:
    """HIPE's flags were set by a program, which also takes the dot in `St. Gallen` for an end."""
    if "endofsentence" not in before.cells[-1].lower():
        return False
    cells = zip(before.cells, after.cells, strict=True)
    return not any(b[:2] in ("I-", "E-", "L-") and is_tag(a) and a[1:] == b[1:] for a, b in cells)


def _marked_starts(
    rows: Sequence[Row], starts: set[int], column: int, before_token: bool
) -> set[int]:
    """The lines where a column has a new sentence ID or, before the tokens, counts anew.

    IDs may begin again at each of the `starts` that are known, as they do in each document.
    """
    values = [(line, cells[column]) for line, cells, _ in rows if cells[column]]
    if any(map(is_tag, {value for _, value in values})):
        return set()
    in_file, most = _runs(values), len(rows) / (2 if before_token else 5)
    if len(in_file) <= most:
        parts = zip(rows, accumulate(row.line in starts for row in rows), strict=True)
        in_parts = _runs(
            [(r.line, (part, r.cells[column])) for r, part in parts if r.cells[column]]
        )
        for runs, known in (in_file, {rows[0].line}), (in_parts, starts):
            if len(runs) == len({*runs.values()}) <= most:
                return known | runs.keys()
    is_count = before_token and len(in_file) > 0.9 * len(rows)
    if is_count and all(value.isdecimal() for _, value in values):
        return {rows[0].line, *(line for line, value in values if value == values[0][1])}
    return set()


def _runs(values: Sequence[tuple[int, Hashable]]) -> dict[int, Hashable]:
    """The line where each run of equal values begins, and its value."""
    return dict(next(run) for _, run in groupby(values, key=itemgetter(1)))


def document_lines(lines: Sequence[str], first_line: int) -> dict[int, str | None]:
    """The lines that announce a document, each with the ID that it gives."""
    found: dict[int, str | None] = {}
    for number, line in enumerate(lines, first_line):
        if "doc" not in line.lower():
            continue
        if DOCUMENT_MARKER.match(line):
            named = _NAMED_MARKER.match(line)
            found[number] = named[1] if named else None
        elif note := _DOCUMENT_NOTE.match(line):
            found[number] = next((name.strip() for name in note.groups() if name), None)
    return found


def document_column(
    sentences: Sequence[Sequence[Row]], header: Sequence[str], token_column: int
) -> int | None:
    """The column that the header calls so, or one before the tokens whose IDs group sentences."""
    for column, name in enumerate(header[: len(sentences[0][0].cells)] if sentences else ()):
        if _DOCUMENT_HEADING.fullmatch(name):
            return column
    for column in range(token_column if sentences else 0):
        if all(rows[0].cells[column] == rows[-1].cells[column] for rows in sentences):
            ids = [name for name, _ in groupby(rows[0].cells[column] for rows in sentences)]
            # One value throughout may as well be a language or a placeholder.
            is_id = len(ids) > 1 or any(map(str.isdigit, ids[0]))
            if is_id and len(ids) == len({*ids}) < len(sentences):
                return column
    return None
