"""The `train-ner` command: train a tagger on labelled data."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Unpack

from nerclust.clusters.folder import paths_of
from nerclust.crf.learners.registry import ALGORITHMS, DEFAULT_ALGORITHM, learner_named
from nerclust.errors import UsageError, require_choice
from nerclust.features.states import transformers_in
from nerclust.formats.in_memory import Data, inputs_of, named_inputs, paths_among
from nerclust.formats.labelled import read_named
from nerclust.formats.options import Reading, read_options
from nerclust.io.checkpoints import check_cache
from nerclust.io.executors import thread_count
from nerclust.io.files import StrPath, StrPaths, path_list
from nerclust.runs.folder import RUNS
from nerclust.runs.run import Run, open_run
from nerclust.training import train as training
from nerclust.training.adaptation import adaptable, check_same_features
from nerclust.training.feature_choice import FeatureChoice
from nerclust.training.recipe import Recipe, seed_count
from nerclust.transformer.transformer import Resources, open_transformer

_MAX_WEIGHT = 100


def train_ner(
    train: Data,
    output: StrPath | None = None,
    *,
    dev: Data | None = None,
    test: Data | None = None,
    folds: int | None = None,
    weight: float | Sequence[float] = (),
    incomplete: bool = False,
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
    keep_text: bool = False,
    seed: int = 0,
    seeds: int | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Run:
    """Train a tagger.

    Args:
        train: A labelled file or folder in any format, `Document`s or a table; or a list of these.
        output: The run folder to write. Without it, the run stays in memory.
        dev: Labelled data to score as `dev`.
        test: Labelled data to score as `test`.
        folds: In place of `dev`, cross-validate on this many parts of `train`.
        weight: How much each source in `train` counts.
        incomplete: Whether the labels of `train` miss entities, which training must then guess.
        init: A run to train further. The new run has its features, and keeps its types.
        curve: Whether to train on shares of the data too, for `curve` in `meta` and curve.png.
        clusters: Clusters or their folders, or other tools' tables.
        language: The code of the text's language, for the tokeniser and the choice of tables.
        gazetteers: Files of known names.
        encoder: The name or folder of a Hugging Face encoder, whose states become features.
        cache: A folder that keeps the encoder's states for later commands.
        context: Whether to look beyond the sentence, if the training data has whole documents.
        algorithm: `adagrad`, or CRFsuite's `pa`, `ap`, `l2sgd` or `lbfgs`.
        tune: Whether to try several settings, and keep the best on dev.
        keep_text: Whether the run keeps the words of its predictions.
        seed: The first seed.
        seeds: How many models to train; by default three if they are scored, and else one. The
            run keeps the first, and everyone's predictions.
        threads: How many cores to use; by default all.
        **reading: As for `read_documents`.

    >>> run = train_ner("train.conll", "baseline", test="test.conll")
    >>> run.scores["test"][0].f1 > 50
    True
    """
    options, sources = read_options(reading, train_ner), inputs_of(train, "train")
    splits, workers = named_inputs(dev=dev, test=test), thread_count(threads)
    require_choice("--algorithm", algorithm, ALGORITHMS)
    features = FeatureChoice(
        path_list(clusters), path_list(gazetteers), language, options.encoding, encoder, context
    )
    recipe = Recipe(
        features,
        algorithm=ALGORITHMS[algorithm],
        weights=_checked_weights(weight, len(sources)),
        seed=seed,
        seeds=seed_count(seeds, bool(splits or folds)),
        keep_text=keep_text,
        folds=folds,
        tune=tune,
        curve=curve,
        threads=workers,
    )
    _check_choices(recipe, "dev" in splits, init is not None)
    inputs = *sources, *splits.values(), *paths_of(features.clusters), *features.gazetteers
    RUNS.check_output(output, paths_among(inputs))
    check_cache(cache, output)
    resources = Resources(cache, workers, remember=True)
    if init is None:
        recipe.transformer = open_transformer(encoder, resources)
    else:
        recipe.start = adaptable(open_run(init))
        check_same_features(recipe.start, features)
        for transformer in transformers_in(recipe.start.model.frontend.groups):
            transformer.use(resources)
    if incomplete:  # It is then no surprise if many documents have no entity.
        options = replace(options, empty=options.empty or "labelled")
    labelled, held_out = read_named(sources, splits, options)
    for source in labelled if incomplete else ():
        for document in source.documents:
            document.incomplete = [(0, len(document.text))]
    run = training.train(labelled, recipe, held_out).as_run()
    return run if output is None else run.save(output)


def _check_choices(recipe: Recipe, has_dev: bool, has_init: bool) -> None:
    if recipe.folds and has_dev:
        raise UsageError("--folds stands in for a dev set; give it or --dev, not both")
    for flag, is_given in ("--tune", recipe.tune), ("--curve", recipe.curve):
        if is_given and not (has_dev or recipe.folds):
            raise UsageError(f"{flag} goes by dev F1; give --dev or --folds")
    learner = learner_named(recipe.algorithm.learner)
    for flag, is_given, is_able in (
        ("--encoder", recipe.features.encoder is not None, learner.takes_rich_features),
        ("--init", has_init, learner.trains_further),
    ):
        if is_given and not is_able:
            raise UsageError(f"{flag} needs the default --algorithm, not {recipe.algorithm.name}")


def _checked_weights(weight: float | Sequence[float], sources: int) -> list[float]:
    weights = list(map(float, weight if isinstance(weight, Iterable) else [weight]))
    if not sources:
        raise UsageError("give at least one file to train on")
    if weights and len(weights) != sources:
        raise UsageError(
            f"give --weight once for each of the {sources} training files, or not at all"
        )
    if not all(0 < share <= _MAX_WEIGHT for share in weights):
        raise UsageError(f"--weight must be above 0, and at most {_MAX_WEIGHT}")
    return weights
