"""A run as a spaCy component: `nlp.add_pipe("nerclust", config={"run": PATH})`.

spaCy imports this module through an entry point whenever it starts, so it must stay light.
"""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import filter_spans, minibatch

import nerclust


class EntityRecognizer:
    """Adds a run's entities to `doc.ents`. Those that are there already stay."""

    def __init__(self, run: str | None, language: str | None) -> None:
        # `spacy.load` makes the component before `from_disk`, when the first folder may be gone.
        self._path, self._language = run and Path(run).resolve(), language
        self._opened: nerclust.Run | None = None

    @property
    def run(self) -> "nerclust.Run":
        if not self._path:
            raise nerclust.UsageError('the component needs config={"run": PATH}')
        self._opened = self._opened or nerclust.open_run(self._path)
        return self._opened

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        """The run tokenises the text itself, so an entity grows to whole tokens of spaCy's."""
        for batch in minibatch(docs, batch_size):  # type: ignore[no-untyped-call]
            found = self.run.pipe([doc.text for doc in batch], self._language)
            for doc, entities in zip(batch, found, strict=True):
                spans = (
                    doc.char_span(e.start, e.end, e.type, alignment_mode="expand") for e in entities
                )
                free = [span for span in spans if span and not any(t.ent_type for t in span)]
                doc.ents = [*doc.ents, *filter_spans(free)]
                yield doc

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        if Path(path).resolve() != self.run.path:
            shutil.copytree(self.run.path, path, dirs_exist_ok=True)

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> Self:
        self._path, self._opened = Path(path).resolve(), None
        return self


@Language.factory("nerclust", default_config={"run": None, "language": None}, assigns=["doc.ents"])
def make_component(nlp: Language, name: str, run: Any, language: str | None) -> EntityRecognizer:
    return EntityRecognizer(run, language)
