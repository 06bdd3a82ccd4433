import json
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import nerclust
from nerclust.compiled.hashing import HashIndex, hashed
from nerclust.documents.batch import Batch
from nerclust.documents.document import Document
from nerclust.features.featurizer import Featurizer
from nerclust.features.matrix import feature_ids
from nerclust.features.names import Namer
from nerclust.text.bitext import Sentences, Side
from nerclust.text.files import text_opener
from nerclust.text.sources import parse_source
from nerclust.tokenization.normalizer import as_given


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


def records(text):
    return list(map(json.loads, text.split("\n")[:-1]))


def entities(path, **reading):
    documents = nerclust.read_documents(path, **reading)
    return [(span.text, span.type) for document in documents for span in document.spans]


def batch_of(sentences):
    return Batch.of(list(map(Document.from_tokens, sentences)))


def encoded(groups, sentences, keys=None):
    """With `keys`, only those features are known."""
    batch, index = batch_of(sentences), HashIndex(keys)
    matrix = Featurizer(groups).encode(
        batch, as_given(batch), index.add if keys is None else index.rows
    )
    return matrix._replace(keys=index.keys)


def feature_names(groups, sentences):
    """For each sentence, the names of each token's features, which the encoder must agree with."""
    batch, matrix = batch_of(sentences), encoded(groups, sentences)
    named = list(Namer(groups).of_tokens(batch, as_given(batch)))
    sparse = matrix._replace(vector_features=matrix.vector_features[:, :0].copy())
    for number, tokens in enumerate(named):
        for names, ids in zip(tokens, feature_ids(sparse, number), strict=True):
            assert sorted(hashed(name).code for name in names) == sorted(matrix.keys[ids])
    return [named.pop(0) if sentence else [] for sentence in sentences]


def split(tokenizer, text):
    """With a space between tokens, and a bar between sentences."""
    return " | ".join(map(" ".join, tokenizer.tokenized([Document(text)])[0].sentence_tokens()))


def names_file(name, numbers):
    """Only a name's cluster tells a person from a place."""
    kinds = ("PER", "LOC")
    words = [
        "".join(chr(97 + n * p % 23) for p in (3, 7, 11)).title() + chr(97 + n // 23)
        for n in numbers
    ]
    rows = [f"hier\tO\n{word}\tB-{kinds[n % 2]}\n" for n, word in zip(numbers, words, strict=True)]
    return write_lines(name, rows), [
        f"{word}\t{n % 2 + 5}" for n, word in zip(numbers, words, strict=True)
    ]
