"""Turn a batch of documents into numbered features. Each word type is described only once."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress
from operator import add, not_
from unicodedata import normalize

import numpy as np

from nerclust.compiled.arrays import Ids, Ints
from nerclust.compiled.jit import kernel
from nerclust.documents.batch import Batch
from nerclust.features.cuts import Cutter
from nerclust.features.group import (
    ABSENT,
    VECTOR_OFFSETS,
    VECTOR_UNIT,
    ColumnRef,
    FeatureGroup,
    Template,
    parse_templates,
)
from nerclust.features.matrix import NAME_END, NO_FEATURE, FeatureMatrix
from nerclust.features.vocabulary import FeatureVocabulary, HashedStrings, TemplateArrays

_CACHED_WORDS = 1 << 17
_WORDS_AT_ONCE = 1 << 13
_CELL_END = bytes([NAME_END]).decode(errors="surrogateescape")


# A word type's one-word features as 32-bit numbers followed by its vector, and its window cells.
Word = tuple[bytes, bytes]


class Encoder:
    """Applies the templates of some feature groups. Threads may share it."""

    def __init__(self, groups: Sequence[FeatureGroup]) -> None:
        self.groups = groups
        templates = parse_templates(groups)
        literals = list(dict.fromkeys(p for t in templates for p in t.pieces if isinstance(p, str)))
        word_templates = [template for template in templates if len(template.offsets) == 1]
        word_templates.sort(key=lambda template: min(template.offsets))
        self._offsets = np.array([min(template.offsets) for template in word_templates], np.int32)
        self._cutter = Cutter(groups)
        self._width = sum(len(group.columns) + len(group.cuts) for group in groups)
        self._word_templates = _as_arrays(word_templates, literals, range(self._width))
        self._word_templates.offsets[:] = 0  # They are applied to each word type alone.

        # Templates over several tokens read few columns, and only those are kept.
        window_templates = [template for template in templates if len(template.offsets) > 1]
        read = (p.column for t in window_templates for p in t.pieces if isinstance(p, ColumnRef))
        self._window_columns = sorted(set(read))
        self._window_templates = _as_arrays(window_templates, literals, self._window_columns)
        self._max_offset = int(np.abs(self._window_templates.offsets).max(initial=0))
        self._first_row, self._literals = len(literals), _encoded(literals)
        self._padding = b"".join([self._window_cells(_padding(groups, side)) for side in (0, 1)])

        self._dense = [group for group in groups if group.components]
        names = [name for group in groups for name in group.components]
        self._components = _encoded([f"{name}[{at}]" for at in VECTOR_OFFSETS for name in names])
        self._record = np.dtype(
            [("features", np.int32, (len(word_templates),)), ("vector", np.int8, (len(names),))]
        )

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Encoder, (self.groups,)

    def encode(
        self,
        batch: Batch,
        vocabulary: FeatureVocabulary,
        seen: dict[str, Word] | None = None,
    ) -> FeatureMatrix:
        """Apply one-word templates once for each word type, and the others for each token.

        `seen` carries the word types over to later calls with the same vocabulary.
        """
        starts, (types, words) = batch.sentence_starts, batch.words
        found = self._words(types, vocabulary, {} if seen is None else seen)
        records = np.frombuffer(b"".join([record for record, _ in found]), self._record)

        # Rows 0 and 1 are the padding before and after a sentence. The word types follow.
        names, tokens, counts = self._token_features(batch)
        cells = _hashed([self._literals, self._padding, *[c for _, c in found], _encoded(names)])
        padded, positions = _padded(words + 2, starts, self._max_offset)
        rows = self._first_row + len(self._window_columns) * padded
        window_features = vocabulary.encode(self._window_templates, cells, rows, positions)
        extra_features = vocabulary.encode_names(cells, len(cells.hashes) - len(names))
        vector_features = vocabulary.encode_names(_hashed([self._components]))
        return FeatureMatrix(
            starts,
            words,
            records["features"].copy(),
            self._offsets,
            *_to_csr(window_features, tokens, np.repeat(extra_features, counts)),
            np.zeros(0, np.float32),
            vocabulary.names,
            records["vector"] * np.float32(VECTOR_UNIT),
            vector_features.reshape(len(VECTOR_OFFSETS), -1),
        )

    def _words(
        self, tokens: list[str], vocabulary: FeatureVocabulary, seen: dict[str, Word]
    ) -> list[Word]:
        found, made = list(map(seen.get, tokens)), list[Word]()
        new = list(compress(tokens, map(not_, found)))
        for first in range(0, len(new), _WORDS_AT_ONCE):
            made += self._numbered(new[first : first + _WORDS_AT_ONCE], vocabulary)
        if len(seen) > _CACHED_WORDS:
            seen.clear()
        seen.update(zip(new, made, strict=True))
        made.reverse()
        return [word or made.pop() for word in found]

    def _numbered(self, tokens: Sequence[str], vocabulary: FeatureVocabulary) -> Iterator[Word]:
        words = [normalize("NFC", token) for token in tokens]
        "".join(words).encode()  # A lone surrogate would pass for one of our marks, so fail here.
        rows, windows, vectors = zip(*map(self._describe, words), strict=True)
        cells = _hashed([self._literals, self._cutter.extend(b"".join(rows)).data])
        positions = np.arange(len(words), dtype=np.int32)
        firsts = self._first_row + self._width * positions
        features = vocabulary.encode(self._word_templates, cells, firsts, positions)
        return zip(map(add, map(np.ndarray.tobytes, features), vectors), windows, strict=True)

    def _describe(self, word: str) -> tuple[bytes, bytes, bytes]:
        row, vector = list[str](), b""
        for group in self.groups:
            row += group.describe(word)
        for group in self._dense:
            vector += group.vector(word)
        return _encoded(row), self._window_cells(row), vector

    def _window_cells(self, row: list[str]) -> bytes:
        return _encoded([row[column] for column in self._window_columns])

    def _token_features(self, batch: Batch) -> tuple[list[str], Ints, Ints]:
        """The features that no template makes, all their tokens, and how many each one has."""
        features = [feature for group in self.groups for feature in group.token_features(batch)]
        tokens = [np.asarray(own, np.int64) for _, own in features]
        counts = np.fromiter(map(len, tokens), np.int64)
        return [name for name, _ in features], np.concatenate([counts[:0], *tokens]), counts


def _encoded(cells: list[str]) -> bytes:
    return _CELL_END.join([*cells, ""]).encode(errors="surrogateescape")


def _hashed(parts: Sequence[bytes | memoryview]) -> HashedStrings:
    return HashedStrings.of(np.frombuffer(b"".join(parts), np.uint8))


def _padding(groups: Sequence[FeatureGroup], side: int) -> list[str]:
    rows = (g.padding[side] if g.padding else [ABSENT] * len(g.columns) for g in groups)
    return list(chain(*rows))


def _as_arrays(
    templates: Sequence[Template], literals: Sequence[str], columns: Sequence[int]
) -> TemplateArrays:
    cells = [
        ColumnRef(piece.offset, columns.index(piece.column))
        if isinstance(piece, ColumnRef)
        else ColumnRef(0, ~literals.index(piece))
        for template in templates
        for piece in template.pieces
    ]
    return TemplateArrays(
        np.cumsum([0, *(len(template.pieces) for template in templates)], dtype=np.int32),
        np.array([cell.offset for cell in cells], np.int32),
        np.array([cell.column for cell in cells], np.int32),
    )


def _padded(rows: Ids, starts: Ints, reach: int) -> tuple[Ids, Ids]:
    """Put row 0 before each sentence and row 1 after it, `reach` times. Also locate the tokens."""
    shifts = reach * (2 * np.arange(len(starts) - 1) + 1)
    positions = np.arange(len(rows)) + np.repeat(shifts, np.diff(starts))
    padded = np.zeros(len(rows) + 2 * reach * len(shifts), np.int32)
    padded[(starts[1:] + shifts)[:, None] + np.arange(reach)] = 1
    padded[positions] = rows
    return padded, positions.astype(np.int32)


def _to_csr(dense: Ids, tokens: Ints, features: Ids) -> tuple[Ints, Ids]:
    """Each token's row of `dense`, followed by each of `features` that `tokens` gives to it."""
    known = features != NO_FEATURE
    tokens, features = tokens[known], features[known]
    starts = np.append(0, np.cumsum(np.bincount(tokens, minlength=len(dense)) + dense.shape[1]))
    entries = np.empty(starts[-1], np.int32)
    _fill_csr(dense, tokens, features, starts[:-1].copy(), entries)
    return starts, entries


@kernel
def _fill_csr(dense: Ids, tokens: Ints, features: Ids, ends: Ints, entries: Ids) -> None:
    for token in range(len(dense)):
        for column in range(dense.shape[1]):
            entries[ends[token] + column] = dense[token, column]
        ends[token] += dense.shape[1]
    for extra in range(len(tokens)):
        entries[ends[tokens[extra]]] = features[extra]
        ends[tokens[extra]] += 1
