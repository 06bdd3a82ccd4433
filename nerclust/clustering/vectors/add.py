"""Cluster each source of vectors, for a cluster folder."""

from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

from nerclust.clustering.vectors.reduce import cluster_vectors, tables_of
from nerclust.clustering.vectors.sources import open_source
from nerclust.clusters.folder import ANY_LANGUAGE, Contents
from nerclust.io.executors import ThreadPool
from nerclust.io.files import StrPath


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
        vectors = contents.vectors[name] = cluster_vectors(source, k, max_words, seed, pool)
        contents.tables += tables_of(vectors, name)
        contents.meta["vectors"][name] = {
            "language": language,
            "source": Path(source.name).resolve().name
            if Path(source.name).exists()
            else source.name,
            "sha256": source.sha256,
            "words": len(vectors.words),
            "dimensions": vectors.matrix.shape[1],
            "k": list(map(len, vectors.centroids)),
        }
    if not text_languages:
        contents.meta["options"] = {"k": contents.meta["vectors"][taken[0]]["k"], "seed": seed}
    contents.meta["options"]["max_vectors"] = max_words
