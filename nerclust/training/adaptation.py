"""Get a run's tagger ready to learn from new labels, without its training data."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from nerclust.crf.cascade import Lessons
from nerclust.crf.learners.chain import ChainModel
from nerclust.crf.nesting import layer_count
from nerclust.documents.batch import Batch
from nerclust.documents.document import Document, document_batches
from nerclust.documents.span import overlapping
from nerclust.errors import UsageError
from nerclust.features.group import spellings_in
from nerclust.features.states import transformers_in
from nerclust.io.checkpoints import check_cache
from nerclust.io.files import StrPath
from nerclust.runs.run import Run, open_run
from nerclust.taggers.crf import Tagger
from nerclust.tokenization.learned import tokenizer_for
from nerclust.tokenization.normalizer import Normalizer, common_words
from nerclust.tokenization.tokenizer import Tokenizer
from nerclust.training.feature_choice import Features
from nerclust.training.trainer import Trainer
from nerclust.transformer.transformer import Resources

_MOST_WORDS = 200_000  # that a run knows to be common, unless it knew more


def open_to_adapt(path: StrPath, asked: Features, resources: Resources, output: StrPath) -> Run:
    """A run keeps its features, so any that are `asked` for must be ones that it has."""
    run = open_run(Path(path))
    check_adaptable(run)
    check_cache(resources.cache, output)
    has = inherited(run) | {"language": run.tagger.tokenizer.language}
    for key, given in asked.description().items():
        if given and given != has[key]:
            raise UsageError(
                f"--init keeps the {key} of {run.path}, which are {has[key] or 'none'}; "
                f"leave out --{key.replace('gazetteers', 'gazetteer')}"
            )
    for transformer in transformers_in(run.tagger.featurizer.groups):
        transformer.use(resources)
    return run


def check_adaptable(run: Run) -> None:
    if not isinstance(run.tagger.cascade.layers[0], ChainModel):
        raise UsageError(
            f"{run.path}: a run from `transfer --train` cannot learn further; "
            "`distil` makes one of it that can"
        )


def inherited(run: Run) -> dict[str, Any]:
    return {key: run.meta["options"].get(key, no) for key, no in Features().description().items()}


def adapted_tokenizer(old: Tokenizer, documents: Sequence[Document]) -> Tokenizer:
    """Where the new documents have evidence, it takes the place of the old."""
    new = tokenizer_for(documents, old.language or None)
    return replace(old, counts={**old.counts, **new.counts})


def further_lessons(
    old: Tagger,
    tokenizer: Tokenizer,
    documents: Sequence[Document],
    weights: Sequence[float] = (),
    workers: int = 1,
) -> tuple[Trainer, Lessons]:
    """The `documents` have tokens, and are labelled for all the types that are to be kept."""
    known, new = old.normalizer.common_words, common_words(Batch.of(documents))
    words = np.append(known, new[~np.isin(new, known)])[: max(_MOST_WORDS, len(known))]
    trainer = Trainer(
        tokenizer, Normalizer(spellings_in(old.featurizer.groups), words), old.featurizer, workers
    )
    layers = max(layer_count(documents), len(old.cascade.layers))
    return trainer, trainer.lessons(documents, weights, layers, old.reads_documents)


def with_other_types(
    old: Tagger, documents: Sequence[Document], labelled_types: Collection[str]
) -> Sequence[Document]:
    """The old tagger adds the types that the documents are not labelled for."""
    if not (others := {*old.cascade.types} - {*labelled_types}):
        return documents
    plain = replace(old, rules=None, threshold=None)
    tagged = chain.from_iterable(map(plain.predict, document_batches(documents)))
    return [_with_predicted(document, others) for document in tagged]


def _with_predicted(document: Document, types: Collection[str]) -> Document:
    own = [span for span in document.entities if span.type in types]
    met = zip(own, overlapping(own, document.spans), strict=True)
    free = [span for span, gold in met if not gold]
    return replace(document, spans=[*document.spans, *free], predicted=None)
