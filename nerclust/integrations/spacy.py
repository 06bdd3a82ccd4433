"""A run as a spaCy component: `nlp.add_pipe("nerclust", config={"run": PATH})`.

spaCy imports this module through an entry point whenever it starts, so it must stay light.
"""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import filter_spans, minibatch

import nerclust


class EntityRecognizer:
    """Adds a run's entities to `doc.ents`. Those that are there already stay."""

    def __init__(self, run: str | None, language: str | None) -> None:
        # `spacy.load` makes the component before `from_disk`, when the first folder may be gone.
        self._path, self._language = Path(run).resolve() if run else None, language
        self._opened: nerclust.Run | None = None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    @property
    def run(self) -> "nerclust.Run":
        if not self._path:
            raise nerclust.UsageError('the component needs config={"run": PATH}')
        self._opened = self._opened or nerclust.open_run(self._path)
        return self._opened

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        """The run tokenises the text itself, so an entity grows to whole tokens of spaCy's.

        In a script without spaces those may be whole phrases, so there they are cut instead.
        """
        for batch in minibatch(docs, batch_size):  # type: ignore[no-untyped-call]
            found = self.run.pipe([doc.text for doc in batch], self._language)
            for doc, entities in zip(batch, found, strict=True):
                if self.run.model.tokenizer.splitter and not doc.has_annotation("DEP"):
                    _cut(doc, {edge for e in entities for edge in (e.start, e.end)})
                spans = (
                    doc.char_span(e.start, e.end, e.type, alignment_mode="expand") for e in entities
                )
                free = [span for span in spans if span and not any(t.ent_type for t in span)]
                doc.ents = [*doc.ents, *filter_spans(free)]
                yield doc

    @property
    def labels(self) -> tuple[str, ...]:
        """spaCy also asks while it loads a pipeline, before the run is in its place."""
        if not (self._path and self._path.is_dir()):
            return ()
        return tuple(self.run.types)

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        return get_ner_prf(examples)

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        if Path(path).resolve() != self.run.path:
            Path(path).mkdir(parents=True, exist_ok=True)
            for name in self._files():
                shutil.copyfile(Path(self.run, name), Path(path, name))

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> Self:
        self._path, self._opened, self._scratch = Path(path).resolve(), None, None
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        files = {name: Path(self.run, name).read_bytes() for name in self._files()}
        return bytes(srsly.msgpack_dumps(files))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """A run lives in a folder, so it gets one for as long as the component lasts."""
        scratch = tempfile.TemporaryDirectory(prefix="nerclust-")
        for name, content in srsly.msgpack_loads(data).items():
            Path(scratch.name, Path(name).name).write_bytes(content)
        self.from_disk(Path(scratch.name))._scratch = scratch
        return self

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle holds the run, since its folder may be temporary or on another machine."""
        return EntityRecognizer, (None, self._language), self.to_bytes() if self._path else None

    def __setstate__(self, data: bytes) -> None:
        self.from_bytes(data)

    def _files(self) -> list[str]:
        """The predictions are results, which may hold the text of dev and test."""
        from nerclust.runs.folder import RUNS

        return ["meta.json", *RUNS.needed_files(self.run.meta)]


def _cut(doc: Doc, edges: set[int]) -> None:
    """Split the tokens at these offsets, unless they are in an entity. Sentences stay."""
    starts = {token.idx: token.is_sent_start for token in doc}
    with doc.retokenize() as retokenizer:
        for token in doc:
            inner = [at for at in range(1, len(token)) if token.idx + at in edges]
            if inner and not token.ent_type:
                parts = [token.text[a:b] for a, b in pairwise([0, *inner, len(token)])]
                retokenizer.split(token, parts, heads=[(token, at) for at in range(len(parts))])
    for token in doc:
        token.is_sent_start = starts.get(token.idx, False)


@Language.factory(
    "nerclust",
    default_config={"run": None, "language": None},
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_component(nlp: Language, name: str, run: Any, language: str | None) -> EntityRecognizer:
    return EntityRecognizer(run, language)
