"""A tokeniser that splits raw text as a run's training data is split.

It starts from the rules of a language, and corrects them by two tables of counts. `dots` says when
a word keeps its full stop (`Abs.`, `am 3. Mai`), and `signs` when any other sign sticks to its
neighbours (`Baden-Württemberg`, `l'`, `'s`, `§§`). Each estimate backs off from the very words to
their shapes, and from those to the rules.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise

import regex

from nerclust.documents.document import Document
from nerclust.documents.shapes import shape
from nerclust.documents.span import flattened
from nerclust.tokenization.abbreviations import ABBREVIATIONS
from nerclust.tokenization.languages import guess_language, warn_of_odd_language
from nerclust.tokenization.tokenizer import EMOJI, LETTER, Token, Tokenizer

# Scripts without spaces between words get a token for each character.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_PIECE = regex.compile(
    rf"{EMOJI}|{UNSPACED}\p{{M}}*|(?:(?!{UNSPACED}){LETTER})+|\.{{2,}}|-{{2,}}|[^\s\p{{C}}]\p{{M}}*"
)
_IS_WORD = regex.compile(rf"(?!{UNSPACED}){LETTER}")
_STANDS_ALONE = regex.compile(UNSPACED)
_ADDRESS = regex.compile(r"(?:https?://|www\.)|[^@]+@.+\.")
_HANDLE = regex.compile(r"(?<!\w)[@#]\p{L}\w*")  # and hashtags
_CHUNK = regex.compile(r"\S+")
_ENOUGH_TEXT = 1_500_000  # characters to learn from
_SHORT_LINE = 32  # characters. Lines that were wrapped are longer.
_SPACE = " "  # as the neighbour of a sign

# A sign's outcomes. Their number is the sum of these for the sides that it sticks to.
_LEFT, _RIGHT = 1, 2
# Two tokens may have had a space between them, so they say little about text that has none.
# Numbers with a comma between them nearly always had one, and say even less.
_SPLIT_EVIDENCE = 0.2

Counts = Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class LearnedTokenizer(Tokenizer):
    """Stored runs use this, so a change in what it does needs a new version."""

    dots: Counts = field(default_factory=dict)
    signs: Counts = field(default_factory=dict)

    def __reduce__(self) -> tuple[object, ...]:
        return LearnedTokenizer, (self.language, self.dots, self.signs)

    def split_words(self, text: str) -> Iterator[Token]:
        split = self._cached_split
        for match in _CHUNK.finditer(text):
            first = match.start()
            for word, start, end in split(match[0]):
                yield Token(word, first + start, first + end)

    def next_word(self, text: str, position: int) -> str:
        """The next line is not looked at, so that a pipe can be answered line by line."""
        word = super().next_word(text, position)
        return "" if "\n" in text[position : text.find(word, position)] else word

    def keeps_dot(self, before: str, word: str, after: str) -> bool:
        ruled, keys = _dot_keys(self.language, before, word, after)
        split, kept = _estimate(self.dots, keys, [not ruled, ruled])
        return kept > split

    def breaks(self, text: str, start: int, end: int, ended: bool) -> bool:
        """A line end does so after a final mark, or after a short line, as in an address."""
        if "\n" not in text[start:end]:
            return False
        is_short = start <= _SHORT_LINE or "\n" in text[start - _SHORT_LINE : start]
        last = text[max(start - _SHORT_LINE, 0) : start].rpartition(" ")[2]
        is_item = is_short and text[end].isupper() and last[-1:].isalnum() and not last.islower()
        return ended or is_item or super().breaks(text, start, end, ended)

    def is_finished(self, rest: str) -> bool:
        return len(self.split_sentences(f"{rest}x")[-1]) == 1

    @cached_property
    def _cached_split(self) -> Callable[[str], list[Token]]:
        return lru_cache(1 << 16)(self._split)

    def _split(self, chunk: str) -> list[Token]:
        """Split text that has no white space."""
        pieces = [Token(match[0], *match.span()) for match in _PIECE.finditer(chunk)]
        if len(pieces) < 2:
            return pieces
        ruled = list(super().split_words(chunk + _SPACE))
        inner = {at for _, start, end in ruled for at in range(start + 1, end)}
        inner.update(
            at for each in _HANDLE.finditer(chunk) for at in range(each.start() + 1, each.end())
        )
        fixed = {at for word, a, b in ruled if _ADDRESS.match(word) for at in range(a, b + 1)}
        # Whether each piece sticks to the one before it.
        touches = [False, *(a.end == b.start for a, b in pairwise(pieces)), False]
        joined = [*(piece.start in inner for piece in pieces), False]
        for at, (sign, start, _) in enumerate(pieces):
            left = pieces[at - 1].text if touches[at] else _SPACE
            right = pieces[at + 1].text if touches[at + 1] else _SPACE
            if _is_sign(left, sign, right) and start not in fixed:
                prior = [
                    outcome == joined[at] * _LEFT + joined[at + 1] * _RIGHT for outcome in range(4)
                ]
                shares = _estimate(self.signs, _sign_keys(left, sign, right), prior)
                best = shares.index(max(shares))
                joined[at], joined[at + 1] = bool(best & _LEFT), bool(best & _RIGHT)
        tokens: list[Token] = []
        for at, (piece, start, end) in enumerate(pieces):
            alone = _STANDS_ALONE.match(piece) or _STANDS_ALONE.match(pieces[at - 1].text)
            if joined[at] and touches[at] and not alone:
                start = tokens.pop().start
            tokens.append(Token(chunk[start:end], start, end))
        return tokens


def learn_tokenizer(documents: Sequence[Document], language: str) -> LearnedTokenizer:
    """Learn from the documents' tokens or, where they are raw, from their text and spans."""
    documents = _sample(documents)
    streams = [[token for document in documents for token in document.tokens()]]
    streams += _guess_tokens([document for document in documents if document.is_raw], language)
    windows = Counter(
        window
        for tokens in streams
        for window in zip(["", "", *tokens], ["", *tokens], tokens, [*tokens[1:], ""], strict=False)
        if not window[2].isalnum()
    )
    dots = defaultdict[str, list[float]](lambda: [0, 0])
    neighbours = Counter[tuple[str, str, str]]()
    for (first, before, token, after), count in windows.items():
        neighbours[_edge(before, -1), token, _edge(after, 0)] += count
        kept = token != "."
        word, previous = (token[:-1], before) if kept else (before, first)
        if token.endswith(".") and word[-1:].isalnum():
            following = Tokenizer().next_word(after, 0)
            at_line_end = _dot_keys(language, previous.lower(), word, "")[1]
            for key in dict.fromkeys(
                [*_dot_keys(language, previous.lower(), word, following)[1], *at_line_end]
            ):
                dots[key][kept] += count
    return LearnedTokenizer(language, dict(dots), _count_signs(neighbours))


