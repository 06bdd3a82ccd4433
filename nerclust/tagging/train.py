"""The `train-ner` command: train a tagger on labelled files, and write its run folder."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import index
from pathlib import Path
from typing import Any

from nerclust.clusters.folder import open_clusters
from nerclust.clusters.lookups import read_lookups, vocabularies
from nerclust.documents.document import Document, Sentence
from nerclust.errors import UsageError, log, require_at_least, require_choice
from nerclust.evaluation.mistakes import name_of
from nerclust.evaluation.scores import score
from nerclust.features.encoder import Encoder
from nerclust.features.gazetteer import read_gazetteer
from nerclust.features.group import FeatureGroup
from nerclust.features.registry import default_groups
from nerclust.formats.labelled import read_all, read_options, tokenizer_for
from nerclust.io.executors import thread_count
from nerclust.io.files import StrPath, StrPaths, path_list
from nerclust.tagging.checks import (
    check_trainable,
    report_coverage,
    warn_of_held_out,
    warn_of_no_match,
)
from nerclust.tagging.learners.learner import Algorithm
from nerclust.tagging.learners.registry import ALGORITHMS, DEFAULT_ALGORITHM
from nerclust.tagging.run import Run, open_run
from nerclust.tagging.run_folder import RUNS, write_run
from nerclust.tagging.tagger import Tagger
from nerclust.tagging.trainer import Trained, Trainer
from nerclust.tokenization.tokenizer import Tokenizer

_MAX_WEIGHT = 100


def train_ner(
    train: StrPaths,
    output: StrPath,
    *,
    dev: StrPath | None = None,
    test: StrPath | None = None,
    folds: int | None = None,
    weight: float | Sequence[float] = (),
    clusters: StrPaths = (),
    language: str | None = None,
    gazetteers: StrPaths = (),
    algorithm: str = DEFAULT_ALGORITHM,
    tune: bool = False,
    seed: int = 0,
    seeds: int = 1,
    encoding: str = "utf-8",
    token_column: int | None = None,
    tag_column: int | None = None,
    tag_names: Sequence[str] = (),
    threads: int | None = None,
    **reading: Any,
) -> Run:
    """Train a tagger and write it to the folder `output`.

    The arguments are the flags of `nerclust train-ner`. `reading` is as for `read_labelled`.
    """
    require_choice("--algorithm", algorithm, ALGORITHMS)
    seed, seeds, folds = index(seed), index(seeds), folds and index(folds)  # from NumPy, say
    require_at_least("--seed", seed, 0)
    require_at_least("--seeds", seeds, 1)
    if folds is not None:
        require_at_least("--folds", folds, 2)
        if dev is not None:
            raise UsageError("--folds stands in for a dev set; give it or --dev, not both")
    if tune and dev is None and folds is None:
        raise UsageError("--tune chooses by dev F1; give --dev or --folds")
    workers = thread_count(threads)
    RUNS.check_output(output)
    paths = path_list(train)
    weights = _checked_weights(weight, paths)
    splits = {name: path for name, path in (("dev", dev), ("test", test)) if path is not None}
    reading |= {"token_column": token_column, "tag_column": tag_column, "tag_names": tag_names}
    read = read_all([*paths, *splits.values()], read_options(encoding=encoding, **reading))
    sources, held_out = read[: len(paths)], dict(zip(splits, read[len(paths) :], strict=True))
    documents = [document for source in sources for document in source.documents]
    tokenizer = tokenizer_for(documents, language, _first_language(clusters))
    parts = [source.sentences(tokenizer) for source in sources]
    sentences = list(chain(*parts))
    check_trainable(" and ".join(source.name for source in sources), sentences, folds or 1)
    looked_up = path_list(clusters), path_list(gazetteers), language, encoding
    encoder = Encoder(_feature_groups(*looked_up, ALGORITHMS[algorithm].learner, sentences))
    gold = {split: each.gold_sentences(tokenizer) for split, each in held_out.items()}
    warn_of_held_out(sentences, gold)
    inputs = {"train": describe_input(paths, sentences)}
    inputs |= {split: describe_input([splits[split]], each) for split, each in gold.items()}

    each_weight = [w for w, part in zip(weights, parts, strict=False) for _ in part]
    scored = {split: each.documents for split, each in held_out.items()}
    trainer = Trainer(sentences, each_weight, scored, folds or 0, encoder, tokenizer, workers)
    chosen, results = _tuned(trainer, algorithm, seed) if tune else (ALGORITHMS[algorithm], [])
    results += trainer.train("Training", [(chosen, seed + n) for n in range(len(results), seeds)])
    options = {
        "algorithm": algorithm,
        "settings": chosen.settings,
        "tune": tune,
        "seed": seed,
        "seeds": seeds,
        "folds": folds,
        "weight": weights,
        "clusters": [Path(path).name for path in path_list(clusters)],
        "gazetteers": [Path(path).name for path in path_list(gazetteers)],
        "language": language,
    }
    meta = {"learner": chosen.learner, "options": options, "inputs": inputs}
    return save_run(output, encoder, tokenizer, results, documents, meta)


def save_run(
    output: StrPath,
    encoder: Encoder,
    tokenizer: Tokenizer,
    seeds: Sequence[Trained],
    training: Sequence[Document],
    meta: dict[str, Any],
) -> Run:
    """Keep the first seed's model, and everyone's predictions and losses."""
    splits = sorted(seeds[0].predictions)
    predictions = {split: [seed.predictions[split] for seed in seeds] for split in splits}
    names = {name_of(document, span) for document in training for span in document.spans}
    tagger = Tagger(encoder, seeds[0].model, tokenizer)
    histories = [seed.model.history for seed in seeds]
    write_run(output, tagger, predictions, histories, names, meta)
    return open_run(output)


def _checked_weights(weight: float | Sequence[float], paths: Sequence[StrPath]) -> list[float]:
    weights = list(map(float, weight if isinstance(weight, Iterable) else [weight]))
    if not paths:
        raise UsageError("give at least one file to train on")
    if weights and len(weights) != len(paths):
        raise UsageError(
            f"give --weight once for each of the {len(paths)} training files, or not at all"
        )
    if not all(0 < each <= _MAX_WEIGHT for each in weights):
        raise UsageError(f"--weight must be above 0, and at most {_MAX_WEIGHT}")
    return weights


def _first_language(clusters: StrPaths) -> str:
    folders = (path for path in path_list(clusters) if Path(path).is_dir())
    return next((open_clusters(folder).languages[0] for folder in folders), "")


def _feature_groups(
    clusters: Sequence[StrPath],
    gazetteers: Sequence[StrPath],
    language: str | None,
    encoding: str,
    learner: str,
    train: Sequence[Sentence],
) -> list[FeatureGroup]:
    """Read what the features look up, and warn if it fits the training data badly."""
    lookups = read_lookups(clusters, language, encoding)
    lists = [read_gazetteer(path, encoding, number) for number, path in enumerate(gazetteers)]
    for vocabulary in vocabularies(clusters, language, lookups):
        report_coverage(*vocabulary, train)
    for name, gazetteer in zip(gazetteers, lists, strict=True):
        warn_of_no_match(name, gazetteer, train)
    return default_groups(lookups, lists, learner)


def _tuned(trainer: Trainer, algorithm: str, seed: int) -> tuple[Algorithm, list[Trained]]:
    """The variant that is best on dev, and its result."""
    variants = ALGORITHMS[algorithm].variants()
    results = trainer.train("Tuning", [(variant, seed) for variant in variants])
    scores = [score(result.predictions["dev"]).f1 for result in results]
    best = scores.index(max(scores))
    for number, (variant, f1) in enumerate(zip(variants, scores, strict=True)):
        tried = ", ".join(f"{key} {variant.settings[key]:g}" for key in variant.grid)
        log.info(f"{tried}: dev F1 {f1:.2f}{', chosen' * (number == best)}")
    return variants[best], [results[best]]


def describe_input(paths: Sequence[StrPath], sentences: Sequence[Sentence]) -> dict[str, object]:
    content = json.dumps([(sentence.tokens, sentence.tags) for sentence in sentences])
    checksum = hashlib.sha256(content.encode()).hexdigest()
    names = ", ".join(Path(path).name for path in paths)
    return {"file": names, "sentences": len(sentences), "content_sha256": checksum}
