import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.tokenization.languages import guess_language
from nerclust.tokenization.learned import tokenizer_for
from nerclust.tokenization.tidy import tidy_text
from tests.helpers import split


def learned(*sentences, language=""):
    return tokenizer_for([Document.from_tokens(s.split()) for s in sentences * 20], language)


@pytest.mark.parametrize(
    ("training", "text", "expected"),
    [
        ("Nach Rn. 5 gilt das .", "Lies Rn. 7 nach. Gut.", "Lies Rn. 7 nach . | Gut ."),
        ("Nach §§ 5 gilt es", "Die §§ 7 und 8", "Die §§ 7 und 8"),
        ("Ein Nord - Teil", "Baden-Württemberg", "Baden - Württemberg"),
        ("Ein Nord-Teil - oder Ost - Teil", "Baden-Württemberg", "Baden-Württemberg"),
        ("Dell' acqua l' uomo", "L'anno dell'oro", "L' anno dell' oro"),
        ("Ida 's book", "Ole's cat", "Ole 's cat"),
        ("den 3. Mai kam han .", "den 9. Juni. Ja", "den 9. Juni . | Ja"),
        ("thanks @ida for #fun :)", "hi @ole #Ulm :)", "hi @ole #Ulm :)"),
        ("Ein Nord - Teil", "www.a-b.org, a-b@c.de", "www.a-b.org , a-b@c.de"),
        ("a", "東京へ 👩\u200d🚒🇩🇪!", "東 京 へ 👩\u200d🚒 🇩🇪 !"),
        ("a", "Ida Berg\nOle Roth\nwohnt in\nUlm", "Ida Berg | Ole Roth wohnt in Ulm"),
        ("a", "Ende.\nklein geht\nweiter", "Ende . | klein geht weiter"),
    ],
)
def test_text_is_split_as_the_training_tokens_are(training, text, expected):
    assert split(learned(training), text) == expected


def test_the_rules_hold_where_the_data_says_nothing_and_yield_where_it_does():
    assert split(learned("Er kam", language="de"), "Dr. Öz kam.") == "Dr. Öz kam ."
    assert split(learned("Dr . Roth kam", language="de"), "Dr. Öz") == "Dr . Öz"


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Da kam Dr. Öz mit Ida R. Roth. Gut", "Da kam Dr . Öz mit Ida R . Roth . | Gut"),
        ("de", "Von J. R. R. Tolkien", "Von J . R . R . Tolkien"),
        ("de", "Von S. K. Das", "Von S . K . Das"),
        ("de", "Er nahm Vitamin C. Dann ging er", "Er nahm Vitamin C . | Dann ging er"),
        ("de", "Es gab Obst usw. Dann ging er", "Es gab Obst usw . | Dann ging er"),
        ("de", "Wir baten Prof.\nRoth", "Wir baten Prof . Roth"),
        ("en", "By Mr. Das and K. Das", "By Mr . Das and K . Das"),
        ("", "Vino la Sra. Ruiz con el Dr. Gil", "Vino la Sra . Ruiz con el Dr . Gil"),
        ("", "Был проф. А. Попов", "Был проф . А . Попов"),
    ],
)
def test_titles_and_initials_end_no_sentence_though_their_stops_are_apart(language, text, expected):
    training = "Ja Dr . Au Prof . Au Mr . Au Sra . Au проф . Au usw . Au A . B . Au"
    assert split(learned(training, language=language), text) == expected


def test_one_stray_initial_does_not_part_its_letter_from_the_stop():
    tokenizer = learned("Ida A. Roth , Ole B. Kern", "Eva R . Au", language="de")
    assert split(tokenizer, "Von Thomas R. Bauer") == "Von Thomas R. Bauer"


@pytest.mark.parametrize(
    "word",
    "Paral·lel COL·LEGI צה\"ל ארה״ב מנכ\"לית ג'ורג' צ׳רצ׳יל Лук'янов Мар’їнка Ինչո՞ւ Hawai‘i "  # noqa: SIM905
    "Hawaiʻi می\u200cرود".split(),
)
def test_a_mark_of_spelling_stays_in_its_word_whatever_the_counts_say(word):
    tokenizer = learned("a · b \" c \" d ' e ’ f ‘ g 's", language="en")
    assert split(tokenizer, f"({word}) {word}.") == f"( {word} ) {word} ."


def test_a_stray_token_teaches_nothing():
    strays = [Document.from_tokens(["[Martin", "(Ida", "Bonn.", "Er", "a/b", "kam"])]
    assert split(tokenizer_for(strays, "de"), "[Ole c/d Bonn. Ja") == "[ Ole c / d Bonn . | Ja"


def test_spans_teach_abbreviations_without_any_tokens():
    document = Document("Es gilt Buchst. B GG. Das ist so.", spans=[Span(8, 20, "GS")])
    tokenizer = tokenizer_for([document] * 5, "")
    assert split(tokenizer, "Lies Buchst. C GG. Dann") == "Lies Buchst. C GG . | Dann"


def test_the_language_is_guessed_only_where_it_is_clear():
    texts = "the cat and a dog", "der Hund und ich", "le chat et moi", "kot i pies"
    assert [guess_language([Document(text)]) for text in texts] == ["en", "de", "fr", None]


TEXTS = st.text(st.characters(codec="utf-8") | st.sampled_from(" .'-@aZ1\n<>[]()*&;"))


@given(st.lists(TEXTS.filter(bool)), st.lists(TEXTS, max_size=3))
def test_tokens_are_slices_in_order_and_cover_all_that_is_seen(training, texts):
    documents = list(map(Document, texts))
    tokenizer = tokenizer_for([Document.from_tokens(training), *documents], "de")
    for document in tokenizer.tokenized(documents):
        assert [document] == tokenizer.tokenized([Document(document.text)])
        position, left_out, tidy = 0, "", tidy_text(document.text)
        for start, end in zip(document.token_starts, document.token_ends, strict=True):
            assert position <= start < end <= len(tidy) == len(document.text)
            left_out, position = left_out + tidy[position:start], end
        assert regex.fullmatch(r"[\s\p{C}\p{DI}]*", left_out + tidy[position:])
