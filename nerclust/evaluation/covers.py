"""What each threshold covers and costs, in tokens and whatever their types."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from nerclust.compiled.arrays import Ints, Mask
from nerclust.documents.document import Document, Range, chances_of

THRESHOLDS = 0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001


@dataclass(frozen=True)
class Cover:
    """In percent: the gold entities' tokens that are marked, the marked ones that are in a gold
    entity, and all tokens that are marked.
    """

    threshold: float
    recall: float
    precision: float
    marked: float


def covers(documents: Iterable[Document]) -> list[Cover]:
    """What each threshold covers of documents that have chances, less their unlabelled tokens."""
    all_gold, all_chances = [np.zeros(0, bool)], [np.zeros(0, np.float32)]
    for document in documents:
        _, starts, ends, _, inside, *_ = chances_of(document)
        is_gold = _touched(starts, ends, (span.key[:2] for span in document.spans))
        counts = is_gold | ~_touched(starts, ends, document.unlabelled)
        all_gold.append(is_gold[counts])
        all_chances.append(inside[counts])
    gold, chances, found = np.concatenate(all_gold), np.concatenate(all_chances), []
    for threshold in THRESHOLDS:
        marked = chances > threshold
        right, count = int(np.sum(marked & gold)), int(marked.sum())
        shares = right / max(int(gold.sum()), 1), right / max(count, 1), count / max(len(gold), 1)
        found.append(Cover(threshold, *(100 * share for share in shares)))
    return found


def _touched(starts: Ints, ends: Ints, ranges: Iterable[Range]) -> Mask:
    touched = np.zeros(len(starts), bool)
    for start, end in ranges:
        touched[ends.searchsorted(start, "right") : starts.searchsorted(end)] = True
    return touched
