"""Plots of dev F1. They need matplotlib, which is an extra."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from nerclust.errors import log
from nerclust.evaluation.curve import Point
from nerclust.evaluation.results import COLUMNS, Results, RowResult
from nerclust.io.files import new_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_AXES = {"beta": ("beta", "beta"), "min_association": ("e", "association threshold e")}


def can_plot() -> bool:
    if not (found := find_spec("matplotlib")):
        log.warning("no plots are drawn; install nerclust with its `plots` extra")
    return bool(found)


@contextmanager
def _plot(path: Path, xlabel: str) -> Iterator["Axes"]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.5), layout="constrained")
    yield figure.add_subplot(xlabel=xlabel, ylabel="F1 on dev")
    with new_file(path) as file:
        figure.savefig(file, format="png", dpi=130)


def plot_curve(path: Path, points: Sequence[Point]) -> None:
    with _plot(path, "labelled tokens") as axes:
        tokens = [point.tokens for point in points]
        axes.semilogx(tokens, [point.f1 for point in points], marker="o")
        axes.set_xticks(tokens, [f"{count:,}" for count in tokens])
        axes.minorticks_off()


def write_plots(folder: Path, results: Results) -> list[Path]:
    paths = []
    for option, (short, label) in _AXES.items():
        paths.append(folder / f"f1-against-{short}.png")
        with _plot(paths[-1], label) as axes:
            name, plain = next(iter(results.baselines.items()))
            lines = [axes.axhline(plain["dev"].f1, color="grey", linestyle="--")]
            for row in results.rows:
                lines += axes.plot(*zip(*_curve(row, option), strict=True), marker="o")
            names = [name, *(row.name for row in results.rows)]
            for text in axes.figure.legend(lines, names, loc="outside right upper").get_texts():
                text.set_parse_math(False)
    return paths


def _curve(row: RowResult, option: str) -> list[tuple[float, float]]:
    """Vary one option, and hold the others at the row's best refined setting."""
    best, points = row.chosen[COLUMNS[-1]], []
    for trial in row.trials:
        value, setting = getattr(trial.setting, option), trial.setting
        if option == "beta" and not setting.beta:  # Without links, e is of no account.
            setting = replace(setting, min_association=best.min_association)
        if setting == replace(best, **{option: value}):
            points.append((value, trial.f1))
    return sorted(points)
