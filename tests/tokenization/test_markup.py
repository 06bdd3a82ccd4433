import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerclust.tokenization.markup import without_markup
from nerclust.tokenization.tokenizer import Tokenizer
from tests.helpers import split


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<input disabled> Ida <INPUT READONLY> <input autoFocus plain>", "Ida"),
        ('<video loop shy>Ida</video> <my-card big x="1">Ole<div plain>Ulm', "Ida Ole | Ulm"),
        ("<https://x.de/a> <mailto:a@b.de>", "https://x.de/a a@b.de"),
        ("[Ida](<a b> 't') [Ole]( /u (t) ) ![](a.png)", "Ida Ole"),
        ("[Ida][Ref  1] [Ole][] [Ulm]\n\n [ref 1]: <x> 'T'\n[ULM]: a/b.md\n  (T)", "Ida Ole Ulm"),
        ("![Au][i]\n\n[i]: #top\n[//]: # (note)\n[^1]: Bonn", "Au | Bonn"),
        ("Ida\n===\nOle\n--\nUlm\n* * *\n___\nAu", "Ida | Ole | Ulm | Au"),
        ('```python\nIda\n```\n~~~ js {1} title="a"\nOle\n~~~', "Ida | Ole"),
        ("> > Ida\n>\n > - Ole\n>   1. Ulm\n>   2) Au", "Ida | Ole | Ulm | Au"),
        (
            " ## Ein langer Titel mit vielen Worten zu Ulm ##\nda",
            "Ein langer Titel mit vielen Worten zu Ulm | da",
        ),
        ("- [ ] Ida\n* [x] Ole\n+ Ulm\n1. [X] Au\n1. **Ems**", "Ida | Ole | Ulm | Au | Ems"),
        ("Name | Ort\n--- | :-:\nIda | Ulm\nOle | Au", "Name | Ort | Ida | Ulm | Ole | Au"),
        ("~~Ida~~ **a *Ole* b** ``Ulm`` `*Au*` x**Ems**", "Ida a Ole b Ulm Au x Ems"),
        ("\\*Ida\\* \\[Ole\\](b) Ulm\\\nda", "* Ida * [ Ole ] ( b ) Ulm da"),
    ],
)
def test_markup_gives_no_tokens(text, expected):
    assert split(Tokenizer("de"), text) == expected


def test_an_escape_does_not_split_a_word():
    assert Tokenizer().spaced(["Jean\\-Paul AT\\&T"]) == ["Jean-Paul AT&T"]


@pytest.mark.parametrize(
    "text",
    [
        "a < b and c > d, a <b and c> d",
        "<Anna Berg> <anna berg> <Anna> <input Anna Berg> <link to anna>",
        "[Anna Berg]: Hallo\n[Ida]: ja/nein [sic] [Ole][Ulm]",
        "~~~ Anna\n```Anna Berg",
        "1. Mai\n2. Juni\n\n1. FC Köln\n2. FC Ulm\n\n1. maj\n2. maj\n\n7. Ida\n+ 49 30",
        "- Hallo",
        "Ida | Ole\nC:\\Users\\Ida 2 * 3 ** 4",
    ],
)
def test_prose_that_resembles_markup_stays(text):
    assert without_markup(text) == text


PIECES = st.sampled_from([*"\n\n  <>[]()!*_`~|-=#\\:/", "1. ", "2. ", "```", "---", "Ida Kern"])


@given(st.lists(PIECES).map("".join))
def test_offsets_stay_and_no_name_is_lost_outside_a_link(text):
    shown = without_markup(text)
    assert len(shown) == len(text)
    assert "]" in text or "</" in text or "<!" in text or shown.count("Kern") == text.count("Kern")
