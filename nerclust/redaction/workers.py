"""Let the workers of a Dask scheduler run a redaction's model."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from nerclust.documents.document import Document
from nerclust.io.executors import DaskPool
from nerclust.runs.run import Run
from nerclust.taggers.step import Request, Step
from nerclust.taggers.tagger import Tagger
from nerclust.tagging.tag import SentRun

Task = tuple[Sequence[Document], Request]


class _OnWorkers(Step):
    def __init__(self, pool: DaskPool, work: Callable[[Task], list[Document]]) -> None:
        self._pool, self._work = pool, work

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        (tagged,) = self._pool.map(self._work, [(documents, request)])
        return tagged


@contextmanager
def model_on_workers(tagger: Tagger, pool: DaskPool) -> Iterator[Step]:
    """A step that answers as the tagger's model does. Each call keeps one worker busy."""
    sent: Any = SentRun(tagger) if isinstance(tagger, Run) else tagger
    with pool.shared(partial(_tagged, sent)) as work:
        yield _OnWorkers(pool, work)


def _tagged(tagger: Tagger, task: Task) -> list[Document]:
    return tagger.model(*task)
