"""Decode posteriors into links, and symmetrise two directions (Koehn et al. 2003)."""

from typing import NamedTuple

import numpy as np

from nerclust.alignment.batches import MAX_LENGTH, Batch, Pair, pair_at
from nerclust.alignment.links import Links
from nerclust.alignment.models import METHODS
from nerclust.compiled.arrays import Bytes, Ids, Ints, Singles
from nerclust.compiled.jit import helper, kernel

_INTERSECT, _UNION, _GROW, _FINAL, _FINAL_AND, _ONLY_FORWARD, _ONLY_REVERSE, _POSTERIOR = range(8)

_FORWARD, _REVERSE, _CHOSEN = 1, 2, 4  # the flags of a cell


class _Grid(NamedTuple):
    """Working space for one sentence pair."""

    flags: Bytes
    row_linked: Bytes
    column_linked: Bytes


def decode(batch: Batch, method: str) -> Links:
    """Decode a batch's posteriors into links. No method gives more links than there are tokens."""
    links = _room(len(batch.cell_starts) - 1, len(batch.left.tokens) + len(batch.right.tokens))
    best = np.empty(MAX_LENGTH, np.float32), np.empty(MAX_LENGTH, np.int32)
    _decode(batch, METHODS.index(method), _grid(MAX_LENGTH, MAX_LENGTH), *best, links)
    return _trimmed(links)


def symmetrize_links(forward: Links, reverse: Links, method: str) -> Links:
    """Symmetrise two directions. Both must be `left-right`, with positions below `MAX_LENGTH`."""
    links = _room(forward.lines, len(forward.left) + len(reverse.left))
    _symmetrize(forward, reverse, METHODS.index(method), _grid(MAX_LENGTH, MAX_LENGTH), links)
    return _trimmed(links)


def _grid(rows: int, columns: int) -> _Grid:
    return _Grid(
        np.empty(rows * columns, np.uint8), np.empty(rows, np.uint8), np.empty(columns, np.uint8)
    )


def _room(lines: int, links: int) -> Links:
    starts: Ints = np.zeros(lines + 1, np.int64)
    return Links(starts, np.empty(links, np.int32), np.empty(links, np.int32))


def _trimmed(links: Links) -> Links:
    return Links(links.starts, links.left[: links.starts[-1]], links.right[: links.starts[-1]])


@helper
def _clear(flags: Bytes, count: int) -> None:
    for index in range(count):
        flags[index] = 0


@helper
def _touches_link(flags: Bytes, rows: int, columns: int, i: int, j: int) -> bool:
    for row in range(max(i - 1, 0), min(i + 2, rows)):
        for column in range(max(j - 1, 0), min(j + 2, columns)):
            if flags[row * columns + column] & _CHOSEN:
                return True
    return False


@helper
def _choose(grid: _Grid, rows: int, columns: int, method: int) -> None:
    """Flag the cells that `method` takes from the two directions."""
    flags = grid.flags
    needed = _FORWARD if method == _ONLY_FORWARD else _REVERSE if method == _ONLY_REVERSE else 3
    for cell in range(rows * columns):
        taken = flags[cell] != 0 if method == _UNION else flags[cell] & needed == needed
        flags[cell] |= _CHOSEN * taken
    if not _GROW <= method <= _FINAL_AND:
        return
    _clear(grid.row_linked, rows)
    _clear(grid.column_linked, columns)
    for cell in range(rows * columns):
        if flags[cell] & _CHOSEN:
            grid.row_linked[cell // columns] = grid.column_linked[cell % columns] = 1
    # Grow from either direction until nothing changes; then the final step, a direction at a time.
    for source in (_FORWARD | _REVERSE, _FORWARD, _REVERSE):
        growing = source == _FORWARD | _REVERSE
        again = growing or method != _GROW
        while again:
            again = False
            for cell in range(rows * columns):
                if not flags[cell] & source:
                    continue
                i, j = cell // columns, cell % columns
                linked = grid.row_linked[i] + grid.column_linked[j]
                if linked == 2 or (linked and not growing and method == _FINAL_AND):
                    continue
                if not growing or _touches_link(flags, rows, columns, i, j):
                    flags[cell] |= _CHOSEN
                    grid.row_linked[i] = grid.column_linked[j] = 1
                    again = growing


@helper
def _emit(flags: Bytes, rows: int, columns: int, links: Links, line: int) -> None:
    size = links.starts[line]
    for i in range(rows):
        row = flags[i * columns :]
        for j in range(columns):
            if row[j] & _CHOSEN and size < len(links.left):
                links.left[size], links.right[size] = i, j
                size += 1
    links.starts[line + 1] = size


@helper
def _flag_likeliest(pair: Pair, flags: Bytes, best: Singles, best_row: Ids) -> None:
    """In each direction, link each token to its likeliest source, unless that is NULL."""
    _clear(flags, len(pair.forward))
    for j in range(pair.columns):
        best[j], best_row[j] = pair.right_null[j], -1
    for i in range(pair.rows):
        forward, backward = pair.forward[i * pair.columns :], pair.backward[i * pair.columns :]
        highest, column = pair.left_null[i], -1
        for j in range(pair.columns):
            if backward[j] > highest:
                highest, column = backward[j], j
            if forward[j] > best[j]:
                best[j], best_row[j] = forward[j], i
        if column >= 0:
            flags[i * pair.columns + column] = _REVERSE
    for j in range(pair.columns):
        if best_row[j] >= 0:
            flags[best_row[j] * pair.columns + j] |= _FORWARD


@kernel
def _decode(
    batch: Batch, method: int, grid: _Grid, best: Singles, best_row: Ids, links: Links
) -> None:
    for line in range(len(links.starts) - 1):
        pair = pair_at(batch, line)
        if method == _POSTERIOR:
            for cell in range(len(pair.forward)):
                grid.flags[cell] = _CHOSEN * (pair.forward[cell] + pair.backward[cell] > 1)
        elif len(pair.forward):
            _flag_likeliest(pair, grid.flags, best, best_row)
            _choose(grid, pair.rows, pair.columns, method)
        _emit(grid.flags, pair.rows if len(pair.forward) else 0, pair.columns, links, line)


@kernel
def _symmetrize(forward: Links, reverse: Links, method: int, grid: _Grid, links: Links) -> None:
    for line in range(len(links.starts) - 1):
        rows, columns = 0, 0
        for given in forward, reverse:
            for link in range(given.starts[line], given.starts[line + 1]):
                rows, columns = max(rows, given.left[link] + 1), max(columns, given.right[link] + 1)
        _clear(grid.flags, rows * columns)
        for given, flag in (forward, _FORWARD), (reverse, _REVERSE):
            for link in range(given.starts[line], given.starts[line + 1]):
                grid.flags[given.left[link] * columns + given.right[link]] |= flag
        _choose(grid, rows, columns, method)
        _emit(grid.flags, rows, columns, links, line)
