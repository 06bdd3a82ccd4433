"""Translate labelled sentences word by word, with a lexicon from the links (Mayhew et al. 2017).

Their word order is the source's, but their labels are right, and they hold many rare names.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from nerclust.documents.document import Document
from nerclust.documents.iob import from_tags, tags_of
from nerclust.documents.tags import OUTSIDE, UNKNOWN_TAG, token_spans
from nerclust.teaching.crosslingual.projection import Pair

_SPELLINGS: tuple[Callable[[str], str], ...] = str, str.lower, str.capitalize
_LEAST_COPIED = 0.15  # of the words in names, or else the target language does not copy names
_RARE = 3  # links


class Glosser:
    """Translates labelled sentences word by word.

    A word that the lexicon lacks is copied if it is in a name, and otherwise made up.
    The links show whether the target language copies names, and in which case.
    """

    def __init__(self, pairs: Sequence[Pair], projected: Sequence[Document], seed: int) -> None:
        links, in_names = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        frequency = Counter[str]()
        for source, target, linked in pairs:
            words, tags = source.tokens(), tags_of(source, source.entities)
            frequency.update(words)
            links.update((words[i], target[j]) for i, j in linked if tags[i] == OUTSIDE)
            in_names.update((words[i], target[j]) for i, j in linked if tags[i] != OUTSIDE)
        self._words, self._name_words = _commonest(links + in_names), _commonest(in_names)
        self._random = random.Random(seed)
        copies = {spell: sum(spell(a) == b for a, b in in_names) for spell in _SPELLINGS}
        spell = max(copies, key=copies.__getitem__)
        self._spell = spell if copies[spell] >= _LEAST_COPIED * len(in_names) else None
        self._names = defaultdict[str, list[list[str]]](list)
        for sentence in projected:
            for span in sentence.spans:
                self._names[span.type].append(span.text.split(" "))
        # The translations of rare words, by those words' endings, which hint at the part of speech.
        self._rare = defaultdict[str, list[str]](list)
        for word, translation in links:
            if frequency[word] <= _RARE and word.isalpha() and word.lower() != translation.lower():
                self._rare[_kind(word)].append(translation)

    def gloss(self, sentence: Document) -> Document:
        source, source_tags = sentence.tokens(), tags_of(sentence, sentence.spans, UNKNOWN_TAG)
        tokens, tags, done = list[str](), list[str](), 0
        for first, stop, type in token_spans(source_tags):
            name = self._name(source[first:stop], type)
            tokens += *map(self._word, source[done:first]), *name
            tags += *source_tags[done:first], f"B-{type}", *[f"I-{type}"] * (len(name) - 1)
            done = stop
        return from_tags([*tokens, *map(self._word, source[done:])], tags + source_tags[done:])

    def _word(self, word: str) -> str:
        if found := self._words.get(word) or self._words.get(word.lower()):
            return found
        return (
            self._random.choice(self._rare.get(_kind(word)) or [word]) if word.isalpha() else word
        )

    def _name(self, words: Sequence[str], name: str) -> Sequence[str]:
        known = [self._name_words.get(word) or self._words.get(word) for word in words]
        if not (self._spell or all(known)) and self._names[name]:
            return self._random.choice(self._names[name])
        return [
            found or (self._spell or str)(word) for word, found in zip(words, known, strict=True)
        ]


def _commonest(links: Counter[tuple[str, str]]) -> dict[str, str]:
    return dict(pair for pair, _ in reversed(links.most_common()))


def _kind(word: str) -> str:
    return f"{word[0].isupper()} {word[-2:]}"
