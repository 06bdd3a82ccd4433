from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

import nerclust
from nerclust import cli

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=5000)
settings.load_profile("quick")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            cli.run([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def sample():
    return Path(str(files("nerclust.corpora"))) / "sample"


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
        sample / "train.conll", folder, test=sample / "test.conll", clusters=clusters
    )
