"""The protocol of all that finds entities, or revises them: a CRF, rules, a threshold."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple
from uuid import uuid4

from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.documents.tags import OUTSIDE
from nerclust.tokenization.tokenizer import Tokenizer, by_rules


class Request(NamedTuple):
    """What a command wants of a tagger. A step may give more, and ignores what it cannot give."""

    confidence: bool = True  # of each span
    chances: bool = False  # `Document.chances`
    doubts: bool = False  # `Document.doubt`, and the chances with each token's doubt
    tokens: bool = False  # for raw documents too
    columns: bool = False  # The spans are only read, so `SpanColumns` may stand in for their list.
    in_markup: bool = False  # Names are also looked for inside tags and addresses.
    language: str | None = None  # whose rules split raw text
    types: Collection[str] = ()  # those that the first step may find; by default all
    rename: Mapping[str, str] = {}  # the names that types get once all steps are done


class Step(ABC):
    """One step of a tagger. Threads may share it, and it can be pickled.

    The first step finds entities, and each later one revises what the earlier ones have found.
    """

    types: Collection[str] = ()  # of the entities that it finds, as far as it can tell
    tokenizer: Tokenizer = by_rules("")  # for commands that need the tokens of raw text
    has_chances = False
    needs_chances = False
    reads_documents = False  # A sentence's entities depend on the rest of its document.
    nests = False  # Its entities may lie inside each other.
    keeps_to_tokens = False  # Its spans cover whole tokens, and raw documents get those if asked.
    vectors: str | None = None  # its word vectors, as `cluster` takes them
    threads: int | None = None  # the cores that it may use for one batch; by default all

    @abstractmethod
    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        """Copies of the documents with their `predicted` spans, in order."""

    @cached_property
    def identity(self) -> object:
        """A JSON value that changes whenever the answers may. By default it is never the same."""
        return uuid4().hex


class Match(Span):
    """A span that a rule has found. Of the type `O`, it says that no entity lies within it."""

    __slots__ = ()


def run_steps(
    steps: Sequence[Step], documents: Sequence[Document], request: Request
) -> list[Document]:
    """Let each step in turn work on the documents."""
    if any(step.needs_chances for step in steps):
        request = request._replace(chances=True)
    fresh = [doc if doc.predicted is None else _untagged(doc) for doc in documents]
    tagged = steps[0](fresh, request)
    if request.types:
        for document in tagged:
            document.predicted = _of_types(document.entities, request.types)
    for step in steps[1:]:
        tagged = step(tagged, request)
    return tagged


def renamed(spans: Iterable[Span], rename: Mapping[str, str]) -> list[Span]:
    return [replace(s, type=rename[s.type]) if s.type in rename else s for s in spans]


def _untagged(document: Document) -> Document:
    return replace(document, predicted=None, doubt=None, chances=None)


def _of_types(spans: Iterable[Span], types: Collection[str]) -> list[Span]:
    return [span for span in spans if span.type in types or span.type == OUTSIDE]
