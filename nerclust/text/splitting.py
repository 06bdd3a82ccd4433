"""Split text in a script without spaces as a labelled file is split."""

import hashlib
from collections.abc import Sequence

import regex

from nerclust.documents.document import Document
from nerclust.documents.scripts import UNSPACED_CHARACTER
from nerclust.errors import UsageError
from nerclust.formats.labelled import Labelled
from nerclust.tokenization.learned import tokenizer_for
from nerclust.tokenization.unspaced import with_splitter

_SPLITTABLE = regex.compile(rf"{UNSPACED_CHARACTER}|\p{{Hangul}}")
_SAMPLE = 1 << 14  # characters


class Splitting:
    """The tokeniser that a run would learn from `labels`, and the texts that it is for.

    They are those in `language` or, if none is named, those in a script that it is made for.
    """

    def __init__(self, labels: Labelled, language: str | None = None) -> None:
        documents, self._name = labels.labelled(), labels.name
        self.tokenizer = with_splitter(tokenizer_for(documents, language), documents)
        self.identity = _checksum(documents)
        self._language, self._is_named = language, language is not None
        # Raw documents get a token for each character.
        is_raw = documents[0].is_raw and _is_splittable([d.text for d in documents[:100]])
        self.is_needed = self.tokenizer.splitter is not None or is_raw

    def applies_to(self, language: str, lines: Sequence[str]) -> bool:
        if self._is_named:
            return language == self._language
        if not _is_splittable(lines):
            return False
        if self._language not in (None, language):
            raise UsageError(
                f"{self._name} could show how to split either {self._language} or {language}; "
                f"name its language, as in --split-like {language}={self._name}"
            )
        self._language = language
        return True


def _is_splittable(lines: Sequence[str]) -> bool:
    text = "".join(lines)[:_SAMPLE]
    return 4 * len(_SPLITTABLE.findall(text)) > sum(map(str.isalpha, text))


def _checksum(documents: Sequence[Document]) -> str:
    content = [(document.text, document.token_ends) for document in documents]
    return hashlib.sha256(ascii(content).encode()).hexdigest()
