"""Train the target language's tagger on projected, glossed, self-labelled and real labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from nerclust.crf.cascade import Advance, Cascade, Lessons
from nerclust.crf.frontend import Frontend
from nerclust.crf.learners.adagrad import AdagradModel
from nerclust.crf.learners.learner import Algorithm
from nerclust.crf.learners.registry import ADAGRAD
from nerclust.crf.learners.stacked import StackedModel
from nerclust.crf.open_types import filled_in
from nerclust.documents.document import Document, chances_of, sentences_of, thinned
from nerclust.documents.iob import from_tags, tags_of
from nerclust.documents.tags import OUTSIDE, UNKNOWN_TAG
from nerclust.formats.labelled import Labelled
from nerclust.taggers.step import Request
from nerclust.taggers.tagger import Tagger
from nerclust.teaching.crosslingual.evidence import Evidence
from nerclust.tokenization.learned import tokenizer_for
from nerclust.tokenization.tokenizer import Tokenizer
from nerclust.tokenization.unspaced import with_splitter
from nerclust.training.jobs import tested
from nerclust.training.recipe import Recipe
from nerclust.training.result import Training
from nerclust.training.train import train

_NOISY = {"dropout": 0.45, "rare_count": 8, "miss_cost": 1.5}  # for labels that have errors
_STEPS = 200_000  # sentences that a model learns from, over 4 to 20 epochs
_SURE = 0.7  # the least chance of a tag that self-training keeps
_MOST_LABELLED, _MOST_TEXT = 200_000, 100_000  # tokens to encode. More would take long.
_STACKED = replace(ADAGRAD, learner="stacked")
_DESCRIPTION = "Training the target's tagger"

HeldOut = Mapping[str, Labelled]


def train_target(
    evidence: Evidence, gold: Labelled | None, held_out: HeldOut, recipe: Recipe
) -> Training:
    """Train on the evidence, and then stack any `gold` labels in the target language on that."""
    examples = gold.labelled() if gold else evidence.projected or evidence.unlabelled
    tokenizer = with_splitter(tokenizer_for(examples, evidence.language), examples)
    tests = {} if gold else held_out
    native, direct = list(evidence.projected), None  # real target text, with noisy labels
    if recipe.transformer:
        direct = _direct(
            evidence.labels, tokenizer, {} if native or evidence.unlabelled else tests, recipe
        )
        native += _labelled_by(direct, evidence.unlabelled)
    known = [*native, *(gold.tokenized(tokenizer) if gold else ())]
    words = Frontend.fitted(tokenizer, evidence.groups, known)
    made = {"the target's text": native, "the translated labels": evidence.glossed}
    noisy = partial(_noisy, recipe=replace(recipe, frontend=words))
    if evidence.unlabelled and not direct:
        guesser = _noisy(made, {}, replace(recipe, frontend=words, seeds=1))
        made["the tagger's sure tags"] = list(_self_labelled(guesser, evidence.unlabelled))
    first = noisy(made, tests) if native else None
    frontend = words.with_groups(direct.frontend.groups) if direct else words
    result = _averaged(first, direct, frontend, tests) if direct else first
    assert result  # There is a bitext or an encoder.
    if not gold:
        return result
    teachers = [result]
    if first:  # A teacher that saw only real target text errs in other ways, and so adds to it.
        teachers.append(noisy({"the target's text": native}, {}) if evidence.glossed else first)
    stacked = replace(
        recipe, frontend=frontend, algorithm=_STACKED, learn=partial(_stacked, teachers)
    )
    return train([gold], stacked, held_out, _DESCRIPTION)


def _noisy(made: Mapping[str, Sequence[Document]], held_out: HeldOut, recipe: Recipe) -> Training:
    sources = [Labelled.of(name, sentences) for name, sentences in made.items() if sentences]
    epochs = min(max(_STEPS // sum(map(len, made.values())), 4), 20)
    algorithm = replace(ADAGRAD, settings=_NOISY | {"epochs": epochs})
    return train(sources, replace(recipe, algorithm=algorithm), held_out, _DESCRIPTION)


def _self_labelled(training: Training, text: Sequence[Document]) -> Iterator[Document]:
    """The sentences in which a tagger is sure of an entity, unlabelled wherever it is not sure."""
    tagger = Tagger(training.crf(), "the target's tagger")
    for sentence in tagger.stream(text, Request(chances=True)):
        if sure := [span for span in sentence.entities if (span.confidence or 0) >= _SURE]:
            is_doubtful = chances_of(sentence).inside > 1 - _SURE
            pairs = zip(tags_of(sentence, sure), is_doubtful.tolist(), strict=True)
            tags = [UNKNOWN_TAG if doubtful and tag == OUTSIDE else tag for tag, doubtful in pairs]
            yield from_tags(sentence.tokens(), tags)


def _direct(
    labels: Sequence[Document], tokenizer: Tokenizer, held_out: HeldOut, recipe: Recipe
) -> Training:
    """Train on a multilingual encoder's states alone. The source's words would mislead it."""
    sentences = thinned(list(sentences_of(labels)), _MOST_LABELLED)
    blind = Frontend.fitted(tokenizer, [], sentences, recipe.transformer)
    source = Labelled.of("the source's labels", sentences)
    return train([source], replace(recipe, frontend=blind), held_out, "Training on states")


def _labelled_by(direct: Training, text: Sequence[Document]) -> list[Document]:
    tagged = direct.crf()(thinned(text, _MOST_TEXT), Request(confidence=False))
    return [replace(sentence, spans=sentence.entities, predicted=None) for sentence in tagged]


def _averaged(
    words: Training | None, direct: Training, frontend: Frontend, held_out: HeldOut
) -> Training:
    """For each seed, the mean of the two models. The one on states is better, and counts twice."""
    parts = [words, direct, direct] if words else [direct]
    tests = {split: source.labelled() for split, source in held_out.items()}
    means = (AdagradModel.mean(_models(parts, n)) for n in range(len(direct.results)))
    results = [tested(Cascade([mean]), frontend, tests) for mean in means]
    return replace(parts[0], frontend=frontend, results=results)


def _stacked(
    teachers: Sequence[Training],
    lessons: Lessons,
    algorithm: Algorithm,
    seed: int,
    advance: Advance,
) -> Cascade:
    models = _models(teachers, seed - teachers[0].recipe.seed)
    data = filled_in(lessons.data, lessons.open_types, seed, advance)
    return Cascade([StackedModel.train(data, algorithm, seed, advance, models)])


def _models(trainings: Sequence[Training], number: int) -> list[AdagradModel]:
    """The model that each training has made with its `number`th seed."""
    return [cast(AdagradModel, one.results[number].cascade.layers[0]) for one in trainings]
