"""From raw text to the translator's words, and back."""

import re
from collections.abc import Sequence
from unicodedata import normalize

from nerclust.corpus.tokenizer import tokenize
from nerclust.translation.chinese import HAN, segment

_WRITTEN_IN_HAN = "zh", "ja"
_JOINS = [  # A pattern's spaces go.
    r"(?<=\w) ['’] ?(?=(?:s|t|d|m|re|ve|ll)\b)",
    r" (?=[.,;:!?%)\]}…”](?!\w))",
    r"(?<=[(\[{$£¿¡„]) ",
]
_JOIN = re.compile("|".join(_JOINS), re.IGNORECASE)
_QUOTED = re.compile(r'" (.*?) "|“ (?=[^„“]*”)')
_ELIDED = re.compile(r"\b((?:[cdjlmnst]|\w*qu)) ?(['’]) ", re.IGNORECASE)


def split_words(text: str, language: str, raw: bool) -> list[str]:
    text = normalize("NFC", text)
    if not raw:
        return text.split()
    return [token.text for token in tokenize(segment(text) if language == "zh" else text, language)]


def without_chinese(word: str, language: str) -> str:
    """What is left of an untranslated word in the target `language`."""
    return word if language in _WRITTEN_IN_HAN else HAN.sub("", word)


def detokenize(words: Sequence[str], language: str) -> str:
    text = " ".join(words)
    if language in _WRITTEN_IN_HAN:
        return re.sub(r" (?=[\u3000-\uffef])|(?<=[\u3000-\uffef]) ", "", text)
    text = _QUOTED.sub(lambda match: f'"{match[1]}"' if match[1] is not None else "“", text)
    if language == "fr":
        text = _ELIDED.sub(r"\1\2", text)
    if language == "de":
        text = text.replace(" “", "“")
    return _JOIN.sub(lambda match: match[0].strip(), text)
