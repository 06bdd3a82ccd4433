"""A plan's steps, and the table that their outputs make."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import fmean

from nerclust.clusters.lookups import read_lookups
from nerclust.documents.document import Document
from nerclust.errors import DataError, UsageError
from nerclust.evaluation.comparison import System, compare_systems
from nerclust.evaluation.predictions import read_predictions
from nerclust.evaluation.results import (
    COLUMNS,
    MONOLINGUAL,
    SPLITS,
    Cell,
    Results,
    RowResult,
    Trial,
)
from nerclust.experiment.plan import NO_CLUSTERS, Row, read_plan
from nerclust.experiment.steps import ClusterStep, ScoreStep, Steps, TrainStep
from nerclust.formats.labelled import read_documents
from nerclust.io.files import StrPath, check_writable
from nerclust.tagging.run import open_run
from nerclust.text.bitext import check_line_counts
from nerclust.text.collection import open_collection
from nerclust.text.files import text_opener

Tagger = list[TrainStep]  # a step for each seed


class Study:
    def __init__(self, plan: StrPath, output: StrPath, data: StrPath | None, encoding: str) -> None:
        self._name, self.plan = plan, read_plan(plan, data, encoding)
        self.folder = Path(output).absolute() / "steps"
        check_writable(self.folder)
        if not self.folder.is_dir() and any(self.folder.parent.glob("*")):
            raise DataError(f"{output}: is not an experiment's folder; choose another output")
        self._steps, self._read = Steps(self.folder, self.plan.ner), cache(read_predictions)
        self._clusterings = {
            row.name: [
                (column, self._steps.cluster(row, setting)) for column, setting in row.settings()
            ]
            for row in self.plan.rows
        }
        self._baselines = {NO_CLUSTERS: self._steps.train(NO_CLUSTERS, [])}
        for name, path in self.plan.baselines.items():
            self._baselines[name] = self._steps.train(name, [Path(path)])

    def check_inputs(self) -> None:
        """Read every file once, so that a fault in the last row does not show hours from now."""
        ner = self.plan.ner
        for path in ner.train, ner.dev, ner.test:
            read_documents(path, **ner.reading())
        read_lookups(list(self.plan.baselines.values()), None, ner.encoding)
        for row in self.plan.rows:
            with text_opener(row.encoding, False, 1, warn=not row.tokenize) as opener:
                try:
                    files = open_collection([row.files, *row.bitexts], row.mono, row.links, opener)
                    if not files.bitexts:
                        raise UsageError("it has no bitext")
                except UsageError as error:
                    raise DataError(f"{self._name}: row {row.name}: {error}") from None
                for parts in files.bitexts.values():
                    check_line_counts(parts)

    def cluster_steps(self) -> list[ClusterStep]:
        return [step for row in self._clusterings.values() for _, step in row]

    def train_steps(self) -> Iterator[TrainStep]:
        """Those of the baselines, and of the tables made so far."""
        made = (self._tagger(step) for step in self.cluster_steps() if step.path.exists())
        return (step for tagger in (*self._baselines.values(), *made) for step in tagger)

    def test_steps(self) -> Iterator[ScoreStep]:
        chosen = (step for row in self.plan.rows for step in self._chosen(row).values())
        taggers = *self._baselines.values(), *map(self._tagger, chosen)
        return (self._steps.test(step) for tagger in taggers for step in tagger)

    def results(self) -> Results:
        plain = self._baselines[NO_CLUSTERS]
        baselines = {
            name: {split: self._cell(tagger, plain, split) for split in SPLITS}
            for name, tagger in self._baselines.items()
        }
        return Results(self.plan.ner.seeds, baselines, list(map(self._row, self.plan.rows)))

    def _row(self, row: Row) -> RowResult:
        trials = [
            Trial(column, step.setting, self._dev_f1(step))
            for column, step in self._clusterings[row.name]
        ]
        chosen = self._chosen(row)
        taggers = {column: self._tagger(step) for column, step in chosen.items()}
        references = dict.fromkeys(COLUMNS[:2], self._baselines[NO_CLUSTERS])
        references |= dict.fromkeys(COLUMNS[2:], taggers[MONOLINGUAL])
        cells = {
            split: {name: self._cell(taggers[name], references[name], split) for name in COLUMNS}
            for split in SPLITS
        }
        settings = {column: step.setting for column, step in chosen.items()}
        return RowResult(row.name, row.average, trials, settings, cells)

    def _chosen(self, row: Row) -> dict[str, ClusterStep]:
        """Each column's best on dev. A tie goes to the first in the plan."""
        steps = self._clusterings[row.name]
        return {
            column: max((step for name, step in steps if name == column), key=self._dev_f1)
            for column in COLUMNS
        }

    def _tagger(self, step: ClusterStep) -> Tagger:
        return self._steps.train(step.label, [step.path])

    def _dev_f1(self, step: ClusterStep) -> float:
        return fmean(open_run(run.path).scores["dev"][0].f1 for run in self._tagger(step))

    def _cell(self, tagger: Tagger, reference: Tagger, split: str) -> Cell:
        ours, theirs = (System("", self._predictions(side, split)) for side in (tagger, reference))
        (result,) = compare_systems(theirs, [ours], split, "entity", seed=0)
        return Cell(result.f1_candidate, result.significant * (1 if result.gain > 0 else -1))

    def _predictions(self, tagger: Tagger, split: str) -> list[list[Document]]:
        if split == "dev":
            return [self._read(step.path / "dev.predictions.conll") for step in tagger]
        return [self._read(self._steps.test(step).path) for step in tagger]
