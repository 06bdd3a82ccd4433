"""Measure a run for the table that sets teacher and student side by side."""

from collections.abc import Mapping, Sequence
from time import perf_counter
from typing import NamedTuple

from nerclust.documents.document import Document
from nerclust.features.states import transformers_in
from nerclust.report.terminal import aligned
from nerclust.runs.folder import RUNS
from nerclust.runs.run import Run
from nerclust.transformer.transformer import Resources

_ENOUGH_SECONDS = 0.5


class Side(NamedTuple):
    f1: Mapping[str, float]  # of each split
    tokens_per_second: float  # on one core, or on a GPU
    size: int  # in bytes, with the encoder's weights


def measured(run: Run, f1: Mapping[str, float], text: Sequence[Document]) -> Side:
    size = sum((run.path / name).stat().st_size for name in RUNS.needed_files(run.meta))
    for transformer in transformers_in(run.tagger.featurizer.groups):
        transformer.use(Resources(threads=1))
        size += transformer.source.size()
    return Side(f1, _speed(run, text), size)


def _speed(run: Run, text: Sequence[Document]) -> float:
    """Tag ever longer stretches, until one takes long enough. The first only loads the run."""
    run.tagger.predict(text[-1:])
    first, speed = 0, 0.0
    while part := text[first : 4 * first + 1]:
        start = perf_counter()
        run.tagger.predict(part)
        seconds, first = perf_counter() - start, first + len(part)
        speed = max(speed, sum(len(document.token_starts) for document in part) / seconds)
        if seconds > _ENOUGH_SECONDS:
            break
    return speed


def sides_text(sides: Mapping[str, Side]) -> str:
    splits = list(sides["teacher"].f1)
    rows = [["", *(f"{split} F1" for split in splits), "tokens a second", "MB"]]
    for name, (f1, speed, size) in sides.items():
        figures = (f"{f1[split]:.2f}" for split in splits)
        rows.append([name, *figures, f"{float(f'{speed:.2g}'):,.0f}", f"{size / 1e6:,.1f}"])
    return aligned(rows)
