from typing import Annotated

import typer

from nerclust.cli.output import show
from nerclust.cli.shared import argument

app = typer.Typer(help="List or download public corpora.", no_args_is_help=True)


@app.command("list")
def list_corpora() -> None:
    """Show each corpus with its licence, its credit and its parts."""
    from nerclust.datasets.registry import cached_path, registry

    for name, corpus in registry().items():
        parts = (part + "*" * cached_path(name, part).exists() for part in corpus.parts)
        show(f"{name}: {corpus.title}\n  licence  {corpus.licence}\n  credit   {corpus.credit}")
        show(f"  parts    {' '.join(parts) or 'any language, such as de'}\n")
    show(f"NAME:PART works wherever a path does. Parts with * are in {cached_path('', '')}.")


@app.command()
def fetch(
    names: Annotated[list[str], argument("NAME[:PART]...", "A corpus, a part or a language pair.")],
) -> None:
    """Download corpora into the cache, and print their paths."""
    from nerclust.datasets import registry

    for name in names:
        show(*registry.fetch(name), sep="\n")
