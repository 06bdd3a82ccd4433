"""Cluster each source of vectors, for a cluster folder."""

from collections.abc import Mapping, Sequence
from itertools import chain, count
from pathlib import Path

import numpy as np

from nerclust.clustering.exchange.statistics import WordLinks
from nerclust.clustering.vectors.carried import carried
from nerclust.clustering.vectors.reduce import cluster_vectors, tables_of
from nerclust.clustering.vectors.sources import VectorSource, open_source
from nerclust.clusters.folder import ANY_LANGUAGE, Contents
from nerclust.clusters.vectors import Vectors
from nerclust.errors import log
from nerclust.io.executors import ThreadPool
from nerclust.io.files import StrPath

_FEWEST_CARRIED = 100  # different vectors, which the smallest table needs


def add_vectors(
    contents: Contents,
    arguments: Sequence[StrPath],
    text_languages: Sequence[str],
    k: Sequence[int] | None,
    max_words: int | None,
    seed: int,
    encoding: str,
    pool: ThreadPool,
) -> None:
    """A source that does not say its language has the folder's first."""
    sources, taken = [open_source(each, encoding) for each in arguments], list(text_languages)
    first = next(
        filter(None, [*text_languages, *(each.language for each in sources)]), ANY_LANGUAGE
    )
    for source in sources:
        language = source.language or first
        names = chain(
            [language, f"{language}_vectors"], (f"{language}_vectors{n}" for n in count(2))
        )
        taken.append(name := next(each for each in names if each not in taken))
        label = Path(source.name).resolve().name if Path(source.name).exists() else source.name
        vectors = cluster_vectors(source, k, max_words, seed, pool)
        _store(contents, name, vectors, language=language, source=label, sha256=source.sha256)
    if not text_languages:
        contents.meta["options"] = {"k": contents.meta["vectors"][taken[0]]["k"], "seed": seed}
    contents.meta["options"]["max_vectors"] = max_words


def carry_vectors(
    contents: Contents, language: str, links: Mapping[str, WordLinks], seed: int, pool: ThreadPool
) -> None:
    """If `language` has no vectors, it gets the first of a language that it has `links` to."""
    listed = contents.meta["vectors"]
    linked = [name for name, about in listed.items() if about["language"] in links]
    if not linked or any(about["language"] == language for about in listed.values()):
        return
    about = listed[linked[0]]
    rows = carried(links[about["language"]], contents.vectors[linked[0]])
    if len(np.unique(rows.vectors, axis=0)) >= _FEWEST_CARRIED:
        log.info(f"{language} gets the vectors of its translations into {about['language']}")
        source = VectorSource(f"{about['source']}, carried over", language, "", iter([rows]))
        vectors = cluster_vectors(source, None, None, seed, pool)
        origin = {"language": language, "source": source.name, "sha256": about["sha256"]}
        _store(contents, f"{language}_vectors", vectors, **origin)


def _store(contents: Contents, name: str, vectors: Vectors, **origin: str) -> None:
    contents.vectors[name] = vectors
    contents.tables += tables_of(vectors, name)
    contents.meta["vectors"][name] = origin | {
        "words": len(vectors.words),
        "dimensions": vectors.matrix.shape[1],
        "k": list(map(len, vectors.centroids)),
    }
