"""Run either model over the lines of a batch, on all threads."""

import threading
from collections.abc import Iterator

import numpy as np

from nerclust.alignment import diagonal, hmm
from nerclust.alignment.batches import Batch
from nerclust.alignment.decoding import decode
from nerclust.alignment.links import Links
from nerclust.arrays import Floats, Singles
from nerclust.jit import vector_kernel
from nerclust.parallel import Team

_LINES_PER_TASK = 512  # fixed, so that sums over tasks are the same at any thread count
_TINY = np.float32(1e-15)  # keeps products away from denormal numbers, which are very slow


class Inference:
    """The model is the HMM if it is given `jumps`, and else the diagonal one."""

    def __init__(self, team: Team) -> None:
        self._team, self._local = team, threading.local()

    def expect(self, batch: Batch, jumps: Singles | None, agreement: bool) -> Floats:
        """Leave expected link counts in the cells, and return the statistics of the jumps."""

        def task(lines: tuple[int, int]) -> Floats:
            statistics = hmm.new_statistics()
            self._infer(batch, jumps, statistics, *lines)
            if agreement:
                _agree(batch, *lines)
            return statistics

        return sum(self._team.map(task, _tasks(batch)), hmm.new_statistics())

    def links(self, batch: Batch, jumps: Singles | None, method: str) -> Iterator[Links]:
        def task(lines: tuple[int, int]) -> Links:
            self._infer(batch, jumps, np.zeros((2, 0, 0)), *lines)
            return decode(batch, method, *lines)

        return self._team.map(task, _tasks(batch))

    def _infer(
        self, batch: Batch, jumps: Singles | None, statistics: Floats, first: int, last: int
    ) -> None:
        if jumps is None:
            diagonal.infer(batch, diagonal.new_scratch(), first, last)
            return
        if not hasattr(self._local, "scratch"):
            self._local.scratch = hmm.new_scratch()
        hmm.infer(batch, jumps, self._local.scratch, statistics, first, last)


def _tasks(batch: Batch) -> list[tuple[int, int]]:
    lines = len(batch.cell_starts) - 1
    return [(at, min(at + _LINES_PER_TASK, lines)) for at in range(0, lines, _LINES_PER_TASK)]


@vector_kernel
def _agree(batch: Batch, first: int, last: int) -> None:
    """Both directions count the product of their posteriors (Liang et al. 2006)."""
    forward = batch.forward[batch.cell_starts[first] : batch.cell_starts[last]]
    backward = batch.backward[batch.cell_starts[first] :]
    for cell in range(len(forward)):
        forward[cell] = backward[cell] = (forward[cell] + _TINY) * (backward[cell] + _TINY)
