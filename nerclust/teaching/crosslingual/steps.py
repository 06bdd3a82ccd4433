"""The steps of `transfer` that read its texts: from a bitext to pairs whose source is tagged."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from sys import intern
from typing import NamedTuple

from nerclust.alignment.bayes import find_links
from nerclust.alignment.models import DEFAULT_MODEL
from nerclust.clustering.cluster import cluster
from nerclust.clusters.lookups import read_lookups
from nerclust.documents.document import Document, document_batches
from nerclust.errors import DataError, log
from nerclust.features.featurizer import Featurizer
from nerclust.features.registry import default_groups
from nerclust.formats.labelled import Labelled
from nerclust.formats.options import MAX_TOKENS
from nerclust.io.executors import ThreadPool
from nerclust.io.files import StrPath
from nerclust.io.progress import track
from nerclust.teaching.crosslingual.inputs import open_bitext, split_clusters
from nerclust.teaching.crosslingual.projection import Pair
from nerclust.teaching.crosslingual.source import copy_spans, language_fault, profile
from nerclust.teaching.crosslingual.training import ADAGRAD
from nerclust.text.bitext import read_bitext
from nerclust.text.files import Text, TextOpener
from nerclust.text.sampling import sample
from nerclust.text.sources import parse_source
from nerclust.tokenization.tokenizer import Tokenizer
from nerclust.training.trainer import Trainer, learning_job

_MOST_PAIRS = 200_000  # More cost memory and add little. Clusters and links still learn from all.
_MOST_UNLABELLED = 40_000  # sentences of --mono to self-train on


class Texts(NamedTuple):
    target: Text
    source: Text
    mono: list[Text]  # more of the target language


def open_texts(bitext: Sequence[StrPath], mono: Sequence[StrPath], opener: TextOpener) -> Texts:
    target, source = open_bitext(bitext, opener)
    more = (replace(parse_source(path), languages=(target.language,)) for path in mono)
    return Texts(target, source, list(map(opener.monolingual, more)))


def check_languages(files: Mapping[str, Labelled], texts: Texts) -> None:
    sides = [
        (text.name, profile(map(str.split, islice(text.lines(), 50_000))))
        for text in (texts.target, texts.source)
    ]
    for role, file in files.items():
        words = profile(document.text.split() for document in file.documents)
        right, wrong = sides[::-1] if role in ("labels", "source_tags") else sides
        if fault := language_fault(file.name, words, right, wrong):
            if role not in ("dev", "test"):
                raise DataError(fault)
            log.warning(fault)


def encoders(
    texts: Texts, clusters: Sequence[StrPath], seed: int, threads: int, opener: TextOpener
) -> tuple[Featurizer, Featurizer]:
    """The features of the target and of the source. Without `clusters`, some are made."""
    languages = texts.target.language, texts.source.language
    with tempfile.TemporaryDirectory(prefix="nerclust-") as scratch:
        if not clusters:
            clusters = [Path(scratch, "clusters")]
            names = plain_copies([texts.target, texts.source, *texts.mono], opener)
            cluster(names[:2], clusters[0], mono=names[2:], seed=seed, threads=threads)
        target, source = (
            Featurizer(default_groups(read_lookups(own, language, opener.encoding), (), "adagrad"))
            for own, language in zip(split_clusters(clusters, *languages), languages, strict=True)
        )
    return target, source


def plain_copies(texts: Sequence[Text], opener: TextOpener) -> list[str]:
    """Arguments for `cluster`, which then needs to know nothing of how the texts were read."""
    copies = (opener.rewritten(text, "copy", text.lines()) for text in texts)
    return [f"{text.language}={text.path}" for text in copies]


def linked_pairs(texts: Texts, tags: Labelled | None, seed: int, pool: ThreadPool) -> list[Pair]:
    """With `tags`, the source sides have their spans."""
    target, source, _ = texts
    blocks = find_links(read_bitext([(source, target)], pool), DEFAULT_MODEL, seed, pool)
    lines: Iterable[Document] = (Document.from_tokens(line.split()) for line in source.lines())
    if tags:
        copy_spans(tags, lines := list(lines), source.name)
    links = chain.from_iterable(block.to_lists() for block in blocks)
    rows = sample(
        zip(lines, target.lines(), links, strict=True), source.line_count, _MOST_PAIRS, seed
    )
    return [Pair(line, list(map(intern, words.split())), own) for line, words, own in rows if own]


def with_tagged_sources(
    pairs: Sequence[Pair], labels: Sequence[Document], encoder: Featurizer, seed: int
) -> list[Pair]:
    trainer = Trainer.of(Tokenizer(), encoder, labels, workers=1)
    job = learning_job(trainer.lessons(labels), ADAGRAD, seed, held_out={})
    (trained,) = trainer.run("Training the source's tagger", [job])
    batches = track(list(document_batches(pair.source for pair in pairs)), "Tagging the source")
    tagged = chain.from_iterable(map(trainer.tagger(trained.cascade).predict, batches))
    return [pair._replace(source=source) for pair, source in zip(pairs, tagged, strict=True)]


def unlabelled_sentences(texts: Sequence[Text], seed: int) -> list[Document]:
    lines = chain.from_iterable(text.lines() for text in texts)
    chosen = sample(lines, sum(text.line_count for text in texts), _MOST_UNLABELLED, seed)
    sentences = [Document.from_tokens(line.split()[:MAX_TOKENS]) for line in chosen if line.split()]
    for sentence in sentences:
        sentence.unlabelled = [(0, len(sentence.text))]
    return sentences
