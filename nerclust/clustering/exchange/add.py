"""Cluster the words of a collection of texts, for a cluster folder."""

from dataclasses import replace

from nerclust.clustering.exchange.budget import MemoryBudget
from nerclust.clustering.exchange.search import most_classes
from nerclust.clustering.exchange.solver import Solver
from nerclust.clustering.exchange.statistics import (
    StatisticsReader,
    WordLinks,
    links_from,
    translations_of,
)
from nerclust.clustering.exchange.summary import Summary
from nerclust.clustering.options import Options
from nerclust.clusters.folder import Contents
from nerclust.errors import log
from nerclust.io.checkpoints import Checkpoints
from nerclust.io.executors import DaskPool, ThreadPool
from nerclust.text.collection import Collection


def add_text(
    contents: Contents,
    collection: Collection,
    options: Options,
    checkpoints: Checkpoints,
    pool: ThreadPool,
    workers: ThreadPool | DaskPool,
    may_lower_k: bool,
) -> dict[str, WordLinks]:
    """`workers` count the text, and `pool` does all else. Returns the first language's links."""
    budget = MemoryBudget(most_classes(max(options.k), options.search))
    least = replace(options, k=(2,)) if may_lower_k else options
    languages, link_tables = StatisticsReader(collection, least, checkpoints, pool).read(
        workers, budget
    )
    words = min(language.counts.kept for language in languages.values())
    if words < max(options.k):
        options = replace(
            options, k=[k for k in options.k if 2 * k <= words] or [max(words // 4, 2)]
        )
        contents.meta["options"]["k"] = options.k
        log.info(f"with only {words} different words, K is {','.join(map(str, options.k))}")
    translated = translations_of(languages, link_tables, options, pool)
    solver = Solver(languages, link_tables, translated, options, checkpoints, pool)
    largest_first = sorted(options.k, reverse=True)
    at_once = (most_classes(size, options.search) for size in largest_first[: pool.size])
    found = (pool.each if budget.has_room_for(at_once) else map)(solver.solve, largest_first)
    solved = dict(zip(largest_first, found, strict=True))
    solutions = {size: solved[size] for size in options.k}
    summary = Summary(languages, link_tables, solutions, options)
    contents.meta["inputs"] = [text.description() for text in collection.files()]
    contents.meta["objective"] = {str(size): summary.terms(size) for size in options.k}
    contents.tables[:0], contents.links = summary.tables(), summary.links()
    contents.translations = {
        pair: summary.translations(pair, table) for pair, table in translated.items()
    }
    return links_from(next(iter(languages)), languages, link_tables)
