"""`Run`, the public face of a run folder."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nerclust.documents.document import Document, document_batches
from nerclust.documents.iob import Sentence, from_tags, tags_of
from nerclust.documents.span import Span
from nerclust.documents.tags import to_iob2
from nerclust.documents.tokens import check_not_texts, check_sentence
from nerclust.errors import UsageError, excerpt
from nerclust.evaluation.scores import Scores, score
from nerclust.io.files import StrPath, StrPaths, path_list
from nerclust.io.progress import track
from nerclust.runs.folder import RUNS, load_tagger, read_scores

if TYPE_CHECKING:
    from nerclust.taggers.crf import Tagger

_EVALUATE_TAKES = (
    "`Run.evaluate` takes one or more `Document`s or `Sentence`s; "
    "for a file, call `nerclust.evaluate(run, path)`"
)


@dataclass(frozen=True)
class Run:
    """A trained tagger, from `train_ner` or `open_run`. It can stand wherever its path can.

    Threads may share it. Its pickle holds the whole tagger, and so tags on other machines too.

    Attributes:
        path: Its folder.
        meta: The content of its meta.json.
        rules: The files of rules that it was opened with.
        threshold: The threshold that it was opened with.
    """

    path: Path
    meta: dict[str, Any]
    rules: Sequence[StrPath] = ()
    threshold: float | None = None
    encoding: str = field(default="utf-8", repr=False)
    cache: StrPath | None = field(default=None, repr=False)
    threads: int | None = field(default=None, repr=False)

    def __fspath__(self) -> str:
        return str(self.path)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"tagger": self.tagger}

    @property
    def scores(self) -> dict[str, list[Scores]]:
        """For `dev` and `test`, if they were given, the scores of each seed."""
        return read_scores(self.path)

    def predict(
        self, documents: Iterable[Document], language: str | None = None
    ) -> Iterator[Document]:
        """Yield a copy of each document with its `predicted` spans beside the gold ones.

        Args:
            documents: Raw or tokenised documents, which are read a batch at a time.
            language: Whose rules split raw text, if not as the training data was split.

        >>> (document,) = run.predict([nerclust.Document("Er wohnt in Hamburg.", id="a")])
        >>> document.id, document.predicted[0].key
        ('a', (12, 19, 'LOC'))
        """
        for batch in document_batches(map(_checked_document, documents)):
            yield from (document for document, _ in self.tagger.examine(batch, language))

    def entities(self, text: str | Sequence[str], language: str | None = None) -> list[Span]:
        """Find the entities in one text.

        Args:
            text: Running text, or the tokens of one sentence. Tokens count as a text with a space
                between each two.
            language: Whose rules split running text, if not as the training data was split.

        >>> [(span.text, span.type) for span in run.entities("Er wohnt in Hamburg.")]
        [('Hamburg', 'LOC')]
        """
        if isinstance(text, str):
            return next(self.pipe([text], language))
        document = Document.from_tokens(check_not_texts(check_sentence(text)))
        return next(self.predict([document])).entities

    def pipe(self, texts: Iterable[str], language: str | None = None) -> Iterator[list[Span]]:
        """Yield the entities of each text.

        Args:
            texts: Running texts, which are read a batch at a time.
            language: Whose rules split them, if not as the training data was split.

        >>> [len(spans) for spans in run.pipe(["Er wohnt in Hamburg.", "Es regnet."])]
        [1, 0]
        """
        if isinstance(texts, str | Mapping):
            raise UsageError("`pipe` takes several texts; give a single one to `entities`")
        batches = document_batches(Document(_checked_text(text)) for text in texts)
        return (d.entities for own in batches for d in self.tagger.predict(own, language=language))

    def tag(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """Give each token a tag in IOB2.

        Args:
            sentences: Each as a list of tokens.

        >>> run.tag([["Er", "wohnt", "in", "Hamburg"]])
        [['O', 'O', 'O', 'B-LOC']]
        """
        documents = (Document.from_tokens(check_sentence(tokens)) for tokens in sentences)
        return [tags_of(document, document.entities) for document in self._tagged(documents)]

    def evaluate(self, sentences: Iterable[Document | Sentence]) -> Scores:
        """Score the tagger on labelled data.

        Args:
            sentences: Documents from `read_documents`, or sentences from `read_labelled`.

        >>> run.evaluate(nerclust.read_documents("test.conll")).f1 > 50
        True
        """
        given = [] if isinstance(sentences, str | PathLike) else list(sentences)
        if not (documents := list(map(_gold_document, given))):
            raise UsageError(_EVALUATE_TAKES)
        return score(self._tagged(document for document in documents if not document.is_unlabelled))

    def _tagged(self, documents: Iterable[Document]) -> list[Document]:
        batches = track(list(document_batches(documents)), "Tagging")
        return [doc for batch in batches for doc in self.tagger.predict(batch, confidence=False)]

    @cached_property  # Two threads may both load it, which does no harm.
    def tagger(self) -> "Tagger":
        """Not public: the steps that all commands tag with."""
        from nerclust.features.states import transformers_in
        from nerclust.taggers.rules import read_rules
        from nerclust.transformer.transformer import Resources

        tagger = load_tagger(self.path, self.meta)
        for transformer in transformers_in(tagger.featurizer.groups):
            transformer.use(Resources(self.cache, self.threads))
        rules = read_rules(self.rules, self.encoding, tagger.cascade.types) if self.rules else None
        return replace(tagger, rules=rules, threshold=self.threshold)


def _checked_text(text: object) -> str:
    if not isinstance(text, str):
        raise UsageError(
            f"`pipe` takes strings, not {excerpt(repr(text))}; of a record, give its text"
        )
    return text


def _checked_document(document: object) -> Document:
    if not isinstance(document, Document):
        raise UsageError(
            f"`predict` takes `Document`s, not {excerpt(repr(document))}; give texts to `pipe`"
        )
    return document


def _gold_document(given: Any) -> Document:
    if isinstance(given, Document):
        return given
    if not (hasattr(given, "tokens") and hasattr(given, "tags")):
        raise UsageError(_EVALUATE_TAKES)
    tokens, tags = check_sentence(given.tokens), to_iob2(given.tags)
    if len(tokens) != len(tags):
        raise UsageError("a `Sentence` must have a tag for each token")
    return from_tags(tokens, tags)


def open_run(
    path: StrPath,
    *,
    rules: StrPaths = (),
    threshold: float | None = None,
    encoding: str = "utf-8",
    cache: StrPath | None = None,
    threads: int | None = None,
) -> Run:
    """Open a run folder, and check that its files are whole.

    Args:
        path: A folder that this release or an earlier one wrote.
        rules: Files of names and patterns that are always an entity, or never one.
        threshold: Mark every token whose chance of being in an entity is above this.
        encoding: The encoding of the rules.
        cache: If the run has an encoder, a folder that keeps its states for later commands.
        threads: How many cores that encoder uses; by default all.

    >>> open_run(run.path).meta["learner"]
    'adagrad'
    """
    if threshold is not None and not 0 < threshold < 1:
        raise UsageError(f"--threshold is a chance between 0 and 1, such as 0.1; not {threshold}")
    if isinstance(path, Run):  # What it was opened with still holds.
        rules, encoding = (
            [*path.rules, *path_list(rules)],
            path.encoding if path.rules else encoding,
        )
        threshold = threshold or path.threshold
        cache, threads = cache or path.cache, threads or path.threads
    return Run(Path(path), RUNS.open(path), path_list(rules), threshold, encoding, cache, threads)
