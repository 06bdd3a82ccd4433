"""Extract the phrase pairs consistent with word links (Koehn et al. 2003), with orientations."""

import numpy as np

from nerclust.alignment.links import Links, Spans
from nerclust.compiled.arrays import Bytes, Ids
from nerclust.compiled.jit import helper, kernel
from nerclust.text.bitext import Bitext, Sentences

MONOTONE, SWAP, DISCONTINUOUS = range(3)


def consistent_spans(bitext: Bitext, links: Links, longest: int) -> Spans:
    """Every pair of spans that holds a link, and whose words have no link outside it."""
    left, right = bitext.left.sentences, bitext.right.sentences
    ends = links.tokens(left, right)
    reach = _reach(*ends, len(left.tokens)), _reach(*ends[::-1], len(right.tokens))
    found = np.empty((0, 4), np.int32)
    found = np.empty((_extract(left, right, *reach, longest, found), 4), np.int32)
    _extract(left, right, *reach, longest, found)
    return found


def _reach(tokens: Ids, others: Ids, count: int) -> Ids:
    """Each token's first and last linked token. The last is -1 if there is none."""
    reach = np.full((count, 2), [np.iinfo(np.int32).max, -1], np.int32)
    np.minimum.at(reach[:, 0], tokens, others)
    np.maximum.at(reach[:, 1], tokens, others)
    return reach


@helper
def _stays_within(reach: Ids, first: int, last: int, start: int, end: int) -> bool:
    for token in range(first, last + 1):
        if reach[token, 0] < start or reach[token, 1] >= end:
            return False
    return True


@kernel
def _extract(
    left: Sentences, right: Sentences, left_reach: Ids, right_reach: Ids, longest: int, found: Spans
) -> int:
    """Returns the number of pairs, and writes as many as `found` holds."""
    count = 0
    for line in range(len(left.starts) - 1):
        for start in range(left.starts[line], left.starts[line + 1]):
            first, last = len(right_reach), -1
            for end in range(start + 1, min(start + longest, left.starts[line + 1]) + 1):
                first, last = min(first, left_reach[end - 1, 0]), max(last, left_reach[end - 1, 1])
                if not 0 <= last - first < longest:
                    continue
                if not _stays_within(right_reach, first, last, start, end):
                    continue
                for low in range(first, max(last - longest, right.starts[line] - 1), -1):
                    if low < first and right_reach[low, 1] >= 0:
                        break
                    for high in range(last, min(low + longest, right.starts[line + 1])):
                        if high > last and right_reach[high, 1] >= 0:
                            break
                        if count < len(found):
                            found[count, 0], found[count, 1] = start, end
                            found[count, 2], found[count, 3] = low, high + 1
                        count += 1
    return count


def orientations(bitext: Bitext, links: Links, spans: Spans) -> Bytes:
    """Each pair's word-based MSD orientation to the previous target word, and to the next."""
    left, right = bitext.left.sentences, bitext.right.sentences
    line_of = np.repeat(np.arange(bitext.lines, dtype=np.int32), left.lengths())
    found = np.empty((len(spans), 2), np.uint8)
    _orient(left, right, line_of, links, spans, found)
    return found


@kernel
def _orient(
    left: Sentences, right: Sentences, line_of: Ids, links: Links, spans: Spans, found: Bytes
) -> None:
    for pair in range(len(spans)):
        line = line_of[spans[pair, 0]]
        before, after = spans[pair, 0] - 1 - left.starts[line], spans[pair, 1] - left.starts[line]
        above, below = spans[pair, 2] - 1 - right.starts[line], spans[pair, 3] - right.starts[line]
        # The sentences' starts count as linked to each other, and so do their ends.
        follows, swaps_back, swaps_on = before < 0 and above < 0, False, False
        leads = spans[pair, 1] == left.starts[line + 1] and spans[pair, 3] == right.starts[line + 1]
        for link in range(links.starts[line], links.starts[line + 1]):
            source, target = links.left[link], links.right[link]
            follows |= source == before and target == above
            swaps_back |= source == after and target == above
            leads |= source == after and target == below
            swaps_on |= source == before and target == below
        found[pair, 0] = MONOTONE if follows else SWAP if swaps_back else DISCONTINUOUS
        found[pair, 1] = MONOTONE if leads else SWAP if swaps_on else DISCONTINUOUS
