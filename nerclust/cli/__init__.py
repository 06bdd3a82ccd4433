"""The `nerclust` command. Each command imports its work only when it runs, to start quickly."""

import errno
import logging
import os
import sys
import tempfile
import traceback
from collections.abc import Callable
from functools import cache
from typing import Annotated

import typer

from nerclust.cli import (
    align,
    annotate,
    check,
    cluster,
    compare,
    convert,
    corpora,
    demo,
    distil,
    evaluate,
    experiment,
    export,
    inspect,
    links,
    mt,
    redact,
    restore,
    select,
    serve,
    shared,
    tag,
    train_ner,
    transfer,
)
from nerclust.cli.help import GroupedCommands, GroupedHelp
from nerclust.cli.output import show
from nerclust.errors import DataError, NerclustError, TextOrMissingFileError, UsageError, log
from nerclust.version import VERSION

app = typer.Typer(
    cls=GroupedCommands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command(cls=GroupedHelp)(demo.demo)
app.command(cls=shared.PairedOptions)(cluster.cluster)
app.command(cls=GroupedHelp)(train_ner.train_ner)
app.command(cls=shared.PairedOptions)(transfer.transfer)
app.command(cls=GroupedHelp)(distil.distil)
app.command(cls=GroupedHelp)(compare.compare)
app.command(cls=GroupedHelp)(tag.tag)
app.command(cls=GroupedHelp)(redact.redact)
app.command()(restore.restore)
app.command(cls=GroupedHelp)(select.select)
app.command(cls=GroupedHelp)(serve.serve)
app.command(cls=GroupedHelp)(evaluate.evaluate)
app.command(cls=GroupedHelp)(convert.convert)
app.command(cls=GroupedHelp)(check.check)
app.command(cls=GroupedHelp)(inspect.inspect)
app.command(cls=GroupedHelp)(export.export)
app.command(cls=GroupedHelp)(annotate.annotate)
app.command(cls=GroupedHelp)(align.align)
app.add_typer(links.app, name="links")
app.command(cls=GroupedHelp)(experiment.experiment)
app.add_typer(corpora.app, name="corpora")
app.add_typer(mt.app, name="mt")


def _show_version(asked: bool) -> None:
    if asked:
        show(f"nerclust {VERSION}")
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
        is_note = record.levelno < logging.WARNING or hasattr(record, "is_note")
        label = "note" if is_note else "warning"
        show(f"{label}: {record.getMessage()}", to_stderr=True)


@cache
def _parser() -> Callable[..., object]:
    """The tree of all commands, which `app` would build again for each call."""
    return typer.main.get_command(app)


def run(arguments: list[str] | None = None) -> None:
    """Run a command, and exit with 0, with 1 for bad data or with 2 for bad usage."""
    handler = _Messages()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        try:
            _parser()(arguments, prog_name="nerclust")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # The reader has all it wants. Python would flush again, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (NerclustError, OSError, MemoryError) as error:
        traceback.clear_frames(error.__traceback__)  # They may hold all the memory there is.
        show(f"error: {_explain(error)}", to_stderr=True)
        sys.exit(2 if isinstance(error, UsageError) and not isinstance(error, DataError) else 1)
    finally:
        log.removeHandler(handler)


def _explain(error: Exception) -> str:
    if isinstance(error, TextOrMissingFileError):
        return f"{error.path}: {os.strerror(errno.ENOENT)}"
    if isinstance(error, MemoryError):
        return "out of memory; give less data or, to `cluster`, --max-vocabulary or a lower -k"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else _unnamed(error)
    return str(error)


def _unnamed(error: OSError) -> str:
    """Outputs name themselves when writing fails, so this was standard output or a scratch file."""
    places = f" for standard output, or in {tempfile.gettempdir()}"
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return f"{error.strerror}{places if is_full else ''}"
