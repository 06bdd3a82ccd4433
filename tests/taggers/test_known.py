from hypothesis import example, given
from hypothesis import strategies as st

from nerclust.taggers.known import Known, keys_of

WORDS = st.text("aekloAsnö", min_size=1, max_size=7).map(str.capitalize)


@given(WORDS, st.lists(WORDS | st.text("aeklA", min_size=1, max_size=4), max_size=9))
@example("Olek", ["Olkowi"])
@example("Akka", ["Akan"])
@example("Köln", ["Koelns"])
def test_no_word_that_may_be_a_known_name_is_passed_over(name, others):
    known, words = Known(), [*others, f"{name}s", f"{name[:-1]}e", f"Herr{name}", name.upper()]
    known.add_whole(name, "LOC")
    assert {w for w in words if known.forms.keys() & keys_of(w)} <= {*known.likely(words)}
