"""The tagger that answers requests, under a name that changes whenever its answers may."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Self

from nerclust.documents.document import Document, document_batches
from nerclust.io.files import digest
from nerclust.redaction.redactor import Redaction, Redactor
from nerclust.runs.run import Run
from nerclust.taggers.crf import Tagger


def version_of(*parts: object) -> str:
    return f"nerclust-{hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]}"


@dataclass(frozen=True)
class ServedTagger:
    tagger: Tagger
    version: str

    @classmethod
    def of(cls, run: Run) -> Self:
        rules = [digest(Path(path)) for path in run.rules if Path(path).is_file()]
        return cls(run.tagger, version_of(run.meta["files"], run.threshold, rules))

    @property
    def types(self) -> list[str]:
        return self.tagger.all_types

    def tag(self, documents: Sequence[Document]) -> list[Document]:
        return [*chain.from_iterable(map(self.tagger.predict, document_batches(documents)))]

    def with_doubts(self, documents: Sequence[Document]) -> list[Document]:
        examined = chain.from_iterable(map(self.tagger.examine, document_batches(documents)))
        return [document for document, _ in examined]

    def redact(self, documents: Sequence[Document]) -> list[Redaction]:
        return [*chain.from_iterable(map(self._redactor, document_batches(documents)))]

    @cached_property
    def _redactor(self) -> Redactor:
        return Redactor(self.tagger)
