"""Tokenisation and detokenisation for the translator."""

import re
from collections.abc import Sequence
from unicodedata import normalize

from nerclust.errors import DataError, UsageError
from nerclust.formats.plain.sniff import is_unspaced, looks_raw, refuse_table
from nerclust.text.escapes import unescaped
from nerclust.text.files import Text
from nerclust.text.sources import UNDETERMINED
from nerclust.tokenization.tokenizer import by_rules
from nerclust.translation.chinese import HAN, segment

_WRITTEN_IN_HAN = "zh", "ja"
_JOINS = [  # Detokenisation removes the spaces around each match.
    r"(?<=\w) ['’] ?(?=(?:s|t|d|m|re|ve|ll)\b)",
    r" (?=[.,;:!?%)\]}…”](?!\w))",
    r"(?<=[(\[{¿¡„]) ",
    r"(?<=[$£]) (?=\d)",
]
_JOIN = re.compile("|".join(_JOINS), re.IGNORECASE)
_QUOTES = '""', "„“", "“”", "‚‘", "‘’"
_GUILLEMETS = "»«", "«»"  # French keeps spaces inside them.
_ELIDED = re.compile(r"\b((?:[cdjlmnst]|\w*qu)) ?(['’]) ", re.IGNORECASE)


def check_language(text: Text) -> None:
    lines = list(filter(str.strip, text.head()))
    if text.language == UNDETERMINED and 2 * sum(map(bool, map(HAN.search, lines))) > len(lines):
        raise UsageError(
            f"{text.name}: its script has rules of its own, and its name shows no language; "
            f"if it is Chinese, give it as zh={text.name}"
        )


def is_raw(text: Text, language: str) -> bool:
    """Whether a text for which nobody has said so must be tokenised."""
    refuse_table(text.name, head := text.head())
    if is_unspaced(head) and language != "zh":
        raise DataError(f"{text.name}: its words have no spaces between them; segment it first")
    return is_unspaced(head) or looks_raw(head)


def split_words(text: str, language: str, raw: bool) -> list[str]:
    text = normalize("NFC", text)
    if not raw:
        return unescaped(text).split()
    tokenizer = by_rules(language, by_character=False)
    return tokenizer.spaced([segment(text) if language == "zh" else text])[0].split()


def without_chinese(word: str, language: str) -> str:
    """Drop Chinese characters from a copied word, unless the target `language` uses them."""
    return word if language in _WRITTEN_IN_HAN else HAN.sub("", word)


def detokenize(words: Sequence[str], language: str) -> str:
    text = " ".join(words)
    if language in _WRITTEN_IN_HAN:
        return re.sub(r" (?=[\u3000-\uffef])|(?<=[\u3000-\uffef]) ", "", text)
    pairs = _QUOTES if language == "fr" else _QUOTES + _GUILLEMETS
    text = _close_quotes(text, "|".join(" .*? ".join(pair) for pair in pairs))
    if language == "fr":
        text = _ELIDED.sub(r"\1\2", text)
    if language == "de":
        text = text.replace(" “", "“")
    return _JOIN.sub(lambda match: match[0].strip(), text)


def _close_quotes(text: str, quoted: str) -> str:
    """Remove the spaces just inside quotation marks.

    Pairs are matched from left to right, since one pair's closing mark may open another.
    """
    return re.sub(quoted, lambda m: m[0][0] + _close_quotes(m[0][2:-2], quoted) + m[0][-1], text)
