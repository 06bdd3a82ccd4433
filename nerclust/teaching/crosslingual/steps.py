"""The steps of `transfer` that read its texts: from a bitext to pairs whose source is tagged."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from sys import intern
from typing import NamedTuple

from nerclust.alignment.bayes import find_links
from nerclust.alignment.models import DEFAULT_MODEL
from nerclust.clustering.cluster import cluster
from nerclust.clusters.lookups import read_lookups
from nerclust.crf.frontend import Frontend
from nerclust.documents.document import Document
from nerclust.documents.span import flattened
from nerclust.errors import DataError, log
from nerclust.features.group import FeatureGroup
from nerclust.features.registry import default_groups
from nerclust.formats.labelled import Labelled
from nerclust.formats.options import MAX_TOKENS
from nerclust.io.executors import ThreadPool
from nerclust.io.files import StrPath
from nerclust.taggers.step import Request
from nerclust.taggers.tagger import Tagger
from nerclust.teaching.crosslingual.inputs import open_bitext
from nerclust.teaching.crosslingual.projection import Pair
from nerclust.teaching.crosslingual.source import copy_spans, language_fault, profile
from nerclust.teaching.rounds import quick_student, taught_in_rounds, word_count
from nerclust.teaching.teacher import Teacher
from nerclust.text.bitext import read_bitext
from nerclust.text.files import Text, TextOpener
from nerclust.text.sampling import sample
from nerclust.text.sources import parse_source
from nerclust.tokenization.tokenizer import Tokenizer
from nerclust.training.recipe import Recipe
from nerclust.training.train import train

_MOST_PAIRS = 200_000  # More cost memory and add little. Clusters and links still learn from all.
_MOST_UNLABELLED = 40_000  # sentences of --mono to self-train on


class Texts(NamedTuple):
    target: Text
    source: Text
    mono: list[Text]  # more of the target language


def open_texts(
    bitext: Sequence[StrPath], mono: Sequence[StrPath], opener: TextOpener, keep_source: bool
) -> Texts:
    """With `keep_source`, the source's tokens stay as they are, since they have tags."""
    target, source = open_bitext(bitext, opener.as_given() if keep_source else opener)
    if keep_source:
        target = opener.tokenized(target)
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


def clustered(
    aligned: Sequence[Text], mono: Sequence[Text], recipe: Recipe, opener: TextOpener
) -> list[StrPath]:
    """Make clusters. `cluster` gets plain copies, and so need not know how the texts were read."""
    copies = (opener.rewritten(text, "copy", text.lines()) for text in (*aligned, *mono))
    names, count = [f"{text.language}={text.path}" for text in copies], len(aligned)
    return [cluster(names[:count], mono=names[count:], seed=recipe.seed, threads=recipe.threads)]


def feature_groups(
    clusters: Sequence[StrPath], language: str | None, opener: TextOpener
) -> list[FeatureGroup]:
    return default_groups(read_lookups(clusters, language, opener.encoding), rich=True)


def linked_pairs(texts: Texts, tags: Labelled | None, seed: int, pool: ThreadPool) -> list[Pair]:
    """The pairs of sentences that have links. With `tags`, the source sides have their spans."""
    target, source, _ = texts
    blocks = find_links(read_bitext([(source, target)], pool), DEFAULT_MODEL, seed, pool)
    lines: Iterable[Document] = (Document.from_tokens(line.split()) for line in source.lines())
    if tags:
        copy_spans(tags, lines := list(lines), source.name)
    links = chain.from_iterable(block.to_lists() for block in blocks)
    rows = sample(
        zip(lines, target.lines(), links, strict=True), source.line_count, _MOST_PAIRS, seed
    )
    return [
        Pair(line, list(map(intern, words.split())), found) for line, words, found in rows if found
    ]


def source_tagger(labels: Sequence[Document], groups: Sequence[FeatureGroup], seed: int) -> Tagger:
    source, frontend = (
        Labelled.of("the labels", labels),
        Frontend.fitted(Tokenizer(), groups, labels),
    )
    training = train(
        [source], Recipe(frontend=frontend, seed=seed), {}, "Training the source's tagger"
    )
    return Tagger(training.crf(), "the source's tagger")


def with_sources(pairs: Sequence[Pair], sources: Iterable[Document]) -> list[Pair]:
    """The pairs with the outer entities of these sources."""
    return [
        pair._replace(source=replace(pair.source, spans=flattened(source.entities)))
        for pair, source in zip(pairs, sources, strict=True)
    ]


def with_tagged_sources(pairs: Sequence[Pair], tagger: Tagger) -> list[Pair]:
    return with_sources(pairs, tagger.apply_with_progress((p.source for p in pairs), Request()))


def with_taught_sources(
    pairs: Sequence[Pair],
    teacher: Teacher,
    max_words: int,
    groups: Sequence[FeatureGroup],
    seed: int,
) -> list[Pair]:
    """The teacher labels at most `max_words` of the sources, and its student all the others."""
    sources = [pair.source for pair in pairs]
    if sum(map(word_count, sources)) <= max_words:
        return with_sources(pairs, teacher.label(sources))
    read = taught_in_rounds(teacher, sources, max_words, Tokenizer(), groups, seed)
    if student := quick_student([*read.values()], Tokenizer(), groups, seed):
        sources = student.apply_with_progress(sources, Request())
    return with_sources(pairs, (read.get(n, source) for n, source in enumerate(sources)))


def unlabelled_sentences(texts: Sequence[Text], seed: int) -> list[Document]:
    lines = chain.from_iterable(text.lines() for text in texts)
    chosen = sample(lines, sum(text.line_count for text in texts), _MOST_UNLABELLED, seed)
    return [Document.from_tokens(line.split()[:MAX_TOKENS]) for line in chosen if line.split()]
