"""Threads, processes and Dask workers. Results always come back in the order of the inputs."""

import gc
import logging
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from multiprocessing import current_process, resource_tracker
from typing import Any, Self, TypeVar

from nerclust.errors import NOTE, DataError, NerclustError, import_extra, log, require_at_least

Item = TypeVar("Item")
Result = TypeVar("Result")

_FIRST_WAIT, _LATER_WAIT = 60, 600  # seconds without a Dask worker: at first, and with work to lose
_SENDINGS = 4  # of shared work, each of which a dying worker may cut short


def thread_count(threads: int | None) -> int:
    """`threads`, or by default all the cores that this process, or its container, may use."""
    if threads is not None:
        require_at_least("--threads", threads, 1)
        return threads
    from joblib import cpu_count

    return int(cpu_count())


class ThreadPool:
    """Threads for kernels that release the GIL."""

    def __init__(self, threads: int | None = None) -> None:
        self.size = thread_count(threads)
        self._executor, self._is_stopped = ThreadPoolExecutor(self.size), False
        self._tasks: list[Future[Any]] = []  # of `each`

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_stopped = True
        self._executor.shutdown(cancel_futures=True)

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Do a few long tasks side by side, in this order. They may share out their own work.

        After Ctrl-C or an error, no further one starts, and the others end when they next do that.
        """
        if self.size == 1:
            return list(map(work, items))
        with ThreadPoolExecutor(self.size) as leaders:
            try:
                self._tasks = [leaders.submit(work, item) for item in items]
                return [task.result() for task in self._tasks]
            except BaseException:
                leaders.shutdown(wait=False, cancel_futures=True)
                self.__exit__()
                raise
            finally:
                self._tasks = []

    def on_each_thread(self, work: Callable[[int], object], threads: int | None = None) -> None:
        """Call `work(thread)` for every thread, or for the first `threads`.

        The caller also does the share of any thread that is busy.
        """
        if self._is_stopped:
            raise CancelledError
        busy = sum(not task.done() for task in self._tasks)
        shares = range(threads or self.size)
        others = {n: self._executor.submit(work, n) for n in shares[max(busy, 1) :]}
        for thread in shares:
            if thread not in others:
                work(thread)
        for thread, other in others.items():
            if other.cancel():
                work(thread)
            else:
                other.result()

    def split_range(self, work: Callable[[int, int, int], object], count: int) -> None:
        """Call `work(thread, first, last)` on equal parts of `range(count)`."""
        size = self.size
        self.on_each_thread(
            lambda thread: work(thread, count * thread // size, count * (thread + 1) // size)
        )

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        if self.size == 1:
            return map(work, items)
        return _in_order((self._executor.submit(work, item) for item in items), self.size + 1)


class Turns:
    """Lets so many threads work at once. Those that wait get their turns in order."""

    def __init__(self, count: int) -> None:
        self._free, self._lock = count, threading.Lock()
        self._waiting = deque[threading.Event]()

    def __enter__(self) -> None:
        with self._lock:
            if self._free:
                self._free -= 1
                return
            self._waiting.append(turn := threading.Event())
        turn.wait()

    def __exit__(self, *_: object) -> None:
        with self._lock:
            if self._waiting:
                self._waiting.popleft().set()
            else:
                self._free += 1

    def pass_on(self) -> None:
        """Let the next thread work, if one waits."""
        self.__exit__()
        self.__enter__()


def map_in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None
) -> Iterator[Result]:
    """A single item needs no threads, nor the time that it takes to count the cores."""
    items = iter(items)
    first = list(islice(items, 2))
    with ThreadPool(threads if first[1:] else 1) as pool:
        yield from pool.map(work, chain(first, items))


@contextmanager
def meanwhile(work: Callable[[], Result], in_thread: bool) -> Iterator[Callable[[], Result]]:
    """Yield what gives the result of `work`. `in_thread`, that begins at once."""
    with ThreadPoolExecutor(1) as executor:
        yield executor.submit(work).result if in_thread else work


def ahead(items: Iterable[Item], in_thread: bool) -> Iterator[Item]:
    """The items. `in_thread`, each is made by another thread while the one before is in use."""
    if not in_thread:
        yield from items
        return
    wrapped = zip(items)
    with ThreadPoolExecutor(1) as executor:
        coming = executor.submit(next, wrapped, ())
        while arrived := coming.result():
            coming = executor.submit(next, wrapped, ())
            yield arrived[0]


def map_in_processes(
    work: Callable[[Item], Result], items: Iterable[Item], processes: int
) -> Iterator[Result]:
    """For work that holds the GIL. loky does not fork, nor import the caller's script again."""
    items = iter(items)
    first = list(islice(items, min(processes, 2)))
    items = chain(first, items)
    if len(first) < 2 or current_process().daemon:  # A daemon may have no children.
        yield from map(work, items)
        return
    from joblib.externals import loky

    parent = os.getpid(), gc.get_threshold()
    executor = loky.ProcessPoolExecutor(processes, initializer=_start_worker, initargs=parent)

    def submit(item: Item) -> Any:
        with _interrupts_held():  # This may start a worker.
            return executor.submit(work, item)

    try:
        yield from _in_order(map(submit, items), 2 * processes)
    except loky.BrokenProcessPool:
        raise NerclustError(
            "a worker process was killed, perhaps for want of memory; try fewer --threads"
        ) from None
    finally:
        executor.shutdown(kill_workers=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C reaches the workers too, and only this process is to answer. They inherit this."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Its start would let interrupts through again.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(parent: int, gc_thresholds: tuple[int, int, int]) -> None:
    gc.set_threshold(*gc_thresholds)
    _exit_with(parent)


def _exit_with(parent: int) -> None:
    """End this process when its parent is gone, even if that was killed without warning."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class DaskPool:
    """The workers of a Dask scheduler, with the same `map` as `ThreadPool`.

    Workers may come and go at any time.
    """

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._patience = _FIRST_WAIT
        self._alone_since: float | None = None

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        waiting: deque[Any] = deque()
        for item in items:
            # An item travels inside its task, so the scheduler can redo the task of a lost worker.
            with self._explained():
                window = 2 * max(self._threads(), 1)
                waiting.append(self._client.submit(work, item, pure=False))
            while len(waiting) >= window:
                yield self._result(waiting.popleft())
        while waiting:
            yield self._result(waiting.popleft())

    @property
    def size(self) -> int:
        """How many tasks the workers can do at once."""
        with self._explained():
            return self._threads()

    def map_shared(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """As `map`, for a large `work`."""
        with self.shared(work) as small:
            yield from self.map(small, items)

    @contextmanager
    def shared(self, work: Callable[[Item], Result]) -> Iterator[Callable[[Item], Result]]:
        """A small stand-in for `work`, which the scheduler gets once and gives to each worker."""
        from nerclust.io.dask_plugin import SharedWork, do_shared

        plugin = SharedWork(work)
        try:
            self._register(plugin)
            yield partial(do_shared, plugin.name)
        finally:
            with suppress(Exception):  # A worker that dies now takes nothing from the results.
                self._client.unregister_worker_plugin(plugin.name)

    def _register(self, plugin: Any) -> None:
        """Dask gives up if one worker dies meanwhile, though the others may still lack it."""
        for attempt in range(_SENDINGS):
            time.sleep(attempt)  # The scheduler needs a moment to forget the dead worker.
            with self._explained():
                self._threads()
                with suppress(OSError):
                    self._client.register_plugin(plugin)
                    return
        raise self._error("its workers keep dying as they get the tagger; do they lack memory?")

    def _result(self, future: Any) -> Any:
        """The result of a task, or the error that the work itself raised."""
        from distributed import KilledWorker

        with self._explained():
            while not future.done():
                with suppress(TimeoutError):
                    future.exception(timeout=1)
                if not future.done():
                    self._threads()
            if (error := future.exception()) is None:
                return future.result()
        if isinstance(error, KilledWorker):
            raise self._error("each worker that took up one task died; do they lack memory?")
        raise error

    def _threads(self) -> int:
        """How many threads the workers have now. It says so if none, and gives up in the end."""
        threads = int(sum(self._client.nthreads().values()))
        if threads:
            self._patience, self._alone_since = _LATER_WAIT, None
        elif self._alone_since is None:
            self._alone_since = time.monotonic()
            log.warning(
                f"the Dask scheduler at {self._address} has no workers; "
                f"waiting up to {self._patience} s for one",
                extra=NOTE,
            )
        elif time.monotonic() - self._alone_since > self._patience:
            raise self._error(
                f"it has had no workers for {self._patience} s; start one with `dask worker`"
            )
        return threads

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """A bare `OSError` would be taken for a fault of the file that is being written."""
        try:
            yield
        except Exception as error:  # A client that has closed itself raises all sorts.
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise self._error("the connection to it was lost") from None
            raise

    def _error(self, cause: str) -> NerclustError:
        return NerclustError(f"the Dask scheduler at {self._address}: {cause}")


@contextmanager
def dask_pool(address: str) -> Iterator[DaskPool]:
    distributed = import_extra("distributed", "dask", "--scheduler")
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DataError(f"no Dask scheduler answers at {address}: {error}") from None

    def has_no_traceback(record: logging.LogRecord) -> bool:
        """Dask logs several for a lost scheduler, which our error explains."""
        return not record.exc_info

    dask_log = logging.getLogger("distributed.client")
    dask_log.addFilter(has_no_traceback)
    try:
        with client:
            yield DaskPool(client, address)
    finally:
        dask_log.removeFilter(has_no_traceback)


def _in_order(futures: Iterable[Any], window: int) -> Iterator[Any]:
    """Keep at most `window` tasks under way, so that memory does not grow with their number."""
    waiting: deque[Any] = deque()
    for future in futures:
        waiting.append(future)
        if len(waiting) >= window:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()
