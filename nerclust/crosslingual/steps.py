"""The steps of `transfer` up to linked sentence pairs whose source side is tagged."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from sys import intern

from nerclust.alignment.bayes import find_links
from nerclust.alignment.models import DEFAULT_MODEL
from nerclust.clustering.cluster import cluster
from nerclust.clustering.options import DEFAULT_RECIPE, RECIPES
from nerclust.clusters.lookups import read_lookups
from nerclust.crosslingual.inputs import sample
from nerclust.crosslingual.projection import Pair
from nerclust.crosslingual.source import copy_spans, language_fault, profile
from nerclust.crosslingual.training import ADAGRAD
from nerclust.documents.document import Document, Sentence, document_batches
from nerclust.errors import DataError, log
from nerclust.features.encoder import Encoder
from nerclust.features.registry import default_groups
from nerclust.formats.labelled import Labelled
from nerclust.io.executors import ThreadPool
from nerclust.io.files import StrPath
from nerclust.io.progress import progress, track
from nerclust.tagging.learners.adagrad import AdagradModel
from nerclust.tagging.tagger import Tagger
from nerclust.tagging.trainer import training_set
from nerclust.text.bitext import read_bitext
from nerclust.text.files import Text, TextOpener
from nerclust.tokenization.tokenizer import Tokenizer

_MOST_PAIRS = 200_000  # More cost memory and add little. Clusters and links still learn from all.


def check_languages(files: dict[str, Labelled], target: Text, source: Text) -> None:
    sides = [
        (text.name, profile(map(str.split, islice(text.lines(), 50_000))))
        for text in (target, source)
    ]
    for role, file in files.items():
        words = profile(document.text.split() for document in file.documents)
        right, wrong = sides[::-1] if role in ("labels", "source_tags") else sides
        if fault := language_fault(file.name, words, right, wrong):
            if role not in ("dev", "test"):
                raise DataError(fault)
            log.warning(fault)


def make_clusters(
    target: Text,
    source: Text,
    mono: Sequence[Text],
    folder: StrPath,
    seed: int,
    threads: int,
    opener: TextOpener,
) -> None:
    """A small bitext cannot fill the usual numbers of clusters."""
    copies = [opener.rewritten(text, "copy", text.lines()) for text in (target, source, *mono)]
    names = [f"{text.language}={text.path}" for text in copies]
    words = min(
        len({*chain.from_iterable(map(str.split, islice(t.lines(), 50_000)))}) for t in copies[:2]
    )
    k = [size for size in RECIPES[DEFAULT_RECIPE].k if 10 * size <= words] or [2]
    cluster(names[:2], folder, mono=names[2:], k=k, seed=seed, threads=threads)


def encoder_for(clusters: Sequence[StrPath], language: str, encoding: str) -> Encoder:
    return Encoder(default_groups(read_lookups(clusters, language, encoding), (), "adagrad"))


def linked_pairs(
    target: Text, source: Text, tags: Labelled | None, seed: int, pool: ThreadPool
) -> list[Pair]:
    blocks = find_links(read_bitext([(source, target)], pool), DEFAULT_MODEL, seed, pool)
    lines: Iterable[Document] = (
        Document.from_tokens(list(map(intern, line.split()))) for line in source.lines()
    )
    if tags:
        copy_spans(tags, lines := list(lines), source.name)
    rows = zip(
        lines, target.lines(), chain.from_iterable(each.to_lists() for each in blocks), strict=True
    )
    chosen = sample(rows, source.line_count, _MOST_PAIRS, seed)
    return [
        Pair(line, list(map(intern, words.split())), links)
        for line, words, links in chosen
        if links
    ]


def tag_source(
    pairs: Sequence[Pair], labels: Sequence[Sentence], encoder: Encoder, seed: int
) -> None:
    data = training_set(encoder, [each.tokens for each in labels], [each.tags for each in labels])
    with progress("Training the source's tagger", 1) as advance:
        tagger = Tagger(encoder, AdagradModel.train(data, ADAGRAD, seed, advance), Tokenizer())
    for batch in track(list(document_batches(pair.source for pair in pairs)), "Tagging the source"):
        tagger.tag_documents(batch)
