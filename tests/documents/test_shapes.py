from itertools import groupby

from hypothesis import given
from hypothesis import strategies as st

from nerclust.documents.shapes import shape


def kind(sign):
    return "X" if sign.isupper() else "x" if sign.isalpha() else "d" if sign.isdigit() else sign


@given(st.text("aßÄǅ한7²-.", max_size=12))
def test_a_shape_keeps_two_signs_of_each_run(word):
    assert shape(word) == "".join("".join(run)[:2] for _, run in groupby(map(kind, word)))
