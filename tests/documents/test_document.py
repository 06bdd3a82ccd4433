import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerclust import Document, Sentence, Span, UsageError
from nerclust.documents.batch import Batch, Words
from nerclust.documents.document import sentences_of
from nerclust.documents.iob import from_tags, tagged_sentences
from nerclust.documents.span import flattened, in_order, layers, overlapping
from nerclust.documents.tags import to_iob2
from nerclust.tokenization.tokenizer import Tokenizer

WORDS = st.text("a 🙂", min_size=1, max_size=3)
SPANS = st.lists(
    st.tuples(st.integers(0, 12), st.integers(1, 6)).map(lambda p: Span(p[0], sum(p), "X"))
).map(in_order)


def share_a_character(one, other):
    return bool({*range(one.start, one.end)} & {*range(other.start, other.end)})


@given(st.lists(st.tuples(WORDS, st.sampled_from(["O", "B-A", "I-A", "I-B"]))))
def test_tags_become_spans_and_the_same_tags_again(rows):
    tokens, tags = [token for token, _ in rows], to_iob2([tag for _, tag in rows])
    assert tagged_sentences([from_tags(tokens, tags)]) == [Sentence(tokens, tags)] * bool(rows)


def test_a_span_must_lie_in_its_text():
    with pytest.raises(UsageError, match="does not lie in its text"):
        Document("Ulm", [Span(1, 4, "LOC")])


def test_each_sentence_keeps_its_spans_its_unlabelled_parts_and_its_place():
    text, spans = " Ulm ruft.\r\nBad  Ems auch.", [Span(1, 4, "LOC"), Span(12, 20, "LOC")]
    document = Document(text, spans, predicted=[Span(17, 20, "X")], unlabelled=[(5, 15)])
    first, second = Tokenizer().tokenized([document])[0].split()
    assert (first.offset, first.spans, first.predicted) == (1, [Span(0, 3, "LOC", "Ulm")], [])
    assert (second.text, second.offset, second.predicted) == (
        "Bad  Ems auch.",
        12,
        [Span(5, 8, "X")],
    )
    assert (first.unlabelled, second.unlabelled) == ([(4, 9)], [(0, 3)])


def test_tokens_are_cut_and_sentences_joined_to_fit_spans():
    document = Document("Ulm-Ost lebt. Gut. Ja.", [Span(0, 3, "A"), Span(10, 17, "B")])
    assert tagged_sentences([Tokenizer().tokenized([document])[0].fitted(document.spans)]) == [
        Sentence(
            ["Ulm", "-Ost", "le", "bt", ".", "Gut", "."],
            ["B-A", "O", "O", "B-B", "I-B", "I-B", "O"],
        ),
        Sentence(["Ja", "."], ["O", "O"]),
    ]


@given(SPANS)
def test_flattening_keeps_a_span_unless_a_longer_one_that_stays_overlaps_it(spans):
    kept = []
    for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
        if not any(share_a_character(span, other) for other in kept):
            kept.append(span)
    assert flattened(spans) == in_order(kept)


@given(SPANS)
def test_layers_hold_every_span_and_are_flat(spans):
    dealt = layers(spans)
    assert in_order(span for layer in dealt for span in layer) == spans
    assert list(map(flattened, dealt)) == dealt


@given(SPANS, SPANS)
def test_overlaps_are_those_of_all_pairs(spans, others):
    expected = [[other for other in others if share_a_character(span, other)] for span in spans]
    assert overlapping(spans, others) == expected


@given(st.lists(st.lists(st.lists(WORDS, min_size=1, max_size=4), max_size=3), max_size=4))
def test_a_batch_and_its_parts_number_the_words_as_a_dict_does(monkeypatch, texts):
    monkeypatch.setattr("nerclust.documents.batch._PART_TOKENS", 5)
    documents = [Document.joined(list(map(Document.from_tokens, text))) for text in texts]
    batch, found = Batch.of(documents), []
    for part in batch.parts():
        types, ids = Words.of(part.tokens)
        tokens = types.take(ids).tolist()
        assert types.tolist() == list(dict.fromkeys(tokens))
        starts = part.sentence_starts
        found += [tokens[starts[at] : starts[at + 1]] for at in range(len(starts) - 1)]
    assert found == [sentence for text in texts for sentence in text]
    assert found == [sentence.tokens() for sentence in sentences_of(documents)]
