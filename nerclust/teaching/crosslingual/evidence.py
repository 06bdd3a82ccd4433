"""All that the source's labels and the texts say about the target language."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from nerclust.clustering.cluster import cluster
from nerclust.clusters.lookups import read_lookups
from nerclust.documents.document import Document, sentences_of
from nerclust.errors import DataError, log
from nerclust.features.featurizer import Featurizer
from nerclust.features.registry import default_groups
from nerclust.formats.labelled import Labelled
from nerclust.io.executors import ThreadPool
from nerclust.io.files import StrPath
from nerclust.teaching.crosslingual import steps
from nerclust.teaching.crosslingual.glossing import Glosser
from nerclust.teaching.crosslingual.projection import Pair, Projection, project
from nerclust.text.files import TextOpener
from nerclust.text.sources import UNDETERMINED, parse_source
from nerclust.training.checks import entity_types


class Evidence(NamedTuple):
    language: str | None
    featurizer: Featurizer
    unlabelled: list[Document]
    inputs: dict[str, Any]  # for meta.json
    projection: Projection | None = None
    glossed: Sequence[Document] = ()


def from_bitext(
    files: Mapping[str, Labelled],
    labels: Sequence[Document],
    texts: steps.Texts,
    clusters: Sequence[StrPath],
    seed: int,
    threads: int,
    opener: TextOpener,
) -> Evidence:
    given_tags = files.get("source_tags")
    steps.check_languages(files, texts)
    target_encoder, source_encoder = steps.encoders(texts, clusters, seed, threads, opener)
    with ThreadPool(threads) as pool:
        pairs = steps.linked_pairs(texts, given_tags, seed, pool)
    if not given_tags:
        pairs = steps.with_tagged_sources(pairs, labels, source_encoder, seed)
    projection = _projection(pairs, texts)
    if given_tags and not entity_types(projection.sentences).keys() <= entity_types(labels).keys():
        log.warning(
            f"{given_tags.name} has types that {files['labels'].name} lacks; "
            "make them agree with --rename"
        )
    glosser = Glosser(pairs, projection.sentences, seed)
    inputs = {
        "bitext": [texts.target.description(), texts.source.description()],
        "mono": [text.description() for text in texts.mono],
    }
    return Evidence(
        texts.target.language,
        target_encoder,
        steps.unlabelled_sentences(texts.mono, seed),
        inputs,
        projection,
        list(map(glosser.gloss, sentences_of(labels))),
    )


def without_bitext(
    mono: Sequence[StrPath],
    language: str | None,
    clusters: Sequence[StrPath],
    seed: int,
    threads: int,
    opener: TextOpener,
) -> Evidence:
    """Without `clusters`, some are made of `mono`, if there is any."""
    sources = list(map(parse_source, mono))
    named = (code for source in sources for code in source.languages if code != UNDETERMINED)
    language = language or next(named, None)
    code = language or UNDETERMINED
    texts = [opener.monolingual(replace(source, languages=(code,))) for source in sources]
    with tempfile.TemporaryDirectory(prefix="nerclust-") as scratch:
        if texts and not clusters:
            clusters = [Path(scratch, "clusters")]
            first, *more = steps.plain_copies(texts, opener)
            cluster(first, clusters[0], mono=more, seed=seed, threads=threads)
        groups = default_groups(read_lookups(clusters, language, opener.encoding), (), "adagrad")
    inputs = {"mono": [text.description() for text in texts]}
    return Evidence(language, Featurizer(groups), steps.unlabelled_sentences(texts, seed), inputs)


def _projection(pairs: Sequence[Pair], texts: steps.Texts) -> Projection:
    projection = project(pairs)
    if not projection.sentences:
        raise DataError(
            f"none of the {projection.fates.total()} entities in {texts.source.name} could be "
            f"carried to {texts.target.name}; is the bitext large enough, and aligned line by line?"
        )
    return projection
