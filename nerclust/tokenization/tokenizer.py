"""Split raw text into tokens and sentences, with character offsets.

The rules follow the German NER corpora: hyphenated words, numbers, abbreviations and ordinals stay
whole, and other punctuation stands alone. A token is always a slice of the text.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import accumulate, islice
from typing import NamedTuple

import regex

from nerclust.documents.document import Document
from nerclust.io.executors import map_in_processes
from nerclust.io.progress import progress
from nerclust.tokenization.abbreviations import ABBREVIATIONS, ORDINAL_CUES

_LINES_PER_TASK = 5000
LETTER = r"[\p{L}\p{M}\p{N}\u00ad\u200c]"
EMOJI = r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}])\X"
_HYPHEN = r"[-\u2010\u2011]"
_APOSTROPHE = "['’]"
# English and Turkish put a clitic after an apostrophe, and French before it.
_CLITICS = {
    "en": rf"(?<={LETTER}){_APOSTROPHE}(?i:s|t|d|m|re|ve|ll)(?!{LETTER})",
    "tr": rf"(?<={LETTER}){_APOSTROPHE}{LETTER}+",
    "fr": rf"(?i:[cdjlmnst]|\p{{L}}*qu){_APOSTROPHE}(?=\p{{L}})",
}
_SENTENCE_MARKS = ".!?…؟。！？"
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
    """The rules of a language. Runs of format version 1 use them, so they must stay as they are."""

    language: str = "de"
    whole_emoji: bool = field(default=True, kw_only=True)  # False in those runs

    def for_language(self, language: str | None) -> "Tokenizer":
        """This tokeniser, unless another language is asked for."""
        if language is None or language == self.language:
            return self
        return Tokenizer(language, whole_emoji=self.whole_emoji)

    def tokenize(self, text: str) -> list[Token]:
        tokens: list[Token] = []
        for token in self.split_words(text):
            attached = token.text == "." and tokens and tokens[-1].end == token.start
            if attached and tokens[-1].text[-1].isalnum():
                before = tokens[-2].text.lower() if len(tokens) > 1 else ""
                if self.keeps_dot(before, tokens[-1].text, self.next_word(text, token.end)):
                    start = tokens.pop().start
                    token = Token(text[start : token.end], start, token.end)
            tokens.append(token)
        return tokens

    def split_sentences(self, text: str) -> list[list[Token]]:
        """Split running text into sentences of tokens. An empty line always ends a sentence."""
        sentences: list[list[Token]] = []
        ended, position = False, 0
        for token in self.tokenize(text):
            word, start, end = token
            closing = ended and start == position and _CLOSING.match(word)
            goes_on = not ended or closing or word[0].islower() or word in ",;:"
            has_gap = start > position and text[position:start] != " "
            if not (sentences and goes_on) or (
                has_gap and self.breaks(text, position, start, ended)
            ):
                sentences.append([])
            sentences[-1].append(token)
            ended, position = bool(closing or not word.strip(_SENTENCE_MARKS)), end
        return sentences

    def tokenized(self, document: Document) -> Document:
        """A copy of a raw document with tokens and sentences. Any other stays as it is."""
        if not document.is_raw:
            return document
        return with_tokens(document, self.split_sentences(document.text))

    def split_words(self, text: str) -> Iterator[Token]:
        """The tokens, with each word's final full stop still apart from it."""
        matches = _pattern(self.language, self.whole_emoji).finditer(text)
        return (Token(match[0], *match.span()) for match in matches)

    def next_word(self, text: str, position: int) -> str:
        """The letters or the sign after a full stop, or nothing at the end of the text."""
        match = _NEXT_WORD.match(text, position)
        return match[1] if match else ""

    def keeps_dot(self, before: str, word: str, after: str) -> bool:
        """Whether the full stop right after `word` is part of it."""
        abbreviated = word in ABBREVIATIONS.get(self.language, ())
        if not after:
            return False
        if after[0].islower() or after in ",;":
            return word[0].isdigit() or len(word) <= 4 or abbreviated
        if word.isdecimal():
            return len(word) <= 3 and not ORDINAL_CUES.get(self.language, frozenset()).isdisjoint(
                [before, after]
            )
        return abbreviated or (len(word) == 1 and word.lower() != word.upper())

    def breaks(self, text: str, start: int, end: int, ended: bool) -> bool:
        """Whether the white space `text[start:end]` by itself ends a sentence.

        `ended` means that the token before it is a sentence's final mark.
        """
        return bool(_PARAGRAPH.search(text, start, end))

    def is_finished(self, rest: str) -> bool:
        """Whether no further line can change this text, which is the last sentence so far."""
        return False


def with_tokens(document: Document, sentences: Sequence[Sequence[Token]]) -> Document:
    return replace(
        document,
        token_starts=[token.start for sentence in sentences for token in sentence],
        token_ends=[token.end for sentence in sentences for token in sentence],
        sentence_ends=list(accumulate(map(len, sentences))),
    )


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
def _pattern(language: str, whole_emoji: bool) -> regex.Pattern[str]:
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
        rf"{LETTER}+(?:(?:{'|'.join(joiners)}){LETTER}+)*{cut_off}",
        r"\.{2,}|-{2,}",
        *([EMOJI] if whole_emoji else []),
        r"[^\s\p{C}]\p{M}*",
    ]
    return regex.compile("|".join(choices))
