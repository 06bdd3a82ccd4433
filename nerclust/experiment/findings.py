"""Test a finished study's taggers against each other."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

from nerclust.evaluation.comparison import Side, compare_pair
from nerclust.evaluation.predictions import read_predictions
from nerclust.evaluation.results import (
    BILINGUAL,
    MONOLINGUAL,
    SPLITS,
    Cell,
    Cells,
    CurvePoint,
    Results,
    RowResult,
    Trial,
)
from nerclust.evaluation.significance import Tally
from nerclust.experiment.plan import NO_CLUSTERS, Row
from nerclust.experiment.study import Study, Tagger


def tally_of(predictions: Path) -> Tally:
    return Tally.of(read_predictions(predictions), "entity")


class Findings:
    def __init__(self, study: Study, tallies: Mapping[Path, Tally]) -> None:
        self._study, self._tallies = study, tallies
        self._plain = study.baselines[NO_CLUSTERS]

    def results(self) -> Results:
        study = self._study
        baselines = {
            name: {split: self._cell(tagger, self._plain, split) for split in SPLITS}
            for name, tagger in study.baselines.items()
        }
        averaged = [self._taggers(row) for row in study.plan.rows if row.average]
        average = self._cells(_pooled(averaged), self._plain) if averaged[1:] else {}
        curve = []
        for name, size, taggers in study.curve():
            plain = taggers.pop(NO_CLUSTERS)
            curve.append(CurvePoint(name, size, self._cells(taggers, plain)))
        rows = list(map(self._row, study.plan.rows))
        return Results(study.plan.ner.seeds, baselines, rows, average, curve)

    def _row(self, row: Row) -> RowResult:
        study = self._study
        trials = [Trial(c.column, c.setting, study.dev_f1(c)) for c in study.candidates[row.name]]
        settings = {column: own.setting for column, own in study.chosen(row.name).items()}
        cells = self._cells(self._taggers(row), self._plain)
        return RowResult(row.name, row.average, trials, settings, cells, row.clusterings)

    def _taggers(self, row: Row) -> dict[str, Tagger]:
        return {name: self._study.tagger(own) for name, own in self._study.chosen(row.name).items()}

    def _cells(self, taggers: Mapping[str, Tagger], plain: Tagger) -> Cells:
        references = {c: taggers[MONOLINGUAL] if c in BILINGUAL else plain for c in taggers}
        return {
            split: {c: self._cell(taggers[c], references[c], split) for c in taggers}
            for split in SPLITS
        }

    def _cell(self, tagger: Tagger, reference: Tagger, split: str) -> Cell:
        ours, theirs = (self._side(side, split) for side in (tagger, reference))
        result = compare_pair(theirs, ours, split, seed=0)
        test, sign = result.bootstrap, result.significant * (1 if result.gain > 0 else -1)
        return Cell(
            result.f1_candidate, sign, result.gain, test.low, test.high, test.p, result.mcnemar.p
        )

    def _side(self, tagger: Tagger, split: str) -> Side:
        paths = (self._study.predictions(step, split) for step in chain(*tagger))
        return Side("", [self._tallies[path] for path in paths], len(tagger))


def _pooled(rows: Sequence[Mapping[str, Tagger]]) -> dict[str, Tagger]:
    """Rows may share runs, so those of one clustering, or else of one seed, are drawn together."""

    def pooled(taggers: Iterable[Tagger]) -> Tagger:
        apart = (own if own[1:] else [[step] for step in own[0]] for own in taggers)
        return [list(chain(*alike)) for alike in zip(*apart, strict=True)]

    return {column: pooled(row[column] for row in rows) for column in rows[0]}
