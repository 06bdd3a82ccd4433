import sys
from unicodedata import normalize

from hypothesis import given
from hypothesis import strategies as st

from nerclust.text.vocabulary import encode_block


def tokens(text):
    block = encode_block(text.encode())
    words = ["", *block.words.decode().split(" ")]
    return [words[token] for token in block.tokens]


def slow_tokens(text):
    lines = normalize("NFC", text).split("\n")[:-1]
    return [word for line in lines for word in [*line.split(), ""]]


@given(st.text(st.characters(codec="utf-8") | st.sampled_from(" \nab")))
def test_tokens_are_those_of_str_split(text):
    assert tokens(text + "\n") == slow_tokens(text + "\n")


def test_every_character_splits_exactly_if_python_says_so():
    codes = (code for code in range(sys.maxunicode + 1) if not 0xD800 <= code <= 0xDFFF)
    text = "".join(f"a{chr(code)}b " for code in codes) + "\n"
    assert tokens(text) == slow_tokens(text)
