from pathlib import Path
from typing import Annotated, Any

import nerclust
from nerclust.cli import shared
from nerclust.cli.output import show
from nerclust.cli.shared import argument, option


@shared.reads_labels
def transfer(
    labels: Annotated[
        str, argument("LABELS|TAGGER", "Labelled data in the source language, or a tagger for it.")
    ],
    output: Annotated[str, option("--output", "-o", metavar="RUN", help="The folder to write.")],
    bitext: Annotated[
        str | None,
        option(metavar="TARGET SOURCE", help="Line-aligned translations, the target first."),
    ] = None,
    encoder: shared.Encoder = None,
    cache: shared.Cache = None,
    language: Annotated[
        str | None, option(metavar="CODE", help="The target language, if there is no --bitext.")
    ] = None,
    clusters: Annotated[
        list[str] | None,
        option(
            metavar="DIR",
            help="Clusters or vectors of either language; by default they are made. Repeatable.",
        ),
    ] = None,
    mono: Annotated[
        list[str] | None, option(metavar="FILE", help="More target text to learn from. Repeatable.")
    ] = None,
    source_tags: Annotated[
        str | None, option(metavar="FILE", help="SOURCE as another tagger has labelled it.")
    ] = None,
    train: Annotated[
        str | None, option(metavar="FILE", help="Some labels in the target language.")
    ] = None,
    dev: Annotated[str | None, option(metavar="FILE", help="Target labels, only to score.")] = None,
    test: Annotated[str | None, option(metavar="FILE", help="The same, as test.")] = None,
    max_words: shared.MaxWords = None,
    seed: shared.Seed = 0,
    seeds: shared.Seeds = None,
    keep_text: shared.KeepText = False,
    tokenize: shared.Tokenize = False,
    threads: shared.Threads = None,
    scheduler: shared.TeacherScheduler = None,
    **reading: Any,
) -> None:
    """Train a tagger for a language without labels, from another language's labels."""
    from nerclust.report.terminal import projection_text, run_text

    run = nerclust.transfer(
        labels,
        output,
        bitext=shared.pairs([bitext])[0] if bitext else (),
        encoder=encoder,
        cache=cache,
        language=language,
        clusters=clusters or (),
        mono=mono or (),
        source_tags=source_tags,
        train=train,
        dev=dev,
        test=test,
        max_words=max_words,
        seed=seed,
        seeds=seeds,
        keep_text=keep_text,
        tokenize=tokenize,
        threads=threads,
        scheduler=scheduler,
        **reading,
    )
    if projection := run.meta.get("projection"):
        show(projection_text(projection, Path(run)), end="\n\n")
    show(run_text(Path(run), run.scores))
