from itertools import pairwise
from types import MappingProxyType
from unicodedata import normalize

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nerclust.clusters.lookups import Lookups
from nerclust.clusters.translations import Translation
from nerclust.clusters.vectors import Vectors
from nerclust.compiled.hashing import hashed
from nerclust.features.columns import ABSENT, Cut
from nerclust.features.group import VECTOR_UNIT, FeatureGroup
from nerclust.features.matrix import feature_ids
from nerclust.features.registry import lookup_groups
from nerclust.features.spelling import Context, Ngrams, Spelling
from nerclust.tokenization.normalizer import as_given
from tests.helpers import batch_of, encoded, feature_names


class Wide(FeatureGroup):
    """Has every kind of template. Two of them can make the same name."""

    columns = "word", "second"
    padding = ("<", ABSENT), (">", "")
    cuts = MappingProxyType({"inner": Cut("word", 2, 5, "word", 0)})
    templates = (
        "i{inner[1]}",
        "{word}",
        "a{second}",
        "x={word[3]}{second[3]}",
        "{word[-2]}|{second[1]}",
    )

    def describe(self, word):
        return word, word[1:2] or ABSENT

    def token_features(self, batch, words):
        types, starts = words.types.tolist(), batch.sentence_starts.tolist()
        for first, stop in pairwise(starts):
            for at in range(first, stop):
                if words.ids[at] in words.ids[first:at]:
                    yield f"again={types[words.ids[at]]}", [at]


def slow_row(group, token):
    row = dict(zip(group.columns, group.describe(normalize("NFC", token)), strict=True))
    for name, (column, start, stop, measure, least) in group.cuts.items():
        row[name] = row[column][start:stop] if len(row[measure]) >= least else ABSENT
    return list(row.values())


def slow_features(group, tokens, at):
    rows, columns = (
        dict(enumerate(slow_row(group, t) for t in tokens)),
        [*group.columns, *group.cuts],
    )
    for template in group.templates:
        offsets = set()

        class Column(str):
            def __getitem__(self, offset, offsets=offsets):
                offsets.add(place := at + int(offset))
                edge = [*(group.padding[place >= 0] if group.padding else ()), *[ABSENT] * 99]
                return rows.get(place, edge)[columns.index(self)]

            def __format__(self, _):
                return self[0]

        name = template.format_map({column: Column(column) for column in columns})
        if ABSENT not in name and (len(offsets) > 1 or offsets <= rows.keys()):
            yield name
    extras = group.token_features(batch := batch_of([tokens]), as_given(batch))
    yield from (name for name, places in extras if at in places)


GROUPS = Spelling(), Wide(), Context(), Ngrams()
sentences = st.lists(st.lists(st.text("aAİΣ-\t1ü🙂", min_size=1, max_size=8), max_size=6))


@given(sentences)
def test_features_are_those_of_the_templates(batch):
    for tokens, found in zip(batch, feature_names(GROUPS, batch), strict=True):
        expected = [
            sorted(name for group in GROUPS for name in slow_features(group, tokens, at))
            for at in range(len(tokens))
        ]
        assert list(map(sorted, found)) == expected


@given(sentences, sentences)
def test_a_fixed_vocabulary_keeps_just_the_features_that_it_has(train, test):
    groups = Spelling(), Context()
    keys, named = encoded(groups, train).keys, filter(None, feature_names(groups, test))
    matrix = encoded(groups, test, keys)
    for number, tokens in enumerate(named):
        expected = [
            [key for name in token if (key := hashed(name).code) in keys] for token in tokens
        ]
        assert [keys[ids].tolist() for ids in feature_ids(matrix, number)] == expected


def test_a_vocabulary_grows_without_losing_or_repeating_a_feature(monkeypatch):
    monkeypatch.setattr("nerclust.features.featurizer.WORDS_AT_ONCE", 700)
    words = [f"{number}{'x' * (number % 50)}" for number in range(5000)] + ["y" * 20_000]
    (found,) = feature_names([Spelling()], [words])
    keys = encoded([Spelling()], [words]).keys.tolist()
    assert len(keys) == len(set(keys)) >= len({name for token in found for name in token})


WORDS = st.lists(
    st.sampled_from(["bahn", "Berg", "İz", "ß", "ΟΣ", "-", "e", "UL", "7", "x" * 14]),
    min_size=1,
    max_size=5,
).map("".join)


@given(
    st.lists(WORDS, min_size=1, max_size=30), st.lists(WORDS, min_size=1, max_size=9), st.booleans()
)
def test_compiled_look_ups_find_what_the_plain_ones_do(known, tokens, dense):
    known = list(
        dict.fromkeys(
            [
                *known,
                *(word.capitalize() for word in tokens[::3] if word[0] != "ß"),
                "Bahne",
                "berge",
            ]
        )
    )
    numbers = np.arange(len(known), dtype=np.int32)
    matrix = np.random.default_rng(0).integers(-99, 99, (len(known), 4), np.int8)
    vectors = Vectors(
        known, numbers[::-1].copy(), matrix, numbers[:, None].astype(np.int16), [matrix]
    )
    clusters = {word: f"{n} {n % 3}" for n, word in enumerate(known)}
    translations = {word: Translation(word, "1", "2", "3", row) for word, row in clusters.items()}
    groups = lookup_groups(Lookups([clusters], [translations], [vectors]), dense)
    assert len(feature_names(groups, [tokens])[0]) == len(tokens)  # It compares the two.
    found = encoded(groups, [tokens])
    expected = [np.frombuffer(groups[2].vector(token), np.int8) * VECTOR_UNIT for token in tokens]
    assert np.allclose(found.vectors[found.words], expected)
