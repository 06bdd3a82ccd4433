"""Tell whether a text has been seen before, however it was split, spaced or numbered."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from nerclust.documents.document import Document, document_batches
from nerclust.tokenization.tokenizer import Tokenizer

_DIGITS = re.compile(r"\d+")


def fingerprint(tokens: Iterable[str]) -> bytes:
    """A hash of a text that ignores its case, its spacing and its numbers.

    >>> fingerprint(["Seite", "3", "f."]) == fingerprint(["SEITE", "12", "f", "."])
    True
    """
    text = "".join(normalize("NFKC", "".join(tokens)).casefold().split())
    return hashlib.blake2b(_DIGITS.sub("0", text).encode(errors="replace"), digest_size=12).digest()


def fingerprints(documents: Iterable[Document], tokenizer: Tokenizer) -> Iterator[bytes]:
    """The fingerprints of the documents, and of each of their sentences."""
    for batch in document_batches(documents):
        for document in tokenizer.tokenized(batch):
            yield from map(fingerprint, [document.tokens(), *document.sentence_tokens()])
