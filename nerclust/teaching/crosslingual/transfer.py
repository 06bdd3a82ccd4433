"""The `transfer` command: from labels in one language to a run for another."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any, Unpack

from nerclust.clusters.folder import paths_of
from nerclust.errors import UsageError
from nerclust.formats.in_memory import Data, named_inputs, paths_among
from nerclust.formats.labelled import read_named
from nerclust.formats.options import Reading, read_options
from nerclust.io.checkpoints import check_cache
from nerclust.io.executors import thread_count
from nerclust.io.files import StrPath, StrPaths, path_list, write_text
from nerclust.runs.folder import RUNS
from nerclust.runs.run import Run
from nerclust.tagging.opening import AnyTagger, names_tagger, open_tagger
from nerclust.teaching.crosslingual.evidence import from_bitext, without_bitext
from nerclust.teaching.crosslingual.projected_file import (
    describe_file,
    projected_text,
    remove_uncorrected,
)
from nerclust.teaching.crosslingual.projection import Projection
from nerclust.teaching.crosslingual.steps import open_texts
from nerclust.teaching.crosslingual.target import train_target
from nerclust.teaching.rounds import checked_max_words
from nerclust.teaching.teacher import open_teacher, teachable_types
from nerclust.text.files import text_opener
from nerclust.text.splitting import Splitting
from nerclust.training.checks import check_trainable
from nerclust.training.feature_choice import FeatureChoice
from nerclust.training.recipe import Recipe, seed_count
from nerclust.training.result import Split
from nerclust.transformer.transformer import Resources, open_transformer

_DROPPED = "uncertain", "unlinked", "scattered", "overlapping"


def transfer(
    labels: Data | AnyTagger,
    output: StrPath | None = None,
    *,
    bitext: StrPaths = (),
    encoder: StrPath | None = None,
    cache: StrPath | None = None,
    language: str | None = None,
    clusters: StrPaths = (),
    mono: StrPaths = (),
    source_tags: Data | None = None,
    train: Data | None = None,
    dev: Data | None = None,
    test: Data | None = None,
    max_words: int | None = None,
    keep_text: bool = False,
    seed: int = 0,
    seeds: int | None = None,
    tokenize: bool = False,
    threads: int | None = None,
    scheduler: str | None = None,
    **reading: Unpack[Reading],
) -> Run:
    """Train a tagger for a language without labels, from another language's labels.

    Args:
        labels: Labelled data in the source language or, with a `bitext`, any tagger for it.
        output: The run folder to write. Without it, the run stays in memory.
        bitext: Line-aligned translations, with the target language first.
        encoder: The name or folder of a multilingual encoder, with which no bitext is needed.
        cache: A folder that keeps the encoder's states for later commands.
        language: The code of the target language, if there is no `bitext` to show it.
        clusters: Clusters or vectors of either language. By default clusters are made.
        mono: More text in the target language.
        source_tags: The source side of `bitext`, as another tagger has labelled it.
        train: Some labels in the target language.
        dev: Target labels to score as `dev`.
        test: Target labels to score as `test`.
        max_words: The most words of the bitext that a tagger reads. A student chooses them.
        keep_text: Whether the run keeps the words of its predictions, and has projected.conll.
        seed: The first seed.
        seeds: How many target taggers to train; by default as for `train_ner`.
        tokenize: Whether `bitext` and `mono` are raw text.
        threads: How many cores to use; by default all.
        scheduler: The address of a Dask scheduler, on whose workers a tagger then reads.
        **reading: As for `read_documents`.

    >>> english = transfer("train.conll", "english", bitext=["text.en", "text.de"])
    >>> english.entities("She lives in Hamburg.")[0].text
    'Hamburg'
    """
    options, workers = read_options(reading, transfer), thread_count(threads)
    bitext, mono = path_list(bitext), path_list(mono)
    features = FeatureChoice(path_list(clusters), language=language, encoder=encoder)
    recipe = Recipe(
        features,
        seed=seed,
        seeds=seed_count(seeds, dev is not None or test is not None),
        keep_text=keep_text,
        threads=workers,
    )
    given: Any = labels
    tagger = open_tagger(given, cache=cache, threads=workers) if names_tagger(given) else None
    _check_choices(features, bool(bitext), source_tags is not None, tagger is not None)
    max_words = checked_max_words(max_words)
    if (max_words or scheduler) and not tagger:
        raise UsageError("--max-words and --scheduler are for a tagger in the place of the labels")
    inputs = named_inputs(
        labels=None if tagger else given, source_tags=source_tags, train=train, dev=dev, test=test
    )
    paths = paths_among(inputs.values())
    RUNS.check_output(
        output, [*paths, *paths_of(features.clusters), *(tagger.source_files if tagger else ())]
    )
    check_cache(cache, output)
    recipe.transformer = open_transformer(encoder, Resources(cache, workers, remember=True))

    _, files = read_named([], inputs, options, teachable_types(tagger, options) if tagger else ())
    source, described = [], {}
    if not tagger:
        source = files["labels"].tokenized()
        check_trainable(files["labels"].name, source)
        described["labels"] = Split([files["labels"]], source).description
    with ExitStack() as stack:
        opener = stack.enter_context(text_opener(options.encoding, tokenize or None, workers))
        teacher = tagger and stack.enter_context(open_teacher(tagger, options, output, scheduler))
        if "train" in files:
            splitting = Splitting(files["train"])
            opener.splitting = splitting if splitting.is_needed else None
        if bitext:
            texts = open_texts(bitext, mono, opener, source_tags is not None and not tokenize)
            evidence = from_bitext(teacher or source, files, texts, max_words, recipe, opener)
        else:
            evidence = without_bitext(source, mono, recipe, opener)
        recipe.features = features._replace(language=evidence.language)
        held_out = {role: file for role, file in files.items() if role in ("dev", "test")}
        training = train_target(evidence, files.get("train"), held_out, recipe)

    if "train" in files:
        described["train"] = training.splits["train"].description
    more = {"projection": _counts(evidence.projection)} if evidence.projection else {}
    corpus = projected_text(evidence.projected) if keep_text and output else ""
    if output and corpus:
        more["projection"] |= describe_file(corpus, output, paths)
    run = training.as_run(described | evidence.inputs, **more)
    if output is None:
        return run
    remove_uncorrected(output, paths)
    run = run.save(output)
    if corpus:
        write_text(Path(output, more["projection"]["file"]), [corpus])
    return run


def _check_choices(features: FeatureChoice, bitext: bool, source_tags: bool, tagger: bool) -> None:
    if tagger and (source_tags or not bitext):
        raise UsageError("a tagger labels one side of a --bitext; give that, and no --source-tags")
    if not bitext and features.encoder is None:
        raise UsageError("give --bitext TARGET SOURCE, a multilingual --encoder, or both")
    if source_tags and not bitext:
        raise UsageError("--source-tags labels one side of a --bitext, and none is given")
    if features.language and bitext:
        raise UsageError("with --bitext, name the languages there, as LANG=FILE LANG=FILE")


def _counts(projection: Projection) -> dict[str, Any]:
    sentences, fates = projection
    return {
        "sentences": len(sentences),
        "found": fates.total(),
        "kept": fates["kept"],
        "dropped": {why: fates[why] for why in _DROPPED},
    }
