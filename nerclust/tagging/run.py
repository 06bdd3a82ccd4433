"""`Run`, the public face of a run folder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nerclust.data.document import Document, Sentence
from nerclust.data.tags import to_iob2
from nerclust.data.tokenizer import Tokenizer, to_document
from nerclust.data.tokens import batches, check_sentence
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

    def entities(self, text: str | Sequence[str], language: str = "de") -> list[Entity]:
        """Find the entities in running text, or in the tokens of one sentence.

        Running text is split by the rules of `language`. Tokens count as a text with a space
        between each two.
        """
        if isinstance(text, str):
            document = to_document(text, Tokenizer(language).split_sentences(text))
        else:
            document = Document.from_tokens(text)
        self._tagger.tag_documents([document])
        return [
            Entity(document.text[start:end], name, start, end, confidence or 0.0)
            for start, end, name, confidence in document.spans
        ]

    def evaluate(self, sentences: Sequence[Sentence]) -> Scores:
        tokens = [sentence.tokens for sentence in sentences]
        gold = [to_iob2(sentence.tags) for sentence in sentences]
        return score(Predictions(tokens, gold, self.tag(tokens)))

    @cached_property  # Two threads may both load it, which does no harm.
    def _tagger(self) -> "Tagger":
        return load_tagger(self.path)


def open_run(path: StrPath) -> Run:
    return Run(Path(path), RUNS.open(path))
