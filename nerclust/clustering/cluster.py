"""The `cluster` command: learn a cluster folder from text files."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np

from nerclust.alignment.models import MODEL_NAMES
from nerclust.clustering.options import DEFAULT_RECIPE, from_recipe
from nerclust.clusters.folder import CLUSTERS, Clusters, Contents, new_clusters
from nerclust.errors import UsageError, require_at_least, require_choice
from nerclust.formats.in_memory import Data, InMemory, inputs_of, one_input
from nerclust.formats.labelled import Labelled
from nerclust.formats.options import ReadOptions
from nerclust.io.checkpoints import check_cache, open_checkpoints
from nerclust.io.executors import ThreadPool, dask_pool
from nerclust.io.files import StrPath, StrPaths, path_list
from nerclust.text.collection import open_collection
from nerclust.text.files import text_opener
from nerclust.text.sources import split_prefix
from nerclust.transformer.transformer import Resources, open_transformer

if TYPE_CHECKING:
    from nerclust.text.splitting import Splitting


def cluster(
    files: Data,
    output: StrPath | None = None,
    *,
    bitexts: Sequence[Data] = (),
    links: StrPaths = (),
    mono: Data = (),
    vectors: StrPaths = (),
    max_vectors: int | None = None,
    encoder: StrPath | None = None,
    recipe: str = DEFAULT_RECIPE,
    k: int | Sequence[int] | None = None,
    beta: float | None = None,
    min_association: float | None = None,
    bilingual_only: bool | None = None,
    drop_diagonal: bool | None = None,
    search: str | None = None,
    spelling_weight: float | None = None,
    translation_weight: float | None = None,
    min_count: int | None = None,
    max_vocabulary: int | None = None,
    aligner: str | None = None,
    link_weights: Sequence[float] | None = None,
    agreement_bonus: float | None = None,
    seed: int = 0,
    tokenize: bool = False,
    split_like: Data | None = None,
    encoding: str = "utf-8",
    text_key: str | None = None,
    threads: int | None = None,
    cache: StrPath | None = None,
    scheduler: str | None = None,
) -> Clusters:
    """Learn word clusters from plain text, translated text or word vectors.

    Options that are left at None come from the recipe.

    Args:
        files: Line-aligned translations or one text, each as `PATH` or `LANG=PATH`. One text may
            also be `Document`s or a table. A table of translations has a column for each language.
        output: The cluster folder to write. Without it, the clusters stay in memory.
        bitexts: Further pairs of line-aligned files, or such tables.
        links: Another aligner's links, in place of ours.
        mono: Text without translations.
        vectors: Files of word vectors, or the names of spaCy or Hugging Face models.
        max_vectors: How many rows of each source of vectors to read.
        encoder: A Hugging Face encoder, to learn classes of its states too, for other taggers.
        recipe: The set of defaults: `ner`, `likelihood` or `paper`.
        k: The number of clusters, or several for a table each.
        beta: The weight of the links.
        min_association: Word pairs that are linked more loosely are dropped.
        bilingual_only: Whether to use the links alone, and not the words' neighbours.
        drop_diagonal: Whether to leave out same-class bigrams, as the paper prints it.
        search: `exchange`, `merge` or `quick`.
        spelling_weight: The weight of a word's shape and ending.
        translation_weight: The weight of whether a word's translations look like names.
        min_count: Rarer words are placed in one last pass.
        max_vocabulary: All but this many of the commonest words are placed last.
        aligner: The model for a bitext without `links`.
        link_weights: The weight of each of a language pair's `links`.
        agreement_bonus: How much more a word pair counts that all `links` have.
        seed: The seed of all random choices.
        tokenize: Whether the text is raw, even if it does not look so.
        split_like: Labelled data, as `PATH` or `LANG=PATH`. Text in a script without spaces is
            split into tokens as that is.
        encoding: The encoding of the inputs.
        text_key: The key or column that has each record's text, if that is not `text`.
        threads: How many cores to use; by default all.
        cache: A folder that keeps counts, links, classes and an encoder's states for later runs.
        scheduler: The address of a Dask scheduler, whose workers count.

    >>> clusters = cluster(["text.de", "text.en"], "clusters", k=20)
    >>> clusters.languages, clusters.tables("en")[20].name
    (['de', 'en'], 'en.20.tsv')
    """
    options = from_recipe(
        recipe,
        k=None if k is None else np.unique(k),
        beta=beta,
        min_association=min_association,
        bilingual_only=bilingual_only,
        drop_diagonal=drop_diagonal,
        search=search,
        spelling_weight=spelling_weight,
        translation_weight=translation_weight,
        min_count=min_count,
        max_vocabulary=max_vocabulary,
        aligner=aligner,
        link_weights=link_weights,
        agreement_bonus=agreement_bonus,
        seed=seed,
    )
    require_choice("--aligner", options.aligner, MODEL_NAMES)
    CLUSTERS.check_output(output)
    check_cache(cache, output)
    if max_vectors is not None:
        require_at_least("--max-vectors", max_vectors, 2)
        if not vectors:
            raise UsageError("--max-vectors goes with --vectors")
    groups = [inputs_of(files, "files")]
    groups += (inputs_of(pair, f"bitexts[{number}]") for number, pair in enumerate(bitexts))
    untranslated = inputs_of(mono, "mono")
    has_text = any(groups) or untranslated or path_list(links) or not path_list(vectors)
    if encoder is not None and not has_text:
        raise UsageError("--encoder learns from text; give a file of it")
    if split_like is not None and (path_list(links) or not has_text):
        raise UsageError(
            "--split-like needs text, and no --links, which count tokens as they stand"
        )
    transformer = open_transformer(encoder, Resources(cache, threads))
    meta = {"options": {"recipe": recipe, **asdict(options), "tokenize": tokenize}, "vectors": {}}
    contents = Contents(meta | {"inputs": [], "objective": {}})
    with ExitStack() as stack:
        pool, languages = stack.enter_context(ThreadPool(threads)), []
        if has_text:
            opener = stack.enter_context(text_opener(encoding, tokenize or None, pool.size))
            opener.text_key = text_key
            opener.splitting = None if split_like is None else _splitting(split_like, encoding)
            collection = open_collection(groups, untranslated, path_list(links), opener)
            if options.bilingual_only and not collection.bitexts:
                raise UsageError("--bilingual-only needs a bitext: give both files")
            languages = list(collection.texts)
        if path_list(vectors):
            from nerclust.clustering.vectors.add import add_vectors, carry_vectors

            sizes = None if has_text or k is None else options.k
            add_vectors(
                contents, path_list(vectors), languages, sizes, max_vectors, seed, encoding, pool
            )
        if has_text:
            from nerclust.clustering.exchange.add import add_text

            workers = stack.enter_context(dask_pool(scheduler)) if scheduler else pool
            checkpoints = stack.enter_context(open_checkpoints(cache, output))
            linked = add_text(
                contents, collection, options, checkpoints, pool, workers, may_lower_k=k is None
            )
            if contents.vectors:
                carry_vectors(contents, languages[0], linked, seed, pool)
        if transformer:
            from nerclust.clustering.states import add_states

            add_states(contents, collection, transformer, seed)
        return new_clusters(contents, output)


def _splitting(labels: Data, encoding: str) -> "Splitting":
    from nerclust.text.splitting import Splitting

    given, language = one_input(labels, "split_like"), None
    if not isinstance(given, InMemory):
        source = split_prefix(given)
        given, language = source.path, "-".join(source.languages) or None
    file = Labelled(given, ReadOptions(encoding=encoding, empty="labelled"))
    if not (splitting := Splitting(file, language)).is_needed:
        raise UsageError(f"spaces already show the tokens of {file.name}; leave out --split-like")
    return splitting
