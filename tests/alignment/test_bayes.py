from collections import Counter
from copy import deepcopy
from math import log, prod, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerclust
from nerclust.alignment import chart as parsing
from nerclust.alignment.chart import Evidence, new_chart, parse, seat
from nerclust.alignment.restaurant import (
    BASE,
    INVERTED,
    STRAIGHT,
    STRENGTH,
    leave,
    new_restaurant,
    unfold,
)
from tests.helpers import link_lists, write_lines

SHARES = np.array([0.5, 0.3, 0.2])
FORWARD, BACKWARD = np.random.default_rng(0).uniform(0.3, 3, (2, 3, 3))
CHART, UNBOUNDED = new_chart(0), 10_000

sides = st.lists(st.integers(0, 2), min_size=1, max_size=3).map(tuple)
pairs = st.tuples(sides, sides)


def evidence(left, right):
    """With no posterior, the word aligner prunes nothing."""
    cells, logs = np.ix_(left, right), np.log(SHARES[[*left, *right]])
    words = np.array(left, np.int32), np.array(right, np.int32)
    return Evidence(*words, logs, FORWARD[cells], BACKWARD[cells], 0 * FORWARD[cells])


def add(restaurant, pair):
    parse(restaurant, CHART, evidence(*pair), UNBOUNDED)
    return seat(restaurant, CHART, len(pair[0] + pair[1]))


class Slow:
    """The model's probabilities, from a census of the tables under the sentences' roots."""

    def __init__(self, history):
        self.restaurant, self.customers, self.tables = new_restaurant(100), Counter(), {}
        for pair in history:
            self._census(add(self.restaurant, pair), *pair)
        self.rules = Counter(self.restaurant.tables["rule"][list(self.tables)].tolist())

    def _census(self, number, left, right):
        self.customers[left, right] += 1
        table = self.restaurant.tables[number]
        if number not in self.tables and table["rule"] != BASE:
            first = self.restaurant.tables[table["first"]]
            i, j, straight = first["left_words"], first["right_words"], table["rule"] == STRAIGHT
            parts = (right[:j], right[j:]) if straight else (right[-j:], right[:-j])
            self._census(table["first"], left[:i], parts[0])
            self._census(table["second"], left[i:], parts[1])
        self.tables[number] = left, right

    def derivations(self, left, right):
        """Each with its probability. A pair that joins a table ends there."""
        tables, total = list(self.tables.values()), self.customers.total() + STRENGTH
        opening = [
            (STRENGTH + 0.5 * len(tables)) / total * (self.rules[rule] + 1) / (len(tables) + 3)
            for rule in range(3)
        ]
        if self.customers[left, right]:
            yield "old", (self.customers[left, right] - 0.5 * tables.count((left, right))) / total
        if min(len(left), len(right)) <= 1:
            yield BASE, opening[BASE] * base(left, right)
        for i, j in np.ndindex(len(left) + 1, len(right) + 1):
            for rule, rights in (
                (STRAIGHT, (right[:j], right[j:])),
                (INVERTED, (right[j:], right[:j])),
            ):
                parts = list(zip((left[:i], left[i:]), rights, strict=True))
                alone = [len(a + b) for a, b in parts if not (a and b)]
                if not alone or (alone == [1] and rule == STRAIGHT):
                    for first, p in self.derivations(*parts[0]):
                        for second, q in self.derivations(*parts[1]):
                            yield (rule, *map(len, parts[0]), first, second), opening[rule] * p * q


def base(left, right):
    alone = prod(SHARES[[*left, *right]])
    if not (left and right):
        return parsing.ALONE * alone
    forward = prod(FORWARD[np.ix_(left, right)].mean(axis=0))
    backward = prod(BACKWARD[np.ix_(left, right)].mean(axis=1))
    return alone * sqrt(forward * backward) * parsing.FURTHER_PARTNER ** (len(left + right) - 2)


@given(st.lists(pairs, max_size=6), pairs)
def test_inside_probabilities_equal_enumeration(history, pair):
    slow = Slow(history)
    expected = log(sum(p for _, p in slow.derivations(*pair)))
    assert parse(slow.restaurant, CHART, evidence(*pair), UNBOUNDED) == pytest.approx(expected)


def test_sampled_derivations_follow_their_probabilities():
    slow, pair, draws = Slow([((0,), (1,)), ((0, 1), (2, 1)), ((1,), (1,))]), ((0, 1), (1, 2)), 4000
    expected, found = dict(slow.derivations(*pair)), Counter()

    def drawn(number, seen):
        table, tables = slow.restaurant.tables[number], slow.restaurant.tables
        if number in seen or table["rule"] == BASE:
            return "old" if number in seen else BASE
        sizes = tables[table["first"]][["left_words", "right_words"]].tolist()
        return (table["rule"], *sizes, drawn(table["first"], seen), drawn(table["second"], seen))

    for _ in range(draws):
        root = add(slow.restaurant, pair)
        found[drawn(root, slow.tables)] += 1
        leave(slow.restaurant, root, CHART.stack)
    assert len(found) > 5
    assert found.keys() <= expected.keys()
    for derivation, p in expected.items():
        mean = draws * p / sum(expected.values())
        assert abs(found[derivation] - mean) < 4 * sqrt(mean) + 2


@given(st.lists(pairs, max_size=6), st.lists(pairs, min_size=1, max_size=4))
def test_removing_sentences_restores_the_counts_exactly(history, added):
    def counts(restaurant):
        dishes, tables = restaurant.dishes[1:], restaurant.tables[1:]
        dishes = dishes[dishes["customers"] > 0][["key", "customers", "tables"]]
        tables = tables[tables["customers"] > 0][["dish", "customers", "rule", "first", "second"]]
        return [each.tolist() for each in (dishes, tables, restaurant.totals, restaurant.rules)]

    restaurant = Slow(history).restaurant
    before, roots = deepcopy(counts(restaurant)), [add(restaurant, pair) for pair in added]
    assert counts(restaurant) != before
    for root, (left, right) in zip(roots, added, strict=True):
        assert unfold(restaurant, root, CHART.stack) % 2 == 1
        assert CHART.stack[0, :4].tolist() == [0, len(left), 0, len(right)]
        leave(restaurant, root, CHART.stack)
    assert counts(restaurant) == before


def test_links_are_found_in_swapped_long_and_empty_pairs_and_repeat_with_the_seed():
    random = np.random.default_rng(0)
    lines = [random.choice(150, size, replace=False) for size in [6] * 400 + [130, 0]]
    write_lines("t.de", [" ".join(f"d{n}" for n in line) for line in lines])
    order = [[at ^ 1 for at in range(len(line))] for line in lines]
    write_lines(
        "t.en",
        [" ".join(f"e{line[at]}" for at in ats) for line, ats in zip(lines, order, strict=True)],
    )
    for threads in 1, 2:
        nerclust.align(["t.de", "t.en"], str(threads), model="bayes", threads=threads)
    found = link_lists("1")
    assert found == link_lists("2")
    assert (len(found), found[-1]) == (402, [])
    for part in found[:400], found[400:]:
        assert np.mean([j == i ^ 1 for line in part for i, j in line]) > 0.9
    assert len(found[400]) > 110
