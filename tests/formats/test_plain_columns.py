from hypothesis import given
from hypothesis import strategies as st

from nerclust.formats.columns.layout import parse_columns
from nerclust.formats.columns.plain import plain_sentences

TOKENS = 'Ulm # #newdoc " "Ulm" """" , a,O 1 2 token O B-PER -DOCSTART- a\xa0b'.split(" ")  # noqa: SIM905
ROWS = st.tuples(
    st.sampled_from(TOKENS),
    st.sampled_from([" ", "\t", "\t", "  "]),
    st.sampled_from(["O", "O", "B-PER", "I-PER", "B-NP", "tag", "PER-B"]),
).map("".join)


@given(st.lists(ROWS | st.sampled_from(["", "Ulm B-LOC", "in O"]), max_size=6))
def test_the_quick_way_finds_what_the_thorough_one_does(lines):
    if quick := plain_sentences(lines):
        columns = parse_columns(lines, "file", uneven=True)
        rows = columns.rows(columns.token_column, columns.tag_column(columns.token_column, None))
        assert [own._replace(lines=tuple(own.lines)) for own in quick] == rows
        assert not columns.document_lines


def test_a_plain_file_takes_the_quick_way():
    first, second = plain_sentences(["", '"\tO', "Ulm\tB-LOC", "", "", "#\tO"])
    assert (first, second.lines) == ((['"', "Ulm"], ["O", "B-LOC"], range(2, 4)), range(6, 7))
