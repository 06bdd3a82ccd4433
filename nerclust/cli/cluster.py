from typing import Annotated

import nerclust
from nerclust.cli.output import show
from nerclust.cli.shared import (
    Bitexts,
    Encoding,
    Seed,
    TextKey,
    Threads,
    Tokenize,
    argument,
    comma_list,
    option,
    pairs,
)
from nerclust.clustering.options import DEFAULT_RECIPE, RECIPES


def cluster(
    output: Annotated[str, option("--output", "-o", metavar="DIR", help="The folder to write.")],
    files: Annotated[
        list[str] | None,
        argument(
            "[LANG=]FILE...", "Line-aligned translations, a sentence a line; or one text or folder."
        ),
    ] = None,
    bitext: Bitexts = None,
    links: Annotated[
        list[str] | None,
        option(metavar="[L1-L2=]FILE", help="Another aligner's links. Several files are combined."),
    ] = None,
    mono: Annotated[
        list[str] | None,
        option(
            metavar="[LANG=]FILE", help="Text without translations, or a CoNLL file. Repeatable."
        ),
    ] = None,
    vectors: Annotated[
        list[str] | None,
        option(
            metavar="[LANG=]SOURCE",
            help="A file of word vectors, or a spaCy or Hugging Face model. Repeatable.",
        ),
    ] = None,
    max_vectors: Annotated[
        int | None, option(metavar="N", help="Read only the first N rows of each --vectors.")
    ] = None,
    encoder: Annotated[
        str | None,
        option(
            metavar="MODEL", help="Also learn classes of this encoder's states, for other taggers."
        ),
    ] = None,
    recipe: Annotated[
        str, option(metavar="|".join(RECIPES), help="A set of defaults for the options below.")
    ] = DEFAULT_RECIPE,
    k: Annotated[
        str | None,
        option("-k", metavar="K[,K...]", help="Clusters per language; a table for each K."),
    ] = None,
    beta: Annotated[
        float | None,
        option(metavar="B", help="The weight of the links; by default 0.1, and 0.01 for paper."),
    ] = None,
    min_association: Annotated[
        float | None,
        option(metavar="E", help="Drop word pairs linked more loosely; 0.1 by default."),
    ] = None,
    bilingual_only: Annotated[
        bool, option("--bilingual-only", help="Use the links alone, not the words' neighbours.")
    ] = False,
    drop_diagonal: Annotated[
        bool,
        option("--drop-diagonal", help="Leave out same-class bigrams, as the paper prints it."),
    ] = False,
    search: Annotated[
        str | None,
        option(metavar="exchange|merge|quick", help="The paper's search, our best, or a fast one."),
    ] = None,
    spelling_weight: Annotated[
        float | None, option(metavar="W", help="The weight of a word's shape and ending.")
    ] = None,
    translation_weight: Annotated[
        float | None,
        option(metavar="W", help="The weight of whether a word's translations look like names."),
    ] = None,
    min_count: Annotated[
        int | None, option(metavar="N", help="Rarer words are placed in one last pass.")
    ] = None,
    max_vocabulary: Annotated[
        int | None, option(metavar="N", help="All but the N commonest words are placed last.")
    ] = None,
    aligner: Annotated[
        str | None,
        option(metavar="hmm|quick|diagonal|bayes", help="The model for a bitext without --links."),
    ] = None,
    link_weights: Annotated[
        str | None,
        option(metavar="W,W...", help="A pair's --links files' weights; equal by default."),
    ] = None,
    agreement_bonus: Annotated[
        float | None,
        option(metavar="B", help="Pairs in all --links files count 1 + B times; B is 1."),
    ] = None,
    seed: Seed = 0,
    tokenize: Tokenize = False,
    split_like: Annotated[
        str | None,
        option(
            metavar="[LANG=]FILE", help="Split a script without spaces as these labels are split."
        ),
    ] = None,
    encoding: Encoding = "utf-8",
    text_key: TextKey = None,
    threads: Threads = None,
    cache: Annotated[
        str | None,
        option(metavar="DIR", help="Keep counts, links, classes and states here for later runs."),
    ] = None,
    scheduler: Annotated[
        str | None, option(metavar="ADDRESS", help="Count on the workers of this Dask scheduler.")
    ] = None,
) -> None:
    """Learn word clusters from plain text, translated text or word vectors."""
    from nerclust.io.memory import keep_freed_memory
    from nerclust.report.terminal import clusters_text

    keep_freed_memory()
    clusters = nerclust.cluster(
        files or (),
        output,
        bitexts=pairs(bitext),
        links=links or (),
        mono=mono or (),
        vectors=vectors or (),
        max_vectors=max_vectors,
        encoder=encoder,
        recipe=recipe,
        k=comma_list("-k", k, int),
        beta=beta,
        min_association=min_association,
        bilingual_only=bilingual_only or None,
        drop_diagonal=drop_diagonal or None,
        search=search,
        spelling_weight=spelling_weight,
        translation_weight=translation_weight,
        min_count=min_count,
        max_vocabulary=max_vocabulary,
        aligner=aligner,
        link_weights=comma_list("--link-weights", link_weights, float),
        agreement_bonus=agreement_bonus,
        seed=seed,
        tokenize=tokenize,
        split_like=split_like,
        encoding=encoding,
        text_key=text_key,
        threads=threads,
        cache=cache,
        scheduler=scheduler,
    )
    show(clusters_text(clusters))
