"""Find the sentence ends that a file of columns marks by IDs, counts or flags."""

from collections.abc import Hashable, Sequence
from itertools import accumulate, chain, groupby, pairwise

from nerclust.documents.iob import is_tag
from nerclust.formats.columns.rows import Row


def split_by_marks(sentences: list[list[Row]], width: int, token_column: int) -> list[list[Row]]:
    """Columns after the tokens count only in a file that has no other sentence ends."""
    if not sentences or (width < 3 and not token_column):
        return sentences
    rows, starts = list(chain(*sentences)), {each[0].line for each in sentences}
    starts |= {b.line for a, b in pairwise(rows) if "endofsentence" in a.cells[-1].lower()}
    marked = set[int]()
    for column in range(width if len(starts) == 1 else token_column):
        if column != token_column:
            marked = marked | _marked_starts(rows, starts, column, column < token_column)
            starts = marked if len(marked) >= len(starts) else starts
    split: list[list[Row]] = []
    for row in rows:
        split += [[]] if row.line in starts else []
        split[-1].append(row)
    return split


def _marked_starts(
    rows: Sequence[Row], starts: set[int], column: int, before_token: bool
) -> set[int]:
    """The lines where a column has a new sentence ID or, before the tokens, counts anew.

    IDs may begin again at each of the `starts` that are known, as they do in each document.
    """
    parts = accumulate(row.line in starts for row in rows)
    filled = [(row, part) for row, part in zip(rows, parts, strict=True) if row.cells[column]]
    values = [(row.line, row.cells[column]) for row, _ in filled]
    if any(map(is_tag, {value for _, value in values})):
        return set()
    in_parts = [(row.line, (part, row.cells[column])) for row, part in filled]
    most = len(rows) / (2 if before_token else 5)
    for runs, known in (_runs(values), {rows[0].line}), (_runs(in_parts), starts):
        if len(runs) == len({*runs.values()}) <= most:
            return known | runs.keys()
    counts = all(value.isdecimal() for _, value in values) and len(_runs(values)) > 0.9 * len(rows)
    if before_token and counts:
        return {rows[0].line, *(line for line, value in values if value == values[0][1])}
    return set()


def _runs(values: Sequence[tuple[int, Hashable]]) -> dict[int, Hashable]:
    """The line where each run of equal values begins, and its value."""
    return dict(next(run) for _, run in groupby(values, key=lambda pair: pair[1]))
