import pickle

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from nerclust.compiled.hashing import MISSING, HashIndex, hashed
from nerclust.documents.strings import Strings

CODES = st.lists(st.integers(-3, 40) | st.integers(-(1 << 63), (1 << 63) - 1))


@given(st.lists(CODES, max_size=4), CODES)
@example([[-1, 7]], [0, ~7])
def test_an_index_numbers_hashes_as_a_dict_does(batches, asked):
    index, rows = HashIndex(), {0: MISSING}
    for codes in batches:
        expected = [rows.setdefault(code, len(rows) - 1) for code in codes]
        assert index.add(np.array(codes, np.int64)).tolist() == expected
    found = pickle.loads(pickle.dumps(index)).rows(np.array([*asked, *rows], np.int64))
    assert found.tolist() == [rows.get(code, MISSING) for code in (*asked, *rows)]


@given(st.lists(st.text(st.characters(exclude_characters="\0"))))
def test_strings_are_joined_and_hashed_as_one_by_one(texts):
    strings = Strings.of(texts)
    assert strings.tolist() == Strings.split(strings.joined()).tolist() == texts
    assert strings.hashes().tolist() == [hashed(text).code for text in texts]


def test_the_hash_that_runs_store_never_changes():
    scramble = 0x2545F4914F6CDD1D
    assert hashed("ü1").code % (1 << 64) == (253 * scramble + 50) % (1 << 64)
