"""Take a stream of items a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def batches_of(
    items: Iterable[Item], size_of: Callable[[Item], int], enough: int
) -> Iterator[list[Item]]:
    """Lists of the items in order. Each ends as soon as its size is `enough`.

    >>> list(batches_of(["Ulm", "ruft", "an"], len, 5))
    [['Ulm', 'ruft'], ['an']]
    """
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if (size := size + size_of(item)) >= enough:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
