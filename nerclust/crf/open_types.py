"""Fill in the entities of the types that nobody has looked for in a sentence.

A model that knows such a type guesses where it is. Leaving the choice between it and `O` open to
the learner is less steady: nothing then holds their balance, and it drifts by up to 15 points.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

import numpy as np

from nerclust.crf.learners.adagrad import AdagradModel
from nerclust.crf.learners.learner import Marginals, SequenceModel, TrainingSet
from nerclust.crf.learners.registry import ADAGRAD
from nerclust.crf.paths import entities_on
from nerclust.documents.tags import OUTSIDE


def filled_in(
    data: TrainingSet,
    open_types: Sequence[frozenset[str]],
    seed: int,
    advance: Callable[[float], None],
    old: SequenceModel | None = None,
) -> TrainingSet:
    """The data with guesses for each sentence's `open_types`, wherever its tags are `O`.

    An `old` model guesses the types that it has. For any other, a model learns from the sentences
    that were labelled for it.
    """
    if not (types := frozenset[str]().union(*open_types)):
        return data
    tags, known = list(map(list, data.tags)), {label[2:] for label in old.labels} if old else set()
    if old and types & known:
        _add_guesses(tags, data, open_types, old, known)
    types_of = defaultdict[tuple[int, ...], list[str]](list)  # by the sentences that have them
    for type in sorted(types - known):
        types_of[tuple(n for n in data.sentences if type not in open_types[n])].append(type)
    for labelled, alike in types_of.items():
        if labelled:
            part = data._replace(sentences=labelled, weights=())
            model = AdagradModel.train(part, ADAGRAD, seed, lambda _: advance(0))
            _add_guesses(tags, data, open_types, model, alike)
    return data._replace(tags=tags)


def _add_guesses(
    tags: list[list[str]],
    data: TrainingSet,
    open_types: Sequence[frozenset[str]],
    model: SequenceModel,
    types: Collection[str],
) -> None:
    """Write the model's entities of these `types` into `tags`, unless they meet a labelled one."""
    starts = data.features.sentence_starts
    path = model.decode(data.features.for_model(model.feature_keys), Marginals.NONE).path
    firsts, stops, found, _ = entities_on(path, model.labels, starts)
    sentences = np.searchsorted(starts, firsts, "right") - 1
    places = (firsts - starts[sentences]).tolist(), (stops - starts[sentences]).tolist()
    for sentence, first, stop, type in zip(sentences.tolist(), *places, found, strict=True):
        is_free = {*tags[sentence][first:stop]} == {OUTSIDE}
        if is_free and type in types and type in open_types[sentence]:
            tags[sentence][first:stop] = [f"B-{type}", *[f"I-{type}"] * (stop - first - 1)]
