from pathlib import Path
from typing import Annotated, Any

import nerclust
from nerclust.cli import shared
from nerclust.cli.output import show
from nerclust.cli.shared import argument, option
from nerclust.crf.learners.registry import ALGORITHMS, DEFAULT_ALGORITHM


@shared.reads_labels
def train_ner(
    train: Annotated[
        list[str], argument("TRAIN...", "Labelled files or folders, columns or spans.")
    ],
    output: Annotated[str, option("--output", "-o", metavar="RUN", help="The folder to write.")],
    dev: Annotated[str | None, option(metavar="FILE", help="Sentences to score as dev.")] = None,
    test: Annotated[str | None, option(metavar="FILE", help="Sentences to score as test.")] = None,
    folds: Annotated[
        int | None, option(metavar="N", help="Cross-validate on TRAIN, in place of --dev.")
    ] = None,
    weight: Annotated[
        list[float] | None, option(metavar="W", help="How much each TRAIN counts; once for each.")
    ] = None,
    incomplete: Annotated[
        bool, option("--incomplete", help="The labels miss entities: guess those while training.")
    ] = False,
    init: Annotated[
        str | None,
        option(metavar="RUN", help="Train this run further. It keeps its features and its types."),
    ] = None,
    curve: Annotated[
        bool, option("--curve", help="Show what more labels may gain, by training on fewer.")
    ] = False,
    clusters: shared.Clusters = None,
    language: shared.TextLanguage = None,
    gazetteer: Annotated[
        list[str] | None,
        option(
            metavar="FILE",
            help="A long list of likely names, `name` or `name TAB type` a line, whose worth the "
            "tagger learns. For names that must be found, give --rules when tagging. Repeatable.",
        ),
    ] = None,
    encoder: shared.Encoder = None,
    cache: shared.Cache = None,
    no_context: Annotated[
        bool, option("--no-context", help="Look at each sentence alone, even in whole documents.")
    ] = False,
    algorithm: Annotated[
        str, option(metavar="|".join(ALGORITHMS), help="Our compiled CRF, or one of CRFsuite's.")
    ] = DEFAULT_ALGORITHM,
    tune: Annotated[bool, option("--tune", help="Choose the regularisation by dev F1.")] = False,
    seed: shared.Seed = 0,
    seeds: shared.Seeds = None,
    keep_text: shared.KeepText = False,
    threads: shared.Threads = None,
    **reading: Any,
) -> None:
    """Train a CRF tagger. Without --clusters it is the baseline."""
    from nerclust.report.terminal import curve_text, run_text
    from nerclust.runs.folder import CURVE

    run = nerclust.train_ner(
        train,
        output,
        dev=dev,
        test=test,
        folds=folds,
        weight=weight or (),
        incomplete=incomplete,
        init=init,
        curve=curve,
        clusters=clusters or (),
        language=language,
        gazetteers=gazetteer or (),
        encoder=encoder,
        cache=cache,
        context=not no_context,
        algorithm=algorithm,
        tune=tune,
        seed=seed,
        seeds=seeds,
        keep_text=keep_text,
        threads=threads,
        **reading,
    )
    show(run_text(Path(run), run.scores))
    if curve:
        show(f"\n{curve_text(run.meta['curve'])}")
    if CURVE in run.meta["files"]:
        show(f"The plot is {Path(run, CURVE)}")
