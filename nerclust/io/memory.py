"""How much memory this process may use."""

import sys
from pathlib import Path

_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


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
