from hypothesis import given
from hypothesis import strategies as st

from nerclust import Sentence
from nerclust.documents.document import Document, Span
from nerclust.documents.iob import to_iob2
from nerclust.tokenization.tokenizer import Tokenizer


@given(
    st.lists(st.tuples(st.text("a 🙂", min_size=1), st.sampled_from(["O", "B-A", "I-A", "I-B"])))
)
def test_tags_become_spans_and_the_same_tags_again(rows):
    tokens, tags = [token for token, _ in rows], to_iob2([tag for _, tag in rows])
    document = Document.from_tokens(tokens, tags)
    assert document.sentences() == [Sentence(tokens, tags)] * bool(rows)
    for token, start in zip(tokens, document.token_starts, strict=True):
        assert document.text.startswith(token, start)


def test_each_sentence_keeps_its_spans_and_its_place():
    text = " Ulm ruft.\r\nBad  Ems auch."
    document = Document(text)
    Tokenizer().fill(document)
    document.set_tags(["B-LOC", "O", "O", "B-LOC", "I-LOC", "O", "O"], [0.9, 0, 0, 0.8, 0.7, 0, 0])
    assert [(each.text, each.offset, each.spans) for each in document.split()] == [
        ("Ulm ruft.", 1, [Span(0, 3, "LOC", 0.9)]),
        ("Bad  Ems auch.", 12, [Span(0, 8, "LOC", 0.7)]),
    ]


def test_tokens_are_cut_and_sentences_joined_to_fit_spans():
    document = Document("Ulm-Ost lebt. Gut. Ja.", spans=[Span(0, 3, "A"), Span(10, 17, "B")])
    Tokenizer().fill(document)
    assert document.fit_tokens(document.spans) == 2
    assert document.sentences() == [
        Sentence(
            ["Ulm", "-Ost", "le", "bt", ".", "Gut", "."],
            ["B-A", "O", "O", "B-B", "I-B", "I-B", "O"],
        ),
        Sentence(["Ja", "."], ["O", "O"]),
    ]
