from hypothesis import given
from hypothesis import strategies as st

from nerclust.documents.batch import Words
from nerclust.documents.span import Span, SpanColumns
from nerclust.documents.strings import Strings, numbers_among

WORDS = st.lists(st.text("abß🙂", max_size=3), max_size=12)


@given(WORDS)
def test_words_are_numbered_in_the_order_of_their_appearance(tokens):
    types, ids = Words.of(Strings.of(tokens))
    assert types.tolist() == list(dict.fromkeys(tokens))
    assert [types.tolist()[number] for number in ids] == tokens


@given(st.lists(st.text("ab\0", max_size=3), max_size=6))
def test_packed_strings_are_those_that_splitting_gives(strings):
    joined = "".join(string.replace("\0", "") + "\0" for string in strings)
    packed, split = Strings.of(strings).packed(), Strings.split(joined)
    assert [row.tolist() for row in packed] == [row.tolist() for row in split]


@given(WORDS, WORDS)
def test_strings_are_found_among_others(strings, known):
    known = list(dict.fromkeys(known))
    expected = [known.index(string) if string in known else -1 for string in strings]
    assert numbers_among(strings, known).tolist() == expected


def test_columns_of_spans_read_as_their_list():
    columns = SpanColumns("Ida in Ulm", [0, 7], [3, 10], ["PER", "LOC"], [0.5, None])
    spans = [Span(0, 3, "PER", "Ida", 0.5), Span(7, 10, "LOC", "Ulm")]
    assert (list(columns), len(columns), columns[1]) == (spans, 2, spans[1])
