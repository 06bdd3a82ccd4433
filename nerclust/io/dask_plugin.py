"""Work that all Dask workers hold, even those that start later or are started again."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

from distributed import WorkerPlugin, get_worker


class SharedWork(WorkerPlugin):
    def __init__(self, work: Callable[[Any], Any]) -> None:
        self.name, self.work = f"nerclust-{uuid4().hex}", work


def do_shared(name: str, item: Any) -> Any:
    plugin: Any = get_worker().plugins[name]
    return plugin.work(item)
