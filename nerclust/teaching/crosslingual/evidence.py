"""All that the source's labels and the texts say about the target language."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from nerclust.documents.document import Document, sentences_of
from nerclust.errors import DataError, log
from nerclust.features.group import FeatureGroup
from nerclust.formats.labelled import Labelled
from nerclust.io.executors import ThreadPool
from nerclust.io.files import StrPath
from nerclust.teaching.crosslingual import steps
from nerclust.teaching.crosslingual.glossing import Glosser
from nerclust.teaching.crosslingual.inputs import split_clusters
from nerclust.teaching.crosslingual.projection import Pair, Projection, project
from nerclust.teaching.teacher import Teacher
from nerclust.text.files import TextOpener
from nerclust.text.sources import UNDETERMINED, parse_source
from nerclust.training.checks import entity_types
from nerclust.training.recipe import Recipe


class Evidence(NamedTuple):
    """What the target's tagger can learn from. All documents have their tokens."""

    language: str | None
    groups: Sequence[FeatureGroup]  # the target's features
    labels: Sequence[Document]  # in the source language
    unlabelled: Sequence[Document]  # target text
    inputs: dict[str, Any]  # for meta.json
    projection: Projection | None = None
    glossed: Sequence[Document] = ()

    @property
    def projected(self) -> Sequence[Document]:
        return self.projection.sentences if self.projection else []


def from_bitext(
    source: Teacher | Sequence[Document],
    files: Mapping[str, Labelled],
    texts: steps.Texts,
    max_words: int | None,
    recipe: Recipe,
    opener: TextOpener,
) -> Evidence:
    """Carry the entities of the source side over. `source` is a teacher for it, or labels."""
    given_tags, languages = files.get("source_tags"), (texts.target.language, texts.source.language)
    steps.check_languages(files, texts)
    clusters = recipe.features.clusters or steps.clustered(texts[:2], texts.mono, recipe, opener)
    of_target, of_source = split_clusters(clusters, *languages)
    with ThreadPool(recipe.threads) as pool:
        pairs = steps.linked_pairs(texts, given_tags, recipe.seed, pool)
    if isinstance(source, Teacher) and max_words:
        groups = steps.feature_groups(of_source, languages[1], opener)
        pairs = steps.with_taught_sources(pairs, source, max_words, groups, recipe.seed)
    elif isinstance(source, Teacher):
        pairs = steps.with_sources(pairs, source.label([pair.source for pair in pairs]))
    elif not given_tags:
        groups = steps.feature_groups(of_source, languages[1], opener)
        pairs = steps.with_tagged_sources(pairs, steps.source_tagger(source, groups, recipe.seed))
    projection = _projection(pairs, texts)
    if isinstance(source, Teacher):
        labels, glossed = [pair.source for pair in pairs], []
    else:
        if (
            given_tags
            and not entity_types(projection.sentences).keys() <= entity_types(source).keys()
        ):
            log.warning(
                f"{given_tags.name} has types that {files['labels'].name} lacks; "
                "make them agree with --rename"
            )
        glosser = Glosser(pairs, projection.sentences, recipe.seed)
        labels, glossed = list(source), list(map(glosser.gloss, sentences_of(source)))
    inputs = {
        "bitext": [texts.target.description(), texts.source.description()],
        "mono": [text.description() for text in texts.mono],
    }
    groups = steps.feature_groups(of_target, languages[0], opener)
    unlabelled = steps.unlabelled_sentences(texts.mono, recipe.seed)
    return Evidence(languages[0], groups, labels, unlabelled, inputs, projection, glossed)


def without_bitext(
    labels: Sequence[Document], mono: Sequence[StrPath], recipe: Recipe, opener: TextOpener
) -> Evidence:
    """The evidence for an encoder. Without clusters, some are made of `mono`, if there is any."""
    sources = list(map(parse_source, mono))
    named = (code for source in sources for code in source.languages if code != UNDETERMINED)
    language, clusters = recipe.features.language or next(named, None), recipe.features.clusters
    code = language or UNDETERMINED
    texts = [opener.monolingual(replace(source, languages=(code,))) for source in sources]
    if texts and not clusters:
        clusters = steps.clustered(texts[:1], texts[1:], recipe, opener)
    groups = steps.feature_groups(clusters, language, opener)
    inputs = {"mono": [text.description() for text in texts]}
    return Evidence(
        language, groups, labels, steps.unlabelled_sentences(texts, recipe.seed), inputs
    )


def _projection(pairs: Sequence[Pair], texts: steps.Texts) -> Projection:
    projection = project(pairs)
    if not projection.sentences:
        raise DataError(
            f"none of the {projection.fates.total()} entities in {texts.source.name} could be "
            f"carried to {texts.target.name}; is the bitext large enough, and aligned line by line?"
        )
    return projection
