"""One sentence's translation options, and what the model makes of each step through them."""

from typing import NamedTuple

from nerclust.compiled.arrays import Floats, Ids, Ints
from nerclust.compiled.jit import helper, kernel
from nerclust.translation.extraction import DISCONTINUOUS, MONOTONE, SWAP
from nerclust.translation.features import AFTER, BEFORE, DISTORTION, LANGUAGE_MODELS
from nerclust.translation.language_model import END, START, Ngrams, advance

NONE = -1


class Options(NamedTuple):
    """Target phrases for spans of the source, in order of start, length and falling estimate."""

    length: int  # of the source
    spans: Ids  # each option's first source position, and one past its last
    starts: Ints  # option `o` has the target tokens `starts[o]` to `starts[o + 1]`
    words: Ids  # each target token's word
    readings: Ids  # by target token and language model, the word's number in that model
    features: Floats  # the columns of reordering hold all six log probabilities
    estimates: Floats  # of the score, without context


class Scorer(NamedTuple):
    weights: Floats
    ngrams: Ngrams
    roots: Ids  # of the language models


@helper
def first_states(scorer: Scorer, states: Ids) -> None:
    for model in range(len(states)):
        states[model] = scorer.ngrams.state[scorer.roots[model] + 1 + START]


@helper
def step(
    scorer: Scorer, options: Options, last: int, option: int, final: bool, states: Ids, out: Floats
) -> float:
    """Put `option` after `last`: move `states` on, set `out` to its features, return its score."""
    for feature in range(len(out)):
        out[feature] = options.features[option, feature] if feature < DISTORTION else 0.0
    start, end = options.spans[option, 0], options.spans[option, 1]
    last_start = options.spans[last, 0] if last != NONE else 0
    last_end = options.spans[last, 1] if last != NONE else 0
    out[DISTORTION] = abs(start - last_end)
    placed = MONOTONE if start == last_end else SWAP if end == last_start else DISCONTINUOUS
    out[AFTER + placed] = options.features[option, AFTER + placed]
    if last != NONE:
        out[BEFORE + placed] = options.features[last, BEFORE + placed]
    if final:
        placed = MONOTONE if end == options.length else DISCONTINUOUS
        out[BEFORE + placed] += options.features[option, BEFORE + placed]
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
