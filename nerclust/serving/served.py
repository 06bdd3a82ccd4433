"""The tagger that answers requests, under a name that changes whenever its answers may."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from nerclust.documents.document import Document, document_batches
from nerclust.redaction.redactor import Redaction, Redactor
from nerclust.taggers.step import Request
from nerclust.taggers.tagger import Tagger


class ServedTagger:
    """A tagger with its version. With `chosen` types, its model finds only these."""

    def __init__(self, tagger: Tagger, chosen: Sequence[str]) -> None:
        self.tagger, self.chosen = tagger, chosen
        ruled = {type for step in tagger.later for type in step.types}
        self.types = sorted({*chosen, *ruled}) if chosen else tagger.types
        identity = ascii([chosen, *(step.identity for step in tagger.steps)])
        self.version = f"nerclust-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"

    def tag(self, documents: Sequence[Document], doubts: bool = False) -> list[Document]:
        return list(self.tagger.stream(documents, Request(doubts=doubts, types=self.chosen)))

    def redact(self, documents: Sequence[Document]) -> list[Redaction]:
        return [*chain.from_iterable(map(self._redactor, document_batches(documents)))]

    @cached_property
    def _redactor(self) -> Redactor:
        return Redactor(self.tagger, self.chosen)
