"""Faults in labelled data that are better known before training."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING

from nerclust.clusters.language import for_text
from nerclust.clusters.lookups import Lookups, read_lookups, vocabularies
from nerclust.crf.nesting import unlearned
from nerclust.documents.document import Document, thinned, words_of
from nerclust.documents.tokens import normalized
from nerclust.errors import DataError, excerpt, log
from nerclust.features.coverage import FileReport, coverage, word_counts
from nerclust.formats.labelled import read_all
from nerclust.formats.options import ReadOptions
from nerclust.io.files import StrPath

if TYPE_CHECKING:
    from nerclust.features.gazetteer import Gazetteer

MAX_LABELS = 1000
_SAMPLE = 100_000  # tokens that show what a table covers


def check_file(
    path: StrPath, options: ReadOptions, clusters: Sequence[StrPath], language: str | None
) -> FileReport:
    (file,) = read_all([path], options)
    documents = file.tokenized(language=language)
    clusters = clusters if language else for_text(clusters, words_of(documents))
    tables = vocabularies(clusters, language, read_lookups(clusters, language, options.encoding))
    counts = word_counts(documents)
    return FileReport(
        file.layout,
        file.scheme,
        len(documents),
        sum(len(document.sentence_ends) for document in documents),
        sum(len(document.token_starts) for document in documents),
        entity_types(documents),
        file.repaired_lines,
        {name: coverage(*counts, table) for name, table, _ in tables},
    )


def entity_types(documents: Iterable[Document]) -> dict[str, int]:
    counts = Counter(span.type for document in documents for span in document.spans)
    return dict(sorted(counts.items()))


def check_trainable(
    name: StrPath, documents: Sequence[Document], layers: int = 1, known: Collection[str] = ()
) -> None:
    """Refuse labels that teach nothing or have too many tags. `known` are an old run's types."""
    ranges = (
        (span.type, *document.token_range(span.start, span.end))
        for document in documents
        for span in document.spans
    )
    # A type has one tag, and a second if any of its entities has several tokens.
    tags = {(type, at > 0) for type, first, stop in ranges for at in range(min(stop - first, 2))}
    corrects = known and any(d.labelled_types for d in documents if d.sentence_ends)
    if not (tags or corrects):
        raise DataError(
            f"{name}: no token is part of an entity; see what was read with `nerclust check`"
        )
    tags.update(product(known, (False, True)))
    if 1 + len(tags) > MAX_LABELS:
        raise DataError(
            f"{name}: has {1 + len(tags)} tags, over {MAX_LABELS}; is --tag-column needed?"
        )
    if inner := unlearned(documents, layers):
        log.info(f"{name}: {inner:,} entities lie in or overlap a longer one, and are not learned")


def report_coverage(
    clusters: Sequence[StrPath], language: str | None, lookups: Lookups, train: Sequence[Document]
) -> None:
    """Warn of tables that cover the data badly. What vectors cover is always said."""
    if not (clusters and train):
        return
    counts = word_counts(thinned(train, _SAMPLE))
    for name, words, is_vectors in vocabularies(clusters, language, lookups):
        found = coverage(*counts, words)
        shares = (
            f"{name}: has {found.tokens:.0f}% of the training tokens and "
            f"{found.entity_tokens:.0f}% of those in entities"
        )
        if found.causes:
            log.warning(f"{shares}; {'; '.join(found.causes)}")
        elif is_vectors:
            log.info(shares)


def warn_of_no_match(name: StrPath, gazetteer: "Gazetteer", train: Sequence[Document]) -> None:
    from nerclust.documents.batch import Batch  # It loads numba, which `check` does not need.
    from nerclust.tokenization.normalizer import as_given

    batch = Batch.of(train)
    if not len(gazetteer.matched(batch, as_given(batch))[0]):
        log.warning(
            f"{name}: none of its names is in the training data, so it teaches nothing; "
            "each line must be `name` or `name TAB type`"
        )


def warn_of_held_out(
    train: Sequence[Document],
    held_out: Mapping[str, Sequence[Document]],
    known: Collection[str] = (),
) -> None:
    """Warn of splits that training cannot foresee, or has seen. All documents have tokens."""
    if not held_out:
        return
    types, seen = {*entity_types(train), *known}, set(_sentences(train))
    for split, documents in held_out.items():
        if new := [excerpt(name) for name in entity_types(documents) if name not in types]:
            log.warning(f"{split} has types that training lacks: {', '.join(new)}")
        sentences = _sentences(documents)
        if shared := sum(sentence in seen for sentence in sentences):
            log.warning(
                f"{shared} of the {len(sentences)} {split} sentences are also in training, "
                "which flatters the score"
            )


def _sentences(documents: Iterable[Document]) -> list[str]:
    """Each without its spaces, so that it does not matter how it was tokenised."""
    texts = [
        document.text[document.token_starts[first] : document.token_ends[stop - 1]]
        for document in documents
        for first, stop in document.sentence_ranges()
    ]
    return ["".join(text.split()) for text in normalized(texts)]
