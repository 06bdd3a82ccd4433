"""The phrase-based stack decoder: beam search as in Koehn et al. (2003).

Stack n holds hypotheses that cover n source words. It is filled best first, as in cube pruning
(Huang and Chiang 2007): a priority queue pairs each earlier hypothesis with each span's best
untried option.

A hypothesis's coverage is `gap`, its first uncovered position, and `mask`, a bit vector of the
covered words from there on.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nerclust.compiled.arrays import Floats, Ids, Ints
from nerclust.compiled.heap import Heap, new_heap, pop, push
from nerclust.compiled.jit import SCRAMBLE, helper, kernel
from nerclust.translation.features import DISTORTION
from nerclust.translation.scoring import NONE, Options, Scorer, first_states, step

WINDOW = 62  # bits of a mask, and so the furthest that a phrase can move
TRIES = 10  # The pop limit of cube pruning is this many times the beam size.

_HYPOTHESIS = np.dtype(
    [
        ("score", "f8"),
        ("mask", "i8"),
        ("blocked", "i8"),  # bits of the words that the constraints rule out as the next
        ("future", "f8"),  # the future cost estimate of the uncovered words
        ("gap", "i4"),
        ("option", "i4"),
        ("previous", "i4"),
        ("rival", "i4"),  # the next best hypothesis that was recombined with this one
    ]
)


class Constraints(NamedTuple):
    """No option may straddle a wall or the border of a zone."""

    walls: Ids  # rows of a, b, c: the words from a to b come before those from b to c
    zones: Ids  # rows of a, b: nothing comes between the words from a to b
    limit: int  # the distortion limit, at most `WINDOW`


class Lattice(NamedTuple):
    """The search graph. Hypothesis 0 is the empty one.

    `stacks[n, :sizes[n]]` holds the hypotheses that survive recombination and pruning, best first.
    """

    hypotheses: NDArray[Any]
    states: Ids  # language model states, by hypothesis and model
    stacks: Ids
    sizes: Ints


class _Scratch(NamedTuple):
    best: Ids  # by start and length - 1, a span's first option
    future: Floats  # future costs, by span start and end
    queue: Heap
    scored: Heap
    slots: Ids  # a hash table of states; each has its worst hypothesis so far
    features: Floats


def decode(scorer: Scorer, options: Options, constraints: Constraints, beam: int) -> Lattice:
    """Decode a sentence. Every source word must have a one-word option.

    All hypotheses in the last stack are recombined into one goal state.
    """
    length, tries = options.length, TRIES * beam
    starts, sizes = options.spans[:, 0], options.spans[:, 1] - options.spans[:, 0]
    firsts = np.flatnonzero(np.diff(starts, prepend=-1) | np.diff(sizes, prepend=0))
    best = np.full((length, sizes.max()), NONE, np.int32)
    best[starts[firsts], sizes[firsts] - 1] = firsts
    scratch = _Scratch(
        best,
        np.zeros((length + 1, length + 1)),
        new_heap(beam * len(firsts)),
        new_heap(tries),
        np.empty(2 << tries.bit_length(), np.int32),
        np.empty(len(scorer.weights)),
    )
    lattice = Lattice(
        np.empty(1 + length * tries, _HYPOTHESIS),
        np.empty((1 + length * tries, len(scorer.roots)), np.int32),
        np.zeros((length + 1, beam), np.int32),
        np.zeros(length + 1, np.int64),
    )
    lattice.hypotheses[0] = 0, 0, 0, 0, 0, NONE, NONE, NONE
    lattice.sizes[0] = 1
    _fill_future_costs(options, best, scratch.future)
    _search(scorer, options, constraints, lattice, scratch)
    return lattice


@kernel
def _fill_future_costs(options: Options, best: Ids, future: Floats) -> None:
    for start in range(options.length - 1, -1, -1):
        for end in range(start + 1, options.length + 1):
            highest = -np.inf
            for size in range(1, min(best.shape[1], end - start) + 1):
                if best[start, size - 1] != NONE:
                    first = options.estimates[best[start, size - 1]]
                    highest = max(highest, first + future[start + size, end])
            future[start, end] = highest


@helper
def _bits(start: int, end: int, gap: int) -> int:
    return (1 << min(max(end - gap, 0), WINDOW)) - (1 << min(max(start - gap, 0), WINDOW))


@helper
def _free_run(mask: int, gap: int, position: int, length: int) -> tuple[int, int]:
    """The next stretch of uncovered words, from `position` on. It is empty if there is none."""
    mask >>= min(position - gap, WINDOW)
    while mask & 1:
        mask, position = mask >> 1, position + 1
    end = position if mask else length
    while mask and not mask & 1:
        mask, end = mask >> 1, end + 1
    return position, end


@helper
def _prepare(hypothesis: Any, constraints: Constraints, future: Floats) -> None:
    """Set `blocked` and `future`, for a hypothesis that will be extended."""
    gap, mask, length = hypothesis.gap, hypothesis.mask, len(future) - 1
    hypothesis.blocked, hypothesis.future, end = 0, 0.0, gap
    while end < length:
        start, end = _free_run(mask, gap, end, length)
        hypothesis.future += future[start, end]
    for wall in constraints.walls:
        if _bits(wall[0], wall[1], gap) & ~mask:
            hypothesis.blocked |= _bits(wall[1], wall[2], gap)
    for zone in constraints.zones:
        inside = _bits(zone[0], zone[1], gap)
        if inside & ~mask and (zone[0] < gap or inside & mask):
            hypothesis.blocked |= ~inside
        elif zone[0] > gap and zone[1] - gap > constraints.limit:
            hypothesis.blocked |= inside  # It could not be finished within the limit.


@helper
def _end(options: Options, option: int) -> int:
    return options.spans[option, 1] if option != NONE else 0


@helper
def _enqueue(
    hypothesis: Any,
    number: int,
    size: int,
    options: Options,
    limit: int,
    jump: float,
    scratch: _Scratch,
) -> None:
    """Queue the best option of each span of `size` words that may come next."""
    gap, last_end, future = hypothesis.gap, _end(options, hypothesis.option), scratch.future
    high = gap
    while high < options.length:
        low, high = _free_run(hypothesis.mask, gap, high, options.length)
        rest = hypothesis.score + hypothesis.future - future[low, high]
        for start in range(low, high - size + 1):
            end, option = start + size, scratch.best[start, size - 1]
            if start > gap and end - gap > limit:  # The jump back would exceed the limit.
                return
            blocked = hypothesis.blocked >> (start - gap) & 1
            if option != NONE and not blocked and abs(start - last_end) <= limit:
                priority = rest + future[low, start] + future[end, high] + options.estimates[option]
                jumps = abs(start - last_end) + (end - gap) * (start > gap)
                push(scratch.queue, priority + jump * jumps, number << 32 | option)


@helper
def _same_state(lattice: Lattice, first: int, second: int) -> bool:
    """Whether two hypotheses recombine. The last option must match, for lexicalised reordering."""
    a, b = lattice.hypotheses[first], lattice.hypotheses[second]
    same = a.option == b.option and a.gap == b.gap and a.mask == b.mask
    for model in range(lattice.states.shape[1]):
        same = same and lattice.states[first, model] == lattice.states[second, model]
    return same  # type: ignore[no-any-return]


@helper
def _recombine(lattice: Lattice, slots: Ids, number: int, final: bool) -> bool:
    """Chain a hypothesis behind the better ones with its state. Returns whether there are any."""
    hypothesis = lattice.hypotheses[number]
    key = (hypothesis.mask * SCRAMBLE + hypothesis.option) * SCRAMBLE + lattice.states[number, 0]
    slot = 0 if final else key * SCRAMBLE >> 32 & (len(slots) - 1)
    while slots[slot] != NONE and not final and not _same_state(lattice, slots[slot], number):
        slot = (slot + 1) & (len(slots) - 1)
    better, slots[slot] = slots[slot], number
    if better != NONE:
        lattice.hypotheses[better].rival = number
    return better != NONE  # type: ignore[no-any-return]


@helper
def _extend(
    scorer: Scorer,
    options: Options,
    lattice: Lattice,
    item: int,
    number: int,
    final: bool,
    out: Floats,
) -> float:
    """Make hypothesis `number` from an item of the queue. Returns the error of its estimate."""
    previous, option = item >> 32, item & 0xFFFFFFFF
    old, new, states = lattice.hypotheses[previous], lattice.hypotheses[number], lattice.states
    for model in range(states.shape[1]):
        states[number, model] = states[previous, model]
    gain = step(scorer, options, old.option, option, final, states[number], out)
    new.score, new.option, new.previous, new.rival = old.score + gain, option, previous, NONE
    new.gap = old.gap
    new.mask = old.mask | _bits(options.spans[option, 0], options.spans[option, 1], old.gap)
    while new.mask & 1:
        new.gap, new.mask = new.gap + 1, new.mask >> 1
    estimated = options.estimates[option] + scorer.weights[DISTORTION] * out[DISTORTION]
    return gain - estimated  # type: ignore[no-any-return]


@kernel
def _search(
    scorer: Scorer, options: Options, constraints: Constraints, lattice: Lattice, scratch: _Scratch
) -> None:
    hypotheses, stacks, sizes = lattice.hypotheses, lattice.stacks, lattice.sizes
    queue, scored, spans = scratch.queue, scratch.scored, options.spans
    made, beam, jump = 1, stacks.shape[1], scorer.weights[DISTORTION]
    first_states(scorer, lattice.states[0])
    for covered in range(1, options.length + 1):
        for number in stacks[covered - 1, : sizes[covered - 1]]:
            _prepare(hypotheses[number], constraints, scratch.future)
        queue.size[0], final = 0, covered == options.length
        for size in range(1, min(covered, scratch.best.shape[1]) + 1):
            for number in stacks[covered - size, : sizes[covered - size]]:
                _enqueue(
                    hypotheses[number], number, size, options, constraints.limit, jump, scratch
                )
        while queue.size[0] and scored.size[0] < TRIES * beam:
            rank, item = pop(queue)
            error = _extend(scorer, options, lattice, item, made, final, scratch.features)
            push(scored, hypotheses[made].score if final else rank + error, made)
            option, made = hypotheses[made].option, made + 1
            following = min(option + 1, len(spans) - 1)
            same = (
                spans[following, 0] == spans[option, 0] and spans[following, 1] == spans[option, 1]
            )
            if same and following > option:
                push(
                    queue, rank + options.estimates[following] - options.estimates[option], item + 1
                )
        for slot in range(len(scratch.slots)):
            scratch.slots[slot] = NONE
        while scored.size[0]:
            number = pop(scored)[1]
            if not _recombine(lattice, scratch.slots, number, final) and sizes[covered] < beam:
                stacks[covered, sizes[covered]] = number
                sizes[covered] += 1
