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
from nerclust.io.executors import ThreadPool, Turns, ahead, map_in_processes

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


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_long_tasks_share_out_their_own_work(threads):
    def task(size):
        done = []
        pool.split_range(lambda _, first, last: done.extend(range(first, last)), size)
        return sorted(done), list(pool.map(abs, [-size]))

    with ThreadPool(threads) as pool:
        assert pool.each(task, [7, 0, 3, 5]) == [(list(range(n)), [n]) for n in (7, 0, 3, 5)]


def test_after_one_tasks_error_the_others_end():
    def task(fails):
        while not fails:
            pool.on_each_thread(abs)
        raise KeyError

    with ThreadPool(2) as pool, pytest.raises(KeyError):
        pool.each(task, [True, False])


def test_threads_that_take_turns_never_exceed_their_number():
    turns, working, most = Turns(2), [], []

    def work(_):
        with turns:
            for _ in range(20):
                working.append(1)
                time.sleep(0.001)
                most.append(len(working))
                working.pop()
                turns.pass_on()

    with ThreadPool(3) as pool:
        pool.each(work, range(3))
    assert (len(most), max(most) <= 2) == (60, True)


@pytest.mark.parametrize("in_thread", [False, True])
def test_items_that_are_made_ahead_come_in_order_and_with_their_error(in_thread):
    items = ahead((None if n == 2 else 1 / n for n in (2, 1, 0)), in_thread)
    assert (next(items), next(items)) == (None, 1)
    with pytest.raises(ZeroDivisionError):
        next(items)


def test_after_an_error_no_waiting_task_starts():
    started = []

    def task(number):
        started.append(number)
        while number:
            pool.on_each_thread(abs, 1)
        raise KeyError

    with ThreadPool(2) as pool, pytest.raises(KeyError):
        pool.each(task, range(9))
    assert len(started) <= 3