def tokenizer_for(
    documents: Sequence[Document], language: str | None, default: str = ""
) -> LearnedTokenizer:
    """`default` is the language if none is given, and the documents do not show theirs."""
    warn_of_odd_language(language)
    return learn_tokenizer(documents, language or guess_language(documents) or default)


def _sample(documents: Sequence[Document]) -> Sequence[Document]:
    """Enough of the raw documents, and of the others' sentences, from all over the data."""
    parts = [part for whole in documents for part in ([whole] if whole.is_raw else whole.split())]
    return parts[:: 1 + sum(len(part.text) for part in parts) // _ENOUGH_TEXT]


def _count_signs(neighbours: Mapping[tuple[str, str, str], int]) -> Counts:
    """A side that a sign does not stick to counts with its neighbour, and with a space there."""
    signs = defaultdict[str, list[float]](lambda: [0, 0, 0, 0])
    for (before, token, after), count in neighbours.items():
        pieces = [before, *_PIECE.findall(token), after]
        for at in range(1, len(pieces) - 1):
            outcome = (at > 1) * _LEFT + (at < len(pieces) - 2) * _RIGHT
            for left in dict.fromkeys([pieces[at - 1], *[_SPACE] * (at == 1)]):
                for right in dict.fromkeys([pieces[at + 1], *[_SPACE] * (outcome < _RIGHT)]):
                    touching = (left != _SPACE) * _LEFT + (right != _SPACE) * _RIGHT
                    if touching and _is_sign(left, pieces[at], right):
                        in_list = left[-1:].isdigit() and right[:1].isdigit() and pieces[at] == ","
                        weight = (_SPLIT_EVIDENCE ** (1 + in_list)) if outcome != touching else 1
                        for key in _sign_keys(left, pieces[at], right):
                            signs[key][outcome] += count * weight
    # A word that was seen once or twice, split from a sign, cannot outweigh its shape.
    return {key: [round(n, 1) for n in counts] for key, counts in signs.items() if sum(counts) >= 1}


def _guess_tokens(documents: Sequence[Document], language: str) -> list[list[str]]:
    """Tokens for raw text. A full stop is kept if what follows, or a span, goes on after it.

    So is that of a short word which nearly always has one, as in Punkt (Kiss and Strunk 2006).
    """
    rules, streams = LearnedTokenizer(language), []
    split = [list(rules.split_words(document.text)) for document in documents]
    seen = Counter(token.text for tokens in split for token in tokens)
    dotted = Counter(
        a.text for tokens in split for a, b in pairwise(tokens) if b[:2] == (".", a.end)
    )
    abbreviations = {
        word
        for word, count in dotted.items()
        if len(word) <= 4 and count >= max(0.95 * seen[word], 4)
    }
    for document, tokens in zip(documents, split, strict=True):
        spans = flattened(document.spans)
        in_span = {at for span in spans for at in range(span.start, span.end)}
        ends, words = {span.end for span in spans}, [""]
        for previous, token in pairwise([Token("", -1, -1), *tokens]):
            if token[:2] == (".", previous.end) and previous.text[-1].isalnum():
                word, after = previous.text, rules.next_word(document.text, token.end)
                ruled = rules.keeps_dot(words[-2].lower(), word, after)
                likely = ruled or (word.isalpha() and word in abbreviations)
                likely |= after.isdigit() and len(word) <= 3
                if token.start in in_span or (likely and token.start not in ends):
                    words[-1] += "."
                    continue
            words.append(token.text)
        streams.append(words[1:])
    return streams


def _estimate(counts: Counts, keys: Iterable[str], prior: Sequence[float]) -> list[float]:
    """Each key's counts are smoothed with one observation of the estimate before it."""
    shares = list(prior)
    for key in keys:
        if seen := counts.get(key):
            shares = [(n + share) / (sum(seen) + 1) for n, share in zip(seen, shares, strict=True)]
    return shares


def _dot_keys(language: str, before: str, word: str, after: str) -> tuple[bool, list[str]]:
    """What the rules say, and the keys from the most general to the most particular."""
    ruled = Tokenizer(language).keeps_dot(before, word, after) or word in ABBREVIATIONS.get(
        language, ()
    )
    if word.isdecimal():
        number = f"number {min(len(word), 4)}"
        keys = [f"{number} {ruled} {shape(after[:1])}", f"{number} after {before}"]
        return ruled, keys + [f"{number} before {after}"] * after.isalpha()
    return ruled, [
        f"shape {shape(word)} {min(len(word), 7)} {ruled} {shape(after[:1])}",
        f"word {word}",
    ]


def _sign_keys(left: str, sign: str, right: str) -> list[str]:
    before, after = shape(left[-1]), shape(right[0])
    keys = [f"{before.lower()}\t{sign}\t{after.lower()}\tany case", f"{before}\t{sign}\t{after}"]
    keys += [f"{before}\t{sign}\t={right.lower()}"] * right.isalpha()
    return keys + [f"={left.lower()}\t{sign}\t{after}"] * left.isalpha()


def _is_sign(left: str, piece: str, right: str) -> bool:
    """A full stop at the end of a word is left to `keeps_dot`."""
    final_dot = piece == "." and _IS_WORD.match(left) and not _IS_WORD.match(right)
    return not (final_dot or _IS_WORD.match(piece) or _STANDS_ALONE.match(piece))


def _edge(token: str, side: int) -> str:
    pieces: list[str] = [token] if token.isalnum() else _PIECE.findall(token)
    return pieces[side] if pieces else _SPACE
