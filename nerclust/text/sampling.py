"""Draw from texts that are too large to use whole."""

import random
from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import chain
from typing import TypeVar
from unicodedata import normalize

from nerclust.errors import DataError
from nerclust.formats.options import MAX_TOKENS
from nerclust.text.files import Text

Item = TypeVar("Item")


def sample(items: Iterable[Item], total: int, most: int, seed: int) -> Iterator[Item]:
    """Up to `most` of the `total` items, in their order."""
    chosen = set(random.Random(seed).sample(range(total), min(total, most)))
    return (item for number, item in enumerate(items) if number in chosen)


def sampled_sentences(texts: Sequence[Text], tokens: int, seed: int) -> list[list[str]]:
    """Random lines that have about so many tokens together, in their order."""
    draw, kept, total = random.Random(seed).random, list[tuple[float, int, list[str]]](), 0
    for number, line in enumerate(chain.from_iterable(text.lines() for text in texts)):
        rank = draw()
        if line.strip() and (total < tokens or rank > kept[0][0]):
            words = normalize("NFC", line).split()[:MAX_TOKENS]
            heappush(kept, (rank, number, words))
            total += len(words)
            while total - len(kept[0][2]) >= tokens:
                total -= len(heappop(kept)[2])
    if not kept:
        raise DataError(f"{texts[0].name}: has no words")
    return [words for _, _, words in sorted(kept, key=lambda entry: entry[1])]
