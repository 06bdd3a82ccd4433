"""Steps that change nothing, but count what the summary of a redaction should say."""

from collections.abc import Sequence
from threading import Lock

from nerclust.documents.document import Document
from nerclust.redaction.ordinary import is_doubtful
from nerclust.taggers.step import Request, Step

_MOST_DOUBT, _FEWEST_TOKENS = 0.1, 100
_COUNTING = Lock()


class Fit(Step):
    """Counts the tokens that a model is in doubt about. They are many on unfamiliar text."""

    def __init__(self, tagger_name: str) -> None:
        self._name, self._doubtful, self._tokens = tagger_name, 0, 0

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        masks = [is_doubtful(document.chances) for document in documents if document.chances]
        with _COUNTING:
            self._doubtful += sum(int(mask.sum()) for mask in masks)
            self._tokens += sum(map(len, masks))
        return list(documents)

    def notes(self) -> list[str]:
        if self._tokens < _FEWEST_TOKENS or self._doubtful <= _MOST_DOUBT * self._tokens:
            return []
        return [
            f"The tagger does not fit this text, as it is in doubt about "
            f"{self._doubtful / self._tokens:.0%} of the tokens; correct ten documents and train "
            "a run on them"
        ]
