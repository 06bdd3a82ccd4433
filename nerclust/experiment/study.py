"""The taggers that a plan asks for, and the steps that make them."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from nerclust.clusters.lookups import read_lookups
from nerclust.errors import DataError, UsageError
from nerclust.evaluation.results import COLUMNS, CURVE_COLUMNS, SPLITS, Setting
from nerclust.experiment.plan import NO_CLUSTERS, Row, read_plan
from nerclust.experiment.steps import (
    ClusterStep,
    Sample,
    ScoreStep,
    Steps,
    TrainStep,
    labelled_documents,
)
from nerclust.formats.labelled import read_documents
from nerclust.io.files import StrPath, check_writable
from nerclust.runs.run import open_run
from nerclust.text.bitext import check_line_counts
from nerclust.text.collection import open_collection
from nerclust.text.files import text_opener

Tagger = list[list[TrainStep]]  # for each clustering, a step for each seed


class Candidate(NamedTuple):
    """A setting, the column that it competes for, and a step for each of its clusterings."""

    column: str
    setting: Setting
    steps: list[ClusterStep]


class Study:
    def __init__(self, plan: StrPath, output: StrPath, data: StrPath | None, encoding: str) -> None:
        self._name, self.plan = plan, read_plan(plan, data, encoding)
        self.folder = Path(output).absolute() / "steps"
        check_writable(self.folder)
        if not self.folder.is_dir() and any(self.folder.parent.glob("*")):
            raise DataError(f"{output}: is not an experiment's folder; choose another output")
        self._steps, self._f1 = Steps(self.folder, self.plan.ner), cache(_dev_f1)
        self.candidates = {
            row.name: [Candidate(*own, self._steps.cluster(row, own[1])) for own in row.settings()]
            for row in self.plan.rows
        }
        self._most_seeds = range(self.plan.ner.seeds * max(r.clusterings for r in self.plan.rows))
        tables = {NO_CLUSTERS: [], **{n: [Path(path)] for n, path in self.plan.baselines.items()}}
        self.baselines = {
            name: [self._steps.train(name, own, self._most_seeds)] for name, own in tables.items()
        }

    def check_inputs(self) -> None:
        """Read every file once, so that a fault in the last row does not show hours from now."""
        ner, curve = self.plan.ner, self.plan.curve
        for path in ner.train, ner.dev, ner.test:
            read_documents(path, **ner.reading())
        if curve and (count := len(labelled_documents(curve.train, ner))) < max(curve.sentences):
            raise DataError(f"{self._name}: curve.sentences: {curve.train} has only {count}")
        read_lookups(list(self.plan.baselines.values()), None, ner.encoding)
        for row in self.plan.rows:
            for files in row.files, *row.samples:
                try:
                    _check_texts(row, files)
                except UsageError as error:
                    raise DataError(f"{self._name}: row {row.name}: {error}") from None

    def cluster_steps(self) -> list[ClusterStep]:
        return [step for row in self.candidates.values() for own in row for step in own.steps]

    def train_steps(self) -> Iterator[TrainStep]:
        """Those of the baselines, and of the tables made so far."""
        yield from _flat(*self.baselines.values())
        for candidate in (own for row in self.candidates.values() for own in row):
            for repeat, step in enumerate(candidate.steps):
                yield from self._trained(step, repeat) if step.path.exists() else ()

    def curve_steps(self) -> Iterator[TrainStep]:
        return _flat(*(tagger for *_, taggers in self.curve() for tagger in taggers.values()))

    def score_steps(self) -> Iterator[ScoreStep]:
        yield from (self._steps.score(step, "test") for step in self._table_steps())
        yield from (self._steps.score(s, split) for s in self.curve_steps() for split in SPLITS)

    def reported_predictions(self) -> list[Path]:
        steps = *self._table_steps(), *self.curve_steps()
        return sorted({self.predictions(step, split) for step in steps for split in SPLITS})

    def curve(self) -> Iterator[tuple[str, int, dict[str, Tagger]]]:
        """For each row and size, the taggers of `CURVE_COLUMNS` and the one without clusters."""
        if curve := self.plan.curve:
            for name, size in ((name, size) for name in curve.rows for size in curve.sentences):
                sample, chosen = Sample(curve.train, size), self.chosen(name)
                taggers = {column: self.tagger(chosen[column], sample) for column in CURVE_COLUMNS}
                plain = [self._steps.train(NO_CLUSTERS, [], self._most_seeds, sample)]
                yield name, size, taggers | {NO_CLUSTERS: plain}

    def chosen(self, row: str) -> dict[str, Candidate]:
        """Each column's best on dev. A tie goes to the first in the plan."""
        return {
            column: max((c for c in self.candidates[row] if c.column == column), key=self.dev_f1)
            for column in COLUMNS
        }

    def tagger(self, candidate: Candidate, sample: Sample | None = None) -> Tagger:
        return [self._trained(step, repeat, sample) for repeat, step in enumerate(candidate.steps)]

    def dev_f1(self, candidate: Candidate) -> float:
        return fmean(self._f1(step.path) for step in _flat(self.tagger(candidate)))

    def predictions(self, step: TrainStep, split: str) -> Path:
        if split == "dev" and not step.sample:
            return step.path / "dev.predictions.conll"
        return self._steps.score(step, split).path

    def _table_steps(self) -> Iterator[TrainStep]:
        chosen = (own for row in self.plan.rows for own in self.chosen(row.name).values())
        return _flat(*self.baselines.values(), *map(self.tagger, chosen))

    def _trained(
        self, step: ClusterStep, repeat: int, sample: Sample | None = None
    ) -> list[TrainStep]:
        """Each clustering has seeds of its own, so that drawing clusterings draws seeds too."""
        seeds = self.plan.ner.seeds
        own = range(repeat * seeds, (repeat + 1) * seeds)
        return self._steps.train(step.label, [step.path], own, sample)


def _flat(*taggers: Tagger) -> Iterator[TrainStep]:
    return (step for tagger in taggers for seeds in tagger for step in seeds)


def _dev_f1(run: Path) -> float:
    return open_run(run).scores["dev"][0].f1


def _check_texts(row: Row, files: list[str]) -> None:
    with text_opener(row.encoding, False, 1, warn=False) as opener:
        bitexts = open_collection([files, *row.bitexts], row.mono, row.links, opener).bitexts
        if not bitexts:
            raise UsageError("it has no bitext")
        for parts in bitexts.values():
            check_line_counts(parts)
