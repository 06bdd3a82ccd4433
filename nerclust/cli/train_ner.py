from typing import Annotated

import nerclust
from nerclust.cli import shared
from nerclust.cli.shared import argument, comma_list, option
from nerclust.tagging.learners.registry import ALGORITHMS, DEFAULT_ALGORITHM


def train_ner(
    train: Annotated[str, argument("TRAIN", "Labelled sentences: CoNLL, GermEval or JSON Lines.")],
    output: Annotated[str, option("--output", "-o", metavar="RUN", help="The folder to write.")],
    dev: Annotated[str | None, option(metavar="FILE", help="Sentences to score as dev.")] = None,
    test: Annotated[str | None, option(metavar="FILE", help="Sentences to score as test.")] = None,
    folds: Annotated[
        int | None, option(metavar="N", help="Cross-validate on TRAIN, in place of --dev.")
    ] = None,
    clusters: shared.Clusters = None,
    language: shared.Language = None,
    gazetteer: Annotated[
        list[str] | None,
        option(metavar="FILE", help="Known names: `name` or `name TAB type` a line. Repeatable."),
    ] = None,
    algorithm: Annotated[
        str, option(metavar="|".join(ALGORITHMS), help="Our compiled CRF, or one of CRFsuite's.")
    ] = DEFAULT_ALGORITHM,
    tune: Annotated[bool, option("--tune", help="Choose the regularisation by dev F1.")] = False,
    seed: shared.Seed = 0,
    seeds: Annotated[int, option(metavar="N", help="Train N models on shuffled data.")] = 1,
    encoding: shared.Encoding = "utf-8",
    token_column: shared.TokenColumn = None,
    tag_column: shared.TagColumn = None,
    tag_names: shared.TagNames = None,
    threads: shared.Threads = None,
) -> None:
    """Train a CRF tagger. Without --clusters it is the baseline."""
    from nerclust.report.terminal import split_text

    run = nerclust.train_ner(
        train,
        output,
        dev=dev,
        test=test,
        folds=folds,
        clusters=clusters or (),
        language=language,
        gazetteers=gazetteer or (),
        algorithm=algorithm,
        tune=tune,
        seed=seed,
        seeds=seeds,
        encoding=encoding,
        token_column=token_column,
        tag_column=tag_column,
        tag_names=comma_list("--tag-names", tag_names, str) or (),
        threads=threads,
    )
    for split, scores in run.scores.items():
        print(split_text(split, scores), end="\n\n")
    print(f"Wrote {output}")
