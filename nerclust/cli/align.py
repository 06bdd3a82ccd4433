from typing import Annotated

import nerclust
from nerclust.alignment.models import METHODS, MODEL_NAMES
from nerclust.cli import shared
from nerclust.cli.output import show
from nerclust.cli.shared import argument, option


def align(
    files: Annotated[
        list[str],
        argument("FILE1 [FILE2]", "Two files, or one with ||| or a tab between the sides."),
    ],
    output: shared.OutputFile = "-",
    model: Annotated[
        str | None, option(metavar="|".join(MODEL_NAMES), help="By default hmm, which errs least.")
    ] = None,
    symmetrize: Annotated[
        str | None,
        option(
            metavar="NAME",
            help=f"One of {', '.join(METHODS)}. By default posterior, or intersect for diagonal.",
        ),
    ] = None,
    save: Annotated[str | None, option(metavar="DIR", help="Store the trained aligner.")] = None,
    load: Annotated[str | None, option(metavar="DIR", help="Apply a stored aligner.")] = None,
    gold: Annotated[
        str | None, option(metavar="FILE", help="Score the last lines against these links.")
    ] = None,
    gold_base: shared.GoldBase = 0,
    seed: shared.Seed = 0,
    tokenize: shared.Tokenize = False,
    tokens: Annotated[
        str | None, option(metavar="FILE", help="Also write the tokens that the links refer to.")
    ] = None,
    encoding: shared.Encoding = "utf-8",
    threads: shared.Threads = None,
) -> None:
    """Link the words of a bitext, and write a line of links for each pair."""
    scores = nerclust.align(
        files,
        output,
        model=model,
        symmetrize=symmetrize,
        save=save,
        load=load,
        gold=gold,
        gold_base=gold_base,
        seed=seed,
        tokenize=tokenize,
        tokens=tokens,
        encoding=encoding,
        threads=threads,
    )
    if scores:
        from nerclust.report.terminal import link_scores_text

        show(link_scores_text(scores), to_stderr=output == "-")
