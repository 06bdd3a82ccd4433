"""Print a command's CPU seconds, wall seconds and peak megabytes.

python eval/timer.py OUTPUT COMMAND...

Linux counts a parent's memory in its child's peak, so the benchmarks start commands from this small
process, never from their own.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    with Path(sys.argv[1]).open("wb") as output:
        start = time.perf_counter()
        status = subprocess.call(sys.argv[2:], stdout=output)
        wall = time.perf_counter() - start
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * 1024 / 1e6)
    sys.exit(status)
