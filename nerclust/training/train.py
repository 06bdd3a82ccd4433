"""The one function that trains: documents and a recipe go in, and a tagger comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

from nerclust.crf.frontend import Frontend
from nerclust.crf.learners.learner import Algorithm
from nerclust.crf.learners.registry import learner_named
from nerclust.crf.nesting import layer_count
from nerclust.documents.document import Document
from nerclust.evaluation.curve import Point
from nerclust.features.spelling import Characters
from nerclust.formats.labelled import Labelled
from nerclust.io.executors import meanwhile
from nerclust.tokenization.tokenizer import Tokenizer
from nerclust.training.adaptation import adapted_frontend, adapted_tokenizer
from nerclust.training.checks import check_trainable, entity_types, warn_of_held_out
from nerclust.training.folds import cut_folds
from nerclust.training.jobs import Trained
from nerclust.training.labelled_types import leave_unscored, settle_types
from nerclust.training.lessons import lessons_of
from nerclust.training.recipe import Recipe
from nerclust.training.result import Split, Training
from nerclust.training.trials import Trials


def train(
    sources: Sequence[Labelled],
    recipe: Recipe,
    held_out: Mapping[str, Labelled],
    description: str = "Training",
) -> Training:
    """Train a tagger on the sources with each seed, and let it tag each held-out split.

    `Training.as_run` makes a run of the result. `description` is for the progress bar.
    """
    start = recipe.start.model if recipe.start else None
    known = start.types if start else ()
    name = " and ".join(source.name for source in sources)
    raw = [document for source in sources for document in source.labelled()]
    if not (start or recipe.frontend):
        recipe = replace(recipe, features=recipe.features.for_documents(raw))
    types = settle_types(sources, known)
    all_given = not any(d.is_raw for one in (*sources, *held_out.values()) for d in one.documents)
    tokenizer = _tokenizer(raw, recipe, needs_counts=not all_given)
    layers = 1 if recipe.frontend else layer_count(raw)
    parts = [source.tokenized(tokenizer, nested=layers > 1) for source in sources]
    documents = list(chain(*parts))
    check_trainable(name, documents, layers, known)
    folds = cut_folds(documents, recipe.folds, name) if recipe.folds else []

    tokenized = {split: source.tokenized(tokenizer) for split, source in held_out.items()}
    warn_of_held_out(documents, tokenized, known)
    for source in held_out.values():
        leave_unscored(source, types, types - entity_types(documents).keys())
    tests = {split: source.labelled() for split, source in held_out.items()}

    if start:
        frontend = adapted_frontend(start.frontend, tokenizer, documents)
        layers, context = max(layers, len(start.cascade.layers)), start.reads_documents
    else:
        frontend, context = _frontend(tokenizer, documents, any(d.is_raw for d in raw), recipe)
    weights = []
    if recipe.weights:
        weights = [w for w, part in zip(recipe.weights, parts, strict=True) for _ in part]
    lessons = lessons_of(documents, weights, types, frontend, layers, context)
    trials = Trials(recipe, frontend, lessons, tests, folds)

    splits = {"train": Split(sources, documents)}
    splits |= {split: Split([held_out[split]], test) for split, test in tokenized.items()}

    def for_the_run() -> Tokenizer:
        """What learning does not need. It is done meanwhile, as the learner holds no lock."""
        _ = [split.description for split in splits.values()]
        is_whole = not all_given or tokenizer.splitter or start
        return tokenizer if is_whole else _tokenizer(raw, recipe, needs_counts=True)

    with meanwhile(for_the_run, recipe.threads > 1) as finished:
        algorithm, results, curve = _trained(trials, documents, description)
        frontend = frontend._replace(tokenizer=finished())
    return Training(recipe, algorithm, frontend, results, splits, curve)


def _trained(
    trials: Trials, documents: Sequence[Document], description: str
) -> tuple[Algorithm, list[Trained], list[Point] | None]:
    """The algorithm that tuning has chosen, each seed's result, and any learning curve."""
    recipe = trials.recipe
    algorithm, seed = recipe.algorithm, recipe.seed
    algorithm, results = trials.tuned(algorithm, seed) if recipe.tune else (algorithm, [])
    seeds = range(seed + len(results), seed + recipe.seeds)
    results += trials.train(description, [(algorithm, seed) for seed in seeds])
    curve = trials.curve(documents, algorithm, seed, results) if recipe.curve else None
    return algorithm, results, curve


def _tokenizer(documents: Sequence[Document], recipe: Recipe, needs_counts: bool) -> Tokenizer:
    if recipe.start:
        return adapted_tokenizer(recipe.start.model.tokenizer, documents)
    return (
        recipe.frontend.tokenizer
        if recipe.frontend
        else recipe.features.tokenizer(documents, needs_counts)
    )


def _frontend(
    tokenizer: Tokenizer, documents: Sequence[Document], is_raw: bool, recipe: Recipe
) -> tuple[Frontend, bool]:
    """The frontend of a new tagger, and whether that looks beyond the sentence."""
    if recipe.frontend:
        return recipe.frontend, False
    features, rich = recipe.features, learner_named(recipe.algorithm.learner).takes_rich_features
    wider = features.wider_groups(documents, is_raw) if rich else []
    spelled = [Characters()] if tokenizer.splitter else []
    groups = [*features.groups(documents, rich), *spelled, *wider]
    return Frontend.fitted(tokenizer, groups, documents, recipe.transformer), bool(wider)
