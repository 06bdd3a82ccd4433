"""Learn to split raw text as a run's training data is split.

Counts correct the rules of a language. Some say when a word keeps its full stop (`Abs.`, `am 3.
Mai`), and the others when a sign sticks to its neighbours (`Baden-Württemberg`, `l'`, `'s`, `§§`).
Each estimate backs off from the very words to their shapes, and from those to the rules.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

import regex

from nerclust.documents.document import Document
from nerclust.documents.scripts import UNSPACED_CHARACTER, WORD_CHARACTER
from nerclust.documents.shapes import shape
from nerclust.documents.span import flattened
from nerclust.tokenization.languages import check_language_code, guess_language
from nerclust.tokenization.rules import LEFT, ORDINAL_CUES, RIGHT, abbreviations, openers
from nerclust.tokenization.tokenizer import Tokenizer, by_rules

_PIECE = regex.compile(rf"{WORD_CHARACTER}+|\.{{2,}}|-{{2,}}|(?![\s\p{{C}}])\X", regex.VERSION1)
_IS_WORD = regex.compile(WORD_CHARACTER, regex.VERSION1)
_STANDS_ALONE = regex.compile(UNSPACED_CHARACTER)
_NEXT_WORD = regex.compile(r"[^\S\n]*(\p{L}+|\S?)")
_NO_VOWEL = regex.compile(r"(folded )?word [b-df-hj-np-tv-xz]+", regex.IGNORECASE)
_ENOUGH_TEXT = 1_500_000  # characters to learn from
_SPACE = " "  # as the neighbour of a sign

# Two tokens may have had a space between them, so they say little about text that has none.
# Numbers with a comma between them nearly always had one, and say even less.
_SPLIT_EVIDENCE = 0.2
_ENOUGH_EVIDENCE = 2  # for a key to count. A single token may be a slip.

Counts = Mapping[str, Sequence[float]]


def language_for(documents: Sequence[Document], language: str | None, default: str = "") -> str:
    """The given language, or else the one that the documents show, or else the `default`."""
    check_language_code(language)
    return language or guess_language(documents) or default


def tokenizer_for(documents: Sequence[Document], language: str | None) -> Tokenizer:
    """The `learned_tokenizer` for a language that a user may have given."""
    return learned_tokenizer(documents, language_for(documents, language))


def learned_tokenizer(documents: Sequence[Document], language: str) -> Tokenizer:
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
    return from_counts(language, _count_dots(windows, language), _count_signs(windows))


def from_counts(language: str, dots: Counts, signs: Counts) -> Tokenizer:
    """Keep the keys with enough evidence, and only as hashes, since they hold words."""
    if not (dots or signs):
        return by_rules(language)
    from nerclust.documents.strings import Strings

    counts = {key: [*row, 0, 0] for key, row in dots.items()} | {**signs}
    for key, (split, kept) in dots.items():
        if key.startswith("word "):
            before = counts.get(f"folded {key.lower()}", [0] * 4)
            counts[f"folded {key.lower()}"] = [before[0] + split, before[1] + kept, 0, 0]
    counts = {key: row for key, row in counts.items() if _is_evident(key, row)}
    hashes = Strings.of(counts).hashes().tolist()
    return Tokenizer(language, dict(zip(hashes, counts.values(), strict=True)))


def _is_evident(key: str, counts: Sequence[float]) -> bool:
    """One full stop is enough for a word that cannot be spoken, such as `st` or `BGBl`."""
    return sum(counts) >= _ENOUGH_EVIDENCE or bool(_NO_VOWEL.fullmatch(key))


def _sample(documents: Sequence[Document]) -> Sequence[Document]:
    """Enough of the raw documents, and of the others' sentences, from all over the data."""
    parts = [part for whole in documents for part in ([whole] if whole.is_raw else whole.split())]
    return parts[:: 1 + sum(len(part.text) for part in parts) // _ENOUGH_TEXT]


def _count_dots(windows: Mapping[tuple[str, str, str, str], int], language: str) -> Counts:
    """Each also counts as if it stood at the end of a line."""
    dots = defaultdict[str, list[float]](lambda: [0, 0])
    for (first, before, token, after), count in windows.items():
        kept = token != "."
        word, previous = (token[:-1], before) if kept else (before, first)
        if token.endswith(".") and word[-1:].isalnum():
            keys = dot_keys(language, previous.lower(), word, _next_word(after, 0))
            for key in dict.fromkeys([*keys, *dot_keys(language, previous.lower(), word, "")]):
                dots[key][kept] += count
    return dots


def _count_signs(windows: Mapping[tuple[str, str, str, str], int]) -> Counts:
    """A side that a sign does not stick to counts with its neighbour, and with a space there."""
    signs = defaultdict[str, list[float]](lambda: [0, 0, 0, 0])
    neighbours = defaultdict[tuple[str, str, str], int](int)
    for (_, before, token, after), count in windows.items():
        neighbours[_edge(before, -1), token, _edge(after, 0)] += count
    places = defaultdict[tuple[str, str, str, int], int](int)  # of signs, with their outcomes
    for (before, token, after), count in neighbours.items():
        pieces = [before, *_pieces(token), after]
        for at in range(1, len(pieces) - 1):
            outcome = (at > 1) * LEFT + (at < len(pieces) - 2) * RIGHT
            if not _IS_WORD.match(pieces[at]):
                for left in dict.fromkeys([pieces[at - 1], *[_SPACE] * (at == 1)]):
                    for right in dict.fromkeys([pieces[at + 1], *[_SPACE] * (outcome < RIGHT)]):
                        places[left, pieces[at], right, outcome] += count
    for (left, sign, right, outcome), count in places.items():
        touching = (left != _SPACE) * LEFT + (right != _SPACE) * RIGHT
        if touching and _is_sign(left, sign, right):
            in_list = sign == "," and left[-1:].isdigit() and right[:1].isdigit()
            weight = (_SPLIT_EVIDENCE ** (1 + in_list)) if outcome != touching else 1
            for key in sign_keys(left, sign, right):
                signs[key][outcome] += count * weight
    likely = ((key, counts) for key, counts in signs.items() if sum(counts) > _ENOUGH_EVIDENCE / 2)
    return {key: [round(n, 1) for n in counts] for key, counts in likely}


def _guess_tokens(documents: Sequence[Document], language: str) -> Iterable[list[str]]:
    """Tokens for raw text. A full stop is kept if the rules say so, or a span goes on after it.

    So is that of a short word which nearly always has one, as in Punkt (Kiss and Strunk 2006).
    """
    documents = by_rules(language).tokenized(documents)
    seen, dotted = Counter[str](), Counter[str]()
    for document in documents:
        for (word, _, end), (following, start, _) in pairwise(_placed(document)):
            seen[word.removesuffix(".")] += 1
            dotted[word.removesuffix(".")] += word[-1] == "." or (following, start) == (".", end)
    usual = {w for w, n in dotted.items() if len(w) <= 4 and n >= max(0.95 * seen[w], 4)}
    for document in documents:
        spans, words, end = flattened(document.spans), [""], -1
        in_span = {at for span in spans for at in range(span.start, span.end)}
        span_ends = {span.end for span in spans}
        for token, start, stop in _placed(document):
            word = words[-1]
            if (token, start) == (".", end) and word[-1].isalnum():
                likely = word.isalpha() and word in usual
                likely |= _next_word(document.text, stop).isdigit() and len(word) <= 3
                if start in in_span or (likely and start not in span_ends):
                    token = words.pop() + token
            elif token[1:] and token[-1] == "." and stop - 1 in span_ends:
                words.append(token[:-1])
                token = "."
            words.append(token)
            end = stop
        yield words[1:]


def _placed(document: Document) -> Iterable[tuple[str, int, int]]:
    return zip(document.tokens(), document.token_starts, document.token_ends, strict=True)


def _next_word(text: str, position: int) -> str:
    """The letters or the sign that follow in the same line."""
    match = _NEXT_WORD.match(text, position)
    return match[1] if match else ""


def keeps_dot(language: str, before: str, word: str, after: str) -> bool:
    """Whether, by the rules, the full stop right after `word` is part of it."""
    if word in abbreviations(language) or not after:
        return word in abbreviations(language)
    if after[0].islower() or after in ",;":
        return word[0].isdigit() or len(word) <= 4
    if word.isdecimal():
        return len(word) <= 3 and bool({before, after} & ORDINAL_CUES.get(language, set()))
    if word.isupper() and after[0].isupper() and after.lower() in openers(language):
        return len(word) == 1 and before.endswith(".")
    return len(word) == 1 and (word.isupper() or word.islower())


def dot_keys(language: str, before: str, word: str, after: str) -> list[str]:
    """From the most general to the most particular. Runs store their hashes."""
    context = f"{keeps_dot(language, before, word, after)} {shape(after[:1])}"
    if word.isdecimal():
        number = f"number {min(len(word), 4)}"
        keys = [f"{number} {context}", f"{number} after {before}"]
        return keys + [f"{number} before {after}"] * after.isalpha()
    return [f"shape {shape(word)} {min(len(word), 7)} {context}", f"word {word}"]


def sign_keys(left: str, sign: str, right: str) -> list[str]:
    before, after, *keys = _shape_keys(left[-1], sign, right[0])
    keys += [f"{before}\t{sign}\t={right.lower()}"] * right.isalpha()
    return keys + [f"={left.lower()}\t{sign}\t{after}"] * left.isalpha()


@lru_cache(1 << 12)
def _shape_keys(left: str, sign: str, right: str) -> tuple[str, ...]:
    """The shapes of the characters beside a sign, and the two keys that have no more than those."""
    before, after = shape(left), shape(right)
    folded = f"{before.lower()}\t{sign}\t{after.lower()}\tany case"
    return before, after, folded, f"{before}\t{sign}\t{after}"


def _is_sign(left: str, piece: str, right: str) -> bool:
    """A full stop at the end of a word has keys of its own."""
    final_dot = piece == "." and _IS_WORD.match(left) and not _IS_WORD.match(right)
    return not (final_dot or _STANDS_ALONE.match(piece))


def _edge(token: str, side: int) -> str:
    pieces = [token] if token.isalnum() else _pieces(token)
    return pieces[side] if pieces else _SPACE


@lru_cache(1 << 10)
def _pieces(token: str) -> list[str]:
    return _PIECE.findall(token)
