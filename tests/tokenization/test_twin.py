"""The tokeniser's kernels against the same rules in plain Python."""

import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from nerclust import Document
from nerclust.compiled.hashing import hashed
from nerclust.documents.characters import WORD, kinds_of
from nerclust.documents.strings import code_points
from nerclust.tokenization.learned import dot_keys, keeps_dot, sign_keys, tokenizer_for
from nerclust.tokenization.rules import LEFT, RIGHT, rule_keys
from nerclust.tokenization.spelling import respell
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
    if sign == ":" and left[-1].isupper() and right[0].islower():
        return (LEFT + RIGHT) * (len(right) <= 4)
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


def slow_dot(tokenizer, before, word, after):
    """Whether the word keeps its full stop, and whether that is final."""
    rules, context = rule_keys(tokenizer.language), (tokenizer.language, before, word, after)
    is_capital = len(word) == 1 and word.isupper() and after[:1].isupper()
    opens = after[:1].isupper() and f"opener {after.lower()}" in rules
    if likeliest(tokenizer, keeps_dot(*context), dot_keys(*context)[: 1 if is_capital else None]):
        return True, is_capital and opens and not before.endswith(".")
    goes_on = (after and (is_capital or not opens)) or f"title {word.lower()}" in rules
    return False, not (keeps_dot(*context) and goes_on)


def slow_split(tokenizer, text):
    """For one line, each of whose sentences begins with a word in both cases."""
    sentences, ended, position = [[]], False, 0
    for token in (token for chunk in text.split() for token in slow_words(tokenizer, chunk)):
        touches, sentence = text[position] != " " and position > 0, sentences[-1]
        position = text.index(token, position) + len(token)
        is_final = token[0] in ".!" and token[-1] in ".!"
        if token == "." and touches and sentence[-1][-1].isalnum():
            after = regex.match(r" *(\p{L}+|\S?)", text, pos=position)[1]
            before = "".join(sentence[-2:-1]).lower()
            is_kept, is_final = slow_dot(tokenizer, before, sentence[-1], after)
            if is_kept:
                sentence[-1] += token
                ended = is_final and len(sentence) > 1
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
        ended = closes or is_final
    return " | ".join(map(" ".join, sentences))


PIECES = st.sampled_from(
    [
        *"   ...--''@#_&,/!(\":sl3",
        "Dr",
        "Ulm",
        "am",
        "Mai",
        "de",
        "Ab",
        "1990",
        "A",
        "A. ",
        " A. Die",
    ]
)
TEXTS = st.lists(PIECES, min_size=1, max_size=12).map("".join)


@settings(max_examples=400)
@given(st.lists(TEXTS), TEXTS, st.sampled_from(["de", "en", "fr", "tr"]))
def test_the_kernels_split_as_the_plain_rules_do(training, text, language):
    tokenizer = tokenizer_for([Document.from_tokens(" ".join(training).split())] * 3, language)
    text = f"Er {text}"
    if text == tidy_text(text) and (expected := slow_split(tokenizer, text)):
        assert split(tokenizer, text) == expected


SPELLING = regex.compile(
    r"""\p{L}|(?<=\p{Ll})·(?=\p{Ll})|(?<=L)·(?=L)|(?<=\p{L})(‘(?=\p{Ll})(?!s)|'(?=я)|՞(?=\p{L})|״)"""
    r"""|(?<=[אג])'(?=[אג])|(?<=ג|(?<![אג])א)'"""
    r"""|((?<=[אג])"(?=[אג]{1}(?![אג"]))|(?<=[אג]{2})"(?=[אג]{1,3}(?![אג"])))"""
)


@settings(max_examples=300)
@given(
    st.text("אאגג'\"״·‘՞lLsя ", max_size=8).filter(lambda text: not regex.search(r"[^\w ]״", text))
)
def test_the_kernel_finds_the_marks_of_spelling_that_a_pattern_finds(text):
    characters = code_points(text := f"  {text}  ")
    respell(characters, kinds := kinds_of(characters))
    assert (kinds & WORD).nonzero()[0].tolist() == [m.start() for m in SPELLING.finditer(text)]
