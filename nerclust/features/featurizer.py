"""Turn a batch of words into numbered features. Each word type is described only once.

A feature is known by the hash of its name, such as `lower[-1]=der`, which follows from the hashes
of its pieces. So no name is ever spelled out.
"""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Singles
from nerclust.compiled.hashing import hashed
from nerclust.compiled.jit import kernel
from nerclust.documents.batch import Batch, Words
from nerclust.documents.strings import Strings
from nerclust.features.columns import ABSENT
from nerclust.features.forms import Forms, cells_of
from nerclust.features.group import (
    VECTOR_OFFSETS,
    ColumnRef,
    FeatureGroup,
    Template,
    split_templates,
)
from nerclust.features.matrix import Described, FeatureMatrix

WORDS_AT_ONCE = 1 << 11
_BLOCK = 1 << 11  # hashes that are made together, and stay in the cache
_NO_COLUMN = -1

# Gives each hash the number of its feature: `HashIndex.add` in training, and `rows` in tagging.
Numbering = Callable[[Ints], Ids]


class Featurizer:
    """Applies the templates of some feature groups. Threads may share it."""

    def __init__(self, groups: Sequence[FeatureGroup]) -> None:
        self.groups = groups
        of_words, of_windows = split_templates(groups)
        self._offsets = np.array([min(template.offsets) for template in of_words], np.int32)
        self._width = sum(len(group.columns) + len(group.cuts) for group in groups)
        self._word_pieces = _pieces(of_words, range(self._width))
        self._word_pieces[:, 2] = 0  # They are applied to each word type alone.

        # Templates over several tokens read few columns, and only those are kept.
        read = (p.column for t in of_windows for p in t.pieces if isinstance(p, ColumnRef))
        self._window_columns, self._window_count = sorted(set(read)), len(of_windows)
        self._window_pieces = _pieces(of_windows, self._window_columns)
        sides = [cells_of(padding(groups, side))[self._window_columns] for side in (0, 1)]
        self.padding = np.stack(sides, axis=1)  # the `windows` before and after a sentence
        self._reach = int(np.abs(self._window_pieces[:, 2]).max(initial=0))
        self._cuts = tuple(cut for group in groups for cut in group.cuts.values())

        names = [name for group in groups for name in group.components]
        components = Strings.of([f"{name}[{at}]" for at in VECTOR_OFFSETS for name in names])
        self._components = components.hashes().reshape(len(VECTOR_OFFSETS), -1)
        self._dense = [
            (group, Strings.of(group.token_components).hashes())
            for group in groups
            if group.token_components
        ]

    def encode(self, batch: Batch, words: Words, number: Numbering) -> FeatureMatrix:
        """Number the features of a batch. The result has no `keys`, as the numbering has them."""
        return self.in_context(batch, words, self.describe(words.types, number), words.ids, number)

    def describe(self, types: Strings, number: Numbering) -> Described:
        """Apply the templates that read one word."""
        features = np.empty((types.size, len(self._offsets)), np.int32)
        vectors = np.empty((types.size, self._components.shape[1]), np.float32)
        windows = np.empty((len(self._window_columns), types.size + 2, 2), np.int64)
        windows[:, -2:] = self.padding
        for first in range(0, types.size, WORDS_AT_ONCE):
            part = slice(first, min(first + WORDS_AT_ONCE, types.size))
            cells = self._cells(Forms.of(types.take(part)), vectors[part])
            rows = np.arange(cells.shape[1], dtype=np.int32)
            codes = _hashes(self._word_pieces, len(self._offsets), cells, rows, rows)
            features[part], windows[:, part] = number(codes), cells.take(self._window_columns, 0)
        return Described(features, self._offsets, vectors, number(self._components), windows)

    def in_context(
        self, batch: Batch, words: Words, described: Described, rows: Ids, number: Numbering
    ) -> FeatureMatrix:
        """Add the features of each token, whose word has one of the `rows` of `described`."""
        starts, windows = batch.sentence_starts, described.windows
        padded = np.empty(len(rows) + 2 * self._reach * (len(starts) - 1), np.int32)
        positions = np.empty_like(rows)
        _pad(rows, starts, self._reach, windows.shape[1] - 2, padded, positions)
        codes = _hashes(self._window_pieces, self._window_count, windows, padded, positions)
        if hashes := [row for group in self.groups for row in group.token_hashes(batch, words)]:
            codes = np.column_stack([codes, *hashes])
        extras = self._token_features(batch, words, number)
        token_starts = np.zeros(len(rows) + 2, np.int64)
        entries = np.empty(codes.size + len(extras[0]), np.int32)
        _fill_csr(number(codes), *extras, token_starts, entries)
        matrix = FeatureMatrix(
            starts,
            rows,
            described.features,
            described.offsets,
            token_starts[:-1],
            entries,
            np.zeros(0, np.float32),
            np.zeros(0, np.int64),
            described.vectors,
            described.vector_features,
        )
        for group, keys in self._dense:
            matrix = matrix.with_dense(np.asarray(group.token_values(batch, words)), number(keys))
        return matrix

    def _cells(self, words: Forms, vectors: Singles) -> Ints:
        """The cells of all columns and cuts. The dense groups fill in `vectors`."""
        cells, column, filled = np.empty((self._width, words.size, 2), np.int64), 0, 0
        for group in self.groups:
            if group.columns:
                dense = group.describe_all(words, cells[column : column + len(group.columns)])
                if dense is not None:
                    vectors[:, filled : filled + dense.shape[1]] = dense
                column, filled = column + len(group.columns), filled + len(group.components)
        words.cut(self._cuts, cells[column:])
        return cells

    def _token_features(self, batch: Batch, words: Words, number: Numbering) -> tuple[Ints, Ids]:
        """The features that no template makes, as pairs of a token and a feature."""
        features = [pair for group in self.groups for pair in group.token_features(batch, words)]
        tokens = [np.asarray(places, np.int64) for _, places in features]
        codes = np.array([hashed(name).code for name, _ in features], np.int64)
        return np.concatenate([codes[:0], *tokens]), number(codes).repeat(list(map(len, tokens)))


