"""The Pitman-Yor process over phrase pairs of Neubig et al. (2011), as a Chinese restaurant.

A dish is a phrase pair. Each of its tables remembers how it was made: by the base measure, or from
two shorter pairs, which are customers of the same restaurant.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nerclust.compiled.arrays import Floats, Ids, Ints
from nerclust.compiled.jit import helper, kernel

BASE, STRAIGHT, INVERTED = range(3)
NONE = 0  # No dish and no table has this number.
STRENGTH = 1.0

_CUSTOMERS, _TABLES = range(2)
_DISH = np.dtype(
    [("key", "i8"), *((name, "i4") for name in ("customers", "tables", "table", "next"))]
)
_TABLE = np.dtype(
    [
        *((name, "i4") for name in ("dish", "customers", "first", "second", "next", "previous")),
        *((name, "i2") for name in ("rule", "left_words", "right_words")),
    ],
    align=True,
)


class Restaurant(NamedTuple):
    """The seating arrangement.

    Record 0 of `dishes` and of `tables` heads a free list, and its `customers` field counts the
    records ever allocated.
    """

    buckets: Ids  # a chained hash table: the first dish of each bucket
    dishes: NDArray[Any]
    tables: NDArray[Any]
    totals: Ints  # customers and tables
    rules: Ints  # tables by rule
    discount: Floats  # a one-element array


def new_restaurant(tokens: int) -> Restaurant:
    """Allocate for a corpus of `tokens` tokens. A derivation has under two nodes per token."""
    return Restaurant(
        np.zeros(1 << tokens.bit_length(), np.int32),
        np.zeros(2 * tokens + 1, _DISH),
        np.zeros(2 * tokens + 1, _TABLE),
        np.zeros(2, np.int64),
        np.zeros(3, np.int64),
        np.array([0.5]),
    )


def fit_discount(restaurant: Restaurant) -> None:
    """Set the discount to its maximum-likelihood value, by grid search."""
    sizes = restaurant.tables["customers"][1 : restaurant.tables[0]["customers"] + 1]
    larger = np.cumsum(np.bincount(sizes, minlength=2)[:1:-1])[::-1]  # tables of size > 1, 2, ...
    earlier, seats = np.arange(1, restaurant.totals[_TABLES]), np.arange(1, len(larger) + 1)
    restaurant.discount[0] = max(
        np.arange(0.05, 1, 0.05),
        key=lambda d: np.log(STRENGTH + d * earlier).sum() + (larger * np.log(seats - d)).sum(),
    )


@helper
def find(restaurant: Restaurant, key: int) -> int:
    dish = restaurant.buckets[key >> 24 & (len(restaurant.buckets) - 1)]
    while dish != NONE and restaurant.dishes[dish].key != key:
        dish = restaurant.dishes[dish].next
    return dish  # type: ignore[no-any-return]


@helper
def chance_of_joining(restaurant: Restaurant, dish: int) -> float:
    record = restaurant.dishes[dish]
    weight = record.customers - restaurant.discount[0] * record.tables
    return float(weight / (restaurant.totals[_CUSTOMERS] + STRENGTH))


@helper
def chance_of_opening(restaurant: Restaurant, rule: int) -> float:
    """The probability of a new table with `rule`. The rules have a uniform Dirichlet prior."""
    customers, tables = restaurant.totals[_CUSTOMERS], restaurant.totals[_TABLES]
    opening = (STRENGTH + restaurant.discount[0] * tables) / (customers + STRENGTH)
    return float(opening * (restaurant.rules[rule] + 1) / (tables + 3))


@helper
def _allocate(records: NDArray[Any]) -> int:
    number = records[0].next
    if number == NONE:
        records[0].customers += 1
        return records[0].customers  # type: ignore[no-any-return]
    records[0].next = records[number].next
    return number  # type: ignore[no-any-return]


@helper
def _free(records: NDArray[Any], number: int) -> None:
    records[number].next, records[0].next = records[0].next, number


@helper
def _count(restaurant: Restaurant, table: Any, change: int) -> None:
    """Add `change` customers to a table. The table counts include only occupied tables."""
    dish = restaurant.dishes[table.dish]
    tables = (table.customers + change > 0) - (table.customers > 0)
    table.customers += change
    dish.customers += change
    dish.tables += tables
    restaurant.totals[_CUSTOMERS] += change
    restaurant.totals[_TABLES] += tables
    restaurant.rules[table.rule] += tables


@helper
def join(restaurant: Restaurant, dish: int, uniform: float) -> int:
    """Seat a customer at one of the dish's existing tables, and return that table."""
    tables, record, discount = restaurant.tables, restaurant.dishes[dish], restaurant.discount[0]
    number = record.table
    rest = uniform * (record.customers - discount * record.tables)
    while tables[number].next != NONE and rest >= tables[number].customers - discount:
        rest, number = rest - (tables[number].customers - discount), tables[number].next
    _count(restaurant, tables[number], 1)
    return number  # type: ignore[no-any-return]


