"""The `train-ner` command: train a tagger on labelled files, and write its run folder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import index
from pathlib import Path
from typing import Unpack

from nerclust.clusters.folder import open_clusters
from nerclust.errors import UsageError, log, require_at_least, require_choice
from nerclust.evaluation.scores import score
from nerclust.features.encoder import Encoder
from nerclust.formats.labelled import read_all
from nerclust.formats.options import Reading, read_options
from nerclust.io.executors import thread_count
from nerclust.io.files import StrPath, StrPaths, path_list
from nerclust.tagging.cascade import Lessons
from nerclust.tagging.checks import (
    check_trainable,
    warn_of_held_out,
)
from nerclust.tagging.feature_choice import context_groups, read_groups
from nerclust.tagging.folds import Fold, cut_folds, rejoined
from nerclust.tagging.learners.learner import Algorithm
from nerclust.tagging.learners.registry import ALGORITHMS, DEFAULT_ALGORITHM
from nerclust.tagging.nesting import layer_count
from nerclust.tagging.run import Run, open_run
from nerclust.tagging.run_folder import RUNS, describe_input, write_run
from nerclust.tagging.trainer import Splits, Trained, Trainer, learning_job
from nerclust.tokenization.learned import tokenizer_for
from nerclust.transformer.transformer import Resources, open_transformer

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
    encoder: StrPath | None = None,
    cache: StrPath | None = None,
    context: bool = True,
    algorithm: str = DEFAULT_ALGORITHM,
    tune: bool = False,
    seed: int = 0,
    seeds: int = 1,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Run:
    """Train a tagger, and write it to a run folder.

    Args:
        train: One or more labelled files or folders, in any formats.
        output: The folder to write.
        dev: Labelled data to score as `dev`.
        test: Labelled data to score as `test`.
        folds: In place of `dev`, cross-validate on this many parts of `train`.
        weight: How much each of the training files counts.
        clusters: Cluster folders, or other tools' tables.
        language: The code of the text's language, for the tokeniser and the choice of tables.
        gazetteers: Files of known names.
        encoder: The name or folder of a Hugging Face encoder, whose states become features.
        cache: A folder that keeps the encoder's states for later commands.
        context: Whether to look beyond the sentence, if the training data has whole documents.
        algorithm: `adagrad`, or CRFsuite's `pa`, `ap`, `l2sgd` or `lbfgs`.
        tune: Whether to try several settings, and keep the best on dev.
        seed: The first seed.
        seeds: How many models to train. The run keeps the first, and everyone's predictions.
        threads: How many models train at once; by default one on each core.
        **reading: As for `read_documents`.

    >>> run = train_ner("train.conll", "baseline", test="test.conll")
    >>> run.scores["test"][0].f1 > 50
    True
    """
    reading_options, paths = read_options(reading, train_ner), path_list(train)
    seed, seeds, folds = index(seed), index(seeds), folds and index(folds)  # from NumPy, say
    _check_choices(algorithm, seed, seeds, folds, dev, tune)
    weights, workers = _checked_weights(weight, paths), thread_count(threads)
    splits = {name: path for name, path in (("dev", dev), ("test", test)) if path is not None}
    RUNS.check_output(
        output, [*paths, *splits.values(), *path_list(clusters), *path_list(gazetteers)]
    )
    if encoder is not None and ALGORITHMS[algorithm].learner != "adagrad":
        raise UsageError(
            f"--encoder needs the default --algorithm, as {algorithm} has no dense features"
        )
    transformer = open_transformer(encoder, Resources(cache, workers, remember=True), output)

    files = read_all([*paths, *splits.values()], reading_options)
    sources, held_out = files[: len(paths)], dict(zip(splits, files[len(paths) :], strict=True))
    name = " and ".join(source.name for source in sources)
    raw = [document for source in sources for document in source.labelled()]
    tokenizer = tokenizer_for(raw, language, _first_language(clusters))
    layers, learner = layer_count(raw), ALGORITHMS[algorithm].learner
    parts = [source.tokenized(tokenizer, nested=layers > 1) for source in sources]
    documents = list(chain(*parts))
    check_trainable(name, documents, layers)
    cut = cut_folds(documents, folds, name) if folds else []
    looked_up = path_list(clusters), path_list(gazetteers), language, reading_options.encoding
    groups = read_groups(*looked_up, learner, documents)
    is_raw = any(document.is_raw for document in raw)
    wider = context_groups(documents, is_raw) if context and learner == "adagrad" else []
    groups, context = groups + wider, bool(wider)
    tokenized = {split: file.tokenized(tokenizer) for split, file in held_out.items()}
    warn_of_held_out(documents, tokenized)

    trainer = Trainer.of(tokenizer, Encoder(groups), documents, workers)
    if transformer:
        trainer = trainer.with_states(transformer, documents)
    each_weight = [share for share, part in zip(weights, parts, strict=False) for _ in part]
    lessons = trainer.lessons(documents, each_weight, layers, context)
    study = _Study(trainer, lessons, {split: f.labelled() for split, f in held_out.items()}, cut)
    chosen, results = study.tuned(algorithm, seed) if tune else (ALGORITHMS[algorithm], [])
    results += study.train("Training", [(chosen, seed + n) for n in range(len(results), seeds)])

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
        "context": context,
        "encoder": transformer and transformer.source.name,
    }
    inputs = {"train": describe_input(paths, documents)}
    inputs |= {split: describe_input([splits[split]], part) for split, part in tokenized.items()}
    meta = {"learner": chosen.learner, "options": options, "inputs": inputs}
    write_run(output, trainer, results, documents, meta)
    return open_run(output)


@dataclass(frozen=True)
class _Study:
    """One training set and what it is scored on. With `folds`, their predictions are `dev`."""

    trainer: Trainer
    lessons: Lessons
    held_out: Splits
    folds: Sequence[Fold]

    def train(self, description: str, settings: Sequence[tuple[Algorithm, int]]) -> list[Trained]:
        """Train on all the data, and on each fold, with each algorithm and seed."""
        parts = [(self.lessons, self.held_out)]
        for fold in self.folds:
            parts.append((self.lessons.limited_to(fold.training), {"dev": fold.documents}))
        jobs = [learning_job(data, *pair, tests) for pair in settings for data, tests in parts]
        trained, results = self.trainer.run(description, jobs), []
        for first in range(0, len(jobs), len(parts)):
            whole, *folds = trained[first : first + len(parts)]
            if folds:
                tagged = [fold.predictions["dev"] for fold in folds]
                whole.predictions["dev"] = rejoined(self.folds, tagged)
            results.append(whole)
        return results

    def tuned(self, algorithm: str, seed: int) -> tuple[Algorithm, list[Trained]]:
        """The variant that is best on dev, and its result."""
        variants = ALGORITHMS[algorithm].variants()
        results = self.train("Tuning", [(variant, seed) for variant in variants])
        scores = [score(result.predictions["dev"]).f1 for result in results]
        best = scores.index(max(scores))
        for number, (variant, f1) in enumerate(zip(variants, scores, strict=True)):
            tried = ", ".join(f"{key} {variant.settings[key]:g}" for key in variant.grid)
            log.info(f"{tried}: dev F1 {f1:.2f}{', chosen' if number == best else ''}")
        return variants[best], [results[best]]


def _check_choices(
    algorithm: str, seed: int, seeds: int, folds: int | None, dev: StrPath | None, tune: bool
) -> None:
    require_choice("--algorithm", algorithm, ALGORITHMS)
    require_at_least("--seed", seed, 0)
    require_at_least("--seeds", seeds, 1)
    if folds is not None:
        require_at_least("--folds", folds, 2)
        if dev is not None:
            raise UsageError("--folds stands in for a dev set; give it or --dev, not both")
    if tune and dev is None and folds is None:
        raise UsageError("--tune chooses by dev F1; give --dev or --folds")


def _checked_weights(weight: float | Sequence[float], paths: Sequence[StrPath]) -> list[float]:
    weights = list(map(float, weight if isinstance(weight, Iterable) else [weight]))
    if not paths:
        raise UsageError("give at least one file to train on")
    if weights and len(weights) != len(paths):
        raise UsageError(
            f"give --weight once for each of the {len(paths)} training files, or not at all"
        )
    if not all(0 < share <= _MAX_WEIGHT for share in weights):
        raise UsageError(f"--weight must be above 0, and at most {_MAX_WEIGHT}")
    return weights


def _first_language(clusters: StrPaths) -> str:
    folders = (path for path in path_list(clusters) if Path(path).is_dir())
    return next((open_clusters(folder).languages[0] for folder in folders), "")
