"""Progress bars on standard error, silent unless that is a terminal."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from nerclust.errors import printable

Item = TypeVar("Item")


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar while the block runs, and yield the function that advances it."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    label = TextColumn("{task.description}", markup=False)
    columns = label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(printable(description), total=total)
        yield lambda amount: bars.advance(task, amount)


def track(items: Sequence[Item], description: str) -> Iterator[Item]:
    with progress(description, len(items)) as advance:
        for item in items:
            yield item
            advance(1)
