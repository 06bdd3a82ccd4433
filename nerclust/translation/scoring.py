"""One sentence's translation options, and the scoring of hypothesis extensions."""

from typing import NamedTuple

from nerclust.compiled.arrays import Floats, Ids, Ints
from nerclust.compiled.jit import helper, kernel
from nerclust.translation.extraction import DISCONTINUOUS, MONOTONE, SWAP
from nerclust.translation.features import AFTER, BEFORE, DISTORTION, LANGUAGE_MODELS
from nerclust.translation.language_model import END, START, Ngrams, advance

NONE = -1


class Options(NamedTuple):
    """Target phrases for source spans, sorted by start, length and descending estimate."""

    length: int  # the number of source words
    spans: Ids  # each option's first source position, and one past its last
    starts: Ints  # option `o` has the target tokens `starts[o]` to `starts[o + 1]`
    words: Ids  # each target token's word
    readings: Ids  # by target token and language model, the word's id in that model
    features: Floats  # by option; the reordering columns hold all six log probabilities
    estimates: Floats  # each option's score out of context, for pruning and future costs


class Scorer(NamedTuple):
    weights: Floats
    ngrams: Ngrams
    roots: Ids  # each language model's root node in `ngrams`


@helper
def first_states(scorer: Scorer, states: Ids) -> None:
    for model in range(len(states)):
        states[model] = scorer.ngrams.state[scorer.roots[model] + 1 + START]


@helper
def step(
    scorer: Scorer, options: Options, last: int, option: int, final: bool, states: Ids, out: Floats
) -> float:
    """Score `option` as the phrase after `last`, and return the weighted score.

    Advances the language model `states`, and writes the feature values to `out`.
    """
    for feature in range(len(out)):
        out[feature] = options.features[option, feature] if feature < DISTORTION else 0.0
    start, end = options.spans[option, 0], options.spans[option, 1]
    last_start = options.spans[last, 0] if last != NONE else 0
    last_end = options.spans[last, 1] if last != NONE else 0
    out[DISTORTION] = abs(start - last_end)
    orientation = MONOTONE if start == last_end else SWAP if end == last_start else DISCONTINUOUS
    out[AFTER + orientation] = options.features[option, AFTER + orientation]
    if last != NONE:
        out[BEFORE + orientation] = options.features[last, BEFORE + orientation]
    if final:
        orientation = MONOTONE if end == options.length else DISCONTINUOUS
        out[BEFORE + orientation] += options.features[option, BEFORE + orientation]
    stop = options.starts[option + 1]
    for model in range(len(states)):
        for token in range(options.starts[option], stop + final):
            word = options.readings[token, model] if token < stop else END
            probability, states[model] = advance(scorer.ngrams, states[model], word)
            out[LANGUAGE_MODELS + model] += probability
    score = 0.0
    for feature in range(len(out)):
        score += scorer.weights[feature] * out[feature]
    return score


@kernel
def estimate(scorer: Scorer, options: Options) -> None:
    """Fill `options.estimates`, with reordering scored as monotone."""
    weights = scorer.weights
    for option in range(len(options.estimates)):
        features = options.features[option]
        score = weights[AFTER] * features[AFTER] + weights[BEFORE] * features[BEFORE]
        for feature in range(DISTORTION):
            score += weights[feature] * features[feature]
        for model in range(len(scorer.roots)):
            state = scorer.roots[model]
            for token in range(options.starts[option], options.starts[option + 1]):
                probability, state = advance(scorer.ngrams, state, options.readings[token, model])
                score += weights[LANGUAGE_MODELS + model] * probability
        options.estimates[option] = score
