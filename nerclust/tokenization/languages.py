"""Language codes and names, and a guess at the language of a text."""

import re
from collections.abc import Sequence
from itertools import chain, islice

from nerclust.documents.document import Document
from nerclust.errors import UsageError

_COMMON_WORDS = {
    "de": {"der", "die", "und", "das", "von", "mit", "ist", "nicht", "im", "auf", "für", "dem"},
    "en": {"the", "and", "of", "to", "that", "with", "you", "for", "it", "this", "are", "at"},
    "fr": {"le", "les", "et", "du", "est", "une", "dans", "pour", "au", "qui", "à", "sur"},
    "tr": {"ve", "bir", "bu", "için", "ile", "çok", "olarak", "daha", "gibi", "olan", "sonra"},
}
_SAMPLE = 20_000  # words
_LEAST_SHARE = 0.04


def guess_language(documents: Sequence[Document]) -> str | None:
    texts = (document.text.lower().split() for document in documents)
    words = list(islice(chain.from_iterable(texts), _SAMPLE))
    hits = {name: sum(word in common for word in words) for name, common in _COMMON_WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] > _LEAST_SHARE * len(words) else None


def is_language_code(code: str) -> bool:
    """Whether it is one of the two-letter codes of ISO 639-1."""
    import langcodes

    if not (re.fullmatch("[a-z]{2}", code) and langcodes.tag_is_valid(code)):
        return False
    # Withdrawn codes such as `in` stand for others now. So does Tagalog's, which is still in use.
    return code == "tl" or langcodes.standardize_tag(code) == code


def language_named(name: str) -> str | None:
    """The code of a language that is given by a tag or by its name in any language.

    >>> [language_named(name) for name in ("de_AT", "Englisch", "français", "Das Haus")]
    ['de', 'en', 'fr', None]
    """
    import langcodes

    if re.fullmatch(r"[A-Za-z]{2}([-_]\w{2,4})?", name) and is_language_code(name[:2].lower()):
        return name[:2].lower()
    try:
        # With more words, langcodes would take the language that the first of them name.
        return langcodes.find(name).language if name.isalpha() else None
    except LookupError:
        return None


def check_language_code(language: str | None) -> None:
    """Refuse `german` or `DE`, which would get no German rules."""
    if not language or language in _COMMON_WORDS:
        return
    if (code := language_named(language)) in _COMMON_WORDS:
        raise UsageError(f"--language takes a code in lower case: give {code}, not {language!r}")
