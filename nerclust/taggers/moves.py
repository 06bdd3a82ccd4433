"""Run a spaCy pipeline, and note how likely its recogniser found each move.

The recogniser makes one move for each token: it begins, continues or ends an entity, or stays
outside. It was trained on a softmax over the moves that are open to it, so that is their chance.
This uses spaCy's insides, as `doc.ents` has no scores, and a beam's are not calibrated.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nerclust.compiled.arrays import Singles


class Recognised(NamedTuple):
    """A `Doc`, and the tokens that it had at first. A later component may merge those."""

    doc: Any
    starts: list[int]
    chances: Singles  # for each token, of each of `labels_for(types)`


def recognised(nlp: Any, docs: Sequence[Any], types: Sequence[str]) -> list[Recognised]:
    """What `nlp.pipe(docs)` gives, with the chances of its first recogniser, if it has one."""
    starts, chances = _starts(docs), None
    for name, pipe in nlp.pipeline:
        if chances is None and nlp.get_pipe_meta(name).factory == "ner":
            starts, chances = _starts(docs), _recognise(pipe, docs, types)
        else:
            docs = list(pipe.pipe(docs) if hasattr(pipe, "pipe") else map(pipe, docs))
    chances = chances or [np.eye(2 * len(types) + 1, dtype="f")[[0] * len(row)] for row in starts]
    return list(map(Recognised, docs, starts, chances))


def _starts(docs: Sequence[Any]) -> list[list[int]]:
    return [[token.idx for token in doc] for doc in docs]


def _recognise(ner: Any, docs: Sequence[Any], types: Sequence[str]) -> list[Singles]:
    """Set the entities as `ner.pipe` does, but a move at a time, to see its scores."""
    for label in sorted({entity.label_ for doc in docs for entity in doc.ents}):
        ner.add_label(label)
    lengths = np.array([len(doc) for doc in docs])
    firsts, states, model = (
        np.cumsum(lengths) - lengths,
        ner.moves.init_batch(docs),
        ner.model.predict(docs),
    )
    scores = np.zeros((lengths.sum(), ner.moves.n_moves), np.float32)
    for position in range(lengths.max()):
        going = np.flatnonzero(lengths > position)
        live = [states[number] for number in going.tolist()]
        scores[firsts[going] + position] = found = model.predict(live)
        ner.transition_states(live, found)
    model.clear_memory()
    ner.set_annotations(docs, states)
    tags = [(token.ent_iob_, token.ent_type_) for doc in docs for token in doc]
    moves = map(ner.moves.get_class_name, range(ner.moves.n_moves))
    return np.split(_chances(scores, list(moves), tags, types), firsts[1:])


def _chances(
    scores: Singles, moves: Sequence[str], tags: Sequence[tuple[str, str]], types: Sequence[str]
) -> Singles:
    """Each token's chances, given the moves that were made before it."""
    begins = {type: 2 * number + 1 for number, type in enumerate(types)}
    opening = {
        n: begins.get(m[2:], 0) for n, m in enumerate(moves) if m == "O" or (m[0] in "BU" and m[2:])
    }
    odds = _softmax(scores[:, list(opening)])
    chances = np.zeros((len(scores), 2 * len(types) + 1), np.float32)
    for column, label in enumerate(opening.values()):
        chances[:, label] += odds[:, column]
    for token, (prefix, _) in enumerate(tags):
        if prefix == "I":  # It had no choice, and is as likely in an entity as the token before.
            before = chances[token - 1]
            chances[token] = 0
            chances[token, 0], chances[token, 2::2] = before[0], before[1::2] + before[2::2]
    return chances


def _softmax(scores: Singles) -> Singles:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
