"""The table that sets a student beside its teacher."""

from collections.abc import Sequence
from statistics import fmean
from time import perf_counter

from nerclust.documents.document import Document, thinned
from nerclust.features.states import transformers_in
from nerclust.report.terminal import aligned
from nerclust.runs.folder import RUNS
from nerclust.runs.run import Run
from nerclust.taggers.step import Request
from nerclust.taggers.tagger import Tagger
from nerclust.teaching.name_list import list_of, new_names_text
from nerclust.transformer.transformer import Resources

_ENOUGH_SECONDS, _ENOUGH_TOKENS = 0.5, 500_000


class Student(Run):
    """A run that `distil` has just made. It still has its teacher, and some tokenised text."""

    def __init__(self, run: Run, teacher: Tagger, text: Sequence[Document]) -> None:
        super().__init__(run.path, run.meta, run.files)
        self._teacher, self._text = teacher, thinned(text, _ENOUGH_TOKENS)

    def sides_text(self) -> str:
        """Measure both on one core, and give their F1, speed and size as a table.

        The student of a list also shows the names that it has found beyond it.
        """
        teachers_f1 = self.meta["teacher"]["f1"]
        students_f1 = [fmean(seed.f1 for seed in self.scores[split]) for split in teachers_f1]
        rows = [["", *(f"{split} F1" for split in teachers_f1), "tokens a second", "MB"]]
        sides = ("teacher", self._teacher, teachers_f1.values()), ("student", self, students_f1)
        for name, tagger, f1s in sides:
            size = f"{_size(tagger) / 1e6:,.1f}" if isinstance(tagger, Run) else ""
            speed = f"{float(f'{_speed(tagger, self._text):.2g}'):,.0f}" if self._text else ""
            rows.append([name, *(f"{f1:.2f}" for f1 in f1s), speed, size])
        if rules := list_of(self._teacher):
            return f"{aligned(rows)}\n\n{new_names_text(self, rules, self._text)}"
        return aligned(rows)


def _size(run: Run) -> int:
    """The bytes that it needs, with its encoder's weights."""
    weights = (one.source.size() for one in transformers_in(run.model.frontend.groups))
    return sum(len(run.files[name]) for name in RUNS.needed_files(run.meta)) + sum(weights)


def _speed(tagger: Tagger, text: Sequence[Document]) -> float:
    """Its tokens a second, on ever longer stretches of text until one takes long enough."""
    if isinstance(tagger, Run):
        for transformer in transformers_in(tagger.model.frontend.groups):
            transformer.use(Resources(threads=1))
    tagger.model.threads = 1
    tagger.apply(text[-1:], Request())  # This loads it.
    first, speed = 0, 0.0
    while part := text[first : 4 * first + 1]:
        start = perf_counter()
        tagger.apply(part, Request())
        seconds, first = perf_counter() - start, first + len(part)
        speed = max(speed, sum(len(document.token_starts) for document in part) / seconds)
        if seconds > _ENOUGH_SECONDS:
            break
    return speed
