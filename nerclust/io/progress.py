"""Progress bars on standard error, silent unless that is a terminal."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from threading import Lock
from typing import TYPE_CHECKING, TypeVar

from nerclust.errors import printable

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")

_lock = Lock()


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar while the block runs, and yield the function that advances it. Bars may nest."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    with _lock:
        bars = _bars()
        task = bars.add_task(printable(description), total=total)
        bars.start()
    try:
        yield partial(bars.advance, task)
    finally:
        with _lock:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()
                _bars.cache_clear()


@cache
def _bars() -> "Progress":
    from rich import progress as rich
    from rich.console import Console

    return rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeElapsedColumn(),
        rich.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=300,
    )


def track(items: Sequence[Item], description: str) -> Iterator[Item]:
    with progress(description, len(items)) as advance:
        for item in items:
            yield item
            advance(1)
