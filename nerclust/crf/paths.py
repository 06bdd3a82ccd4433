"""Take entities off a decoded path, or off the tokens that are likely enough to be in one."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Floats, Ints, Mask, Singles
from nerclust.crf.learners.learner import Decoded
from nerclust.documents.batch import Batch
from nerclust.documents.tags import OUTSIDE

_EFFORT = 5  # of turning to a text at all, in tokens
_LATER = 0.2  # what a later token of an entity counts, as a long entity is still only one


class Chances(NamedTuple):
    """A tagger's view of each token of one document."""

    starts: Ints
    ends: Ints
    inside: Singles  # the chance that it is in an entity
    doubt: Singles  # as from `token_doubts`
    is_first: Mask  # whether it begins a sentence


def token_doubts(decoded: Decoded, labels: Sequence[str]) -> Singles:
    """The chance that each token's likeliest tag is wrong, lessened if it continues an entity.

    >>> marginals = np.float32([[0.5, 0.5, 0], [0.5, 0, 0.5], [1, 0, 0]])
    >>> (10 * token_doubts(Decoded(None, marginals), ["O", "B-X", "I-X"])).round().tolist()
    [5.0, 1.0, 0.0]
    """
    marginals = np.asarray(decoded.marginals)
    first, later = (_chance(marginals, [t[:2] == own for t in labels]) for own in ("B-", "I-"))
    weights = (first + _LATER * later) / np.maximum(first + later, 1e-9)
    return np.asarray((1 - marginals.max(axis=1)) * weights)


def doubts_between(doubt: Singles, edges: Ints) -> Floats:
    """For each stretch of tokens, the doubt that is removed for each token that is labelled.

    >>> doubts_between(np.float32([0.5, 0.2, 0.3]), np.array([0, 2, 2, 3])).tolist()
    [0.1, 0.0, 0.05]
    """
    sums, lengths = np.add.reduceat(np.append(doubt, 0.0), edges)[:-1], np.diff(edges)
    return np.asarray(sums * (lengths > 0) / (lengths + _EFFORT)).round(6)


def entities_on(
    batch: Batch, decoded: Decoded, labels: Sequence[str]
) -> Iterator[tuple[int, int, int, str, float | None]]:
    """Each entity's document, start, end, type and confidence. A stray `I-` starts an entity."""
    path, marginals = decoded
    names = [label[2:] for label in labels]
    types = np.array([names.index(name) for name in names])[path]
    goes_on = np.array([label.startswith("I-") for label in labels])[path]
    goes_on[1:] &= types[1:] == types[:-1]
    goes_on[batch.sentence_starts[:-1]] = False
    edges = np.append(np.flatnonzero(~goes_on), len(path))  # of entities, and of each other token
    is_entity = np.array([label != OUTSIDE for label in labels])[path[edges[:-1]]]
    firsts, stops = edges[:-1][is_entity], edges[1:][is_entity]
    confidences: list[float | None] = [None] * len(firsts)
    if marginals is not None:
        own = marginals[np.arange(len(path)), np.minimum(path, marginals.shape[1] - 1)]
        weakest = np.minimum.reduceat(own, edges[:-1])
        confidences = weakest[is_entity].astype(float).round(4).tolist()
    starts, ends = batch.token_starts[firsts], batch.token_ends[stops - 1]
    numbers = np.searchsorted(batch.document_starts, starts, side="right") - 1
    shifts = batch.document_starts[numbers]
    columns = numbers, starts - shifts, ends - shifts, np.array(names, object)[types[firsts]]
    return zip(*(column.tolist() for column in columns), confidences, strict=True)


def chance_inside(decoded: Decoded, labels: Sequence[str], types: Collection[str]) -> Singles:
    """Each token's chance of being in an entity of one of the `types`, by default of any."""
    return _chance(np.asarray(decoded.marginals), _is_wanted(labels, types))


def _chance(marginals: Singles, is_counted: Mask | list[bool]) -> Singles:
    chance = np.zeros(len(marginals), np.float32)
    for column in np.flatnonzero(is_counted):
        chance += marginals[:, column]
    return chance


def path_over(
    marked: Mask, decoded: Decoded, labels: Sequence[str], types: Collection[str]
) -> tuple[Decoded, list[str]]:
    """A path whose entities have just the `marked` tokens, and its labels.

    A marked token that the best path leaves out gets its likeliest tag of an entity. The labels end
    with an `O` that has no marginal, as a model need not have one.
    """
    path, marginals, is_wanted = (
        decoded.path,
        np.asarray(decoded.marginals),
        _is_wanted(labels, types),
    )
    added = np.flatnonzero(marked & ~is_wanted[path])
    path = np.where(marked & is_wanted.any(), path, len(labels))
    if is_wanted.any():
        path[added] = np.where(is_wanted, marginals[added], -1).argmax(axis=1)
    return Decoded(path, marginals), [*labels, OUTSIDE]


def _is_wanted(labels: Sequence[str], types: Collection[str]) -> Mask:
    return np.array([tag != OUTSIDE and (not types or tag[2:] in types) for tag in labels])
