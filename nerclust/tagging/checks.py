"""Faults in labelled data that are better known before training."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from nerclust.clusters.lookups import read_lookups, vocabularies
from nerclust.documents.document import Sentence
from nerclust.documents.iob import OUTSIDE, token_spans
from nerclust.documents.tokens import normalized
from nerclust.errors import DataError, excerpt, log
from nerclust.features.coverage import Coverage, coverage
from nerclust.features.gazetteer import Gazetteer
from nerclust.formats.format import ReadOptions
from nerclust.formats.labelled import read_all
from nerclust.io.files import StrPath

MAX_LABELS = 1000


@dataclass(frozen=True)
class FileReport:
    """How a file was read, and how much of it each cluster folder or table knows."""

    layout: str
    scheme: str
    documents: int
    sentences: int
    tokens: int
    entities: dict[str, int]
    repaired_lines: list[int]
    coverage: dict[str, Coverage]


def check_file(
    path: StrPath, options: ReadOptions, clusters: Sequence[str], language: str | None
) -> FileReport:
    (file,), encoding = read_all([path], options), options.encoding
    file.tokenize(language=language)
    sentences = file.sentences()
    tables = vocabularies(clusters, language, read_lookups(clusters, language, encoding))
    return FileReport(
        file.layout,
        file.scheme,
        len(file.documents),
        len(sentences),
        sum(len(sentence.tokens) for sentence in sentences),
        entity_types(sentences),
        file.repaired_lines,
        {name: coverage(sentences, table) for name, table, _ in tables},
    )


def entity_types(sentences: Sequence[Sentence]) -> dict[str, int]:
    counts = Counter(name for sentence in sentences for *_, name in token_spans(sentence.tags))
    return dict(sorted(counts.items()))


def check_trainable(path: StrPath, sentences: Sequence[Sentence], folds: int) -> None:
    labels = {tag for sentence in sentences for tag in sentence.tags}
    if labels == {OUTSIDE}:
        raise DataError(
            f"{path}: no token is part of an entity; see what was read with `nerclust check`"
        )
    if len(labels) > MAX_LABELS:
        raise DataError(
            f"{path}: has {len(labels)} tags, over {MAX_LABELS}; is --tag-column needed?"
        )
    if len(sentences) < folds:
        raise DataError(f"{path}: has {len(sentences)} sentences, too few for --folds {folds}")


def report_coverage(
    name: str, words: Collection[str], is_vectors: bool, train: Sequence[Sentence]
) -> None:
    """Users did not make their vectors, so they are told what those cover even if all is well."""
    found = coverage(train, words)
    shares = (
        f"{name}: has {found.tokens:.0f}% of the training tokens and "
        f"{found.entity_tokens:.0f}% of those in entities"
    )
    if found.causes:
        log.warning(f"{shares}; {'; '.join(found.causes)}")
    elif is_vectors:
        log.info(shares)


def warn_of_no_match(name: StrPath, gazetteer: Gazetteer, train: Sequence[Sentence]) -> None:
    if not any(any(gazetteer.sentence_features(each.tokens)) for each in train):
        log.warning(
            f"{name}: none of its names is in the training data, so it teaches nothing; "
            "each line must be `name` or `name TAB type`"
        )


def warn_of_held_out(train: Sequence[Sentence], held_out: Mapping[str, Sequence[Sentence]]) -> None:
    types, seen = entity_types(train), {tuple(normalized(each.tokens)) for each in train}
    for split, sentences in held_out.items():
        if new := [excerpt(name) for name in entity_types(sentences) if name not in types]:
            log.warning(f"{split} has types that training lacks: {', '.join(new)}")
        if shared := sum(tuple(normalized(each.tokens)) in seen for each in sentences):
            log.warning(
                f"{shared} of the {len(sentences)} {split} sentences are also in training, "
                "which flatters the score"
            )
