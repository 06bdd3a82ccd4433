"""Tell whether training tokens are smaller than what stands between spaces, and learn their edges.

So it is in Thai, Chinese or Japanese, and in Korean that comes in characters or morphemes.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import regex

from nerclust.compiled.arrays import Ints
from nerclust.compiled.hashing import MISSING, HashIndex
from nerclust.documents.document import Document, sentences_of
from nerclust.documents.scripts import UNSPACED_CHARACTER
from nerclust.documents.strings import Strings, code_points
from nerclust.tokenization.gaps import LONGEST_WORD, Flags, GapModel, Gaps
from nerclust.tokenization.splitter import Splitter
from nerclust.tokenization.tokenizer import Tokenizer

_UNSPACED = regex.compile(UNSPACED_CHARACTER)
_HANGUL = regex.compile(r"\p{Hangul}")
_SPACED_LETTER = rf"[[\p{{L}}\p{{M}}]--{UNSPACED_CHARACTER}--\p{{Hangul}}]"
_SAME_KIND = regex.compile(rf"{_SPACED_LETTER}{{2}}|\d\d", regex.VERSION1)
_FINISHED = regex.compile(r"[\p{Sentence_Terminal}…]\W*$")
_SAMPLE = 200  # documents that show whether a splitter is needed
_ENOUGH_TEXT = 1_000_000  # characters to learn from
_PARTS = 10  # of the text, each of which knows the words of the others


def with_splitter(tokenizer: Tokenizer, documents: Sequence[Document]) -> Tokenizer:
    """The tokeniser with a splitter for the documents' tokens, if they need one.

    A splitter that it has learns further. It replaces the counts, which take tokens for spaced
    words, and so would end a sentence inside `3 . 5`.
    """
    splitter = _learned(documents, tokenizer.splitter)
    return Tokenizer(tokenizer.language, splitter=splitter) if splitter else tokenizer


def _learned(documents: Sequence[Document], old: Splitter | None) -> Splitter | None:
    given = [document for document in documents if not document.is_raw]
    is_mostly_raw = 2 * _size(given) < _size(documents)  # Then characters are the safer tokens.
    if not _needs_splitter(given[:: 1 + len(given) // _SAMPLE]) or (is_mostly_raw and not old):
        return old
    sentences = [sentence for sentence in sentences_of(given) if sentence.text.strip()]
    sentences = sentences[
        :: 1 + sum(len(s.text.replace(" ", "")) for s in sentences) // _ENOUGH_TEXT
    ]
    examples = _Examples(sentences, old)
    is_finished = 2 * sum(bool(_FINISHED.search(s.text[-9:])) for s in sentences) > len(sentences)
    token_edges, script_pairs = examples.token_edges(old.token_edges if old else None)
    if old:
        script_pairs = np.union1d(script_pairs, old.script_pairs)
        return Splitter(
            examples.words, script_pairs, token_edges, old.sentence_edges, old.keeps_spaces
        )
    sentence_edges = None if is_finished else examples.sentence_edges()
    return Splitter(examples.words, script_pairs, token_edges, sentence_edges, examples.has_spaces)


def _size(documents: Sequence[Document]) -> int:
    return sum(len(document.text) for document in documents)


def _needs_splitter(documents: Sequence[Document]) -> bool:
    """Whether a tenth of the words are such that spaces would not show their edges."""
    words, hidden = list[str](), 0
    for document in documents:
        edges = zip(document.token_starts[:1000], document.token_ends, strict=False)
        placed = [(a, b) for a, b in edges if document.text[a : a + 1].isalpha()]
        words += (document.text[a:b] for a, b in placed)
        hidden += sum(end == start for (_, end), (start, _) in pairwise(placed))
    hidden += sum(bool(_UNSPACED.match(word)) for word in words)
    korean = list(filter(_HANGUL.match, words))
    # A tenth of Korean words have one syllable, and half of the morphemes.
    if 3 * sum(len(word) == 1 for word in korean) > len(korean):
        hidden += len(korean)
    return 10 * hidden > len(words)


class _Examples:
    """The gaps of tokenised sentences, with what is known about each."""

    def __init__(self, sentences: Sequence[Document], old: Splitter | None) -> None:
        rows = [sentence.tokens() for sentence in sentences]
        self.has_spaces = 50 * sum(t.isspace() for row in rows for t in row) > sum(map(len, rows))
        tokens, spaced, firsts = list[str](), list[bool](), list[int]()
        for sentence, row in zip(sentences, rows, strict=True):
            firsts.append(len(tokens))
            for token, is_spaced in _pieces(sentence, row, self.has_spaces):
                tokens.append(token)
                spaced.append(is_spaced)
        lengths = np.array(list(map(len, tokens)))
        starts = np.cumsum(lengths) - lengths
        self.characters = code_points("".join(tokens))
        self.cuts, self.spaced, self.opens = np.zeros((3, len(self.characters)), bool)
        self.cuts[starts], self.spaced[starts], self.opens[starts[firsts]] = True, spaced, True

        self.words = HashIndex(old.words.keys.copy() if old else None)
        known, is_short = len(self.words.keys), lengths <= LONGEST_WORD
        numbers = self.words.add(Strings.of(tokens).hashes()[is_short])
        parts = starts[is_short] * _PARTS // len(self.characters)
        # For each word, a bit for each part of the text that has it. The last entry is for no word.
        self._parts = np.zeros(len(self.words.keys) + 1, np.int64)
        self._parts[:known] = MISSING
        np.bitwise_or.at(self._parts, numbers, 1 << parts)

    def token_edges(self, start: GapModel | None) -> tuple[GapModel, Ints]:
        """The model, and the pairs of scripts that it has met."""
        gaps, asked = Gaps.of(self.characters, self.spaced, self.opens), ~(self.spaced | self.opens)
        return self._model(gaps, asked, self.cuts, start), np.unique(gaps.script_pairs()[asked])

    def sentence_edges(self) -> GapModel:
        """The sentences are read as one line, where each meets the one before it."""
        gaps = Gaps.of(self.characters, self.spaced, np.zeros_like(self.opens))
        return self._model(gaps, self.cuts, self.opens, None)

    def _model(self, gaps: Gaps, asked: Flags, truths: Flags, start: GapModel | None) -> GapModel:
        """A word is known only if another part has it too, since new text has unknown words."""
        others = np.zeros_like(gaps.characters)
        others[gaps.places] = ~(1 << np.arange(len(asked)) * _PARTS // len(asked))
        features = gaps.features(lambda codes: self._parts[self.words.rows(codes)] & others != 0)
        return GapModel.trained((hashes[asked] for hashes in features), truths[asked], start)


def _pieces(sentence: Document, tokens: Sequence[str], has_spaces: bool) -> list[tuple[str, bool]]:
    """The tokens without spaces, and whether each follows one.

    Unless tokens touch or are spaces, the file hides its spaces. One is then supposed only between
    two numbers or two words of a spaced script, other than single characters.
    """
    touching = [
        a == b for a, b in zip([-1, *sentence.token_ends], sentence.token_starts, strict=False)
    ]
    shows_spaces, pieces = any(touching), list[tuple[str, bool]]()
    for before, token, touches in zip([" ", *tokens], tokens, touching, strict=False):
        is_spaced = before.isspace() or (shows_spaces and not touches)
        if not (shows_spaces or has_spaces) and len(before + token) > 2:
            is_spaced |= bool(_SAME_KIND.fullmatch(before[-1:] + token[:1]))
        pieces += ((piece, is_spaced or at > 0) for at, piece in enumerate(token.split()))
    return pieces
