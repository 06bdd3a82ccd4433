"""The `nerclust` command. Each command imports its work only when it runs, to start quickly."""

import gc
import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

from nerclust.cli import (
    align,
    annotate,
    check,
    cluster,
    compare,
    corpora,
    demo,
    evaluate,
    experiment,
    export,
    inspect,
    links,
    tag,
    train_ner,
)
from nerclust.errors import NerclustError, UsageError, log
from nerclust.version import VERSION

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(demo.demo)
app.command(cls=cluster.PairedOptions)(cluster.cluster)
app.command()(train_ner.train_ner)
app.command()(compare.compare)
app.command()(tag.tag)
app.command()(evaluate.evaluate)
app.command()(check.check)
app.command()(inspect.inspect)
app.command()(export.export)
app.command()(annotate.annotate)
app.command()(align.align)
app.add_typer(links.app, name="links")
app.command()(experiment.experiment)
app.add_typer(corpora.app, name="corpora")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"nerclust {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show it and exit."),
    ] = False,
) -> None:
    """Learn word clusters from plain and translated text, and use them in a named-entity tagger."""


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        label = "warning" if record.levelno >= logging.WARNING else "note"
        print(f"{label}: {record.getMessage()}", file=sys.stderr)


def run(arguments: list[str] | None = None) -> None:
    """Run a command, and exit with 0, with 1 for bad data or with 2 for bad usage."""
    handler = _Messages()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="nerclust")
    except (NerclustError, OSError, MemoryError) as error:
        print(f"error: {_explain(error)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        log.removeHandler(handler)


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; when clustering, try --max-vocabulary, --min-count or a lower -k"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Unused, and its idle threads spin.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names that the locale lacks
    gc.set_threshold(100_000)  # Imports and readers make many objects and no garbage.
    for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):  # Exit in order, to remove drafts.
        if signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:  # as under nohup
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    try:
        run()
    finally:
        gc.freeze()  # spares a last collection over all that numba has loaded
