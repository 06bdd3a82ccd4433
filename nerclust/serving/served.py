"""The tagger that answers requests, under a name that changes whenever its answers may."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from nerclust.documents.document import Document, document_batches
from nerclust.redaction.names import gives_away
from nerclust.redaction.placeholders import filled, with_placeholders
from nerclust.redaction.redactor import Redactor
from nerclust.taggers.step import Request
from nerclust.taggers.tagger import Tagger


class ServedTagger:
    """A tagger with its version. The `request` chooses and renames its types."""

    def __init__(self, tagger: Tagger, request: Request) -> None:
        self.tagger, self.request = tagger, request
        ruled = {type for step in tagger.later for type in step.types}
        found = {*request.types, *ruled} if request.types else tagger.types
        self.types = sorted({request.rename.get(type, type) for type in found})
        identity = ascii(
            [request.types, *request.rename.items(), *(step.identity for step in tagger.steps)]
        )
        self.version = f"nerclust-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"

    def tag(self, documents: Sequence[Document], doubts: bool = False) -> list[Document]:
        return list(self.tagger.stream(documents, self.request._replace(doubts=doubts)))

    def redact(self, documents: Sequence[Document]) -> list[dict[str, object]]:
        """The ID and the text of each. An ID that gives something away is replaced too."""
        found = [*chain.from_iterable(map(self._redactor, document_batches(documents)))]
        hidden = gives_away(found, None, self._redactor.for_names())
        return [
            {"id": "[ID]" if hides_id else one.id, "text": filled(with_placeholders(one))}
            for one, hides_id in zip(found, hidden, strict=True)
        ]

    @cached_property
    def _redactor(self) -> Redactor:
        return Redactor(self.tagger, self.request)
