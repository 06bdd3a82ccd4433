from nerclust import Document, Span
from nerclust.teaching.unsure import without_unsure


def spans_of(type, confidences):
    return [Span(at, at + 1, type, confidence=one) for at, one in enumerate(confidences)]


def test_at_most_a_third_of_a_type_is_left_unlabelled_and_no_sure_entity():
    timid = Document("abcdef", spans_of("A", [0.5, 0.1, 0.4, 0.2, 0.6, 0.3]))
    sure = Document("abcdef", spans_of("B", [0.9, 0.85, None, 0.7, 0.95, 1]))
    opened = without_unsure([timid, sure])
    assert [document.unlabelled for document in opened] == [[(1, 2), (3, 4)], [(3, 4)]]
    assert [len(document.spans) for document in opened] == [4, 5]


def test_an_entity_inside_another_stays():
    spans = [Span(0, 3, "A"), Span(1, 2, "A", confidence=0.1), Span(4, 5, "A")]
    assert without_unsure([Document("abc d", spans)])[0].spans[1].key == (1, 2, "A")
