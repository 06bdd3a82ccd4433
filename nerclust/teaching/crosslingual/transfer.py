"""The `transfer` command: from labels in one language to a run for another."""

from functools import partial
from operator import index
from pathlib import Path
from typing import Any, Unpack

from nerclust.errors import UsageError, require_at_least
from nerclust.formats.labelled import read_all
from nerclust.formats.options import Reading, read_options
from nerclust.io.executors import thread_count
from nerclust.io.files import StrPath, StrPaths, path_list, write_text
from nerclust.runs.folder import RUNS, describe_input, write_run
from nerclust.runs.run import Run, open_run
from nerclust.teaching.crosslingual.direct import Direct
from nerclust.teaching.crosslingual.evidence import from_bitext, without_bitext
from nerclust.teaching.crosslingual.projected_file import describe_file, projected_text
from nerclust.teaching.crosslingual.projection import Projection
from nerclust.teaching.crosslingual.steps import open_texts
from nerclust.teaching.crosslingual.training import TargetRecipe
from nerclust.text.files import text_opener
from nerclust.tokenization.learned import tokenizer_for
from nerclust.training.checks import check_trainable, warn_of_held_out
from nerclust.training.trainer import Job, Trainer
from nerclust.transformer.transformer import Resources, open_transformer

_SPLITS: tuple[str, ...] = "dev", "test"
_DROPPED = "uncertain", "unlinked", "scattered", "overlapping"


def transfer(
    labels: StrPath,
    output: StrPath,
    *,
    bitext: StrPaths = (),
    encoder: StrPath | None = None,
    cache: StrPath | None = None,
    language: str | None = None,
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
        encoder: The name or folder of a multilingual encoder, with which no bitext is needed.
        cache: A folder that keeps the encoder's states for later commands.
        language: The code of the target language, if there is no `bitext` to show it.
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
    bitext, mono, clusters = path_list(bitext), path_list(mono), path_list(clusters)
    _check_choices(bool(bitext), encoder is not None, source_tags is not None, language)
    given = {"labels": labels, "source_tags": source_tags, "train": train, "dev": dev, "test": test}
    paths, workers = (
        {r: path for r, path in given.items() if path is not None},
        thread_count(threads),
    )
    RUNS.check_output(output, [*paths.values(), *clusters])
    transformer = open_transformer(encoder, Resources(cache, workers, remember=True), output)
    files = dict(zip(paths, read_all(list(paths.values()), options), strict=True))
    source = files["labels"].tokenized()
    check_trainable(files["labels"].name, source)
    with text_opener(options.encoding, tokenize, workers) as opener:
        if bitext:
            texts = open_texts(bitext, mono, opener)
            evidence = from_bitext(files, source, texts, clusters, seed, workers, opener)
        else:
            evidence = without_bitext(mono, language, clusters, seed, workers, opener)
    projection, unlabelled = evidence.projection, evidence.unlabelled
    projected = projection.sentences if projection else []

    examples = files["train"].labelled() if train else projected or unlabelled
    tokenizer = tokenizer_for(examples, evidence.language)
    target = {r: files[r].tokenized(tokenizer) for r in ("train", *_SPLITS) if r in files}
    gold = target.get("train", [])
    if train:
        check_trainable(train, gold)
    held_out = {split: files[split].labelled() for split in _SPLITS if split in files}
    warn_of_held_out(gold or [*projected, *source], {split: target[split] for split in held_out})
    direct, native = Direct(transformer, source) if transformer else None, projected
    if direct:
        native, unlabelled = [*projected, *direct.labelled(unlabelled, seed)], []
    trainer = Trainer.of(tokenizer, evidence.featurizer, [*native, *gold], workers)
    recipe = TargetRecipe(trainer, native, evidence.glossed, unlabelled, gold, direct)
    jobs = [Job(partial(recipe.learn, seed + number), held_out) for number in range(seeds)]
    results = recipe.whole.run("Training the target's tagger", jobs)

    inputs = {"labels": describe_input([labels], source)} | evidence.inputs
    meta: dict[str, Any] = {
        "learner": "stacked" if train else "adagrad",
        "options": {
            "algorithm": "adagrad",
            "seed": seed,
            "seeds": seeds,
            "language": evidence.language,
            "clusters": [Path(path).name for path in clusters],
            "encoder": encoder and Path(encoder).name,
            "tokenize": tokenize,
        },
        "inputs": inputs | {role: describe_input([paths[role]], target[role]) for role in target},
    }
    corpus = projected_text(projected)
    if projection:
        meta["projection"] = _counts(projection) | describe_file(corpus, output, [*paths.values()])
    write_run(output, recipe.whole, results, gold or native or source, meta)
    if projection:
        write_text(Path(output, meta["projection"]["file"]), [corpus])
    return open_run(output)


def _check_choices(bitext: bool, encoder: bool, source_tags: bool, language: str | None) -> None:
    if not bitext and not encoder:
        raise UsageError("give --bitext TARGET SOURCE, a multilingual --encoder, or both")
    if source_tags and not bitext:
        raise UsageError("--source-tags labels one side of a --bitext, and none is given")
    if language and bitext:
        raise UsageError("with --bitext, name the languages there, as LANG=FILE LANG=FILE")


def _counts(projection: Projection) -> dict[str, Any]:
    sentences, fates = projection
    return {
        "sentences": len(sentences),
        "found": fates.total(),
        "kept": fates["kept"],
        "dropped": {why: fates[why] for why in _DROPPED},
    }
