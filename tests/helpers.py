from contextlib import contextmanager
from pathlib import Path

import numpy as np

from nerclust.corpus.bitext import Sentences, Side
from nerclust.corpus.sources import parse_source
from nerclust.corpus.texts import text_opener


def write(name, content):
    path = Path(name)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_lines(name, lines):
    return write(name, "".join(f"{line}\n" for line in lines))


def token_lists(path):
    return [line.split() for line in Path(path).read_bytes().decode().split("\n")[:-1]]


def link_lists(path):
    return [[tuple(map(int, link.split("-"))) for link in line] for line in token_lists(path)]


def table(path):
    return {word: int(cluster) for word, cluster, _ in token_lists(path)}


def contents(folder, pattern="*"):
    return {path.name: path.read_bytes() for path in Path(folder).glob(pattern)}


def side(sentences):
    words = list(dict.fromkeys(word for sentence in sentences for word in sentence))
    id_of = {word: number for number, word in enumerate(words)}
    tokens = np.array([id_of[word] for sentence in sentences for word in sentence], np.int32)
    return Side(words, Sentences(tokens, np.cumsum([0, *map(len, sentences)])))


@contextmanager
def texts(*paths):
    with text_opener("utf-8", False, 1) as opener:
        yield [opener.plain(parse_source(path)) for path in paths]
