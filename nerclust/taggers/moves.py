"""Run a spaCy pipeline, and note how likely its recogniser found each move.

The recogniser makes one move for each token: it begins, continues or ends an entity, or stays
outside. It was trained on a softmax over the moves that are open to it, so that is their chance.
This uses spaCy's insides, as `doc.ents` has no scores. Labels are numbered as by `labels_for`.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nerclust.compiled.arrays import Ints, Mask, Singles

_NOT_ITS_CHOICE = -1


class Moves(NamedTuple):
    """A recogniser's view of each token. A later component may merge or relabel those."""

    starts: list[int]
    labels: Ints
    chances: Singles  # of every label


def recognised(nlp: Any, docs: list[Any], types: Sequence[str]) -> list[tuple[Any, Moves]]:
    """What `nlp.pipe(docs)` gives, with the moves of its first recogniser."""
    moves: list[Moves] = []
    for name, pipe in nlp.pipeline:
        if not moves and nlp.get_pipe_meta(name).factory == "ner":
            moves = _moves_of(pipe, docs, types)
        else:
            docs = list(pipe.pipe(docs) if hasattr(pipe, "pipe") else map(pipe, docs))
    no_moves = Moves([0], np.array([_NOT_ITS_CHOICE]), np.zeros((1, 2 * len(types) + 1), "f"))
    return list(zip(docs, moves or [no_moves] * len(docs), strict=True))


def _moves_of(ner: Any, docs: Sequence[Any], types: Sequence[str]) -> list[Moves]:
    tokens, lengths = [token for doc in docs for token in doc], np.array(list(map(len, docs)))
    is_preset = np.array([token.ent_iob != 0 for token in tokens])
    is_barrier = is_preset | [bool(token.is_sent_start) or token.i == 0 for token in tokens]
    scores = _recognise(ner, docs, lengths)
    begins = {type: 2 * number + 1 for number, type in enumerate(types)}
    labels = np.array([begins.get(t.ent_type_, 0) + (t.ent_iob_ == "I") for t in tokens])
    chances = _opening_chances(ner.moves, scores, begins, np.roll(is_barrier, -1))
    # Within an entity it has no choice, so a token is as likely in one as the token before.
    for token in np.flatnonzero((labels > 0) & (labels % 2 == 0)):
        before, chances[token] = chances[token - 1], 0
        chances[token, 0], chances[token, 2::2] = before[0], before[1::2] + before[2::2]
    labels[is_preset] = _NOT_ITS_CHOICE
    starts, cuts = [[token.idx for token in doc] for doc in docs], np.cumsum(lengths)[:-1]
    return list(map(Moves, starts, np.split(labels, cuts), np.split(chances, cuts)))


def _recognise(ner: Any, docs: Sequence[Any], lengths: Ints) -> Singles:
    """Set the entities as `ner.pipe` does, and return the score of each move at each token."""
    for label in sorted({entity.label_ for doc in docs for entity in doc.ents}):
        ner.add_label(label)
    states, model = ner.moves.init_batch(docs), ner.model.predict(docs)
    firsts, scores = np.cumsum(lengths) - lengths, np.zeros((lengths.sum(), ner.moves.n_moves), "f")
    for position in range(lengths.max()):
        going = np.flatnonzero(lengths > position)
        live = [states[number] for number in going.tolist()]
        scores[firsts[going] + position] = found = model.predict(live)
        ner.transition_states(live, found)
    model.clear_memory()
    ner.set_annotations(docs, states)
    return scores


def _opening_chances(moves: Any, scores: Singles, begins: dict[str, int], is_last: Mask) -> Singles:
    """The chances where no entity is open. One that begins at a last token must end there."""
    names = [moves.get_class_name(number) for number in range(moves.n_moves)]
    opens = [name == "O" or (name[0] in "BU" and name[2:] in begins) for name in names]
    is_open = opens & ~np.outer(is_last, [name[0] == "B" for name in names])
    scores = np.where(is_open, scores, -np.inf)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances = np.zeros((len(scores), 2 * len(begins) + 1), np.float32)
    for number, name in enumerate(names):
        chances[:, begins.get(name[2:], 0)] += odds[:, number]
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))
