"""The `train-ner` command: train a tagger on labelled files, and write its run folder."""

import hashlib
import json
from collections.abc import Sequence
from operator import index
from pathlib import Path

from nerclust.clusters.lookups import read_lookups
from nerclust.data.document import Sentence
from nerclust.data.formats.registry import read_labelled
from nerclust.errors import UsageError, log, require_at_least, require_choice
from nerclust.evaluation.scores import score
from nerclust.features.encoder import Encoder
from nerclust.features.gazetteer import read_gazetteer
from nerclust.features.group import FeatureGroup
from nerclust.features.registry import default_groups
from nerclust.features.spelling import Ngrams
from nerclust.io.executors import thread_count
from nerclust.io.files import StrPath, StrPaths, path_list
from nerclust.tagging.checks import (
    check_trainable,
    warn_of_coverage,
    warn_of_held_out,
    warn_of_no_match,
)
from nerclust.tagging.learners.learner import Algorithm
from nerclust.tagging.learners.registry import ALGORITHMS, DEFAULT_ALGORITHM
from nerclust.tagging.run import Run, open_run
from nerclust.tagging.run_folder import RUNS, write_run
from nerclust.tagging.tagger import Tagger
from nerclust.tagging.trainer import Trained, Trainer


def train_ner(
    train: StrPath,
    output: StrPath,
    *,
    dev: StrPath | None = None,
    test: StrPath | None = None,
    folds: int | None = None,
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
) -> Run:
    """Train a tagger and write it to the folder `output`.

    The arguments are the flags of `nerclust train-ner`.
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
    paths = {"train": train, "dev": dev, "test": test}
    if sum(str(path) == "-" for path in paths.values()) > 1:
        raise UsageError("standard input, `-`, can be given only once")
    data = {
        split: read_labelled(
            path,
            encoding=encoding,
            token_column=token_column,
            tag_column=tag_column,
            tag_names=tag_names,
        )
        for split, path in paths.items()
        if path is not None
    }
    inputs = {split: _describe(paths[split] or "", sentences) for split, sentences in data.items()}
    sentences = data.pop("train")
    check_trainable(train, sentences, folds or 1)
    sources = path_list(clusters), path_list(gazetteers)
    groups = _feature_groups(*sources, language, encoding, sentences)
    # CRFsuite's algorithms keep the features that their settings were chosen with.
    encoder = Encoder(
        groups if ALGORITHMS[algorithm].learner == "crfsuite" else [*groups, Ngrams()]
    )
    warn_of_held_out(sentences, data)

    trainer = Trainer(sentences, data, folds or 0, encoder, workers)
    chosen, results = _tuned(trainer, algorithm, seed) if tune else (ALGORITHMS[algorithm], [])
    results += trainer.train("Training", [(chosen, seed + n) for n in range(len(results), seeds)])
    predictions = {
        split: [result.predictions[split] for result in results]
        for split in sorted(results[0].predictions)
    }
    options = {
        "algorithm": algorithm,
        "settings": chosen.settings,
        "tune": tune,
        "seed": seed,
        "seeds": seeds,
        "folds": folds,
        "clusters": [Path(path).name for path in path_list(clusters)],
        "gazetteers": [Path(path).name for path in path_list(gazetteers)],
        "language": language,
    }
    meta = {"learner": chosen.learner, "options": options, "inputs": inputs}
    histories = [result.model.history for result in results]
    write_run(output, Tagger(encoder, results[0].model), predictions, histories, meta)
    return open_run(output)


def _feature_groups(
    clusters: Sequence[StrPath],
    gazetteers: Sequence[StrPath],
    language: str | None,
    encoding: str,
    train: Sequence[Sentence],
) -> list[FeatureGroup]:
    """Read what the features look up, and warn if it fits the training data badly."""
    lookups = read_lookups(clusters, language, encoding)
    lists = [read_gazetteer(path, encoding, number) for number, path in enumerate(gazetteers)]
    for name, table in zip(clusters, lookups.clusters, strict=True):
        warn_of_coverage(name, table, train)
    for name, gazetteer in zip(gazetteers, lists, strict=True):
        warn_of_no_match(name, gazetteer, train)
    return default_groups(lookups, lists)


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


def _describe(path: StrPath, sentences: Sequence[Sentence]) -> dict[str, object]:
    content = json.dumps([(sentence.tokens, sentence.tags) for sentence in sentences])
    checksum = hashlib.sha256(content.encode()).hexdigest()
    return {"file": Path(path).name, "sentences": len(sentences), "content_sha256": checksum}
