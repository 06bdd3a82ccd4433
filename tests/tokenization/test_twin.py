"""The tokeniser's kernels against the same rules in plain Python."""

import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from nerclust import Document
from nerclust.compiled.hashing import hashed
from nerclust.tokenization.learned import dot_keys, keeps_dot, sign_keys, tokenizer_for
from nerclust.tokenization.rules import LEFT, RIGHT, rule_keys
from nerclust.tokenization.tidy import tidy_text
from tests.helpers import split

PIECE = regex.compile(r"[^\W_]+|\.{2,}|-{2,}|\S")
ADDRESS = regex.compile(
    r"(https?://|www\.)[^\s<>\"]*[\w/]|[^\W_][\w.+-]*@(?=[^\W_]+(-[^\W_]+)*\.[^\W_])[^\W_]+([.-][^\W_]+)*"
)


def likeliest(tokenizer, ruled, keys):
    shares = [outcome == ruled for outcome in range(4)]
    for seen in filter(None, (tokenizer.counts.get(hashed(key).code) for key in keys)):
        shares = [(n + share) / (sum(seen) + 1) for n, share in zip(seen, shares, strict=True)]
    return shares.index(max(shares))


def ruled(rules, token, left, sign, right, rest):
    if len(sign) > 1:
        return 0
    if not left.isalnum():
        return RIGHT * (sign in "@#" and right[0].isalpha())
    if sign == "_" and token[0] in "@#":
        return LEFT + RIGHT
    if not right.isalnum():
        return LEFT * (sign == "-" and right in " ," and "cut-off" in rules)
    if sign == "'" and {f"clitic {right.lower()}", "clitic *"} & rules:
        return RIGHT
    if sign == "'" and f"elision {left.lower()}" in rules:
        return LEFT
    inner = r"\d[.,:/]\d|.['-].|\p{Lu}&\p{Lu}"
    initials = regex.fullmatch(r"\p{L}\.\p{L}\.", left + sign + right + rest[:1])
    domain = sign == "." and f"domain {right.lower()}" in rules
    return (LEFT + RIGHT) * bool(
        regex.fullmatch(inner, left[-1] + sign + right[0]) or initials or domain
    )


def slow_words(tokenizer, chunk):
    tokens, left, sticks, rules = [""], " ", False, set(rule_keys(tokenizer.language))
    while chunk:
        piece = ((not sticks and ADDRESS.match(chunk)) or PIECE.match(chunk))[0]
        chunk, outcome = chunk[len(piece) :], LEFT * sticks
        right = PIECE.match(chunk)[0] if chunk else " "
        if piece == "." and left[0].isalnum() and not right.isalnum():
            outcome = LEFT * bool(
                regex.fullmatch(r"(\p{L}\.)+\p{L}", tokens[-1]) and right[0] != "-"
            )
        elif not piece[0].isalnum() and left + right != "  ":
            outcome |= ruled(rules, tokens[-1], left, piece, right, chunk[len(right) :])
            outcome = likeliest(tokenizer, outcome, sign_keys(left, piece, right))
            if piece in '("':
                outcome &= LEFT * (not left.isalnum()) + RIGHT * (not right.isalnum())
        tokens.append((tokens.pop() if outcome & LEFT and left != " " else "") + piece)
        left, sticks = piece if PIECE.fullmatch(piece) else "address", bool(outcome & RIGHT)
    return tokens[1:]


def slow_split(tokenizer, text):
    """For one line, each of whose sentences begins with a word in both cases."""
    sentences, ended, position = [[]], False, 0
    for token in (token for chunk in text.split() for token in slow_words(tokenizer, chunk)):
        touches, sentence = text[position] != " " and position > 0, sentences[-1]
        position = text.index(token, position) + len(token)
        if token == "." and touches and sentence[-1][-1].isalnum():
            after = regex.match(r" *(\p{L}+|\S?)", text, pos=position)[1]
            context = tokenizer.language, "".join(sentence[-2:-1]).lower(), sentence[-1], after
            if likeliest(tokenizer, keeps_dot(*context), dot_keys(*context)):
                sentence[-1] += token
                continue
        closes = ended and touches and token == '"'
        goes_on = (
            closes or token[0] in ",;:" or token[0].islower() or (touches and token[0] in ".!")
        )
        if ended and not goes_on:
            if not regex.match(r"\p{Lu}\p{Ll}", token):
                return None
            sentences.append([])
        sentences[-1].append(token)
        ended = closes or (token[0] in ".!" and token[-1] in ".!")
    return " | ".join(map(" ".join, sentences))


PIECES = st.sampled_from(
    [*"   ...--''@#_&,/!(\"sl3", "Dr", "Ulm", "am", "Mai", "de", "Ab", "1990", "A"]
)
TEXTS = st.lists(PIECES, min_size=1, max_size=12).map("".join)


@settings(max_examples=400)
@given(st.lists(TEXTS), TEXTS, st.sampled_from(["de", "en", "fr", "tr"]))
def test_the_kernels_split_as_the_plain_rules_do(training, text, language):
    tokenizer = tokenizer_for([Document.from_tokens(" ".join(training).split())] * 3, language)
    text = f"Er {text}"
    if text == tidy_text(text) and (expected := slow_split(tokenizer, text)):
        assert split(tokenizer, text) == expected
