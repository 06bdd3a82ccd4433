"""Do the work of all waiting requests in one batch, which costs little more than one of them.

Large requests have a thread of their own, so that small ones never wait for them.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import Generic, TypeVar

from nerclust.documents.document import Document, document_batches

Result = TypeVar("Result")

_SMALL = 10_000  # characters of a request
_BATCH = 200_000  # A batch takes no further documents once it has so many characters.


class Batcher(Generic[Result]):
    """`work` runs in threads, and gives one result for each document."""

    def __init__(self, work: Callable[[Sequence[Document]], list[Result]]) -> None:
        self._small, self._large = _Lane(work), _Lane(work)

    async def __call__(self, documents: Sequence[Document]) -> list[Result]:
        if _size(documents) <= _SMALL:
            return await self._small(documents)
        # Between its batches, other large requests get their turns.
        batches = document_batches(documents, _BATCH)
        return [result for batch in batches for result in await self._large(batch)]


def _size(documents: Sequence[Document]) -> int:
    return sum(len(document.text) + 1 for document in documents)


class _Lane(Generic[Result]):
    """Requests in the order of their arrival."""

    def __init__(self, work: Callable[[Sequence[Document]], list[Result]]) -> None:
        self._work = work
        self._waiting = deque[tuple[Sequence[Document], asyncio.Future[list[Result]]]]()
        self._worker: asyncio.Task[None] | None = None

    async def __call__(self, documents: Sequence[Document]) -> list[Result]:
        future: asyncio.Future[list[Result]] = asyncio.get_running_loop().create_future()
        self._waiting.append((documents, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        return await future

    async def _drain(self) -> None:
        while self._waiting:
            taken, size = [], 0
            while self._waiting and size < _BATCH:
                taken.append(self._waiting.popleft())
                size += _size(taken[-1][0])
            outcomes = await asyncio.to_thread(self._outcomes, [own for own, _ in taken])
            for (_, future), outcome in zip(taken, outcomes, strict=True):
                if future.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    future.set_exception(outcome)
                else:
                    future.set_result(outcome)

    def _outcomes(self, requests: Sequence[Sequence[Document]]) -> list[list[Result] | Exception]:
        """One request's fault is no other's."""
        try:
            results = iter(self._work(list(chain(*requests))))
            return [list(islice(results, len(own))) for own in requests]
        except Exception as error:
            if len(requests) == 1:
                return [error]
            return [outcome for own in requests for outcome in self._outcomes([own])]
