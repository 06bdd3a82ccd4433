"""Split raw text into tokens and sentences, with character offsets.

The rules follow the German NER corpora: hyphenated words, numbers, abbreviations and ordinals stay
whole, and other punctuation stands alone. A token is always a slice of the text.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, chain, islice
from typing import NamedTuple

import regex

from nerclust.data.abbreviations import ABBREVIATIONS, ORDINAL_CUES
from nerclust.data.document import Document
from nerclust.io.executors import map_in_processes
from nerclust.io.progress import progress

_LINES_PER_TASK = 5000
_LETTER = r"[\p{L}\p{M}\p{N}\u00ad\u200c]"
_HYPHEN = r"[-\u2010\u2011]"
_APOSTROPHE = "['’]"
# English and Turkish put a clitic after an apostrophe, and French before it.
_CLITICS = {
    "en": rf"(?<={_LETTER}){_APOSTROPHE}(?i:s|t|d|m|re|ve|ll)(?!{_LETTER})",
    "tr": rf"(?<={_LETTER}){_APOSTROPHE}{_LETTER}+",
    "fr": rf"(?i:[cdjlmnst]|\p{{L}}*qu){_APOSTROPHE}(?=\p{{L}})",
}
_ENDS_SENTENCE = regex.compile(r"[.!?…؟。！？]+")
_CLOSING = regex.compile(r"[\p{Pe}\p{Pf}\p{Pi}\"']")
_NEXT_WORD = regex.compile(r"\s*(\p{L}+|\S?)")
_PARAGRAPH = regex.compile(r"\n\s*\n")


class Token(NamedTuple):
    """`text` is `source[start:end]`."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Tokenizer:
    language: str = "de"

    def tokenize(self, text: str) -> list[Token]:
        tokens: list[Token] = []
        for match in _pattern(self.language).finditer(text):
            start, end = match.span()
            attached = match[0] == "." and tokens and tokens[-1].end == start
            if attached and _keeps_dot(text, tokens, self.language):
                start = tokens.pop().start
            tokens.append(Token(text[start:end], start, end))
        return tokens

    def split_sentences(self, text: str) -> list[list[Token]]:
        """Split running text into sentences of tokens. An empty line always ends a sentence."""
        sentences: list[list[Token]] = []
        ended, position = False, 0
        for token in self.tokenize(text):
            closing = ended and token.start == position and _CLOSING.match(token.text)
            goes_on = closing or token.text[0].islower() or token.text in ",;:"
            if (
                not sentences
                or (ended and not goes_on)
                or _PARAGRAPH.search(text, position, token.start)
            ):
                sentences.append([])
            sentences[-1].append(token)
            ended, position = bool(closing or _ENDS_SENTENCE.fullmatch(token.text)), token.end
        return sentences


def to_document(text: str, sentences: Sequence[Sequence[Token]]) -> Document:
    tokens = list(chain(*sentences))
    words, starts = [token.text for token in tokens], [token.start for token in tokens]
    return Document(text, words, starts, list(accumulate(map(len, sentences))))


def tokenize_lines(lines: Iterable[str], language: str, processes: int) -> Iterator[str]:
    """Each line with a space between its tokens."""
    rest = iter(lines)
    batches = iter(lambda: list(islice(rest, _LINES_PER_TASK)), [])
    with progress(f"Tokenising {language}"):
        for batch in map_in_processes(partial(_spaced, language=language), batches, processes):
            yield from batch


def _spaced(lines: list[str], language: str) -> list[str]:
    return [" ".join(token.text for token in Tokenizer(language).tokenize(line)) for line in lines]


@cache
def _pattern(language: str) -> regex.Pattern[str]:
    joiners = [_HYPHEN, r"(?<=\p{N})[.,:/](?=\p{N})", r"(?<=\p{Lu})&(?=\p{Lu})"]
    joiners.append(r"\.(?=(?:com|org|net|de|at|ch|fr|eu)\b)")
    if language == "en":
        joiners.append(rf"(?!{_CLITICS['en']}){_APOSTROPHE}")
    elif language != "tr":
        joiners.append(_APOSTROPHE)
    cut_off = rf"(?:{_HYPHEN}(?=[\s,]))?" if language == "de" else ""  # Ost- und Westeuropa
    choices = [
        r"(?:https?://|www\.)[^\s<>\"]*[\w/]",
        r"\w[\w.+-]{0,63}@[\w-]+(?:\.[\w-]+)+",
        r"(?:\p{L}\.){2,}(?![\p{L}-])",  # z.B. and U.S.
        *([_CLITICS[language]] if language in _CLITICS else []),
        rf"{_LETTER}+(?:(?:{'|'.join(joiners)}){_LETTER}+)*{cut_off}",
        r"\.{2,}|-{2,}",
        r"[^\s\p{C}]\p{M}*",
    ]
    return regex.compile("|".join(choices))


def _keeps_dot(text: str, tokens: list[Token], language: str) -> bool:
    """Whether the full stop right after the last token is part of it."""
    word = tokens[-1].text
    following = _NEXT_WORD.match(text, tokens[-1].end + 1)
    after = following[1] if following else ""
    if not after or not word[-1].isalnum():
        return False
    if after[0].islower() or after in ",;":
        return word[0].isdigit() or len(word) <= 4 or word in ABBREVIATIONS.get(language, ())
    if word.isdecimal():
        before = tokens[-2].text.lower() if len(tokens) > 1 else ""
        cues = ORDINAL_CUES.get(language)
        return cues is not None and len(word) <= 3 and bool({before, after} & cues)
    initial = len(word) == 1 and word.lower() != word.upper()
    return initial or word in ABBREVIATIONS.get(language, ())
