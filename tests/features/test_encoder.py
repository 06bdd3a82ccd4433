import pickle
from itertools import pairwise
from types import MappingProxyType
from unicodedata import normalize

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nerclust.features.encoder import Encoder
from nerclust.features.group import ABSENT, Cut, FeatureGroup
from nerclust.features.matrix import named_features, split_names
from nerclust.features.spelling import Context, Ngrams, Spelling
from nerclust.features.vocabulary import FeatureVocabulary
from tests.helpers import batch_of, feature_names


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

    def token_features(self, batch):
        words, starts = batch.words, batch.sentence_starts.tolist()
        for first, stop in pairwise(starts):
            for at in range(first, stop):
                if words.ids[at] in words.ids[first:at]:
                    yield f"again={words.types[words.ids[at]]}", [at]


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
    yield from (name for name, places in group.token_features(batch_of([tokens])) if at in places)


GROUPS = Spelling(), Wide(), Context(), Ngrams()
sentences = st.lists(st.lists(st.text("aAİ-\t\0ü\u0308🙂", min_size=1, max_size=8), max_size=6))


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
    encoder = pickle.loads(pickle.dumps(Encoder([Spelling(), Context()])))
    names = encoder.encode(batch_of(train), FeatureVocabulary()).names
    matrix, known = (
        encoder.encode(batch_of(test), FeatureVocabulary(names)),
        set(split_names(names)),
    )
    assert np.array_equal(matrix.names, names)
    assert list(named_features(matrix, range(matrix.sentence_count))) == [
        [[name for name in map(str.encode, token) if name in known] for token in sentence]
        for sentence in feature_names(encoder.groups, test)
        if sentence
    ]


@given(st.lists(sentences, min_size=2, max_size=3))
def test_words_that_were_seen_before_get_the_same_features(batches):
    encoder, seen = Encoder(GROUPS), {}
    vocabulary = FeatureVocabulary(encoder.encode(batch_of(batches[0]), FeatureVocabulary()).names)
    for batch in map(batch_of, batches * 2):
        fresh, kept = encoder.encode(batch, vocabulary), encoder.encode(batch, vocabulary, seen)
        assert all(map(np.array_equal, fresh, kept))
    assert set(seen) == {token for batch in batches for tokens in batch for token in tokens}


def test_a_vocabulary_grows_without_losing_or_repeating_a_name():
    words = [f"{number}{'x' * (number % 50)}" for number in range(5000)] + ["y" * 200_000]
    (found,) = feature_names([Spelling()], [words])
    assert [next(n for n in token if n.startswith("word="))[5:] for token in found] == words
    names = split_names(Encoder([Spelling()]).encode(batch_of([words]), FeatureVocabulary()).names)
    assert len(names) == len(set(names))
