"""The steps of an experiment. Each has a path named by the hash of all that it depends on.

A step's output is whole or absent, so a step is done exactly if its path exists.
"""

import hashlib
import json
import logging
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from nerclust.clusters.folder import CLUSTERS, open_clusters
from nerclust.datasets.names import is_name
from nerclust.evaluation.predictions import write_predictions
from nerclust.evaluation.results import Setting
from nerclust.experiment.plan import Ner, Row
from nerclust.formats.options import ReadOptions
from nerclust.io.files import digest
from nerclust.tagging.evaluate import predict_file
from nerclust.tagging.run import open_run
from nerclust.tagging.train import train_ner
from nerclust.text.sources import parse_source
from nerclust.version import VERSION


@dataclass(frozen=True)
class ClusterStep:
    label: str
    path: Path
    row: Row
    setting: Setting

    def run(self) -> None:
        from nerclust.clustering.cluster import cluster
        from nerclust.io.checkpoints import reuse_log

        reuse_log.setLevel(logging.WARNING)  # Nearly every step reuses something.
        row = self.row
        cluster(
            row.files,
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


@dataclass(frozen=True)
class TrainStep:
    """Never sees the test set."""

    label: str
    path: Path
    ner: Ner
    clusters: list[Path]
    seed: int

    def run(self) -> None:
        options = self.ner.model_dump(exclude={"test", "seeds"})
        train_ner(output=self.path, clusters=self.clusters, seed=self.seed, threads=1, **options)


@dataclass(frozen=True)
class ScoreStep:
    label: str
    path: Path
    trained: TrainStep

    def run(self) -> None:
        ner, run = self.trained.ner, open_run(self.trained.path)
        write_predictions(self.path, predict_file(run, ner.test, ReadOptions(**ner.reading())))


Step = ClusterStep | TrainStep | ScoreStep


def pending(steps: Iterable[Step]) -> list[Step]:
    """Those whose output is missing, each once."""
    return list({step.path: step for step in steps if not step.path.exists()}.values())


class Steps:
    """Makes the steps of one experiment, under `folder`."""

    def __init__(self, folder: Path, ner: Ner) -> None:
        self._folder, self._ner, self._content = folder, ner, cache(_content)

    def cluster(self, row: Row, setting: Setting) -> ClusterStep:
        groups = [row.files, *row.bitexts], [row.mono, row.links]
        files = [[[self._content(path) for path in group] for group in part] for part in groups]
        inputs = files, asdict(setting), row.drop_diagonal, row.tokenize, row.encoding
        weight = "only bilingual" if setting.bilingual_only else f"beta {setting.beta:g}"
        label = (
            f"{row.name}: {setting.recipe}, K {setting.k}, {weight}, e {setting.min_association:g}"
        )
        return ClusterStep(label, self._path("clusters", inputs), row, setting)

    def train(self, label: str, clusters: list[Path]) -> list[TrainStep]:
        """A step for each seed. Equal tables share them, whichever row they come from."""
        ner = self._ner
        options = ner.reading(), ner.algorithm
        inputs = list(map(self._content, [ner.train, ner.dev, *map(str, clusters)])), options
        return [
            TrainStep(
                f"{label}, seed {seed}", self._path("run", [inputs, seed]), ner, clusters, seed
            )
            for seed in range(ner.seeds)
        ]

    def test(self, trained: TrainStep) -> ScoreStep:
        inputs = trained.path.name, self._content(self._ner.test)
        return ScoreStep(trained.label, self._path("test", inputs).with_suffix(".conll"), trained)

    def _path(self, kind: str, inputs: object) -> Path:
        key = hashlib.sha256(json.dumps([VERSION, inputs]).encode()).hexdigest()
        return self._folder / f"{kind}-{key[:16]}"


def _content(argument: str) -> Any:
    """What a file holds, wherever it lies. A registered name stands for its own content."""
    source = parse_source(argument)
    if CLUSTERS.holds(source.path):
        folder = open_clusters(source.path)
        paths = *folder.tables().values(), *folder.translations().values()
        return list(map(digest, [*paths, *sorted(folder.path.glob("*.vectors.*"))]))
    if Path(source.path).is_dir():
        return [digest(path) for path in sorted(Path(source.path).rglob("*")) if path.is_file()]
    return source.languages, source.path if is_name(source.path) else digest(Path(source.path))
