"""`Run`, the public face of a run folder."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nerclust.documents.document import Document, Sentence, document_batches
from nerclust.documents.iob import to_iob2
from nerclust.documents.tokens import batches, check_not_texts, check_sentence
from nerclust.errors import UsageError, excerpt
from nerclust.evaluation.predictions import Predictions
from nerclust.evaluation.scores import Scores, score
from nerclust.io.files import StrPath
from nerclust.io.progress import track
from nerclust.tagging.run_folder import RUNS, load_tagger, read_scores

if TYPE_CHECKING:
    from nerclust.tagging.tagger import Tagger


@dataclass(frozen=True)
class Entity:
    """Characters `start` to `end` of its text. `confidence` is that of its least certain tag."""

    text: str
    type: str
    start: int
    end: int
    confidence: float


@dataclass(frozen=True)
class Run:
    """A run folder, from `train_ner` or `open_run`. It can stand wherever its path can."""

    path: Path
    meta: dict[str, Any]

    def __fspath__(self) -> str:
        return str(self.path)

    def __getstate__(self) -> dict[str, Any]:
        return {"path": self.path, "meta": self.meta}

    @property
    def scores(self) -> dict[str, list[Scores]]:
        """For `dev` and `test`, if they were given, the scores of each seed."""
        return read_scores(self.path)

    def tag(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """Return IOB2 tags for sentences that are given as lists of tokens."""
        parts = list(batches(list(map(check_sentence, sentences))))  # for the progress bar
        return [tags for part in track(parts, "Tagging") for tags in self._tagger.tag(part)]

    def entities(self, text: str | Sequence[str], language: str | None = None) -> list[Entity]:
        """Find the entities in running text, or in the tokens of one sentence.

        Running text is split as the training data was, or by the rules of another `language`.
        Tokens count as a text with a space between each two.
        """
        if isinstance(text, str):
            return next(self.pipe([text], language))
        document = Document.from_tokens(check_not_texts(check_sentence(text)))
        self._tagger.tag_documents([document])
        return _entities(document)

    def pipe(self, texts: Iterable[str], language: str | None = None) -> Iterator[list[Entity]]:
        """Yield the entities of each text. `texts` is read a batch at a time."""
        if isinstance(texts, str | Mapping):
            raise UsageError("`pipe` takes several texts; give a single one to `entities`")
        batches = document_batches(Document(_checked_text(text)) for text in texts)
        return (each for batch in batches for each in self._tag_batch(batch, language))

    def evaluate(self, sentences: Iterable[Sentence]) -> Scores:
        given = [] if isinstance(sentences, str | PathLike) else list(sentences)
        if not given or not all(
            hasattr(each, "tokens") and hasattr(each, "tags") for each in given
        ):
            raise UsageError(
                "`Run.evaluate` takes one or more `Sentence`s, as from `read_labelled`; "
                "for a file, call `nerclust.evaluate(run, path)`"
            )
        tokens = [list(check_sentence(sentence.tokens)) for sentence in given]
        gold = [to_iob2(sentence.tags) for sentence in given]
        if list(map(len, tokens)) != list(map(len, gold)):
            raise UsageError("a `Sentence` must have a tag for each token")
        return score(Predictions(tokens, gold, self.tag(tokens)))

    def _tag_batch(self, documents: list[Document], language: str | None) -> Iterator[list[Entity]]:
        self._tagger.tag_documents(documents, language=language)
        return map(_entities, documents)

    @cached_property  # Two threads may both load it, which does no harm.
    def _tagger(self) -> "Tagger":
        return load_tagger(self.path)


def _checked_text(text: object) -> str:
    if not isinstance(text, str):
        raise UsageError(
            f"`pipe` takes strings, not {excerpt(repr(text))}; of a record, give its text"
        )
    return text


def _entities(document: Document) -> list[Entity]:
    return [
        Entity(document.text[start:end], name, start, end, confidence or 0.0)
        for start, end, name, confidence in document.spans
    ]


def open_run(path: StrPath) -> Run:
    return Run(Path(path), RUNS.open(path))
