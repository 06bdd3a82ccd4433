"""Tell documents that nobody has labelled from documents that have no entities.

doccano, brat and others write both alike. Learning the first kind as the second ruins a tagger.
"""

from collections.abc import Sequence
from itertools import takewhile
from statistics import median

from nerclust.documents.document import Document
from nerclust.errors import DataError

_LEAST_RUN, _LEAST_LONG = 5, 3  # documents
_CHANCE = 1e-4  # of a run of empty documents, below which it is no accident
_MANY = 5  # entities, which a labelled document does not lack by chance


def settle_empty(documents: Sequence[Document], choice: str | None, name: str) -> None:
    """Mark the documents without entities as `--empty` says. Without it, refuse doubtful data."""
    known = [doc for doc in documents if doc.text.strip() and not doc.is_unlabelled]
    if choice is None and (doubt := _doubt([d for d in known if d.labelled_types is None])):
        raise DataError(
            f"{name}: {doubt}, and may never have been labelled. Give --empty unlabelled to leave "
            "out all documents without entities, --empty trailing to leave out those after the "
            "last entity, or --empty labelled if they truly have none"
        )
    if choice in ("unlabelled", "trailing"):
        for document in _empty_run(known[::-1]) if choice == "trailing" else known:
            if not document.spans:
                document.unlabelled = [(0, len(document.text))]


def _empty_run(documents: Sequence[Document]) -> list[Document]:
    return list(takewhile(lambda document: not document.spans, documents))


def _doubt(documents: Sequence[Document]) -> str | None:
    filled = [document for document in documents if document.spans]
    if not filled:
        return None
    for side, ordered in ("last", documents[::-1]), ("first", documents):
        run = len(_empty_run(ordered))
        others = len(documents) - run
        share = (others - len(filled) + 1) / (others + 2)  # of empty ones among the others
        if run >= max(_LEAST_RUN, len(documents) / 20) and share**run < _CHANCE:
            return f"the {side} {run:,} of {len(documents):,} documents have no entities"
    if median(len(document.spans) for document in filled) < _MANY:
        return None
    rate = sum(len(doc.spans) for doc in filled) / sum(len(doc.text) for doc in filled)
    long = sum(not doc.spans and rate * len(doc.text) >= _MANY for doc in documents)
    if long >= max(_LEAST_LONG, len(documents) / 10):
        return f"{long:,} of {len(documents):,} documents are long but have no entities"
    return None
