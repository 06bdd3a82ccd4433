"""Worker processes, with real kills."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import joblib
import psutil
import pytest

import nerclust
from nerclust.io.executors import map_in_processes

BUSY = """
import os, time
from nerclust.io.executors import map_in_processes

def work(seconds):
    print(os.getpid(), flush=True)
    time.sleep(seconds)

list(map_in_processes(work, [600, 0], 3))
"""


def test_busy_and_idle_workers_end_with_a_killed_parent():
    with subprocess.Popen(
        [sys.executable, "-c", BUSY], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as parent:
        parent.stdout.readline()
        workers = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()

    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 60
    while any(map(alive, workers)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert len(workers) >= 3
    assert not any(map(alive, workers))


def test_a_killed_worker_is_an_error_with_a_remedy():
    with pytest.raises(nerclust.NerclustError, match="fewer --threads"):
        list(map_in_processes(lambda _: os.kill(os.getpid(), signal.SIGKILL), [1, 2], 2))


def test_the_users_dask_workers_outlive_our_work_under_joblibs_backend(client, sample):
    before = client.run(os.getpid)
    with client.as_current(), joblib.parallel_config(backend="dask"):
        nerclust.train_ner(sample / "test.conll", "run", algorithm="pa", seeds=2, threads=2)
    time.sleep(1)
    assert client.run(os.getpid) == before


@pytest.mark.parametrize("words", ["convert LABELS --format conll", "mt export MODEL"])
def test_a_write_that_fails_names_the_output(sample, words):
    paths = {
        "LABELS": sample / "test.conll",
        "MODEL": Path(__file__).parents[1] / "release/stored/1/translator",
    }
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))"
    script = f"{limit}; import nerclust.cli; nerclust.cli.run()"
    arguments = [paths.get(word, word) for word in words.split()]
    call = [sys.executable, "-B", "-c", script, *arguments, "-o", "out"]
    subprocess.run(
        [sys.executable, "-m", "nerclust", *arguments, "-o", "first"], check=True
    )  # compiles
    done = subprocess.run(call, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.strip()[-20:]) == (1, "/out: File too large")
    assert [path.name for path in Path().iterdir()] == ["first"]
