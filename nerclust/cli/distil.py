from pathlib import Path
from typing import Annotated, Any

import nerclust
from nerclust.cli import shared
from nerclust.cli.output import show
from nerclust.cli.shared import argument, option


@shared.reads_labels
def distil(
    run: Annotated[str, argument("TAGGER", "The teacher: any tagger, as for tag.")],
    texts: Annotated[list[str], argument("TEXT...", "Unlabelled files or folders, as for tag.")],
    output: Annotated[str, option("--output", "-o", metavar="RUN", help="The folder to write.")],
    train: Annotated[
        list[str] | None, option(metavar="FILE", help="Gold labels to learn from too. Repeatable.")
    ] = None,
    clusters: Annotated[
        list[str] | None,
        option(
            metavar="DIR|FILE",
            help="By default a run's are inherited, or else they are made. Repeatable.",
        ),
    ] = None,
    language: shared.TextLanguage = None,
    dev: Annotated[str | None, option(metavar="FILE", help="Labels to score both on.")] = None,
    test: Annotated[str | None, option(metavar="FILE", help="The same, as test.")] = None,
    tokenize: shared.Tokenize = False,
    max_words: shared.MaxWords = None,
    seed: shared.Seed = 0,
    seeds: shared.Seeds = None,
    keep_text: shared.KeepText = False,
    cache: shared.Cache = None,
    threads: shared.Threads = None,
    scheduler: shared.TeacherScheduler = None,
    **reading: Any,
) -> None:
    """Train a quick run on the tags that a teacher gives to plain text."""
    from nerclust.report.terminal import run_text

    student = nerclust.distil(
        run,
        texts,
        output,
        train=train or (),
        clusters=clusters or (),
        language=language,
        dev=dev,
        test=test,
        tokenize=tokenize,
        max_words=max_words,
        seed=seed,
        seeds=seeds,
        keep_text=keep_text,
        cache=cache,
        threads=threads,
        scheduler=scheduler,
        **reading,
    )
    show(run_text(Path(student), student.scores), end="\n\n")
    show(student.sides_text())
