"""Tell which of the languages that the tokeniser has rules for a text is in."""

import re
from collections.abc import Sequence
from itertools import chain, islice

from nerclust.documents.document import Document
from nerclust.errors import log

_COMMON_WORDS = {
    "de": {"der", "die", "und", "das", "von", "mit", "ist", "nicht", "im", "auf", "für", "dem"},
    "en": {"the", "and", "of", "to", "that", "with", "you", "for", "it", "this", "are", "at"},
    "fr": {"le", "les", "et", "du", "est", "une", "dans", "pour", "au", "qui", "à", "sur"},
    "tr": {"ve", "bir", "bu", "için", "ile", "çok", "olarak", "daha", "gibi", "olan", "sonra"},
}
_SAMPLE = 20_000  # words
_LEAST_SHARE = 0.04


def guess_language(documents: Sequence[Document]) -> str | None:
    words = list(
        islice(chain.from_iterable(each.text.lower().split() for each in documents), _SAMPLE)
    )
    hits = {name: sum(word in common for word in words) for name, common in _COMMON_WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] > _LEAST_SHARE * len(words) else None


def warn_of_odd_language(language: str | None) -> None:
    """`german` or `DE` would get no German rules, without a word."""
    names = {"deutsch": "de", "german": "de", "english": "en", "french": "fr", "turkish": "tr"}
    start = re.split("[-_]", (language or "").lower())[0]
    if (code := names.get(start, start)) in _COMMON_WORDS and code != language:
        log.warning(f"the tokeniser has no rules for the language {language!r}; is {code} meant?")
