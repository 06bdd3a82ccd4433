"""Turn sentences into numbered features. Each word type is described only once."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, count
from unicodedata import normalize

import numpy as np

from nerclust.compiled.arrays import Ids, Ints
from nerclust.compiled.jit import kernel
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
_CELL_END = bytes([NAME_END]).decode(errors="surrogateescape")


class Encoder:
    """Applies the templates of some feature groups. Threads may share it."""

    def __init__(self, groups: Sequence[FeatureGroup]) -> None:
        self.groups = groups
        templates = parse_templates(groups)
        literals = list(dict.fromkeys(p for t in templates for p in t.pieces if isinstance(p, str)))
        word_templates = [template for template in templates if len(template.offsets) == 1]
        word_templates.sort(key=lambda template: min(template.offsets))
        window_templates = [template for template in templates if len(template.offsets) > 1]
        self._offsets = np.array([min(template.offsets) for template in word_templates], np.int32)
        self._word_templates = _as_arrays(word_templates, literals)
        self._word_templates.offsets[:] = 0  # They are applied to each word type alone.
        self._window_templates = _as_arrays(window_templates, literals)
        self._max_offset = int(np.abs(self._window_templates.offsets).max(initial=0))
        # The cells are the literals, the rows before and after a sentence, and each word's row.
        self._first_row, self._width = len(literals), sum(len(group.columns) for group in groups)
        self._constants = _encoded([*literals, *_padding(groups, 0), *_padding(groups, 1)])
        self._dense = [group for group in groups if group.components]
        components = [name for group in groups for name in group.components]
        self._components = _encoded(
            [f"{name}[{at}]" for at in VECTOR_OFFSETS for name in components]
        )
        self._dimensions = len(components)
        self._row = lru_cache(_CACHED_WORDS)(self._describe)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Encoder, (self.groups,)

    def encode(
        self, sentences: Sequence[Sequence[str]], vocabulary: FeatureVocabulary
    ) -> FeatureMatrix:
        """Apply one-word templates once for each word type, and the others for each token."""
        starts = np.fromiter(accumulate(map(len, sentences), initial=0), np.int64)
        types = defaultdict[str, int](count().__next__)
        words = np.fromiter(map(types.__getitem__, chain(*sentences)), np.int32, starts[-1])
        tokens, names = self._sentence_features(sentences, starts.tolist())
        described, vectors = zip(*map(self._row, types), strict=True) if types else ((), ())
        text = b"".join([self._constants, *described, _encoded(names)])
        cells = HashedStrings.of(np.frombuffer(text, np.uint8))

        # Rows 0 and 1 are the padding before and after a sentence. The word types follow.
        rows = self._first_row + self._width * np.arange(len(types) + 2, dtype=np.int32)
        word_features = vocabulary.encode(
            self._word_templates, cells, rows, np.arange(2, len(rows), dtype=np.int32)
        )
        padded, positions = _padded(words + 2, starts, self._max_offset)
        window_features = vocabulary.encode(self._window_templates, cells, rows[padded], positions)
        extra_features = vocabulary.encode_names(cells, len(cells.hashes) - len(names))
        token_features = _to_csr(window_features, np.array(tokens, np.int64), extra_features)
        components = HashedStrings.of(np.frombuffer(self._components, np.uint8))
        vector_features = vocabulary.encode_names(components).reshape(len(VECTOR_OFFSETS), -1)
        quantized = np.frombuffer(b"".join(vectors), np.int8).reshape(len(types), self._dimensions)
        return FeatureMatrix(
            starts,
            words,
            word_features,
            self._offsets,
            *token_features,
            np.zeros(0, np.float32),
            vocabulary.names,
            quantized * np.float32(VECTOR_UNIT),
            vector_features,
        )

    def _describe(self, token: str) -> tuple[bytes, bytes]:
        word, row = normalize("NFC", token), list[str]()
        word.encode()  # A lone surrogate would pass for one of our marks, so let it fail here.
        for group in self.groups:
            row += group.describe(word)
        return _encoded(row), b"".join(
            [each.vector(word) for each in self._dense]
        ) if self._dense else b""

    def _sentence_features(
        self, sentences: Sequence[Sequence[str]], starts: Sequence[int]
    ) -> tuple[list[int], list[str]]:
        """The tokens that have such features, and the features' names."""
        tokens, names = [], []
        for group in self.groups:
            if type(group).sentence_features is FeatureGroup.sentence_features:
                continue
            for start, sentence in zip(starts, sentences, strict=False):
                for position, name in group.sentence_features(sentence) if len(sentence) else ():
                    tokens.append(start + position)
                    names.append(name)
        return tokens, names


def _encoded(cells: list[str]) -> bytes:
    return _CELL_END.join([*cells, ""]).encode(errors="surrogateescape")


def _padding(groups: Sequence[FeatureGroup], side: int) -> list[str]:
    rows = (each.padding[side] if each.padding else [ABSENT] * len(each.columns) for each in groups)
    return list(chain(*rows))


def _as_arrays(templates: Sequence[Template], literals: Sequence[str]) -> TemplateArrays:
    cells = [
        piece if isinstance(piece, ColumnRef) else ColumnRef(0, ~literals.index(piece))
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
