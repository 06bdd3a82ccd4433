"""Score the news tagger on GermEval's dev set as running text that is spoiled in several ways.

python eval/untidy.py DATA WORK

WORK is that of suite.py. The tagger has the clusters of `de-en` and spaCy's German vectors.
"""

import random
import re
import textwrap
from statistics import fmean

from measure import print_header, print_row, run_parts
from suite import SUITE, VECTORS, Lab
from tokenizer import typeset

import nerclust
from nerclust.documents.tags import token_spans

OPEN, CLOSE = "\ue000", "\ue001"  # around each entity, while its text is being changed
ENTITY, MIDDLE = re.compile(f"{OPEN}.*?{CLOSE}"), re.compile(r"(?<=\b\w{4})(?=[a-zäöü]{3})")
MISREAD = {"e": "c", "i": "l", "l": "1", "m": "rn", "n": "u", "o": "0", "t": "f", "a": "o"}


def sometimes(pattern, share, change):
    def changed(match):
        return change(match[0]) if random.random() < share else match[0]

    return lambda text, _: re.sub(pattern, changed, text)


def persons_in_capitals(text, types):
    rest = iter(types)
    return ENTITY.sub(lambda name: name[0].upper() if next(rest) == "PER" else name[0], text)


def narrow(text, _):
    options = {"break_long_words": False, "break_on_hyphens": False}
    return "\n\n".join(textwrap.fill(part, 36, **options) for part in text.split("\n\n"))


KINDS = {
    "Clean": lambda text, _: text,
    "All in capitals": lambda text, _: text.upper(),
    "All in lower case": lambda text, _: text.lower(),
    "Persons in capitals": persons_in_capitals,
    "Soft hyphens": sometimes(MIDDLE, 1, lambda _: "\xad"),
    "Hyphens at line ends": sometimes(MIDDLE, 0.3, lambda _: "-\r\n"),
    "A narrow column": narrow,
    "Markdown": sometimes(ENTITY, 0.5, lambda name: f"[_{name}_](/page)"),
    "HTML": sometimes(ENTITY, 0.5, lambda name: f'<span class="a">{name}</span>'),
    "OCR, 3% of eight letters": sometimes(f"[{''.join(MISREAD)}]", 0.03, MISREAD.get),
}


def marked(sentences):
    """Their running text with marks around the entities, and the types of those."""
    text, types = "", []
    for sentence in sentences:
        line, places = typeset(sentence.tokens)
        entities = token_spans(sentence.tags)
        for first, stop, _ in reversed(entities):
            start, end = places[first][0], places[stop - 1][1]
            line = f"{line[:start]}{OPEN}{line[start:end]}{CLOSE}{line[end:]}"
        text += line + (" " if line[-1] in ".!?" else "\n\n")
        types += (name for *_, name in entities)
    return text, types


def document(text, types):
    marks = enumerate(re.finditer(f"[{OPEN}{CLOSE}]", text))
    edges = [mark.start() - before for before, mark in marks]
    spans = list(map(nerclust.Span, edges[::2], edges[1::2], types))
    return nerclust.Document(text.replace(OPEN, "").replace(CLOSE, ""), spans)


def kinds(lab):
    sentences = nerclust.read_labelled(lab.data / SUITE[0].dev)
    texts = [marked(sentences[first : first + 10]) for first in range(0, len(sentences), 10)]
    runs = [lab.run(SUITE[0], ["de-en", VECTORS["de"]], seeds=1, seed=seed) for seed in range(3)]
    print_header("Text", "F1")
    for name, spoil in KINDS.items():
        random.seed(0)
        documents = [document(spoil(text, types), types) for text, types in texts]
        print_row(name, f"{fmean(run.evaluate(documents).f1 for run in runs):.1f}")


if __name__ == "__main__":
    run_parts(__doc__, Lab, kinds)
