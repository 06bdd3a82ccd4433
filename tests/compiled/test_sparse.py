from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nerclust.compiled.sparse import Csr, PairCounter

ids = st.integers(0, 6)


def columns(entries):
    left, right, counts = np.array(entries, np.int64).reshape(-1, 3).T.copy()
    return left.astype(np.int32), right.astype(np.int32), counts


@given(st.lists(st.lists(st.tuples(ids, ids | st.just(2**31 - 1), st.integers(0, 2**40)))))
def test_pair_counter_adds_up_in_64_bits(batches):
    counter, expected = PairCounter(), Counter()
    for batch in batches:
        counter.add(*columns(batch))
        for left, right, count in batch:
            expected[left, right] += count
    assert len(counter) == len(+expected)
    assert {(a, b): n for a, b, n in zip(*counter.pop(), strict=True)} == +expected


@given(st.lists(st.tuples(ids, ids, st.integers(1, 9))))
def test_grouping_is_a_stable_sort_by_row(entries):
    table = Csr.from_pairs(*columns(entries), 7)
    found = list(zip(table.rows(), table.columns, table.counts, strict=True))
    assert found == sorted(entries, key=lambda entry: entry[0])
    assert table.row_sums().tolist() == [
        sum(n for r, _, n in entries if r == row) for row in range(7)
    ]
