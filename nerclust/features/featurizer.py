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
from nerclust.features.matrix import NO_FEATURE, Described, FeatureMatrix

_WORDS_AT_ONCE = 1 << 14
_LITERAL = -1

# Gives each hash the number of its feature: `HashIndex.add` in training, and `rows` in tagging.
Numbering = Callable[[Ints], Ids]


class Featurizer:
    """Applies the templates of some feature groups. Threads may share it."""

    def __init__(self, groups: Sequence[FeatureGroup]) -> None:
        self.groups = groups
        of_words, of_windows = split_templates(groups)
        self._offsets = np.array([min(template.offsets) for template in of_words], np.int32)
        width = sum(len(group.columns) + len(group.cuts) for group in groups)
        self._word_pieces = _pieces(of_words, range(width))
        self._word_pieces[:, 2] = 0  # They are applied to each word type alone.

        # Templates over several tokens read few columns, and only those are kept.
        read = (p.column for t in of_windows for p in t.pieces if isinstance(p, ColumnRef))
        self._window_columns, self._window_count = sorted(set(read)), len(of_windows)
        self._window_pieces = _pieces(of_windows, self._window_columns)
        sides = [cells_of(padding(groups, side))[self._window_columns] for side in (0, 1)]
        self._padding = np.stack(sides, axis=1)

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
        return self.in_context(batch, words, self.describe(words.types, number), number)

    def describe(self, types: Strings, number: Numbering) -> Described:
        """Apply the templates that read one word."""
        features = np.empty((types.size, len(self._offsets)), np.int32)
        vectors = np.empty((types.size, self._components.shape[1]), np.float32)
        windows = np.empty((len(self._window_columns), types.size, 2), np.int64)
        for first in range(0, types.size, _WORDS_AT_ONCE):
            part = slice(first, first + _WORDS_AT_ONCE)
            cells = self._cells(Forms(types.take(part)), vectors[part])
            rows = np.arange(cells.shape[1], dtype=np.int32)
            codes = _hashes(self._word_pieces, len(self._offsets), cells, rows, rows)
            features[part], windows[:, part] = number(codes).T, cells[self._window_columns]
        return Described(features, self._offsets, vectors, number(self._components), windows)

    def in_context(
        self, batch: Batch, words: Words, described: Described, number: Numbering
    ) -> FeatureMatrix:
        """Add the features of each token."""
        # Rows 0 and 1 are the padding before and after a sentence. The word types follow.
        windows = np.concatenate([self._padding, described.windows], axis=1)
        starts = batch.sentence_starts
        reach = int(np.abs(self._window_pieces[:, 2]).max(initial=0))
        rows, positions = _padded(words.ids + 2, starts, reach)
        codes = _hashes(self._window_pieces, self._window_count, windows, rows, positions)
        if hashes := [row for group in self.groups for row in group.token_hashes(batch, words)]:
            codes = np.vstack([codes, *hashes])
        names, tokens, counts = self._token_features(batch, words)
        extras = np.repeat(number(Strings.of(names).hashes()), counts)
        matrix = FeatureMatrix(
            starts,
            words.ids,
            described.features,
            described.offsets,
            *_to_csr(number(codes), tokens, extras),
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
        columns, filled = list[Ints](), 0
        for group in self.groups:
            described, dense = group.describe_all(words) if group.columns else ((), None)
            columns += described
            if dense is not None:
                vectors[:, filled : filled + dense.shape[1]], filled = (
                    dense,
                    filled + dense.shape[1],
                )
        columns += (words.cut(cut) for group in self.groups for cut in group.cuts.values())
        return np.array(columns, np.int64).reshape(len(columns), words.size, 2)

    def _token_features(self, batch: Batch, words: Words) -> tuple[list[str], Ints, Ints]:
        """The features that no template makes, all their tokens, and how many each one has."""
        features = [pair for group in self.groups for pair in group.token_features(batch, words)]
        tokens = [np.asarray(places, np.int64) for _, places in features]
        counts = np.fromiter(map(len, tokens), np.int64)
        return [name for name, _ in features], np.concatenate([counts[:0], *tokens]), counts


def padding(groups: Sequence[FeatureGroup], side: int) -> list[str]:
    rows = (g.padding[side] if g.padding else [ABSENT] * len(g.columns) for g in groups)
    return list(chain(*rows))


def _pieces(templates: Sequence[Template], columns: Sequence[int]) -> Ints:
    """A row for each piece: its template, its column, its offset, and a literal's cell."""
    rows = [
        (number, columns.index(piece.column), piece.offset, 0, 0)
        if isinstance(piece, ColumnRef)
        else (number, _LITERAL, 0, *hashed(piece))
        for number, template in enumerate(templates)
        for piece in template.pieces
    ]
    return np.array(rows, np.int64).reshape(-1, 5)


def _hashes(pieces: Ints, templates: int, cells: Ints, rows: Ids, positions: Ids) -> Ints:
    codes = np.empty((templates, len(positions)), np.int64)
    _hash_templates(pieces, cells, rows, positions, codes)
    return codes


@kernel
def _hash_templates(pieces: Ints, cells: Ints, rows: Ids, positions: Ids, codes: Ints) -> None:
    """The word at position `p` has its cells in `rows[p]`. An absent one makes the hash 0."""
    for piece in range(len(pieces)):
        hashes, column, offset = codes[pieces[piece, 0]], pieces[piece, 1], pieces[piece, 2]
        is_first = piece == 0 or pieces[piece - 1, 0] != pieces[piece, 0]
        code, power = pieces[piece, 3], pieces[piece, 4]
        for at in range(len(positions)):
            if column != _LITERAL:
                row = np.uint32(rows[np.uint32(positions[at] + offset)])
                code, power = cells[column, row, 0], cells[column, row, 1]
            before = 0 if is_first else hashes[at]
            hashes[at] = (before * power + code) * (is_first | (before != 0))


def _padded(rows: Ids, starts: Ints, reach: int) -> tuple[Ids, Ids]:
    """Put row 0 before each sentence and row 1 after it, `reach` times. Also locate the tokens."""
    shifts = reach * (2 * np.arange(len(starts) - 1) + 1)
    positions = np.arange(len(rows)) + np.repeat(shifts, np.diff(starts))
    padded = np.zeros(len(rows) + 2 * reach * len(shifts), np.int32)
    padded[(starts[1:] + shifts)[:, None] + np.arange(reach)] = 1
    padded[positions] = rows
    return padded, positions.astype(np.int32)


def _to_csr(dense: Ids, tokens: Ints, features: Ids) -> tuple[Ints, Ids]:
    """Each token's column of `dense`, followed by each of `features` that `tokens` gives to it."""
    known, (width, count) = features != NO_FEATURE, dense.shape
    tokens, features = tokens[known], features[known]
    starts = np.append(0, np.cumsum(np.bincount(tokens, minlength=count) + width))
    entries = np.empty(starts[-1], np.int32)
    _fill_csr(dense, tokens, features, starts[:-1].copy(), entries)
    return starts, entries


@kernel
def _fill_csr(dense: Ids, tokens: Ints, features: Ids, ends: Ints, entries: Ids) -> None:
    for token in range(len(ends)):
        for row in range(len(dense)):
            entries[ends[token] + row] = dense[row, token]
        ends[token] += len(dense)
    for extra in range(len(tokens)):
        entries[ends[tokens[extra]]] = features[extra]
        ends[tokens[extra]] += 1
