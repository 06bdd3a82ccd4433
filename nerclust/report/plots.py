"""Dev F1 against beta and against the association threshold."""

from dataclasses import replace
from pathlib import Path

from matplotlib.figure import Figure

from nerclust.evaluation.results import COLUMNS, Results, RowResult
from nerclust.io.files import new_file

_AXES = {"beta": ("beta", "beta"), "min_association": ("e", "association threshold e")}


def write_plots(folder: Path, results: Results) -> list[Path]:
    paths = []
    for option, (short, label) in _AXES.items():
        figure = Figure(figsize=(7.5, 4.5), layout="constrained")
        axes = figure.subplots()
        name, plain = next(iter(results.baselines.items()))
        lines = [axes.axhline(plain["dev"].f1, color="grey", linestyle="--")]
        for row in results.rows:
            lines += axes.plot(*zip(*_curve(row, option), strict=True), marker="o")
        axes.set(xlabel=label, ylabel="F1 on dev")
        names = [name, *(row.name for row in results.rows)]
        for text in figure.legend(lines, names, loc="outside right upper").get_texts():
            text.set_parse_math(False)
        paths.append(folder / f"f1-against-{short}.png")
        with new_file(paths[-1]) as file:
            figure.savefig(file, format="png", dpi=130)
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
