"""Extract an n-best list of distinct translations from the decoder's lattice."""

from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Floats, Ids, Ints
from nerclust.compiled.heap import Heap, new_heap, pop, push
from nerclust.compiled.jit import SCRAMBLE, helper, kernel
from nerclust.translation.decoder import Lattice
from nerclust.translation.scoring import NONE, Options, Scorer, first_states, step

_PATHS_PER_TRANSLATION = 20  # Many paths differ only in their phrase segmentation.


class Paths(NamedTuple):
    """Translations, best first."""

    options: Ids  # each path's options in target order, padded with `NONE`
    features: Floats


class _Scratch(NamedTuple):
    tried: Ids  # each path's hypotheses, from the last to the empty one
    queue: Heap  # detours: a tried path, and the position at which to take a recombined hypothesis
    hashes: Ints  # of the translations so far
    states: Ids
    features: Floats


def best_paths(scorer: Scorer, options: Options, lattice: Lattice, count: int) -> Paths:
    tries, places = count * _PATHS_PER_TRANSLATION, options.length + 1
    paths = Paths(np.full((count, places), NONE, np.int32), np.zeros((count, len(scorer.weights))))
    scratch = _Scratch(
        np.empty((tries, places), np.int32),
        new_heap(tries * places),
        np.empty(count, np.int64),
        np.empty_like(scorer.roots),
        np.empty_like(scorer.weights),
    )
    found = _enumerate(scorer, options, lattice, scratch, paths)
    return Paths(paths.options[:found], paths.features[:found])


@helper
def _is_new(options: Options, lattice: Lattice, path: Ids, hashes: Ints, found: int) -> bool:
    key = 0
    for number in path:
        option = lattice.hypotheses[number].option
        for token in range(options.starts[option + 1] - 1, options.starts[option] - 1, -1):
            key = (key + options.words[token] + 1) * SCRAMBLE
            key ^= key >> 29
    hashes[found], earlier = key, 0
    while hashes[earlier] != key:
        earlier += 1
    return earlier == found


@kernel
def _enumerate(
    scorer: Scorer, options: Options, lattice: Lattice, scratch: _Scratch, paths: Paths
) -> int:
    """Enumerate paths best first, and return the number of distinct translations.

    Each path after the first is a detour from an earlier one: it replaces one hypothesis with its
    `rival`, the next best that was recombined with it.
    """
    hypotheses, tried, found = lattice.hypotheses, scratch.tried, 0
    number, place = lattice.stacks[-1, 0], 0
    score, parent = hypotheses[number].score, 0
    for row in range(len(tried)):
        for at in range(place):
            tried[row, at] = tried[parent, at]
        while number:
            tried[row, place], hypothesis = number, hypotheses[number]
            if hypothesis.rival != NONE:
                loss = hypothesis.score - hypotheses[hypothesis.rival].score
                push(scratch.queue, score - loss, row << 32 | place)
            number, place = hypothesis.previous, place + 1
        if _is_new(options, lattice, tried[row, :place], scratch.hashes, found):
            first_states(scorer, scratch.states)
            last = NONE
            for at in range(place):
                option = hypotheses[tried[row, place - 1 - at]].option
                step(
                    scorer, options, last, option, at == place - 1, scratch.states, scratch.features
                )
                for feature in range(len(scratch.features)):
                    paths.features[found, feature] += scratch.features[feature]
                paths.options[found, at] = last = option
            found += 1
        if found == len(paths.options) or not scratch.queue.size[0]:
            break
        score, item = pop(scratch.queue)
        parent, place = item >> 32, item & 0xFFFFFFFF
        number = hypotheses[tried[parent, place]].rival
    return found
