import gc
import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import pytest
from distributed import Client, LocalCluster
from hypothesis import HealthCheck, Phase, settings
from playwright.sync_api import sync_playwright

import nerclust
from nerclust import cli

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.explicit, Phase.generate],  # The long profile also shrinks, which takes minutes.
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=2000, phases=Phase)
settings.load_profile("quick")

gc.set_threshold(100_000, 100, 100)  # as in the command


def pytest_collection_finish():
    gc.freeze()  # No collection need look through all that torch and spaCy have loaded.


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NERCLUST_DATA", str(tmp_path / "corpus-cache"))


@pytest.fixture
def command(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            cli.run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return Outcome(stop.value.code, out, re.sub("note: compiling .*\n", "", err))

    return run


@pytest.fixture(scope="session")
def sample():
    return Path(str(files("nerclust.corpora"))) / "sample"


@pytest.fixture
def sample_here(sample):
    """The sample in the current folder, under the names that the docs use."""
    for name in "train.conll", "test.conll":
        shutil.copy(sample / name, name)
    for language in "de", "en":
        shutil.copy(sample / f"parallel.{language}", f"text.{language}")


@pytest.fixture(scope="session")
def bitext(sample):
    return [sample / "parallel.de", sample / "parallel.en"]


@pytest.fixture(scope="session")
def clusters(bitext, tmp_path_factory):
    return nerclust.cluster(bitext, tmp_path_factory.mktemp("clusters"), k=[8, 20])


@pytest.fixture(scope="session")
def run(sample, clusters, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return nerclust.train_ner(
        sample / "train.conll", folder, test=sample / "test.conll", clusters=clusters, seeds=1
    )


@pytest.fixture
def client():
    """A real Dask scheduler and two worker processes, on loopback."""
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


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)
