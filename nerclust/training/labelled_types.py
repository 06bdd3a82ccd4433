"""Work out which types each source of labels was labelled for, where it does not say so."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from nerclust.documents.document import Document
from nerclust.errors import NOTE, log
from nerclust.formats.labelled import Labelled
from nerclust.training.checks import entity_types

_COMMON = 5  # entities, which a source that was labelled for their type does not lack by chance


def settle_types(sources: Sequence[Labelled], known: Collection[str] = ()) -> set[str]:
    """Give the documents their `labelled_types`, and return the types of all sources and `known`.

    A source was not labelled for a type that it never uses, if the type is common in the others or
    is only `known` from an earlier run.
    """
    counts = [Counter(entity_types(source.documents)) for source in sources]
    sizes = [sum(len(document.text) for document in source.documents) for source in sources]
    totals = sum(counts, Counter[str]())
    types = {*totals, *known}

    def is_missed(type: str, size: int) -> bool:
        size_with = sum(other for other, count in zip(sizes, counts, strict=True) if count[type])
        return type in known or totals[type] * min(size / size_with, 1) >= _COMMON

    for source, count, size in zip(sources, counts, sizes, strict=True):
        missed = {type for type in types - count.keys() if is_missed(type, size)}
        if not missed or source.has_no_entities:
            continue
        is_silent = any(document.labelled_types is None for document in source.documents)
        _declare(source.documents, types - missed)
        unlabelled = (t for t in missed if not any(d.is_labelled_for(t) for d in source.documents))
        if names := ", ".join(sorted(unlabelled)):
            note = f"{source.name}: has no {names}, and so is taken as no evidence against that"
            if is_silent and not missed <= {*known}:
                log.warning(f"{note}. If it truly has none, join it to another source", extra=NOTE)
            else:
                log.info(note)
    return types


def leave_unscored(split: Labelled, types: set[str], unscored: set[str]) -> None:
    """Of all the `types`, let the `unscored` count in a held-out split only if it has some."""
    used = entity_types(split.documents).keys()
    if absent := unscored - used:
        log.info(f"{split.name}: has no {', '.join(sorted(absent))}, so that is not scored")
        _declare(split.documents, {*types, *used} - absent)


def _declare(documents: Iterable[Document], types: Collection[str]) -> None:
    for document in documents:
        if document.labelled_types is None:
            document.labelled_types = types
