"""A priority queue for kernels, in arrays that the caller makes large enough."""

from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Floats, Ints
from nerclust.compiled.jit import helper


class Heap(NamedTuple):
    keys: Floats
    items: Ints
    size: Ints  # one number


def new_heap(room: int) -> Heap:
    return Heap(np.empty(room + 1), np.empty(room + 1, np.int64), np.zeros(1, np.int64))


@helper
def push(heap: Heap, key: float, item: int) -> None:
    at = heap.size[0]
    heap.size[0] += 1
    while at and heap.keys[(at - 1) // 2] < key:
        parent = (at - 1) // 2
        heap.keys[at], heap.items[at] = heap.keys[parent], heap.items[parent]
        at = parent
    heap.keys[at], heap.items[at] = key, item


@helper
def pop(heap: Heap) -> tuple[float, int]:
    """Take out the highest key, and its item."""
    top = heap.keys[0], heap.items[0]
    heap.size[0] -= 1
    size, at = heap.size[0], 0
    key, item = heap.keys[size], heap.items[size]
    while 2 * at + 1 < size:
        below = 2 * at + 1
        below += below + 1 < size and heap.keys[below + 1] > heap.keys[below]
        if heap.keys[below] <= key:
            break
        heap.keys[at], heap.items[at] = heap.keys[below], heap.items[below]
        at = below
    heap.keys[at], heap.items[at] = key, item
    return top
