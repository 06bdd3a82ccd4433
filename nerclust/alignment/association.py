"""The weighted vocabulary alignment: how often each pair of words is linked."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from nerclust.alignment.links import Links, parse_links
from nerclust.compiled.sparse import PairCounter, Pairs, count_pairs
from nerclust.errors import DataError
from nerclust.text.bitext import Bitext
from nerclust.text.files import Text

_RESOLUTION = 64  # Interpolated counts are kept as whole multiples of this fraction of a link.


def read_links(file: Text, bitext: Bitext, swapped: bool) -> Iterator[Links]:
    """Yield another aligner's links, checked against the bitext.

    If `swapped`, the file holds `right-left` pairs.
    """
    lengths = bitext.left.sentences.lengths(), bitext.right.sentences.lengths()
    if file.line_count != bitext.lines:
        raise DataError(
            f"{file.name} has {file.line_count} lines, not the {bitext.lines} of {bitext.name}; "
            "links need one line for each sentence pair, even an empty one, in one file"
        )
    first, second = reversed(lengths) if swapped else lengths
    done = 0
    for links in parse_links(file.lines(), file.name):
        lines = done + links.line_numbers()
        if (outside := (links.left >= first[lines]) | (links.right >= second[lines])).any():
            link = outside.argmax()
            raise DataError(
                f"{file.name}:{lines[link] + 1}: link {links.left[link]}-{links.right[link]} lies "
                f"outside a pair of {first[lines[link]]} and {second[lines[link]]} tokens. Links "
                "count from 0: are these 1-based, swapped, or made for other tokens?"
            )
        done += links.lines
        yield Links(links.starts, links.right, links.left) if swapped else links


def count_links(bitext: Bitext, blocks: Iterable[Links]) -> Pairs:
    counter, done = PairCounter(), 0
    left, right = bitext.left.sentences, bitext.right.sentences
    for links in blocks:
        lines = done + links.line_numbers()
        left_words = left.tokens[left.starts[lines] + links.left]
        counter.add(*count_pairs(left_words, right.tokens[right.starts[lines] + links.right]))
        done += links.lines
    pairs = counter.pop()
    return pairs.take(np.lexsort((pairs.right, pairs.left)))


def combine(tables: Sequence[Pairs], weights: Sequence[float], bonus: float) -> Pairs:
    """Interpolate link distributions, multiplying the pairs found in every table by 1 + `bonus`.

    This follows section 4.2 of Finch et al. (2011). The objective ignores the scale of the counts.
    """
    keys = np.concatenate([table.left.astype(np.int64) << 32 | table.right for table in tables])
    shares = np.concatenate(
        [
            w * table.counts / max(table.counts.sum(), 1)
            for table, w in zip(tables, weights, strict=True)
        ]
    )
    _, first, pair, table_count = np.unique(keys, True, True, True)
    mixed = np.bincount(pair, shares) * np.where(table_count == len(tables), 1 + bonus, 1)
    scale = _RESOLUTION * max(table.counts.sum() for table in tables) / sum(weights)
    counts = np.rint(scale * mixed).astype(np.int64)
    left, right = (keys[first] >> 32).astype(np.int32), keys[first].astype(np.int32)
    return Pairs(left, right, counts // max(np.gcd.reduce(counts), 1)).take(counts > 0)


def strong_pairs(table: Pairs, least: float) -> Pairs:
    """The pairs whose association, 2 A(x, y) / (A(x) + A(y)), is at least `least`."""
    left, right, counts = table
    totals = np.bincount(left, counts)[left] + np.bincount(right, counts)[right]
    return table.take(2 * counts / totals >= least)
