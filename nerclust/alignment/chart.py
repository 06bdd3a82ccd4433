"""Parse a sentence pair under an inversion transduction grammar (ITG), and sample a derivation.

A chart item pairs a left span with a right span. Its phrase pair is either cached in the Chinese
restaurant process or new. A new pair comes from the base measure, or from two smaller items in
straight or inverted order. The base measure aligns one word to up to `MOST_PARTNERS` words of the
other side, or to NULL. A NULL-aligned word combines only with a two-sided item, in straight order.

Items are completed in order of size, and only those in each size's beam build larger ones. Each
item samples its back-pointer while its inside probability is summed, so no hyperedges are stored.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nerclust.alignment import restaurant as seating
from nerclust.alignment.restaurant import BASE, INVERTED, NONE, STRAIGHT, Restaurant
from nerclust.compiled.arrays import Floats, Ids, Ints
from nerclust.compiled.heap import Heap, new_heap, pop, push
from nerclust.compiled.jit import SCRAMBLE, helper, kernel

MAX_WORDS = 60  # on either side
MOST_PARTNERS = 3
ALONE = 0.05  # the base measure's weight for a NULL-aligned word
FURTHER_PARTNER = 1e-3  # its weight for each aligned word after the first

_CROSSING_COST = 5.0  # nats off an item's beam score per word-aligner link that leaves it
_MAX_CROSSING = 1.5  # the most expected links that may leave a base-measure pair
_BEAM_THRESHOLD = 25.0
_LARGEST = 1e150  # A long cached pair would overflow the scaled probabilities.
_ITEM = np.dtype(
    [
        ("inside", "f8"),  # the inside probability, divided by its words' scale factors
        ("joining", "f8"),  # the share of `inside` that comes from the restaurant's tables
        ("span", "i2", 4),  # left start and end, right start and end
        *((name, "i4") for name in ("rule", "first", "second", "next")),
        ("neighbours", "i4", 4),  # for each corner, the next completed item that shares it
    ],
    align=True,
)


class Evidence(NamedTuple):
    """The word aligner's scores for a sentence pair. Matrices have a row for each left word."""

    left: Ids
    right: Ids
    log_shares: Floats  # unigram log probabilities of the left words, then of the right words
    forward: Floats  # p(right | left) / p(right)
    backward: Floats
    posterior: Floats


class Chart(NamedTuple):
    """The parser's state. Left words are numbered first; NULL-aligned word w is item w + 1."""

    items: NDArray[Any]
    made: Ints  # the number of items, as a one-element array
    item_of: Ids  # the item id, by left span and right span
    sizes: Ids  # the first item of each size
    corners: Ids  # by corner type and position, the last completed item with that corner
    keys: Ints  # phrase hashes, by side, start and end
    scales: Floats  # prefix sums over words of log(scale), and of log(scale * unigram probability)
    linked: Floats  # 2-D prefix sums of the link posteriors
    opening: Floats  # for each rule, the probability of opening a new table
    heap: Heap
    stack: Ids
    random: Ints  # the random generator's state, as a one-element array


def new_chart(seed: int) -> Chart:
    places = MAX_WORDS + 1
    spans = places * (places + 1) // 2
    return Chart(
        np.zeros(spans * spans, _ITEM),
        np.zeros(1, np.int64),
        np.zeros((spans, spans), np.int32),
        np.zeros(2 * places, np.int32),
        np.zeros((4, places, places), np.int32),
        np.zeros((2, places, places), np.int64),
        np.zeros((2, 2 * places)),
        np.zeros((places, places)),
        np.zeros(3),
        new_heap(places**3),
        np.zeros((4 * places, 5), np.int32),
        np.random.default_rng(seed).integers(1 << 62, size=1),
    )


@helper
def _uniform(chart: Chart) -> float:
    """Knuth's 64-bit linear congruential generator."""
    chart.random[0] = chart.random[0] * 6364136223846793005 + 1442695040888963407
    return float((chart.random[0] >> 11 & (1 << 53) - 1) * 2.0**-53)


@helper
def _bounds(item: Any) -> tuple[Any, Any, Any, Any]:
    span = item.span
    return np.int64(span[0]), np.int64(span[1]), np.int64(span[2]), np.int64(span[3])


@helper
def _key(chart: Chart, span: Any) -> int:
    mixed = chart.keys[0, span[0], span[1]] * SCRAMBLE + chart.keys[1, span[2], span[3]]
    return (mixed ^ mixed >> 32) * SCRAMBLE  # type: ignore[no-any-return]


@helper
def _sum(running: Floats, rows: int, a: int, b: int, c: int, d: int) -> float:
    return float(running[b] - running[a] + running[rows + d] - running[rows + c])


@helper
def _crossing_links(chart: Chart, rows: int, columns: int, a: int, b: int, c: int, d: int) -> float:
    """The expected number of links with exactly one end inside the span pair."""
    linked = chart.linked
    inside = linked[b, d] - linked[a, d] - linked[b, c] + linked[a, c]
    touching = linked[b, columns] - linked[a, columns] + linked[rows, d] - linked[rows, c]
    return float(touching - 2 * inside)


