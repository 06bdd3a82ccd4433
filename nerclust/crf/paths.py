"""Take the entities off a decoded path, and each token's chances off its marginals."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nerclust.compiled.arrays import Floats, Ids, Ints, Mask, Singles
from nerclust.compiled.jit import helper, kernel
from nerclust.crf.learners.learner import Decoded
from nerclust.documents.tags import OUTSIDE

NO_INSIDE, NO_ENTITY = -1, -2

_LATER = 0.2  # what a later token of an entity counts, as a long entity is still only one


class Entities(NamedTuple):
    """The entities on a path, as columns."""

    firsts: Ints  # tokens
    stops: Ints  # the tokens after them
    types: list[str]
    confidences: Sequence[float | None]


def entities_on(
    path: Ids, labels: Sequence[str], sentence_starts: Ints, chances: Singles | None = None
) -> Entities:
    """A stray `I-` starts an entity. Its confidence is the least of its tags' `chances`.

    `sentence_starts` ends with the number of tokens.
    """
    names, inside_of = label_table(tuple(labels))
    edges, weakest = np.empty((3, len(path)), np.int64), np.empty(len(path))
    given = np.zeros(0, np.float32) if chances is None else chances
    count = _list_entities(path, inside_of, sentence_starts, given, edges, weakest)
    firsts, stops, first_labels = edges[:, :count]
    confidences = [None] * count if chances is None else weakest[:count].tolist()
    return Entities(firsts, stops, names.take(first_labels).tolist(), confidences)


@cache
def label_table(labels: tuple[str, ...]) -> tuple[NDArray[np.object_], Ints]:
    """Each label's type, and the number of that type's `I-`, or `NO_INSIDE` or `NO_ENTITY`."""
    names, numbers = [label[2:] for label in labels], {tag: n for n, tag in enumerate(labels)}
    inside_of = [
        NO_ENTITY if label == OUTSIDE else numbers.get(f"I-{label[2:]}", NO_INSIDE)
        for label in labels
    ]
    return np.array(names, object), np.array(inside_of, np.int64)


@helper
def entity_stop(path: Ids, inside_of: Ints, first: int, sentence_stop: int) -> int:
    """The token after the entity that begins with `first`."""
    stop = first + 1
    while stop < sentence_stop and path[stop] == inside_of[path[first]]:
        stop += 1
    return stop


@kernel
def _list_entities(
    path: Ids,
    inside_of: Ints,
    sentence_starts: Ints,
    chances: Singles,
    edges: Ints,
    weakest: Floats,
) -> int:
    count = 0
    for sentence in range(len(sentence_starts) - 1):
        first, end = sentence_starts[sentence], sentence_starts[sentence + 1]
        while first < end:
            stop = entity_stop(path, inside_of, first, end)
            if inside_of[path[first]] != NO_ENTITY:
                least = np.inf
                for chance in chances[first:stop]:
                    least = min(least, chance)
                edges[0, count], edges[1, count], edges[2, count] = first, stop, path[first]
                weakest[count], count = np.rint(least * 1e4) / 1e4, count + 1
            first = stop
    return count


def path_chances(decoded: Decoded) -> Singles | None:
    """The marginal of each token's label, if there are marginals."""
    if decoded.marginals is None:
        return None
    chances = np.empty(len(decoded.path), np.float32)
    _pick(decoded.marginals, decoded.path, chances)
    return chances


@kernel
def _pick(marginals: Singles, path: Ids, chances: Singles) -> None:
    for token in range(len(path)):
        chances[token] = marginals[token, path[token]]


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
    tags, chances = decoded.path.copy(), np.empty(len(marginals), np.float32)
    _choose_tags(marginals, is_wanted, wanted, tags)
    _pick(marginals, tags, chances)
    return tags, chances


@kernel
def _choose_tags(marginals: Singles, is_wanted: Mask, wanted: Ids, tags: Ids) -> None:
    for token in range(len(tags)):
        if not is_wanted[tags[token]]:
            best, highest = wanted[0], marginals[token, wanted[0]]
            for label in wanted:
                chance = marginals[token, np.uint32(label)]
                best, highest = label if chance > highest else best, max(chance, highest)
            tags[token] = best


def _chance(marginals: Singles, is_counted: Mask | list[bool]) -> Singles:
    chance = np.zeros(len(marginals), np.float32)
    _add_columns(marginals, np.flatnonzero(is_counted), chance)
    return chance


@kernel
def _add_columns(marginals: Singles, columns: Ints, sums: Singles) -> None:
    for token in range(len(sums)):
        for column in columns:
            sums[token] += marginals[token, np.uint64(column)]


def _is_wanted(labels: Sequence[str], types: Collection[str]) -> Mask:
    return np.array([tag != OUTSIDE and (not types or tag[2:] in types) for tag in labels])
