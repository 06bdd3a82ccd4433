"""Plots of dev F1. They need matplotlib, which is an extra."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from nerclust.errors import log
from nerclust.evaluation.curve import Point
from nerclust.evaluation.results import COLUMNS, CURVE_COLUMNS, CurvePoint, Results, RowResult
from nerclust.io.files import new_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

_AXES = {"beta": ("beta", "beta"), "min_association": ("e", "association threshold e")}


def can_plot() -> bool:
    if not (found := find_spec("matplotlib")):
        log.warning("no plots are drawn; install nerclust with its `plots` extra")
    return bool(found)


@contextmanager
def _plot(file: BinaryIO, xlabel: str, ylabel: str = "F1 on dev") -> Iterator["Axes"]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.5), layout="constrained")
    yield figure.add_subplot(xlabel=xlabel, ylabel=ylabel)
    figure.savefig(file, format="png", dpi=130)


def curve_png(points: Sequence[Point]) -> bytes:
    with _plot(picture := BytesIO(), "labelled tokens") as axes:
        tokens = [point.tokens for point in points]
        axes.semilogx(tokens, [point.f1 for point in points], marker="o")
        axes.set_xticks(tokens, [f"{count:,}" for count in tokens])
        axes.minorticks_off()
    return picture.getvalue()


def write_plots(folder: Path, results: Results) -> list[Path]:
    paths = []
    for option, (short, label) in _AXES.items():
        paths.append(folder / f"f1-against-{short}.png")
        with new_file(paths[-1]) as file, _plot(file, label) as axes:
            name, plain = next(iter(results.baselines.items()))
            lines = [axes.axhline(plain["dev"].f1, color="grey", linestyle="--")]
            for row in results.rows:
                lines += axes.plot(*zip(*_curve(row, option), strict=True), marker="o")
            _name_lines(axes, lines, [name, *(row.name for row in results.rows)])
            if option == "beta":
                betas = sorted({b for row in results.rows for b, _ in _curve(row, option)})
                axes.set_xscale("symlog", linthresh=betas[1], linscale=0.5)
                axes.set_xticks(betas, [f"{beta:g}" for beta in betas])
                axes.set_xlim(-betas[1] / 5, 1.2 * betas[-1])
    if results.curve:
        paths.append(folder / "gain-against-labels.png")
        _plot_gains(paths[-1], results.curve)
    return paths


def _plot_gains(path: Path, curve: Sequence[CurvePoint]) -> None:
    with (
        new_file(path) as file,
        _plot(file, "labelled sentences", "gain in F1 on test, with its 95% interval") as axes,
    ):
        lines, names = [], []
        for row in dict.fromkeys(point.row for point in curve):
            points = sorted((p for p in curve if p.row == row), key=lambda point: point.sentences)
            for column, name in zip(CURVE_COLUMNS, ("clusters", "links"), strict=True):
                sizes, cells = (
                    [p.sentences for p in points],
                    [p.cells["test"][column] for p in points],
                )
                lines += axes.semilogx(sizes, [cell.gain for cell in cells], marker="o")
                lows, highs = [cell.low for cell in cells], [cell.high for cell in cells]
                axes.fill_between(sizes, lows, highs, color=lines[-1].get_color(), alpha=0.2)
                names.append(f"{row}: {name}")
        axes.axhline(0, color="grey", linestyle="--")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        _name_lines(axes, lines, names)


def _name_lines(axes: "Axes", lines: Sequence["Line2D"], names: Sequence[str]) -> None:
    for text in axes.figure.legend(lines, names, loc="outside right upper").get_texts():
        text.set_parse_math(False)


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
