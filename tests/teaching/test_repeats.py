from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from nerclust.teaching.repeats import KnownSentences

SENTENCE = "Der Rat der Stadt tagt am 3. Mai in Bad Ems"


@given(st.sets(st.integers(1, len(SENTENCE) - 1)))
def test_a_sentence_is_found_wherever_the_text_is_cut(cuts):
    text = f"{SENTENCE.upper()} und so fort"
    parts = [[text[start:end]] for start, end in pairwise([0, *sorted(cuts), len(text)])]
    found = KnownSentences([SENTENCE.split()]).among([["Davor"], *parts, ["Danach"]])
    assert {n for n, (part,) in enumerate(parts, 1) if any(map(str.isalpha, part))} <= found
    assert not {0, len(parts) + 1} & found


def test_a_short_sentence_counts_only_where_it_stands_alone():
    known = KnownSentences([["Ja", "."], ["1", ":", "0"]])
    assert known.among([["Ja", "gut"], ["ja!"], ["1:0"], ["2:0"], ["Jagd"]]) == {1, 2}
