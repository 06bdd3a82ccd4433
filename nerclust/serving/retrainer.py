"""Keep the served tagger up to date with the annotations that have been submitted."""

from collections.abc import Sequence
from threading import Condition, Thread

from nerclust.documents.document import Document
from nerclust.errors import DataError, log
from nerclust.formats.labelled import Labelled
from nerclust.serving.journal import Journal
from nerclust.serving.served import ServedTagger
from nerclust.taggers.tagger import Tagger
from nerclust.training.adaptation import adaptable
from nerclust.training.recipe import Recipe
from nerclust.training.train import train


class Retrainer:
    """Trains `base` further on the whole journal after each change, so a restart gives the same."""

    def __init__(self, base: ServedTagger, journal: Journal) -> None:
        self.journal, self._base, self._changed = journal, base, Condition()
        self._learned = journal.documents
        self.served = learned(base, journal.documents)
        Thread(target=self._keep_up, daemon=True).start()

    def notify(self) -> None:
        """Say that the journal has changed."""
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
                self.served = learned(self._base, documents)
                log.info(f"{self.served.version} has learned from {len(documents):,} annotations")
            except Exception as error:
                reason = error if isinstance(error, DataError) else type(error).__name__
                self.served = self._base  # The last model may know what has been deleted.
                log.warning(f"training failed, so the run is served as it was given: {reason}")
            self._learned = documents


def learned(base: ServedTagger, annotated: Sequence[Document]) -> ServedTagger:
    """What `train-ner --init` would make of the annotations, with the rules of the `base`."""
    labelled = (doc for doc in annotated if doc.text.strip() and not doc.is_unlabelled)
    if not any(doc.spans or doc.labelled_types for doc in labelled):
        return base
    run, source = adaptable(base.tagger), Labelled.of("the annotations", annotated)
    tagger = Tagger(train([source], Recipe(start=run), {}).crf(), run.name)
    content = [
        (d.text, [span.key for span in d.spans], d.labelled_types, *d.unlabelled) for d in annotated
    ]
    tagger.model.identity = run.model.identity, content
    tagger.later = run.later
    return ServedTagger(tagger, base.request)