def padding(groups: Sequence[FeatureGroup], side: int) -> list[str]:
    rows = (g.padding[side] if g.padding else [ABSENT] * len(g.columns) for g in groups)
    return list(chain(*rows))


def _pieces(templates: Sequence[Template], columns: Sequence[int]) -> Ints:
    """A row for each piece: its template, its column, its offset, and the cell of the text before.

    Text at the end of a template is a piece without a column.
    """
    rows = []
    for number, template in enumerate(templates):
        text = ""
        for piece in template.pieces:
            if isinstance(piece, ColumnRef):
                rows.append((number, columns.index(piece.column), piece.offset, *hashed(text)))
            text = "" if isinstance(piece, ColumnRef) else text + piece
        if text:
            rows.append((number, _NO_COLUMN, 0, *hashed(text)))
    return np.array(rows, np.int64).reshape(-1, 5)


def _hashes(pieces: Ints, templates: int, cells: Ints, rows: Ids, positions: Ids) -> Ints:
    codes = np.empty((len(positions), templates), np.int64)
    _hash_templates(pieces, cells, rows, positions, codes)
    return codes


@kernel
def _hash_templates(pieces: Ints, cells: Ints, rows: Ids, positions: Ids, codes: Ints) -> None:
    """The word at position `p` has its cells in `rows[p]`. An absent one makes the hash 0."""
    block = 1 + _BLOCK // max(codes.shape[1], 1)
    for first in range(0, len(positions), block):
        for piece in range(len(pieces)):
            template, column, offset = (
                np.uint64(pieces[piece, 0]),
                pieces[piece, 1],
                pieces[piece, 2],
            )
            is_first = piece == 0 or pieces[piece - 1, 0] != pieces[piece, 0]
            text, text_power, code, power = pieces[piece, 3], pieces[piece, 4], 0, 1
            for at in range(np.uint64(first), np.uint64(min(first + block, len(positions)))):
                if column != _NO_COLUMN:
                    row = np.uint32(rows[np.uint32(positions[at] + offset)])
                    code, power = cells[column, row, 0], cells[column, row, 1]
                if is_first:
                    codes[at, template] = text * power + code
                else:
                    before = codes[at, template]
                    after = (before * text_power + text) * power + code
                    codes[at, template] = after * (before != 0)


@kernel
def _pad(rows: Ids, starts: Ints, reach: int, edge: int, padded: Ids, positions: Ids) -> None:
    """Put row `edge` before each sentence and the next after it, `reach` times."""
    for sentence in range(len(starts) - 1):
        first, stop, shift = starts[sentence], starts[sentence + 1], reach * (2 * sentence + 1)
        for at in range(reach):
            padded[first + shift - 1 - at], padded[stop + shift + at] = edge, edge + 1
        for token in range(first, stop):
            padded[token + shift], positions[token] = rows[token], token + shift


@kernel
def _fill_csr(dense: Ids, tokens: Ints, features: Ids, starts: Ints, entries: Ids) -> None:
    """Each token's row of `dense`, followed by each of `features` that `tokens` gives to it.

    `starts` comes as zeros, with one to spare.
    """
    for token in tokens:
        starts[token + 2] += 1
    size, width = 0, dense.shape[1]
    for token in range(len(dense)):
        for column in range(width):
            entries[np.uint64(size + column)] = dense[token, column]
        starts[token + 1], size = size + width, size + width + starts[token + 2]
    for extra in range(len(tokens)):
        entries[starts[tokens[extra] + 1]] = features[extra]
        starts[tokens[extra] + 1] += 1
