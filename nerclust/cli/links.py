import json
from dataclasses import asdict
from typing import Annotated

import typer

import nerclust
from nerclust.alignment.models import HEURISTICS
from nerclust.cli.help import GroupedHelp
from nerclust.cli.output import show
from nerclust.cli.shared import Encoding, GoldBase, Json, OutputFile, argument, option

app = typer.Typer(help="Symmetrise or score any aligner's links.", no_args_is_help=True)


@app.command(cls=GroupedHelp)
def symmetrize(
    forward: Annotated[str, argument("FORWARD", "Links of one direction, left position first.")],
    reverse: Annotated[str, argument("REVERSE", "Those of the other, also left first.")],
    method: Annotated[str, option(metavar="NAME", help=f"One of {', '.join(HEURISTICS)}.")],
    output: OutputFile = "-",
    encoding: Encoding = "utf-8",
) -> None:
    """Join two directions."""
    nerclust.symmetrize(forward, reverse, output, method=method, encoding=encoding)


@app.command(cls=GroupedHelp)
def score(
    gold: Annotated[str, argument("GOLD", "Sure links as i-j, and possible ones as ipj.")],
    links: Annotated[str, argument("LINKS", "Its last lines are scored, as many as GOLD has.")],
    gold_base: GoldBase = 0,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Print precision, recall and alignment error rate."""
    from nerclust.report.terminal import link_scores_text

    scores = nerclust.score_links(gold, links, gold_base=gold_base, encoding=encoding)
    show(json.dumps(asdict(scores), indent=2) if as_json else link_scores_text(scores))
