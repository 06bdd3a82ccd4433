"""The `transfer` command: from labels in one language and a bitext to a run for the other."""

from collections.abc import Mapping, Sequence
from functools import partial
from operator import index
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from nerclust.crosslingual import steps
from nerclust.crosslingual.glossing import Glosser
from nerclust.crosslingual.projected_file import describe_file, projected_text
from nerclust.crosslingual.projection import Pair, Projection, project
from nerclust.crosslingual.training import TargetRecipe
from nerclust.documents.document import Document, sentences_of
from nerclust.errors import DataError, log, require_at_least
from nerclust.features.encoder import Encoder
from nerclust.formats.labelled import Labelled, read_all
from nerclust.formats.options import Reading, read_options
from nerclust.io.executors import ThreadPool, thread_count
from nerclust.io.files import StrPath, StrPaths, path_list, write_text
from nerclust.tagging.checks import check_trainable, entity_types, warn_of_held_out
from nerclust.tagging.run import Run, open_run
from nerclust.tagging.run_folder import RUNS, describe_input, write_run
from nerclust.tagging.trainer import Job, Trainer
from nerclust.text.files import TextOpener, text_opener
from nerclust.tokenization.learned import tokenizer_for

_SPLITS: tuple[str, ...] = "dev", "test"
_DROPPED = "uncertain", "unlinked", "scattered", "overlapping"


class _Evidence(NamedTuple):
    """All that the source's labels and the texts say about the target language."""

    language: str
    encoder: Encoder
    projection: Projection
    glossed: list[Document]
    unlabelled: list[Document]
    inputs: dict[str, Any]  # for meta.json


def transfer(
    labels: StrPath,
    output: StrPath,
    *,
    bitext: StrPaths,
    clusters: StrPaths = (),
    mono: StrPaths = (),
    source_tags: StrPath | None = None,
    train: StrPath | None = None,
    dev: StrPath | None = None,
    test: StrPath | None = None,
    seed: int = 0,
    seeds: int = 1,
    tokenize: bool = False,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Run:
    """Train a tagger for a language without labels, from another language's labels.

    Args:
        labels: Labelled data in the source language.
        output: The run folder to write.
        bitext: Line-aligned translations, with the target language first.
        clusters: Clusters or vectors of either language. By default clusters are made.
        mono: More text in the target language.
        source_tags: The source side of `bitext`, as another tagger has labelled it.
        train: Some labels in the target language.
        dev: Target labels to score as `dev`.
        test: Target labels to score as `test`.
        seed: The first seed.
        seeds: How many target taggers to train.
        tokenize: Whether `bitext` and `mono` are raw text.
        threads: How many cores to use; by default all.
        **reading: As for `read_documents`.

    >>> english = transfer("train.conll", "english", bitext=["text.en", "text.de"])
    >>> english.entities("She lives in Hamburg.")[0].text
    'Hamburg'
    """
    seed, seeds, options = index(seed), index(seeds), read_options(reading, transfer)
    require_at_least("--seed", seed, 0)
    require_at_least("--seeds", seeds, 1)
    given = {"labels": labels, "source_tags": source_tags, "train": train, "dev": dev, "test": test}
    paths = {role: path for role, path in given.items() if path is not None}
    RUNS.check_output(output, [*paths.values(), *path_list(clusters)])
    files, workers = (
        dict(zip(paths, read_all(list(paths.values()), options), strict=True)),
        thread_count(threads),
    )
    with text_opener(options.encoding, tokenize, workers) as opener:
        texts = steps.open_texts(path_list(bitext), path_list(mono), opener)
        evidence = _evidence(files, texts, path_list(clusters), seed, workers, opener)
    projected = evidence.projection.sentences

    native = files["train"].labelled() if train else projected
    tokenizer = tokenizer_for(native, evidence.language)
    target = {r: files[r].tokenized(tokenizer) for r in ("train", *_SPLITS) if r in files}
    gold = target.get("train", [])
    if train:
        check_trainable(train, gold)
    held_out = {split: files[split].labelled() for split in _SPLITS if split in files}
    warn_of_held_out(gold or [*projected, *evidence.glossed], {s: target[s] for s in held_out})
    trainer = Trainer.of(tokenizer, evidence.encoder, [*projected, *gold], workers)
    recipe = TargetRecipe(trainer, projected, evidence.glossed, evidence.unlabelled, gold)
    jobs = [Job(partial(recipe.learn, seed + number), held_out) for number in range(seeds)]
    results = trainer.run("Training the target's tagger", jobs)

    corpus = projected_text(projected)
    file = describe_file(corpus, output, list(paths.values()))
    meta = {
        "learner": "stacked" if train else "adagrad",
        "options": {
            "algorithm": "adagrad",
            "seed": seed,
            "seeds": seeds,
            "language": evidence.language,
            "clusters": [Path(path).name for path in path_list(clusters)],
            "tokenize": tokenize,
        },
        "inputs": evidence.inputs | {r: describe_input([paths[r]], target[r]) for r in target},
        "projection": _counts(evidence.projection) | file,
    }
    write_run(output, trainer, results, gold or projected, meta)
    write_text(Path(output, file["file"]), [corpus])
    return open_run(output)


def _evidence(
    files: Mapping[str, Labelled],
    texts: steps.Texts,
    clusters: Sequence[StrPath],
    seed: int,
    threads: int,
    opener: TextOpener,
) -> _Evidence:
    labels, given_tags = files["labels"].tokenized(), files.get("source_tags")
    check_trainable(files["labels"].name, labels)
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
        "labels": describe_input([files["labels"].name], labels),
        "bitext": [texts.target.description(), texts.source.description()],
        "mono": [text.description() for text in texts.mono],
    }
    return _Evidence(
        texts.target.language,
        target_encoder,
        projection,
        list(map(glosser.gloss, sentences_of(labels))),
        steps.unlabelled_sentences(texts.mono, seed),
        inputs,
    )


def _projection(pairs: Sequence[Pair], texts: steps.Texts) -> Projection:
    projection = project(pairs)
    if not projection.sentences:
        raise DataError(
            f"none of the {projection.fates.total()} entities in {texts.source.name} could be "
            f"carried to {texts.target.name}; is the bitext large enough, and aligned line by line?"
        )
    return projection


def _counts(projection: Projection) -> dict[str, Any]:
    sentences, fates = projection
    return {
        "sentences": len(sentences),
        "found": fates.total(),
        "kept": fates["kept"],
        "dropped": {why: fates[why] for why in _DROPPED},
    }
