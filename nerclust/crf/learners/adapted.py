"""Train a CRF further on a few new labels, which may be of new types.

The old model's score for each of its labels is a feature too, so a new type can borrow all that is
known of a similar one. Those scores are linear in the old weights, and so fold back into one model.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nerclust.compiled.hashing import HashIndex
from nerclust.crf.learners.adagrad import AdagradModel
from nerclust.crf.learners.chain import ChainModel
from nerclust.crf.learners.learner import Algorithm, TrainingSet
from nerclust.documents.strings import Strings

# Each has the scale of the old scores, beside the 1 of other features, and the learner's settings.
# New types should lean on the old scores, and not on the few names that they are shown.
_WITH_NEW_TYPES = 0.5, {"inertia": 300, "rare_count": 8}
# With the usual steps, a few sentences of known types would undo more than they teach.
_WITH_KNOWN_TYPES = 0.2, {"inertia": 3000, "rate": 0.05, "rare_count": 1}
_MOST_FEATURES = 500_000  # unless the old model has more


def adapted(
    old: ChainModel,
    data: TrainingSet,
    algorithm: Algorithm,
    seed: int,
    advance: Callable[[float], None],
) -> AdagradModel:
    """The `old` model, trained further on `data`."""
    types = {tag[2:] for number in data.sentences for tag in data.tags[number]} - {""}
    is_new = types - {label[2:] for label in old.labels}
    scale, settings = _WITH_NEW_TYPES if is_new else _WITH_KNOWN_TYPES
    matrix, count = data.features, len(old.labels)
    scores = old.scores(matrix.for_model(old.feature_keys))[:, :count]
    centring = (scale * (np.eye(count) - 1 / count)).astype(np.float32)
    names = Strings.of([f"old score={label}" for label in old.labels]).hashes()
    extended = matrix.with_outputs(np.einsum("tl,lm->tm", scores, centring), names)
    algorithm = replace(algorithm, settings={**settings, **algorithm.settings})
    new = AdagradModel.train(data._replace(features=extended), algorithm, seed, advance, old)

    keys = np.setdiff1d(np.union1d(old.feature_keys, new.feature_keys), names)
    rows, index = np.searchsorted(keys, old.feature_keys), HashIndex(new.feature_keys)
    learned = np.vstack([new.states, np.zeros_like(new.transitions[0])])  # The last is for -1.
    states = learned[index.rows(keys)]
    is_unseen = HashIndex(matrix.keys).rows(old.feature_keys) < 0
    columns = np.array([new.labels.index(label) for label in old.labels])
    states[np.ix_(rows[is_unseen], columns)] = old.states[is_unseen]
    borrowed = np.einsum("lm,mn->ln", centring, learned[index.rows(names)])
    states[rows] += np.einsum("fl,ln->fn", old.states, borrowed)
    by_strength = np.argsort(-np.abs(states).max(axis=1), kind="stable")
    kept = np.sort(by_strength[: max(_MOST_FEATURES, len(old.feature_keys))])
    model = AdagradModel.pruned(keys[kept], new.labels, states[kept], new.transitions)
    model.history = new.history
    return model
