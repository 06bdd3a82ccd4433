"""How much memory this process may use."""

import ctypes
import gc
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nerclust.errors import DataError
from nerclust.io.files import Block

_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"
_PER_CHARACTER, _PER_LINE = 12, 500  # bytes that reading takes at its peak
_ALWAYS_FITS = 200_000_000


def memory_limit() -> int:
    """Bytes: the least of the machine's memory, a container's limit and `ulimit -v`."""
    import psutil

    limits: list[int] = [psutil.virtual_memory().total]
    for path in map(Path, _CONTAINER_LIMITS):
        if path.exists() and (value := path.read_text().strip()).isdigit():
            limits.append(int(value))
    if sys.platform != "win32":
        import resource

        cap = resource.getrlimit(resource.RLIMIT_AS)[0]
        if cap != resource.RLIM_INFINITY:
            used = psutil.Process().memory_info()
            limits.append(cap - (used.vms - used.rss))  # Libraries reserve far more than they use.
    return min(limits)


def within_memory(blocks: Iterable[Block], name: str) -> Iterator[Block]:
    """Pass on the blocks of a file that is read whole, and stop as soon as it cannot fit."""
    needed = limit = 0
    for block in blocks:
        needed += _PER_CHARACTER * len(block.text) + _PER_LINE * block.text.count("\n")
        if needed > _ALWAYS_FITS and needed > (limit := limit or memory_limit()):
            raise DataError(
                f"{name}:{block.line}: the file is read whole, and from here on that takes more "
                f"than the {limit / 1e9:.1f} GB of memory that there are; split it, or take a part"
            )
        yield block


@contextmanager
def without_collection() -> Iterator[None]:
    """For a reader that makes many objects and no cycles, as collecting them only takes time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def keep_freed_memory() -> None:
    """Ask glibc not to hand back each batch's arrays, since fresh pages are slow to get."""
    trim_threshold, top_pad, mmap_threshold = -1, -2, -3
    with suppress(AttributeError, OSError, TypeError):  # Other C libraries lack the call.
        for setting, size in (
            (trim_threshold, 1 << 28),
            (top_pad, 1 << 26),
            (mmap_threshold, 1 << 25),
        ):
            ctypes.CDLL(None).mallopt(setting, size)
