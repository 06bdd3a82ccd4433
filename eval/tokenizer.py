"""Measure how well the tokeniser reproduces the tokens of a labelled German corpus.

    python eval/tokenizer.py GERMEVAL_DEV

The corpus has no raw text, so its tokens are glued together by the usual rules of typesetting.
"""

from measure import parser

from nerclust import Document, read_labelled
from nerclust.tokenization.tokenizer import Tokenizer


def typeset(tokens):
    """The raw sentence, and where each token lies in it."""
    text, places, glue, quoted = "", [], True, False
    for token in tokens:
        quoted ^= token == '"'
        closes = token in {*",.;:!?)]“"} or (token == '"' and not quoted)
        text += "" if glue or closes else " "
        places.append((len(text), len(text) + len(token)))
        text += token
        glue = token in {*"([„"} or (token == '"' and quoted)
    return text, places


def f1(gold, found):
    return 200 * len(gold & found) / (len(gold) + len(found))


def main():
    arguments = parser(__doc__)
    arguments.add_argument("labelled")
    text, tokens, ends = "", set(), set()
    for sentence in read_labelled(arguments.parse_args().labelled):
        line, places = typeset(sentence.tokens)
        tokens |= {(len(text) + start, len(text) + end) for start, end in places}
        ends.add(len(text) + len(line))
        text += line + " "
    (split,) = Tokenizer("de").tokenized([Document(text)])
    print(f"Token F1 {f1(tokens, set(zip(split.token_starts, split.token_ends, strict=True))):.1f}")
    found = {split.token_ends[stop - 1] for stop in split.sentence_ends}
    print(f"Sentence end F1 {f1(ends, found):.1f}")


if __name__ == "__main__":
    main()
