from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nerclust.crf.learners.learner import Decoded
from nerclust.crf.paths import chance_inside, entities_on, entity_tags, path_chances
from nerclust.documents.tags import to_iob2, token_spans

LABELS = ["B-A", "B-B", "B-C", "I-A", "I-B", "O"]
SENTENCES = st.lists(st.lists(st.integers(0, 5), min_size=1, max_size=6), min_size=1, max_size=4)


def decoded(sentences, seed):
    path = np.concatenate(sentences).astype(np.int32)
    marginals = np.random.default_rng(seed).random((len(path), 8), np.float32)
    return Decoded(path, marginals[:, : len(LABELS)])


@given(SENTENCES, st.integers(0, 9))
def test_entities_are_those_of_the_tags_with_their_weakest_chances(sentences, seed):
    path, marginals = own = decoded(sentences, seed)
    starts = np.cumsum([0, *map(len, sentences)])
    expected = [
        (
            a + first,
            a + stop,
            type,
            round(float(min(marginals[t, path[t]] for t in range(a + first, a + stop))), 4),
        )
        for a, b in pairwise(starts.tolist())
        for first, stop, type in token_spans(to_iob2([LABELS[label] for label in path[a:b]]))
    ]
    assert list(zip(*entities_on(path, LABELS, starts, path_chances(own)), strict=True)) == expected


@given(SENTENCES, st.integers(0, 9))
def test_a_token_has_the_chances_of_the_types_that_are_asked_for(sentences, seed):
    path, marginals = own = decoded(sentences, seed)
    assert np.array_equal(chance_inside(own, LABELS, ["B"]), marginals[:, 1] + marginals[:, 4])
    tags, chances = entity_tags(own, LABELS, ["B"])
    for token, row in enumerate(marginals):
        label = path[token] if path[token] in (1, 4) else max((1, 4), key=row.__getitem__)
        assert (tags[token], chances[token]) == (label, row[label])