@helper
def open_table(
    restaurant: Restaurant, key: int, rule: int, left_words: int, right_words: int
) -> int:
    """Seat a customer at a new table, and return it. The caller then seats its two children."""
    dishes, tables, dish = restaurant.dishes, restaurant.tables, find(restaurant, key)
    if dish == NONE:
        dish, bucket = _allocate(dishes), key >> 24 & (len(restaurant.buckets) - 1)
        dishes[dish].key, dishes[dish].next = key, restaurant.buckets[bucket]
        restaurant.buckets[bucket] = dish
    number = _allocate(tables)
    table = tables[number]
    table.dish, table.rule = dish, rule
    table.left_words, table.right_words = left_words, right_words
    table.previous, table.next, dishes[dish].table = NONE, dishes[dish].table, number
    tables[table.next].previous = number
    _count(restaurant, table, 1)
    return number


@helper
def _close(restaurant: Restaurant, number: int) -> None:
    dishes, tables, table = restaurant.dishes, restaurant.tables, restaurant.tables[number]
    dish = dishes[table.dish]
    tables[table.next].previous = table.previous
    if table.previous == NONE:
        dish.table = table.next
    else:
        tables[table.previous].next = table.next
    _free(tables, number)
    if dish.table == NONE:
        bucket = dish.key >> 24 & (len(restaurant.buckets) - 1)
        before = restaurant.buckets[bucket]
        if before == table.dish:
            restaurant.buckets[bucket] = dish.next
        else:
            while dishes[before].next != table.dish:
                before = dishes[before].next
            dishes[before].next = dish.next
        _free(dishes, table.dish)


@kernel
def leave(restaurant: Restaurant, root: int, stack: Ids) -> None:
    """Remove a customer from table `root`, and recursively from an emptied table's children."""
    stack[0, 0], depth = root, 1
    while depth:
        depth -= 1
        number = stack[depth, 0]
        table = restaurant.tables[number]
        _count(restaurant, table, -1)
        if not table.customers:
            if table.rule != BASE:
                stack[depth, 0], stack[depth + 1, 0] = table.first, table.second
                depth += 2
            _close(restaurant, number)


@kernel
def unfold(restaurant: Restaurant, root: int, nodes: Ids) -> int:
    """Write the derivation under `root`, and return the number of its nodes.

    A row has the left start and end, the right start and end, and the table.
    """
    tables, done, count = restaurant.tables, 0, 1
    nodes[0, 0], nodes[0, 2], nodes[0, 4] = 0, 0, root
    while done < count:
        node, table = nodes[done], tables[nodes[done, 4]]
        node[1], node[3] = node[0] + table.left_words, node[2] + table.right_words
        if table.rule != BASE:
            first, second, part = nodes[count], nodes[count + 1], tables[table.first]
            first[0], second[0] = node[0], node[0] + part.left_words
            if table.rule == STRAIGHT:
                first[2], second[2] = node[2], node[2] + part.right_words
            else:
                first[2], second[2] = node[3] - part.right_words, node[2]
            first[4], second[4], count = table.first, table.second, count + 2
        done += 1
    return count
