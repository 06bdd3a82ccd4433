import os
import signal

import nerclust
from nerclust.text.files import Text
from tests.helpers import contents


def test_dask_gives_the_local_tables_even_if_a_worker_is_killed(client, bitext, monkeypatch):
    nerclust.cluster(bitext[0], "local", k=10)
    monkeypatch.setattr("nerclust.io.files.CHUNK_BYTES", 1000)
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
