"""`Tagger`, the public face of a list of steps."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Self, Unpack

from nerclust.documents.document import Document, document_batches
from nerclust.documents.iob import tags_of
from nerclust.documents.span import Span
from nerclust.documents.tags import OUTSIDE
from nerclust.documents.tokens import check_not_texts, check_sentence
from nerclust.errors import UsageError, log, require_choice
from nerclust.evaluation.scores import Scores, score
from nerclust.formats.options import (
    Reading,
    ReadOptions,
    Renaming,
    chosen_types,
    listed,
    new_names,
    read_options,
)
from nerclust.io.files import StrPath, StrPaths, path_list
from nerclust.io.progress import track
from nerclust.taggers.arguments import documents_in, items_of, labelled_in, texts_in
from nerclust.taggers.settling import settled
from nerclust.taggers.step import Request, Step, renamed, run_steps

_TAG = '`tag` takes lists of tokens, as in `run.tag([["In", "Ulm"]])`; give texts to `run.pipe`'


class Tagger:
    """Finds the entities in texts. Threads may share it, and it can be pickled.

    `open_tagger` gives one of any kind, and a `Run` is one too.
    """

    later: Sequence[Step] = ()  # the steps after the model
    source_files: Sequence[StrPath] = ()  # which no output may replace

    def __init__(self, model: Step, name: str) -> None:
        self.model, self.name = model, name

    @property
    def types(self) -> list[str]:
        """The types that it can find. A function does not say which those are."""
        return sorted({type for step in self.steps for type in step.types})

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
            document = Document(text)
        else:
            document = Document.from_tokens(check_not_texts(check_sentence(text)))
        return self.apply([document], Request(language=language))[0].entities

    def pipe(
        self, texts: Iterable[Any], language: str | None = None, text_key: str | None = None
    ) -> Iterator[list[Span]]:
        """Yield the entities of each text.

        Args:
            texts: Strings, `Document`s, or a table with a column `text` or `tokens`. They are read
                a batch at a time.
            language: Whose rules split them, if not as the training data was split.
            text_key: The table's column with the texts, if that is not `text`.

        >>> [len(spans) for spans in run.pipe(["Er wohnt in Hamburg.", "Es regnet."])]
        [1, 0]
        """
        tagged = self.stream(texts_in(texts, text_key), Request(language=language))
        return (document.entities for document in tagged)

    def predict(
        self, documents: Iterable[Any], language: str | None = None, **reading: Unpack[Reading]
    ) -> Iterator[Document]:
        """Yield a copy of each document with its `predicted` spans beside the gold ones.

        Args:
            documents: `Document`s, or a table with one in each row, read a batch at a time.
            language: Whose rules split raw text, if not as the training data was split.
            **reading: For a table, as for `read_documents`.

        >>> (document,) = run.predict([nerclust.Document("Er wohnt in Hamburg.", id="a")])
        >>> document.id, document.predicted[0].key
        ('a', (12, 19, 'LOC'))
        """
        given = documents_in(documents, read_options(reading, self.predict))
        return self.stream(given, Request(doubts=True, language=language))

    def tag(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """Give each token a tag in IOB2.

        Args:
            sentences: Each as a list of tokens.

        >>> run.tag([["Er", "wohnt", "in", "Hamburg"]])
        [['O', 'O', 'O', 'B-LOC']]
        """
        documents = [
            Document.from_tokens(check_sentence(tokens)) for tokens in items_of(sentences, _TAG)
        ]
        tagged = self.apply_with_progress(documents, Request(confidence=False))
        return [tags_of(document, document.entities) for document in tagged]

    def evaluate(self, sentences: Iterable[Any], **reading: Unpack[Reading]) -> Scores:
        """Score the tagger on labelled data.

        Args:
            sentences: `Document`s, `Sentence`s or a table.
            **reading: As for `read_documents`.

        >>> run.evaluate(nerclust.read_documents("test.conll")).f1 > 50
        True
        """
        options = read_options(reading, self.evaluate)
        return self.score(labelled_in(sentences, options), options)

    # All that follows is for the commands, and is not public.

    @property
    def steps(self) -> list[Step]:
        return [self.model, *self.later]

    def apply(self, documents: Sequence[Document], request: Request) -> list[Document]:
        """Tag one batch. The matches of rules overrule the other entities."""
        tagged = run_steps(self.steps, documents, request)
        if not all(step.keeps_to_tokens for step in self.steps):
            tagged = self._settled(documents, tagged, request)
        if request.rename:
            for document in tagged:
                document.predicted = renamed(document.entities, request.rename)
        return tagged

    def _settled(
        self, documents: Sequence[Document], tagged: list[Document], request: Request
    ) -> list[Document]:
        for given, document in zip(documents, tagged, strict=True):
            document.predicted = settled(document.entities, given, self.model.nests)
        if not request.tokens:
            return tagged
        tokenizer = self.model.tokenizer.for_language(request.language)
        return [document.fitted(document.entities) for document in tokenizer.tokenized(tagged)]

    def stream(self, documents: Iterable[Document], request: Request) -> Iterator[Document]:
        """Tag any number of documents, a batch at a time."""
        batches = document_batches(documents)
        return chain.from_iterable(self.apply(batch, request) for batch in batches)

    def apply_with_progress(
        self, documents: Iterable[Document], request: Request
    ) -> list[Document]:
        batches = track(list(document_batches(documents)), "Tagging")
        return [document for batch in batches for document in self.apply(batch, request)]

    def score(self, documents: Iterable[Document], options: ReadOptions) -> Scores:
        """Score the entities as the `options` rename and choose them."""
        tagged = self.apply_with_progress(documents, Request(confidence=False))
        for document in tagged:
            document.predicted = chosen_types(document.entities, options)
        return score(tagged)

    def add_steps(self, rules: StrPaths, threshold: float | None, encoding: str) -> Self:
        """Let `--threshold` and `--rules` follow the steps of a tagger that nobody else has yet."""
        if threshold is not None:
            from nerclust.taggers.threshold import Threshold

            if not 0 < threshold < 1:
                raise UsageError(
                    f"--threshold is a chance between 0 and 1, such as 0.1; not {threshold}"
                )
            self.require_chances("--threshold")
            others = (step for step in self.later if not isinstance(step, Threshold))
            self.later = [Threshold(threshold, self.model.nests), *others]
        if paths := path_list(rules):
            from nerclust.taggers.rules import read_rules

            self.later = [*self.later, read_rules(paths, encoding, self.model.types)]
            self.source_files = [*self.source_files, *paths]
        return self

    def require_chances(self, purpose: str) -> None:
        if not self.model.has_chances:
            raise UsageError(
                f"{purpose} needs each token's chance of being in an entity, and {self.name} has "
                "no chances; `distil` makes a run of it, which has them"
            )

    def request_for(
        self, types: Collection[str] = (), rename: Renaming = (), further: Collection[str] = ()
    ) -> Request:
        """The request for `--rename` and then `--types`. A command may add `further` types.

        Both are checked, as a slip would leave a type out without a word.
        """
        names, chosen = new_names(rename), listed(types)
        known = sorted({*self.types, *further} if self.model.types else {*chosen, *names})
        if OUTSIDE in names.values():
            raise UsageError(f"--rename cannot make a type {OUTSIDE}; leave it out of --types")
        if unknown := sorted(names.keys() - {*known}):
            log.warning(
                f"--rename names {', '.join(unknown)}, but the types are {', '.join(known)}"
            )
        for type in chosen:
            require_choice("--types", type, sorted({names.get(old, old) for old in known}))
        return Request(types=[old for old in known if names.get(old, old) in chosen], rename=names)
