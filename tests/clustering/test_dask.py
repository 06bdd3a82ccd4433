"""A real scheduler and two worker processes, on loopback."""

import os
import signal
import subprocess
import sys

import pytest
from distributed import Client, LocalCluster

import nerclust
from nerclust.corpus.texts import Text
from tests.helpers import contents


@pytest.fixture
def client():
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as scheduler,
        Client(scheduler, set_as_default=False) as client,
    ):
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        flags = ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        flags += ["--dashboard-address", "127.0.0.1:0"]
        workers = [subprocess.Popen(worker + flags, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            yield client
        finally:
            for process in workers:
                process.kill()
                process.wait()


def test_dask_gives_the_local_tables_even_if_a_worker_is_killed(client, bitext, monkeypatch):
    nerclust.cluster(bitext[0], "local", k=10)
    monkeypatch.setattr("nerclust.files.CHUNK_BYTES", 1000)
    nerclust.cluster(bitext[0], "remote", k=10, scheduler=client.scheduler.address)
    assert contents("remote") == contents("local")
    assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    victim, blocks = min(client.run(os.getpid).values()), Text.blocks

    def blocks_with_a_kill(text):
        for number, block in enumerate(blocks(text)):
            if number == 10:
                os.kill(victim, signal.SIGKILL)
            yield block

    monkeypatch.setattr(Text, "blocks", blocks_with_a_kill)
    nerclust.cluster(bitext[0], "survived", k=10, scheduler=client.scheduler.address)
    assert contents("survived") == contents("local")
    assert len(client.nthreads()) == 1
