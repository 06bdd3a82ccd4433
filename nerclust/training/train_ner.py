"""The `train-ner` command: train a tagger on labelled files, and write its run folder."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import index
from typing import Any, Unpack

from nerclust.crf.learners.registry import ALGORITHMS, DEFAULT_ALGORITHM
from nerclust.crf.nesting import layer_count
from nerclust.errors import UsageError, require_at_least, require_choice
from nerclust.features.featurizer import Featurizer
from nerclust.formats.labelled import read_all
from nerclust.formats.options import Reading, read_options
from nerclust.io.executors import thread_count
from nerclust.io.files import StrPath, StrPaths, path_list
from nerclust.runs.folder import RUNS, describe_input, stored_glossary, write_run
from nerclust.runs.run import Run, open_run
from nerclust.tokenization.learned import tokenizer_for
from nerclust.training.adaptation import (
    adapted_tokenizer,
    further_lessons,
    inherited,
    open_to_adapt,
    with_other_types,
)
from nerclust.training.checks import (
    check_trainable,
    entity_types,
    warn_of_held_out,
)
from nerclust.training.feature_choice import Features
from nerclust.training.folds import cut_folds
from nerclust.training.study import Study
from nerclust.training.trainer import Trainer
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
    init: StrPath | None = None,
    curve: bool = False,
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
        init: A run to train further. The new run has its features, and keeps its types.
        curve: Whether to train on shares of the data too, for `curve` in `meta` and curve.png.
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
    _check_choices(algorithm, seed, seeds, folds, dev, {"--tune": tune, "--curve": curve})
    weights, workers = _checked_weights(weight, paths), thread_count(threads)
    splits = {name: path for name, path in (("dev", dev), ("test", test)) if path is not None}
    clusters, gazetteers, learner = (
        path_list(clusters),
        path_list(gazetteers),
        ALGORITHMS[algorithm].learner,
    )
    RUNS.check_output(output, [*paths, *splits.values(), *clusters, *gazetteers])
    if learner != "adagrad" and (encoder is not None or init is not None):
        raise UsageError(f"--encoder and --init need the default --algorithm, and not {algorithm}")
    features = Features(clusters, gazetteers, language, encoder, context)
    resources = Resources(cache, workers, remember=True)
    old = None if init is None else open_to_adapt(init, features, resources, output)
    transformer = None if old else open_transformer(encoder, resources, output)

    files = read_all([*paths, *splits.values()], reading_options)
    sources, held_out = files[: len(paths)], dict(zip(splits, files[len(paths) :], strict=True))
    name = " and ".join(source.name for source in sources)
    raw = [document for source in sources for document in source.labelled()]
    if old:
        tokenizer = adapted_tokenizer(old.tagger.tokenizer, raw)
    else:
        tokenizer = tokenizer_for(raw, language, features.first_language())
    layers = layer_count(raw)
    parts = [source.tokenized(tokenizer, nested=layers > 1) for source in sources]
    documents = list(chain(*parts))
    check_trainable(name, documents, layers)
    cut = cut_folds(documents, folds, name) if folds else []
    tokenized = {split: file.tokenized(tokenizer) for split, file in held_out.items()}
    warn_of_held_out(documents, tokenized, old.tagger.cascade.types if old else ())

    each_weight = [share for share, part in zip(weights, parts, strict=False) for _ in part]
    tests = {split: file.labelled() for split, file in held_out.items()}
    if old:
        types, start = entity_types(documents), old.tagger.cascade
        whole = with_other_types(old.tagger, documents, types)
        prepared = further_lessons(old.tagger, tokenizer, whole, each_weight, workers)
        study = Study(*prepared, tests, cut, start, {*start.types} - {*types})
    else:
        groups = features.groups(documents, reading_options.encoding, learner)
        wider = features.wider_groups(documents, any(d.is_raw for d in raw), learner)
        trainer = Trainer.of(tokenizer, Featurizer(groups + wider), documents, workers)
        trainer = trainer.with_states(transformer, documents) if transformer else trainer
        study = Study(
            trainer, trainer.lessons(documents, each_weight, layers, bool(wider)), tests, cut
        )
    chosen, results = (
        study.tuned(ALGORITHMS[algorithm], seed) if tune else (ALGORITHMS[algorithm], [])
    )
    results += study.train("Training", [(chosen, seed + n) for n in range(len(results), seeds)])

    options = {
        "algorithm": algorithm,
        "settings": chosen.settings,
        "tune": tune,
        "seed": seed,
        "seeds": seeds,
        "folds": folds,
        "weight": weights,
        **(inherited(old) if old else features.description()),
        "context": study.lessons.mentions is not None,
        "init": old and old.path.resolve().name,
    }
    inputs = {"train": describe_input(paths, documents)}
    inputs |= {split: describe_input([splits[split]], part) for split, part in tokenized.items()}
    meta: dict[str, Any] = {"learner": chosen.learner, "options": options, "inputs": inputs}
    if curve:
        meta["curve"] = [point._asdict() for point in study.curve(documents, chosen, seed, results)]
    earlier = stored_glossary(old.path, old.meta) if old else None
    write_run(output, study.trainer, results, documents, meta, earlier)
    return open_run(output)


def _check_choices(
    algorithm: str,
    seed: int,
    seeds: int,
    folds: int | None,
    dev: StrPath | None,
    by_dev: Mapping[str, bool],
) -> None:
    require_choice("--algorithm", algorithm, ALGORITHMS)
    require_at_least("--seed", seed, 0)
    require_at_least("--seeds", seeds, 1)
    if folds is not None:
        require_at_least("--folds", folds, 2)
        if dev is not None:
            raise UsageError("--folds stands in for a dev set; give it or --dev, not both")
    for flag in filter(by_dev.get, by_dev):
        if dev is None and folds is None:
            raise UsageError(f"{flag} goes by dev F1; give --dev or --folds")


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
