"""Cut training data into folds for cross-validation, so that no fold is tested on what it saw."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from nerclust.documents.document import Document, sentences_of
from nerclust.documents.tokens import normalized
from nerclust.errors import DataError, log

Content = tuple[str, ...]  # the sentences of a document


class Fold(NamedTuple):
    """The documents to test on, their places among all, and the sentences to learn from."""

    documents: list[Document]
    places: list[int]
    training: list[int]


def cut_folds(documents: Sequence[Document], count: int, name: str) -> list[Fold]:
    """Cut the documents into `count` folds.

    Folds are unbroken stretches of documents, so that related texts are seldom on both sides.
    A repeated document goes with its first copy. A sentence that still occurs on both sides is left
    out of that fold's training.
    """
    documents = [document for document in documents if document.sentence_ends]
    contents = [_content(document) for document in documents]
    if len({*contents}) < count and any(len(content) > 1 for content in contents):
        log.warning(f"{name}: has fewer documents than --folds, so these are cut between sentences")
        return cut_folds(list(sentences_of(documents)), count, name)
    distinct = list(dict.fromkeys(contents))
    if len(distinct) < count:
        raise DataError(
            f"{name}: has {len(distinct)} different sentences, too few for --folds {count}"
        )
    groups = _by_labelled_types(documents, contents, count)
    folds, sentences = [], [sentence for content in contents for sentence in content]
    for fold in range(count):
        parts = (one[len(one) * fold // count : len(one) * (fold + 1) // count] for one in groups)
        held_out = set(chain.from_iterable(parts))
        places = [place for place, content in enumerate(contents) if content in held_out]
        tested = {sentence for content in held_out for sentence in content}
        training = [number for number, sentence in enumerate(sentences) if sentence not in tested]
        if not training:
            raise DataError(f"{name}: repeats its sentences too much for --folds {count}")
        folds.append(Fold([documents[place] for place in places], places, training))
    return folds


def _by_labelled_types(
    documents: Sequence[Document], contents: Sequence[Content], count: int
) -> list[list[Content]]:
    """The different contents, in groups that are each cut, so that no fold has all of a type."""
    types_of: dict[Content, frozenset[str]] = {}
    for document, content in zip(documents, contents, strict=True):
        types_of.setdefault(content, frozenset(document.labelled_types or ()))
    groups = [
        [c for c in types_of if types_of[c] == types] for types in dict.fromkeys(types_of.values())
    ]
    return groups if any(len(group) >= count for group in groups) else [list(types_of)]


def rejoined(folds: Sequence[Fold], tagged: Sequence[Sequence[Document]]) -> list[Document]:
    """Put the folds' documents back in their first order."""
    by_place: dict[int, Document] = {}
    for fold, documents in zip(folds, tagged, strict=True):
        by_place.update(zip(fold.places, documents, strict=True))
    return [by_place[place] for place in sorted(by_place)]


def _content(document: Document) -> Content:
    return tuple(" ".join(normalized(tokens)) for tokens in document.sentence_tokens())
