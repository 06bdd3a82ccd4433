import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerclust import DataError
from nerclust.formats.plain.wit3 import looks_like_wit3, wit3_sentences
from nerclust.tokenization import tokenizer
from nerclust.tokenization.tokenizer import Tokenizer, tokenize_lines


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("de", "„Gut“, sagte Dr. Öz (SPD).", "„ Gut “ , sagte Dr. Öz ( SPD ) ."),
        ("de", "Am 3. Mai kamen ca. 1.200,5 bzw. 4%.", "Am 3. Mai kamen ca. 1.200,5 bzw. 4 % ."),
        ("de", "Er wurde 19. Dann kam 1990. Es ging.", "Er wurde 19 . Dann kam 1990 . Es ging ."),
        ("de", "Ost- und US-Firmen, z.B. AT&T...", "Ost- und US-Firmen , z.B. AT&T ..."),
        ("de", "Schreib an a.b@example.org!", "Schreib an a.b@example.org !"),
        ("de", "Ko\u0308ln/Bonn: 2:1", "Ko\u0308ln / Bonn : 2:1"),
        ("en", "Mr. O'Neil's dog didn't bark.", "Mr. O'Neil 's dog didn 't bark ."),
        ("fr", "Aujourd'hui, l’été jusqu'à M. Roy.", "Aujourd'hui , l’ été jusqu' à M. Roy ."),
        ("tr", "İzmir'de 3. sınıf bitti.", "İzmir 'de 3. sınıf bitti ."),
        ("ar", "مَرْحَبًا، كيف حالك؟", "مَرْحَبًا ، كيف حالك ؟"),
        ("de", "Hi👩\u200d🚒👍🏽🇩🇪🇫🇷!", "Hi 👩\u200d🚒 👍🏽 🇩🇪 🇫🇷 !"),
        ("ko", "서울에 3.5일 있었다. 좋다!", "서울에 3.5일 있었다 . 좋다 !"),
    ],
)
def test_tokens(language, text, tokens):
    assert [token.text for token in Tokenizer(language).tokenize(text)] == tokens.split()


def test_running_text_splits_into_sentences():
    text = 'Titel\n\nDr. Roth kam am 2. Juni.\nEr rief: "Halt!" "Wer?", fragte sie. Ende'
    found = [text[each[0].start : each[-1].end] for each in Tokenizer("de").split_sentences(text)]
    expected = [
        "Titel",
        "Dr. Roth kam am 2. Juni.",
        'Er rief: "Halt!"',
        '"Wer?", fragte sie.',
        "Ende",
    ]
    assert found == expected


@given(
    st.text(st.characters(codec="utf-8") | st.sampled_from(" .'-@aZ1")),
    st.sampled_from(["de", "en", "fr", "tr"]),
)
def test_tokens_are_slices_in_order_and_only_spaces_and_controls_are_left_out(text, language):
    tokens, position = Tokenizer(language).tokenize(text), 0
    for token in [*tokens, tokenizer.Token("", len(text), len(text))]:
        assert token.text == text[token.start : token.end]
        assert token.start >= position
        assert all(
            c.isspace() or unicodedata.category(c)[0] == "C" for c in text[position : token.start]
        )
        position = token.end
    assert [token for each in Tokenizer(language).split_sentences(text) for token in each] == tokens


def test_processes_keep_every_line_in_its_place(monkeypatch):
    monkeypatch.setattr(tokenizer, "_LINES_PER_TASK", 2)
    lines = ["a,b", "", "c\u2028d", "e!", " "]
    assert list(tokenize_lines(lines, "de", 2)) == ["a , b", "", "c d", "e !", ""]


@pytest.mark.parametrize(
    "content",
    [
        '<?xml version="1.0"?>\n<mteval><title>T</title>\n'
        '<seg id="1"> A &amp; B & C\n</seg><seg id="2"/>\n'
        '<seg id="3">D</seg></mteval>',
        "<url>u</url>\n<talkid>1</talkid>\nA & B & C\n\n<title>T</title>\nD",
    ],
)
def test_wit3_gives_the_sentences_and_no_metadata(content):
    assert looks_like_wit3(content.split("\n"))
    assert list(wit3_sentences(content.split("\n"), "f")) == ["A & B & C", "", "D"]


def test_markup_with_two_languages_is_refused():
    lines = ['<src lang="de"><seg>Haus</seg></src>', '<ref lang="en"><seg>house</seg></ref>']
    with pytest.raises(DataError, match="f: has segments in de and en"):
        list(wit3_sentences(lines, "f"))
