"""The `transfer` command: from labels in one language and a bitext to a run for the other."""

import tempfile
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain
from operator import index
from pathlib import Path
from typing import Any

from nerclust.crosslingual.glossing import Glosser
from nerclust.crosslingual.inputs import open_bitext, sample, split_clusters
from nerclust.crosslingual.projection import project
from nerclust.crosslingual.steps import (
    check_languages,
    encoder_for,
    linked_pairs,
    make_clusters,
    tag_source,
)
from nerclust.crosslingual.training import TargetTrainer
from nerclust.documents.document import Document, Sentence
from nerclust.documents.iob import OUTSIDE
from nerclust.errors import DataError, log, require_at_least
from nerclust.formats.columns.conll import conll_lines
from nerclust.formats.format import MAX_TOKENS
from nerclust.formats.labelled import read_all, read_options, tokenizer_for
from nerclust.io.executors import ThreadPool
from nerclust.io.files import StrPath, StrPaths, path_list, write_text
from nerclust.io.progress import progress
from nerclust.tagging.checks import check_trainable, entity_types, warn_of_held_out
from nerclust.tagging.run import Run
from nerclust.tagging.run_folder import RUNS
from nerclust.tagging.tagger import Tagger
from nerclust.tagging.train import describe_input, save_run
from nerclust.tagging.trainer import Advance, Trained, run_in_threads, scored
from nerclust.text.files import text_opener
from nerclust.text.sources import parse_source

PROJECTED = "projected.conll"
_MOST_UNLABELLED = 40_000  # sentences of --mono to self-train on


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
    **reading: Any,
) -> Run:
    """Train a tagger for the first language of `bitext`, from `labels` in its second.

    The arguments are the flags of `nerclust transfer`. `reading` is as for `read_labelled`.
    """
    seed, seeds, options = index(seed), index(seeds), read_options(**reading)
    require_at_least("--seed", seed, 0)
    require_at_least("--seeds", seeds, 1)
    RUNS.check_output(output)
    given = {"labels": labels, "source_tags": source_tags, "train": train, "dev": dev, "test": test}
    paths = {role: path for role, path in given.items() if path is not None}
    files = dict(zip(paths, read_all(list(paths.values()), options), strict=True))
    source_labels = files["labels"].sentences()
    check_trainable(labels, source_labels, 1)
    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPool(threads))
        opener = stack.enter_context(text_opener(options.encoding, tokenize, pool.size))
        target, source = open_bitext(path_list(bitext), opener)
        check_languages(files, target, source)
        more = (
            replace(parse_source(path), languages=(target.language,)) for path in path_list(mono)
        )
        texts = list(map(opener.monolingual, more))
        folders = path_list(clusters)
        if not folders:
            folders = [
                Path(
                    stack.enter_context(tempfile.TemporaryDirectory(prefix="nerclust-")), "clusters"
                )
            ]
            make_clusters(target, source, texts, folders[0], seed, pool.size, opener)
        for_target, for_source = split_clusters(folders, target.language, source.language)
        encoder = encoder_for(for_target, target.language, options.encoding)
        pairs = linked_pairs(target, source, files.get("source_tags"), seed, pool)
        if source_tags is None:
            tag_source(
                pairs,
                source_labels,
                encoder_for(for_source, source.language, options.encoding),
                seed,
            )
        lines = chain.from_iterable(text.lines() for text in texts)
        total = sum(text.line_count for text in texts)
        unlabelled = [
            line.split()[:MAX_TOKENS] for line in sample(lines, total, _MOST_UNLABELLED, seed)
        ]

    projected, fates = project(pairs)
    if not projected:
        raise DataError(
            f"none of the {fates.total()} entities in {source.name} could be carried to "
            f"{target.name}; is the bitext large enough, and aligned line by line?"
        )
    if (
        not entity_types([_filled(each) for each in projected]).keys()
        <= entity_types(source_labels).keys()
    ):
        log.warning(f"{source_tags} has types that {labels} lacks; make them agree with --rename")
    glossed = list(map(Glosser(pairs, projected, seed).gloss, source_labels))
    del pairs
    filled = list(map(_filled, projected))
    documents = (
        files["train"].documents
        if train
        else [Document.from_tokens(s.tokens, s.tags) for s in filled]
    )
    tokenizer = tokenizer_for(documents, target.language)
    gold = files["train"].sentences(tokenizer) if train else []
    if train:
        check_trainable(train, gold, 1)
    held_out = {role: each for role, each in files.items() if role in ("dev", "test")}
    reference = {split: each.gold_sentences(tokenizer) for split, each in held_out.items()}
    warn_of_held_out(gold or [*filled, *glossed], reference)

    trainer = TargetTrainer(encoder, projected, glossed, unlabelled, gold)

    def one_seed(seed: int, advance: Advance) -> Trained:
        tagger = Tagger(encoder, trainer.train(seed, advance), tokenizer)
        return scored(tagger, {split: each.documents for split, each in held_out.items()})

    with progress("Training the target's tagger", seeds * trainer.models) as advance:
        jobs = [partial(one_seed, seed + number) for number in range(seeds)]
        results = list(run_in_threads(jobs, min(pool.size, seeds), advance))
    labelled = {"labels": source_labels, **({"train": gold} if train else {}), **reference}
    meta = {
        "learner": "stacked" if train else "adagrad",
        "options": {
            "algorithm": "adagrad",
            "seed": seed,
            "seeds": seeds,
            "language": target.language,
        }
        | {"clusters": [Path(path).name for path in path_list(clusters)], "tokenize": tokenize},
        "inputs": {role: describe_input([paths[role]], each) for role, each in labelled.items()}
        | {"bitext": [target.description(), source.description()]}
        | {"mono": [text.description() for text in texts]},
        "projection": {
            "sentences": len(projected),
            "found": fates.total(),
            "kept": fates["kept"],
            "dropped": {
                why: fates[why] for why in ("uncertain", "unlinked", "scattered", "overlapping")
            },
        },
    }
    run = save_run(output, encoder, tokenizer, results, documents, meta)
    # This file has no checksum, so that people can correct it where it lies.
    rows = conll_lines(
        [each.tokens for each in filled], [each.tags for each in filled], separator="\t"
    )
    write_text(run.path / PROJECTED, rows)
    return run


def _filled(sentence: Sentence) -> Sentence:
    return Sentence(sentence.tokens, [tag or OUTSIDE for tag in sentence.tags])
