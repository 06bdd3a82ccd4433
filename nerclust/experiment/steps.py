"""The steps of an experiment. Each has a path named by the hash of all that it depends on.

A step's output is whole or absent, so a step is done exactly if its path exists.
"""

import hashlib
import json
import logging
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nerclust.clusters.folder import CLUSTERS, open_clusters
from nerclust.datasets.names import is_name
from nerclust.documents.document import Document
from nerclust.evaluation.predictions import predictions_text
from nerclust.evaluation.results import Setting
from nerclust.experiment.plan import Ner, Row
from nerclust.formats.labelled import read_all
from nerclust.formats.options import ReadOptions
from nerclust.io.files import digest, write_text
from nerclust.runs.run import open_run
from nerclust.tagging.evaluate import predict_labelled
from nerclust.text.sources import parse_source
from nerclust.training.train_ner import train_ner
from nerclust.version import VERSION


@dataclass(frozen=True)
class ClusterStep:
    label: str
    path: Path
    row: Row
    files: list[str]
    setting: Setting

    def run(self) -> None:
        from nerclust.clustering.cluster import cluster
        from nerclust.io.checkpoints import reuse_log

        reuse_log.setLevel(logging.WARNING)  # Nearly every step reuses something.
        row = self.row
        cluster(
            self.files,
            self.path,
            bitexts=row.bitexts,
            mono=row.mono,
            links=row.links,
            drop_diagonal=row.drop_diagonal,
            tokenize=row.tokenize,
            encoding=row.encoding,
            threads=1,
            cache=self.path.with_name("checkpoints"),
            **asdict(self.setting),
        )


class Sample(NamedTuple):
    """So many documents of a labelled file, spread evenly over it."""

    file: str
    size: int


@dataclass(frozen=True)
class TrainStep:
    """Never sees the test set. With a `sample` it learns from that, and does not see dev either."""

    label: str
    path: Path
    ner: Ner
    clusters: list[Path]
    seed: int
    sample: Sample | None

    def run(self) -> None:
        train = partial(
            train_ner, output=self.path, clusters=self.clusters, seed=self.seed, seeds=1, threads=1
        )
        if not self.sample:
            train(**self.ner.model_dump(exclude={"test", "seeds"}))
            return
        documents = labelled_documents(self.sample.file, self.ner)
        places = np.linspace(0, len(documents), self.sample.size, endpoint=False, dtype=int)
        train([documents[at] for at in places], algorithm=self.ner.algorithm)


@dataclass(frozen=True)
class ScoreStep:
    label: str
    path: Path
    trained: TrainStep
    gold: str

    def run(self) -> None:
        options, run = ReadOptions(**self.trained.ner.reading()), open_run(self.trained.path)
        write_text(self.path, [predictions_text(predict_labelled(run, self.gold, options))])


def labelled_documents(file: str, ner: Ner) -> list[Document]:
    return read_all([file], ReadOptions(**ner.reading()))[0].labelled()


ExperimentStep = ClusterStep | TrainStep | ScoreStep


def pending(steps: Iterable[ExperimentStep]) -> list[ExperimentStep]:
    """Those whose output is missing, each once."""
    return list({step.path: step for step in steps if not step.path.exists()}.values())


class Steps:
    """Makes the steps of one experiment, under `folder`."""

    def __init__(self, folder: Path, ner: Ner) -> None:
        self._folder, self._ner, self._content = folder, ner, cache(_content)

    def cluster(self, row: Row, setting: Setting) -> list[ClusterStep]:
        """A step for each repeat."""
        steps = []
        for files, own in row.repeats(setting):
            groups = [files, *row.bitexts], [row.mono, row.links]
            texts = [[list(map(self._content, group)) for group in part] for part in groups]
            inputs = texts, asdict(own), row.drop_diagonal, row.tokenize, row.encoding
            weight = "only bilingual" if own.bilingual_only else f"beta {own.beta:g}"
            label = f"{row.name}: {own.recipe}, K {own.k}, {weight}, e {own.min_association:g}"
            steps.append(ClusterStep(label, self._path("clusters", inputs), row, files, own))
        return steps

    def train(
        self, label: str, clusters: list[Path], seeds: range, sample: Sample | None = None
    ) -> list[TrainStep]:
        """A step for each seed. Equal tables share them, whichever row they come from."""
        ner = self._ner
        files = [sample.file] if sample else [ner.train, ner.dev]
        options = ner.reading(), ner.algorithm, sample and sample.size
        inputs = list(map(self._content, [*files, *map(str, clusters)])), options
        label += f", {sample.size} sentences" if sample else ""
        return [
            TrainStep(
                f"{label}, seed {seed}",
                self._path("run", [inputs, seed]),
                ner,
                clusters,
                seed,
                sample,
            )
            for seed in seeds
        ]

    def score(self, trained: TrainStep, split: str) -> ScoreStep:
        gold = getattr(self._ner, split)
        path = self._path(split, [trained.path.name, self._content(gold)]).with_suffix(".conll")
        return ScoreStep(trained.label, path, trained, gold)

    def _path(self, kind: str, inputs: object) -> Path:
        key = hashlib.sha256(json.dumps([VERSION, inputs]).encode()).hexdigest()
        return self._folder / f"{kind}-{key[:16]}"


def _content(argument: str) -> Any:
    """What a file holds, wherever it lies. A registered name stands for its own content."""
    source = parse_source(argument)
    if CLUSTERS.holds(source.path):
        folder = open_clusters(source.path)
        paths = *folder.tables().values(), *folder.translations().values()
        return list(map(digest, [*paths, *sorted(Path(folder).glob("*.vectors.*"))]))
    if Path(source.path).is_dir():
        return [digest(path) for path in sorted(Path(source.path).rglob("*")) if path.is_file()]
    return source.languages, source.path if is_name(source.path) else digest(Path(source.path))
