"""Keep a model up to date with the annotations that have been submitted."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from threading import Condition, Thread

from nerclust.crf.learners.registry import ALGORITHMS
from nerclust.crf.nesting import layer_count
from nerclust.documents.document import Document
from nerclust.documents.span import flattened
from nerclust.errors import DataError, log
from nerclust.serving.journal import Journal
from nerclust.serving.model import ServedTagger, version_of
from nerclust.training.adaptation import adapted_tokenizer, further_lessons, with_other_types
from nerclust.training.checks import MAX_LABELS, entity_types

LABELLED_TYPES = "labelled_types"  # of a record: those that its annotator could choose from


class Retrainer:
    """Each model is trained from the `base` on the whole journal, so a restart gives the same."""

    def __init__(self, base: ServedTagger, journal: Journal) -> None:
        self.journal, self._base, self._changed = journal, base, Condition()
        self._learned = journal.documents
        self.model = learned(base, journal.documents)
        Thread(target=self._keep_up, daemon=True).start()

    def notify(self) -> None:
        """The journal has changed."""
        with self._changed:
            self._changed.notify()

    @property
    def is_behind(self) -> bool:
        return self._learned is not self.journal.documents

    def _keep_up(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.is_behind)
            documents = self.journal.documents
            try:
                self.model = learned(self._base, documents)
                log.info(f"{self.model.version} has learned from {len(documents):,} annotations")
            except Exception as error:
                reason = error if isinstance(error, DataError) else type(error).__name__
                log.warning(f"{self.model.version} stays, as training failed: {reason}")
            self._learned = documents


def learned(base: ServedTagger, annotated: Sequence[Document]) -> ServedTagger:
    old, all_types = base.tagger, list(entity_types(annotated))
    if 2 * len({*all_types, *old.cascade.types}) >= MAX_LABELS:
        raise DataError(f"the annotations have too many types for {MAX_LABELS} tags")
    tokenizer, is_nested = adapted_tokenizer(old.tokenizer, annotated), layer_count(annotated) > 1
    fitted = [
        document.fitted(document.spans if is_nested else flattened(document.spans))
        for document in tokenizer.tokenized(annotated)
        if document.sentence_ends and not document.is_unlabelled
    ]
    if not fitted:
        return base
    groups = groupby(fitted, lambda document: document.extra.get(LABELLED_TYPES, all_types))
    documents = [d for types, own in groups for d in with_other_types(old, list(own), types)]
    trainer, lessons = further_lessons(old, tokenizer, documents)
    cascade = old.cascade.adapted(lessons, ALGORITHMS["adagrad"], 0, lambda _: None)
    tagger = replace(trainer.tagger(cascade), rules=old.rules, threshold=old.threshold)
    content = [(document.text, [span.key for span in document.spans]) for document in documents]
    return ServedTagger(tagger, version_of(base.version, content))
