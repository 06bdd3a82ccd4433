"""Take the entities off a decoded path, and each token's chances off its marginals."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Mask, Singles
from nerclust.crf.learners.learner import Decoded
from nerclust.documents.batch import Batch
from nerclust.documents.tags import OUTSIDE

_LATER = 0.2  # what a later token of an entity counts, as a long entity is still only one


def entities_on(
    batch: Batch, decoded: Decoded, labels: Sequence[str]
) -> Iterator[tuple[int, int, int, str, float | None]]:
    """Each entity's document, start, end, type and confidence."""
    path, marginals = decoded
    chances = None if marginals is None else marginals[np.arange(len(path)), path]
    firsts, stops, types, confidences = entity_ranges(
        path, labels, batch.sentence_starts[:-1], chances
    )
    starts, ends = batch.token_starts[firsts], batch.token_ends[stops - 1]
    numbers = np.searchsorted(batch.document_starts, starts, side="right") - 1
    shifts = batch.document_starts[numbers]
    places = numbers.tolist(), (starts - shifts).tolist(), (ends - shifts).tolist()
    return zip(*places, types, confidences, strict=True)


def entity_ranges(
    path: Ids, labels: Sequence[str], sentence_starts: Ints | Mask, chances: Singles | None
) -> tuple[Ints, Ints, list[str], list[float | None]]:
    """The entities' first tokens, the tokens after them, their types and their confidences.

    A stray `I-` starts an entity. Its confidence is the least of its tags' `chances`.
    """
    names = [label[2:] for label in labels]
    types = np.array([names.index(name) for name in names])[path]
    goes_on = np.array([label.startswith("I-") for label in labels])[path]
    goes_on[1:] &= types[1:] == types[:-1]
    goes_on[sentence_starts] = False
    edges = np.append(np.flatnonzero(~goes_on), len(path))  # of entities, and of each other token
    is_entity = np.array([label != OUTSIDE for label in labels])[path[edges[:-1]]]
    firsts, stops = edges[:-1][is_entity], edges[1:][is_entity]
    confidences: list[float | None] = [None] * len(firsts)
    if chances is not None:
        weakest = np.minimum.reduceat(chances, edges[:-1])
        confidences = weakest[is_entity].astype(float).round(4).tolist()
    return firsts, stops, np.array(names, object)[types[firsts]].tolist(), confidences


def token_doubts(decoded: Decoded, labels: Sequence[str], types: Collection[str] = ()) -> Singles:
    """The chance that each token's likeliest tag is wrong, lessened if it continues an entity.

    With `types`, it counts as far as the token's likely entities are of these.

    >>> marginals = np.float32([[0.5, 0.5, 0], [0.5, 0, 0.5], [1, 0, 0]])
    >>> (10 * token_doubts(Decoded(None, marginals), ["O", "B-X", "I-X"])).round().tolist()
    [5.0, 1.0, 0.0]
    """
    marginals = np.asarray(decoded.marginals)
    first = _chance(marginals, [label.startswith("B-") for label in labels])
    later = _chance(marginals, [label.startswith("I-") for label in labels])
    weights = (first + _LATER * later) / np.maximum(first + later, 1e-9)
    if types:
        weights *= chance_inside(decoded, labels, types) / np.maximum(first + later, 1e-9)
    return np.asarray((1 - marginals.max(axis=1)) * weights)


def chance_inside(decoded: Decoded, labels: Sequence[str], types: Collection[str]) -> Singles:
    """Each token's chance of being in an entity of one of the `types`, by default of any."""
    return _chance(np.asarray(decoded.marginals), _is_wanted(labels, types))


def entity_tags(
    decoded: Decoded, labels: Sequence[str], types: Collection[str]
) -> tuple[Ids, Singles]:
    """The label that each token has if it is in an entity of these `types`, and its chance.

    That is its label on the best path, or else the likeliest. Where the model has none of the
    types, it is the number after those of the `labels`.
    """
    marginals, is_wanted = np.asarray(decoded.marginals), _is_wanted(labels, types)
    if not len(wanted := np.flatnonzero(is_wanted).astype(np.int32)):
        return np.full_like(decoded.path, len(labels)), np.zeros(len(marginals), np.float32)
    likeliest = wanted[marginals.take(wanted, axis=1).argmax(axis=1)]
    tags = np.where(is_wanted[decoded.path], decoded.path, likeliest)
    return tags, marginals[np.arange(len(tags)), tags]


def _chance(marginals: Singles, is_counted: Mask | list[bool]) -> Singles:
    chance = np.zeros(len(marginals), np.float32)
    for column in np.flatnonzero(is_counted):
        chance += marginals[:, column]
    return chance


def _is_wanted(labels: Sequence[str], types: Collection[str]) -> Mask:
    return np.array([tag != OUTSIDE and (not types or tag[2:] in types) for tag in labels])
