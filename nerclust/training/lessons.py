"""Turn labelled documents into the features and tags that a learner is given."""

from collections.abc import Collection, Sequence

import numpy as np

from nerclust.compiled.hashing import HashIndex
from nerclust.crf.cascade import Lessons
from nerclust.crf.frontend import Frontend
from nerclust.crf.incomplete import Doubtful
from nerclust.crf.learners.learner import TrainingSet
from nerclust.crf.nesting import nested_layers, nestings_in
from nerclust.documents.batch import Batch, Words
from nerclust.documents.document import Document
from nerclust.documents.iob import tags_of
from nerclust.documents.strings import Strings
from nerclust.documents.tags import UNKNOWN_TAG
from nerclust.features.mentions import Mentions


def lessons_of(
    documents: Sequence[Document],
    weights: Sequence[float],
    types: Collection[str],
    frontend: Frontend,
    layers: int,
    context: bool,
) -> Lessons:
    """Encode tokenised documents, each with its weight, for a tagger that is to have these `types`.

    `context` asks for a first pass.
    """
    all_tags: list[list[list[str]]] = [[] for _ in range(layers)]
    open_types: list[frozenset[str]] = []
    for document in documents:
        for tags, spans in zip(all_tags, nested_layers(document.spans, layers), strict=True):
            row = tags_of(document, spans, UNKNOWN_TAG)
            tags += [row[first:stop] for first, stop in document.sentence_ranges()]
        labelled = types if document.labelled_types is None else document.labelled_types
        open_types += [frozenset(types).difference(labelled)] * len(document.sentence_ends)
    tags, weighted = all_tags[0], zip(documents, weights, strict=False)
    batch, features = Batch.of(documents), HashIndex()
    words = frontend.normalizer.words(batch)
    matrix = frontend.featurizer.encode(batch, words, features.add)
    data = TrainingSet(
        matrix._replace(keys=features.keys),
        tags,
        [number for number, row in enumerate(tags) if row.count(UNKNOWN_TAG) < len(row)],
        [weight for document, weight in weighted for _ in document.sentence_ends],
    )
    nestings = nestings_in(documents) if layers > 1 else set()
    mentions = Mentions.of(batch, words) if context else None
    return Lessons(data, all_tags[1:], nestings, mentions, open_types, _doubtful(documents, words))


def _doubtful(documents: Sequence[Document], words: Words) -> Doubtful | None:
    """Which tokens lie in parts whose labels are incomplete, if any do."""
    if not any(document.incomplete for document in documents):
        return None
    masks = [np.zeros(len(document.token_starts), bool) for document in documents]
    for mask, document in zip(masks, documents, strict=True):
        for part in document.incomplete:
            mask[slice(*document.token_range(*part))] = True
    lower = Words.of(Strings.of([word.lower() for word in words.types.tolist()]))
    return Doubtful(np.concatenate(masks), lower.ids[words.ids])
