"""Cut training data into folds for cross-validation, so that no fold is tested on what it saw."""

from collections.abc import Sequence
from typing import NamedTuple

from nerclust.documents.document import Document, sentences_of
from nerclust.documents.tokens import normalized
from nerclust.errors import DataError, log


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
    folds, sentences = [], [sentence for content in contents for sentence in content]
    for fold in range(count):
        held_out = {*distinct[len(distinct) * fold // count : len(distinct) * (fold + 1) // count]}
        places = [place for place, content in enumerate(contents) if content in held_out]
        tested = {sentence for content in held_out for sentence in content}
        training = [number for number, sentence in enumerate(sentences) if sentence not in tested]
        if not training:
            raise DataError(f"{name}: repeats its sentences too much for --folds {count}")
        folds.append(Fold([documents[place] for place in places], places, training))
    return folds


def rejoined(folds: Sequence[Fold], tagged: Sequence[Sequence[Document]]) -> list[Document]:
    """Put the folds' documents back in their first order."""
    by_place: dict[int, Document] = {}
    for fold, documents in zip(folds, tagged, strict=True):
        by_place.update(zip(fold.places, documents, strict=True))
    return [by_place[place] for place in sorted(by_place)]


def _content(document: Document) -> tuple[str, ...]:
    return tuple(" ".join(normalized(tokens)) for tokens in document.sentence_tokens())