@helper
def _set_keys(words: Ids, keys: Ints) -> None:
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            mixed = (keys[start, end - 1] + words[end - 1] + 1) * SCRAMBLE
            keys[start, end] = mixed ^ mixed >> 29


@kernel
def _reset(chart: Chart, pair: Evidence) -> None:
    """Clear the chart for a new sentence pair, and compute each word's scale factor.

    The scale estimates the word's factor in an inside probability, so that items over different
    words are comparable.
    """
    rows, columns = pair.posterior.shape
    for number in range(1, chart.made[0] + 1):
        span = chart.items[number].span
        chart.item_of[
            span[1] * (span[1] + 1) // 2 + span[0], span[3] * (span[3] + 1) // 2 + span[2]
        ] = 0
    _set_keys(pair.left, chart.keys[0])
    _set_keys(pair.right, chart.keys[1])
    for i in range(rows + 1):
        for j in range(columns + 1):
            chart.sizes[i + j] = NONE
            for corner in range(4):
                chart.corners[corner, i, j] = NONE
            if i and j:
                around = (
                    chart.linked[i - 1, j] + chart.linked[i, j - 1] - chart.linked[i - 1, j - 1]
                )
                chart.linked[i, j] = around + pair.posterior[i - 1, j - 1]
    for word in range(rows + columns):
        mass, total = 0.0, 0.0
        for other in range(columns if word < rows else rows):
            i, j = (word, other) if word < rows else (other, word - rows)
            if pair.posterior[i, j] > 0.01:
                mass += pair.posterior[i, j]
                total += pair.posterior[i, j] * np.log(pair.forward[i, j] * pair.backward[i, j])
        scale = (total / 4 - 1.5 * mass) / max(mass, 1) - 4 * max(1 - mass, 0)
        chart.scales[0, word + 1] = chart.scales[0, word] + scale
        chart.scales[1, word + 1] = chart.scales[1, word] + scale + pair.log_shares[word]


@helper
def _new_item(chart: Chart, a: int, b: int, c: int, d: int) -> int:
    chart.made[0] += 1
    item = chart.items[chart.made[0]]
    item.span[0], item.span[1], item.span[2], item.span[3], item.inside = a, b, c, d, 0.0
    return chart.made[0]  # type: ignore[no-any-return]


@helper
def _add(
    chart: Chart, span: tuple[int, int, int, int], rule: int, weight: float, first: int, second: int
) -> None:
    """Add a hyperedge's weight to its item, and sample whether it becomes the back-pointer."""
    a, b, c, d = span
    place = b * (b + 1) // 2 + a, d * (d + 1) // 2 + c
    if chart.item_of[place] == NONE:
        chart.item_of[place] = number = _new_item(chart, a, b, c, d)
        chart.items[number].next, chart.sizes[b - a + d - c] = chart.sizes[b - a + d - c], number
    item, weight = chart.items[chart.item_of[place]], weight * chart.opening[rule]
    item.inside += weight
    if _uniform(chart) * item.inside <= weight:
        item.rule, item.first, item.second = rule, first, second


@helper
def _complete(restaurant: Restaurant, chart: Chart, rows: int, item: Any) -> None:
    span, joining = item.span, 0.0
    dish = seating.find(restaurant, _key(chart, span))
    if dish != NONE:
        scale = _sum(chart.scales[1], rows, span[0], span[1], span[2], span[3])
        joining = seating.chance_of_joining(restaurant, dish) * np.exp(min(-scale, 600))
    total = max(item.inside + joining, 1 / _LARGEST)
    item.inside, item.joining = min(total, _LARGEST), joining / total


@helper
def _base_weight(pair: Evidence, a: int, b: int, c: int, d: int) -> float:
    """The geometric mean of IBM Model 1's two directions, divided by the unigram probabilities."""
    product, total = 1.0, 0.0
    many, one = (pair.forward, pair.backward) if b - a == 1 else (pair.backward, pair.forward)
    for i in range(a, b):
        for j in range(c, d):
            product, total = product * many[i, j], total + one[i, j]
    partners = (b - a) * (d - c)
    return float(np.sqrt(product * total / partners) * FURTHER_PARTNER ** (partners - 1))


