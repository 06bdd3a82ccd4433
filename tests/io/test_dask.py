"""Real Dask schedulers and workers on loopback, which come and go."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import dask
import pytest
from distributed import LocalCluster

import nerclust
from nerclust.io.executors import dask_pool
from nerclust.tagging import tag
from tests.helpers import entities, write


@pytest.fixture
def empty_cluster():
    options = {"processes": False, "protocol": "tcp", "threads_per_worker": 1}
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, **options) as cluster:
        yield cluster


@pytest.fixture
def inputs():
    write("names.tsv", "Ulm\tLOC\n")
    return "rules:names.tsv", write("in.txt", "In Ulm")


def test_a_worker_may_die_as_it_gets_the_tagger(client, inputs):
    victim = min(client.run(os.getpid).values())

    def arrive():
        if os.getpid() == victim:
            os.kill(victim, signal.SIGKILL)
        return lambda texts: [[(3, 6, "LOC")] for _ in texts]

    class Deadly:
        def __call__(self, texts):
            raise AssertionError

        def __reduce__(self):
            return arrive, ()

    nerclust.tag(Deadly(), inputs[1], "out", format="spans", scheduler=client.scheduler.address)
    assert entities("out") == [("Ulm", "LOC")]
    assert len(client.nthreads()) == 1
    assert not any("nerclust" in name for name in client.cluster.scheduler.worker_plugins)


def test_a_task_that_kills_its_workers_is_an_error_with_the_cause(client):
    client.cluster.scheduler.allowed_failures = 0
    with dask_pool(client.scheduler.address) as pool:
        with pytest.raises(FileNotFoundError, match="nowhere"):
            list(pool.map(open, ["nowhere"]))
        with pytest.raises(nerclust.NerclustError, match=r"Dask .* died; do they lack memory"):
            list(pool.map(os._exit, [1]))


def test_every_command_says_that_there_are_no_workers_and_gives_up(
    empty_cluster, inputs, sample_here, command, monkeypatch
):
    monkeypatch.setattr("nerclust.io.executors._FIRST_WAIT", 0)
    ner = 'ner = {train = "test.conll", dev = "test.conll", test = "test.conll"}'
    plan = write(
        "plan.toml", f'{ner}\nrows = [{{name = "De", files = ["text.de", "text.en"], k = 4}}]'
    )
    for words in ("tag", *inputs), ("cluster", "text.de"), ("experiment", plan):
        outcome = command(*words, "-o", words[0], "--scheduler", empty_cluster.scheduler_address)
        assert outcome.code == 1
        assert "has no workers; waiting" in outcome.err
        assert "start one with `dask worker`" in outcome.err.splitlines()[-1]


def while_it_waits(monkeypatch, action, *arguments, **options):
    """Start `tag`, and do something once it has said that it has no workers."""
    has_said = Event()
    monkeypatch.setattr("nerclust.io.executors.log.warning", lambda *_, **__: has_said.set())
    with ThreadPoolExecutor(1) as thread:
        tagging = thread.submit(nerclust.tag, *arguments, "out", format="spans", **options)
        assert has_said.wait(120)
        action()
        tagging.result()


def test_a_late_worker_gets_the_run_with_its_cache_and_threads(
    empty_cluster, run, inputs, monkeypatch
):
    def pieces(tagger, *_):
        return [f"{tagger.cache} {tagger.threads}"]

    monkeypatch.setattr(tag, "_tagged_pieces", pieces)
    options = {"scheduler": empty_cluster.scheduler_address, "cache": "states", "threads": 1}
    while_it_waits(monkeypatch, lambda: empty_cluster.scale(1), run, inputs[1], **options)
    assert Path("out").read_text() == f"{Path('states').absolute()} 1"


def test_a_scheduler_that_was_lost_between_two_steps_is_blamed(empty_cluster):
    with dask_pool(empty_cluster.scheduler_address) as pool:
        pool._client.close()  # as it does when it has given up connecting again
        with pytest.raises(nerclust.NerclustError, match="the connection to it was lost"):
            list(pool.map(abs, [1]))


def test_a_lost_scheduler_is_blamed_and_not_the_output(empty_cluster, inputs, monkeypatch):
    address = empty_cluster.scheduler_address
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
        pytest.raises(nerclust.NerclustError, match=f"{address}: the connection to it was lost"),
    ):
        while_it_waits(monkeypatch, empty_cluster.close, *inputs, scheduler=address)
    assert not Path("out").exists()
