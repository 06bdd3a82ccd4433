"""Cluster the words of a collection of texts, for a cluster folder."""

from nerclust.clustering.exchange.budget import MemoryBudget
from nerclust.clustering.exchange.search import most_classes
from nerclust.clustering.exchange.solver import Solver
from nerclust.clustering.exchange.statistics import StatisticsReader, translations_of
from nerclust.clustering.exchange.summary import Summary
from nerclust.clustering.options import Options
from nerclust.clusters.folder import Contents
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
) -> None:
    """`workers` count the text, and `pool` does all else."""
    budget = MemoryBudget(most_classes(max(options.k), options.search))
    reader = StatisticsReader(collection, options, checkpoints, pool)
    languages, link_tables = reader.read(workers, budget)
    translated = translations_of(languages, link_tables, options)
    solver = Solver(languages, link_tables, translated, options, checkpoints, pool)
    solutions = {size: solver.solve(size) for size in options.k}
    summary = Summary(languages, link_tables, solutions, options)
    contents.meta["inputs"] = [text.description() for text in collection.files()]
    contents.meta["objective"] = {str(size): summary.terms(size) for size in options.k}
    contents.tables[:0], contents.links = summary.tables(), summary.links()
    contents.translations = {
        pair: summary.translations(pair, each) for pair, each in translated.items()
    }