@kernel
def _seed(restaurant: Restaurant, chart: Chart, pair: Evidence) -> None:
    rows, columns = pair.posterior.shape
    for rule in range(3):
        chart.opening[rule] = seating.chance_of_opening(restaurant, rule)
    chart.made[0] = 0
    for word in range(rows + columns):
        span = (word, word + 1, 0, 0) if word < rows else (0, 0, word - rows, word - rows + 1)
        item = chart.items[_new_item(chart, *span)]
        scale = chart.scales[0, word + 1] - chart.scales[0, word]
        item.rule, item.inside = BASE, chart.opening[BASE] * ALONE * np.exp(-scale)
        _complete(restaurant, chart, rows, item)
    for a in range(rows):
        for c in range(columns):
            for extra in range(1 - MOST_PARTNERS, MOST_PARTNERS):
                b, d = a + 1 + max(extra, 0), c + 1 + max(-extra, 0)
                if b > rows or d > columns:
                    continue
                # The first pair of words is never pruned, so that some parse exists.
                if b + d == 2 or _crossing_links(chart, rows, columns, a, b, c, d) <= _MAX_CROSSING:
                    scale = np.exp(-_sum(chart.scales[0], rows, a, b, c, d))
                    weight = scale * _base_weight(pair, a, b, c, d)
                    _add(chart, (a, b, c, d), BASE, weight, NONE, NONE)


@helper
def _combine(chart: Chart, rows: int, columns: int, number: int) -> None:
    """Combine a completed item with each adjacent NULL-aligned word and completed item."""
    items, item = chart.items, chart.items[number]
    a, b, c, d = _bounds(item)
    for word, span in (
        (a, (a - 1, b, c, d)),
        (b + 1, (a, b + 1, c, d)),
        (rows + c, (a, b, c - 1, d)),
        (rows + d + 1, (a, b, c, d + 1)),
    ):
        if span[0] >= 0 and span[1] <= rows and span[2] >= 0 and span[3] <= columns:
            first, second = (word, number) if span[0] < a or span[2] < c else (number, word)
            _add(chart, span, STRAIGHT, item.inside * items[word].inside, first, second)
    # Corners 0 and 1 meet in a straight pair, and 2 and 3 in an inverted one; odd ones come first.
    for corner, (i, j) in enumerate(((a, c), (b, d), (a, d), (b, c))):
        other, rule = chart.corners[corner ^ 1, i, j], STRAIGHT if corner < 2 else INVERTED
        while other != NONE:
            its = _bounds(items[other])
            span = min(a, its[0]), max(b, its[1]), min(c, its[2]), max(d, its[3])
            first, second = (number, int(other)) if corner & 1 else (int(other), number)
            _add(chart, span, rule, item.inside * items[other].inside, first, second)
            other = items[other].neighbours[corner ^ 1]
        item.neighbours[corner], chart.corners[corner, i, j] = chart.corners[corner, i, j], number


@kernel
def _grow(restaurant: Restaurant, chart: Chart, rows: int, columns: int, beam: int) -> None:
    """Complete the items in order of size, and combine the best of each size.

    Small items have more possible positions, so the beam is `beam` plus the uncovered word count.
    """
    for size in range(2, rows + columns + 1):
        number, best, chart.heap.size[0] = chart.sizes[size], -np.inf, 0
        while number != NONE:
            item = chart.items[number]
            _complete(restaurant, chart, rows, item)
            span = item.span
            crossing = _crossing_links(chart, rows, columns, span[0], span[1], span[2], span[3])
            beam_score = np.log(item.inside) - _CROSSING_COST * crossing
            if beam_score > best - _BEAM_THRESHOLD:
                best = max(best, beam_score)
                push(chart.heap, beam_score, number)
            number = item.next
        for _ in range(min(beam + rows + columns - size, chart.heap.size[0])):
            _combine(chart, rows, columns, pop(chart.heap)[1])


def parse(restaurant: Restaurant, chart: Chart, pair: Evidence, beam: int) -> float:
    """Fill the chart, and return the pair's log probability."""
    rows, columns = pair.posterior.shape
    _reset(chart, pair)
    _seed(restaurant, chart, pair)
    _grow(restaurant, chart, rows, columns, beam)
    whole = chart.items["inside"][chart.sizes[rows + columns]]
    return float(np.log(whole) + chart.scales[1, rows + columns])


@kernel
def seat(restaurant: Restaurant, chart: Chart, words: int) -> int:
    """Add the sampled derivation to the restaurant, and return its root table.

    `words` is the sentence pair's length, counting both sides.
    """
    stack, depth, root = chart.stack, 1, NONE
    stack[0, 0], stack[0, 1], stack[0, 2] = chart.sizes[words], NONE, 0  # item, parent, which part
    while depth:
        depth -= 1
        item, parent, part = chart.items[stack[depth, 0]], stack[depth, 1], stack[depth, 2]
        key, span = _key(chart, item.span), item.span
        if _uniform(chart) < item.joining:
            table = seating.join(restaurant, seating.find(restaurant, key), _uniform(chart))
        else:
            table = seating.open_table(
                restaurant, key, item.rule, span[1] - span[0], span[3] - span[2]
            )
            for which in range(2 * (item.rule != BASE)):
                stack[depth, 0] = item.second if which else item.first
                stack[depth, 1], stack[depth, 2], depth = table, which, depth + 1
        if parent == NONE:
            root = table
        elif part:
            restaurant.tables[parent].second = table
        else:
            restaurant.tables[parent].first = table
    return root
