"""Language models in the ARPA format, whose logarithms are to base 10."""

import math
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from unicodedata import normalize

import numpy as np

from nerclust.errors import DataError, excerpt
from nerclust.text.bitext import Sentences
from nerclust.text.escapes import escaped, unescaped
from nerclust.translation.language_model import MARKERS, LanguageModel, linked, suffixes
from nerclust.translation.trie import number_phrases, spelled

_TEN = math.log(10)
_UNLISTED = -10.0  # the log probability of `<unk>` if the file does not list it
_SIZE = re.compile(r"ngram\s+(\d{1,2})\s*=\s*(\d{1,15})")
_HEADING = re.compile(r"\\(\d{1,2})-grams:")


def looks_like_arpa(lines: Sequence[str]) -> bool:
    return not {"\\data\\", "\\1-grams:"}.isdisjoint(map(str.strip, lines))


def arpa_lines(model: LanguageModel) -> Iterator[str]:
    ngrams, levels = model.ngrams, model.ngrams.trie.levels()
    words = [*MARKERS, *map(escaped, model.words[len(MARKERS) :])]
    yield "\\data\\\n"
    yield from (f"ngram {n}={level.stop - level.start}\n" for n, level in enumerate(levels, 1))
    for order, level in enumerate(levels, 1):
        yield f"\n\\{order}-grams:\n"
        texts = spelled(ngrams.trie, np.arange(level.start, level.stop, dtype=np.int32), words)
        values = ((each[level] / _TEN).tolist() for each in (ngrams.probability, ngrams.backoff))
        for text, probability, backoff in zip(texts, *values, strict=True):
            yield f"{probability:.7g}\t{text}" + (f"\t{backoff:.7g}\n" if backoff else "\n")
    yield "\n\\end\\\n"


def read_arpa(lines: Iterable[str], name: str) -> LanguageModel:
    id_of = {word: number for number, word in enumerate(MARKERS)}
    tokens, starts, values = array("i"), array("q", [0]), array("d")
    for words, numbers in _entries(lines, name):
        tokens.extend([id_of.setdefault(word, len(id_of)) for word in words])
        starts.append(len(tokens))
        values.extend(numbers)
    trie, nodes = number_phrases(Sentences(np.array(tokens), np.array(starts)), len(id_of))
    probability, backoff = np.full(len(trie.word), np.nan), np.zeros(len(trie.word))
    probability[: len(id_of) + 1] = _UNLISTED * _TEN
    probability[nodes], backoff[nodes] = _TEN * np.array(values).reshape(-1, 2).T
    ngrams = linked(trie, probability, backoff, suffixes(trie))
    return LanguageModel(list(map(unescaped, id_of)), ngrams)


def _entries(lines: Iterable[str], name: str) -> Iterator[tuple[list[str], list[float]]]:
    """Each n-gram, with its probability and back-off weight."""
    order, missing = 0, dict[int, int]()
    for number, line in enumerate(map(str.strip, lines), 1):
        if line == "\\end\\" and missing.get(1) == 0 and order and not any(missing.values()):
            return
        if heading := _HEADING.fullmatch(line):
            order = int(heading[1])
        elif not order and (size := _SIZE.fullmatch(line)) and int(size[2]):
            missing[int(size[1])] = int(size[2])
        elif order and line and line != "\\end\\":
            first, *cells = normalize("NFC", line).replace("\t", " ").split(" ")
            try:
                numbers = [max(float(cell), -99) for cell in (first, *cells[order:], "0")]
            except ValueError:
                numbers = []
            if len(cells) < order or len(numbers) not in (2, 3) or not sum(numbers) < 1e3:
                raise DataError(
                    f"{name}:{number}: expected a log probability, {order} words and perhaps a "
                    f"back-off weight; found {excerpt(line)}"
                )
            missing[order] = missing.get(order, 0) - 1
            yield cells[:order], numbers[:2]
    raise DataError(f"{name}: the ARPA file is cut short, or its header has the wrong counts")
