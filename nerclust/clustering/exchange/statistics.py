"""Collect the objective's sufficient statistics: bigram counts and link counts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter, call
from typing import Any

import numpy as np

from nerclust.alignment.association import combine, count_links, read_links, strong_pairs
from nerclust.alignment.bayes import find_links
from nerclust.alignment.models import BAYES
from nerclust.clustering.exchange.budget import MemoryBudget
from nerclust.clustering.exchange.counts import Counter, Counts
from nerclust.clustering.exchange.emissions import Translated, summarize_translations
from nerclust.clustering.options import Options
from nerclust.compiled.sparse import Csr, Pairs
from nerclust.documents.strings import numbers_among
from nerclust.errors import DataError, UsageError, log
from nerclust.io.checkpoints import Checkpoints
from nerclust.io.executors import DaskPool, ThreadPool
from nerclust.io.npz import Arrays, pack_words, unpack_words
from nerclust.text.bitext import check_line_counts, read_bitext
from nerclust.text.collection import Collection, LanguagePair
from nerclust.text.files import Text


@dataclass(frozen=True)
class Language:
    counts: Counts
    counter: Counter
    inputs: object  # the checkpoint key: everything that the counts depend on


@dataclass(frozen=True)
class LinkTable:
    found: Pairs  # all link counts, between ids of `Counts.words`
    used: Pairs  # the pairs that pass the association filter and have no pruned word
    inputs: object


@dataclass(frozen=True)
class WordLinks:
    """Link counts between the numbers of `words` and those of `others`."""

    words: Sequence[str]
    others: Sequence[str]
    pairs: Pairs


@dataclass(frozen=True)
class StatisticsReader:
    collection: Collection
    options: Options
    checkpoints: Checkpoints
    pool: ThreadPool

    def read(
        self, workers: ThreadPool | DaskPool, budget: MemoryBudget
    ) -> tuple[dict[str, Language], dict[LanguagePair, LinkTable]]:
        collection = self.collection
        paired = [text for parts in collection.bitexts.values() for part in parts for text in part]
        self.pool.each(attrgetter("line_count"), paired)
        for parts in collection.bitexts.values():
            check_line_counts(parts)
        linked = [p for p in collection.bitexts if self.options.beta or p in collection.links]
        tasks: list[Callable[[], Any]] = [
            lambda: {name: self._language(name, workers, budget) for name in collection.texts},
            lambda: {pair: self._links(pair) for pair in linked},
        ]
        # Ctrl-C would not reach another thread while that waits for Dask.
        languages, links = (self.pool.each if workers is self.pool else map)(call, tasks)
        tables = {
            pair: self._link_table(pair, *links[pair], *(languages[name].counts for name in pair))
            for pair in linked
        }
        return languages, tables

    def _language(
        self, name: str, workers: ThreadPool | DaskPool, budget: MemoryBudget
    ) -> Language:
        texts, options = self.collection.texts[name], self.options
        counter = Counter(texts, workers, budget.check)
        inputs = [text.identity for text in texts], options.min_count, options.max_vocabulary

        def count() -> Arrays:
            counts = counter.count(options.min_count, options.max_vocabulary)
            packed = {"words": pack_words(counts.words), "kept": np.array(counts.kept)}
            return packed | {"frequency": counts.frequency} | counts.bigrams._asdict()

        saved = self.checkpoints.get(f"counts.{name}", inputs, count)
        bigrams = Csr(saved["starts"], saved["columns"], saved["counts"])
        counts = Counts(
            unpack_words(saved["words"]), saved["frequency"], int(saved["kept"]), bigrams
        )
        if counts.kept < max(options.k):
            cut = counts.kept < len(counts.words) - 1
            raise DataError(
                f"{' and '.join(text.name for text in texts)}: K = {max(options.k)} is more than "
                f"the {counts.kept} different words{' that --min-count leaves' * cut} in {name}; "
                "choose fewer classes with -k, or add text"
            )
        budget.hold(len(counts.words), len(bigrams.counts))
        return Language(counts, counter, inputs)

    def _links(self, pair: LanguagePair) -> tuple[Arrays, object]:
        """The result of `_count_links`, and all that it depends on."""
        options, files = self.options, self.collection.links.get(pair, [])
        weights = options.link_weights or [1.0] * len(files)
        if files and len(weights) != len(files):
            raise UsageError(
                f"--link-weights needs {len(files)} numbers, one for each --links file"
            )
        texts = [[text.identity for text in part] for part in self.collection.bitexts[pair]]
        given = [file.identity for file in files], weights, options.agreement_bonus
        inputs = (
            texts,
            given if files else (options.aligner, options.aligner == BAYES and options.seed),
        )
        saved = self.checkpoints.get(
            f"links.{'-'.join(pair)}", inputs, lambda: self._count_links(pair, files, weights)
        )
        return saved, inputs

    def _link_table(
        self, pair: LanguagePair, saved: Arrays, inputs: object, left: Counts, right: Counts
    ) -> LinkTable:
        options = self.options
        ids = [
            numbers_among(unpack_words(saved[f"{side}_words"]), counts.words)[saved[side]]
            for side, counts in (("left", left), ("right", right))
        ]
        if any(side.min(initial=0) < 0 for side in ids):
            raise DataError(f"the {'-'.join(pair)} bitext changed while it was being read")
        found = Pairs(ids[0], ids[1], saved["counts"])
        used = strong_pairs(found, options.min_association)
        used = used.take((used.left <= left.kept) & (used.right <= right.kept))
        if not len(used.counts):
            cause = (
                "--min-association leaves no links" if len(found.counts) else "there are no links"
            )
            if options.bilingual_only:
                raise DataError(f"{'-'.join(pair)}: {cause}, and --bilingual-only needs some")
            log.warning(f"{'-'.join(pair)}: {cause}, so this bitext counts only as text")
        return LinkTable(found, used, inputs)

    def _count_links(
        self, pair: LanguagePair, files: list[Text], weights: Sequence[float]
    ) -> Arrays:
        bitext = read_bitext(self.collection.bitexts[pair], self.pool)
        if files:
            sources = [read_links(file, bitext, file.language != "-".join(pair)) for file in files]
        else:
            sources = [find_links(bitext, self.options.aligner, self.options.seed, self.pool)]
        tables = [count_links(bitext, source) for source in sources]
        table = combine(tables, weights, self.options.agreement_bonus) if files[1:] else tables[0]
        words = pack_words(bitext.left.words), pack_words(bitext.right.words)
        return {"left_words": words[0], "right_words": words[1]} | table._asdict()


def translations_of(
    languages: dict[str, Language],
    tables: dict[LanguagePair, LinkTable],
    options: Options,
    pool: ThreadPool,
) -> dict[LanguagePair, Translated]:
    """Summarise both directions of each bitext, unless beta or the translation weight is 0."""
    if not (options.beta and options.translation_weight):
        return {}
    tasks = {
        (source, target): partial(
            summarize_translations, links, languages[source].counts, languages[target].counts
        )
        for source, target, links in _both_ways(tables)
        if len(links.counts)
    }
    return dict(zip(tasks, pool.each(call, tasks.values()), strict=True))


def links_from(
    first: str, languages: dict[str, Language], tables: dict[LanguagePair, LinkTable]
) -> dict[str, WordLinks]:
    """For each language that `first` has a bitext with."""
    return {
        other: WordLinks(languages[first].counts.words, languages[other].counts.words, links)
        for own, other, links in _both_ways(tables)
        if own == first
    }


def _both_ways(tables: dict[LanguagePair, LinkTable]) -> Iterator[tuple[str, str, Pairs]]:
    for (left, right), table in tables.items():
        yield left, right, table.found
        yield right, left, table.found.swapped()
