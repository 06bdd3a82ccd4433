"""An experiment's table, in the shape of Table 1 of Faruqui and Dyer (2013), in five formats."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import asdict, astuple, fields
from pathlib import Path
from statistics import fmean

from nerclust.evaluation.comparison import ALPHA
from nerclust.evaluation.results import COLUMNS, SPLITS, Cell, Results, Setting
from nerclust.io.files import write_text
from nerclust.io.folders import write_json
from nerclust.report.pages import write_page
from nerclust.report.plots import can_plot, write_plots
from nerclust.report.terminal import aligned

_MARKS = {0: "", 1: "†", -1: "‡"}
_LATEX = (
    {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "†": r"\rlap{$^\dagger$}",
        "‡": r"\rlap{$^\ddagger$}",
    }
    | {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}
)


def write_report(folder: Path, results: Results) -> None:
    plots = write_plots(folder, results) if can_plot() else []
    write_json(folder / "results.json", asdict(results))
    write_text(folder / "table.md", _markdown(results))
    write_text(folder / "table.tex", _latex(results))
    write_text(folder / "table.csv", [_csv(results)])
    content = {"rows": _rows(results), "legend": _legend(results), "plots": plots}
    write_page(folder / "table.html", "experiment.html", content)


def experiment_text(results: Results) -> str:
    header, *rows = _rows(results)
    splits, columns = zip(*(name.partition(": ")[::2] for name in header), strict=True)
    padded = [[name, *(c if c[-1:] in "†‡" else f"{c} " for c in cells)] for name, *cells in rows]
    return f"{aligned([splits, columns, *padded])}\n\n{_legend(results)}"


def _rows(results: Results) -> list[list[str]]:
    """The header comes first. A baseline has no links, so it stands under `beta 0`."""

    def text(cell: Cell | None) -> str:
        return f"{cell.f1:.2f}{_MARKS[cell.significance]}" if cell else ""

    places = [(split, column) for split in SPLITS for column in COLUMNS]
    rows = [["", *(f"{split}: {column}" for split, column in places), "chosen: beta, e"]]
    for name, cells in results.baselines.items():
        rows.append([name, *(text(cells[s] if c == COLUMNS[1] else None) for s, c in places), ""])
    averaged = [row for row in results.rows if row.average]
    for row in results.rows:
        best = row.chosen[COLUMNS[-1]]
        choice = f"{best.beta:g}, {best.min_association:g}"
        rows.append([row.name, *(text(row.cells[s][c]) for s, c in places), choice])
        if len(averaged) > 1 and row is averaged[-1]:
            means = (fmean(each.cells[s][c].f1 for each in averaged) for s, c in places)
            rows.append(["Average", *(f"{mean:.2f}" for mean in means), ""])
    return rows


def _legend(results: Results) -> str:
    seeds = f"mean of {results.seeds} seeds" if results.seeds > 1 else "one seed"
    return (
        f"Entity F1, {seeds}. Each column has its best setting on dev, which flatters dev.\n"
        f"† is significantly better and ‡ worse (bootstrap, p < {ALPHA}):\n"
        "unrefined and refined than their row's beta 0, and all others than no clusters."
    )


def _markdown(results: Results) -> Iterator[str]:
    header, *rows = _rows(results)
    for row in header, ["---"] * len(header), *rows:
        cells = (re.sub(r"[\\|*_`\[\]<>&~$]", r"\\\g<0>", cell) for cell in row)
        yield f"| {' | '.join(cells)} |\n"
    yield f"\n{_legend(results)}\n"


def _latex(results: Results) -> Iterator[str]:
    _, *rows = _rows(results)
    spans = " & ".join(rf"\multicolumn{{{len(COLUMNS)}}}{{c}}{{{split}}}" for split in SPLITS)
    yield "".join(f"% {line}\n" for line in _legend(results).split("\n"))
    yield f"\\begin{{tabular}}{{l|rrrr|rrrr|l}}\n\\hline\n & {spans} & \\\\\n"
    for number, row in enumerate([["", *COLUMNS, *COLUMNS, "beta, e"], *rows]):
        cells = ("".join(_LATEX.get(sign, sign) for sign in cell) for cell in row)
        yield " & ".join(cells) + " \\\\\n" + ("" if number else "\\hline\n")
    yield "\\hline\n\\end{tabular}\n"


def _csv(results: Results) -> str:
    """A line for each cell, with plain numbers."""
    lines: list[list[object]] = [["row", "column", "split", "f1", "significance"]]
    lines[0] += [field.name for field in fields(Setting)]

    def add(name: str, column: str, split: str, cell: Cell, setting: tuple[object, ...]) -> None:
        safe = f"'{name}" if name[0] in "=+-@" else name  # A spreadsheet would run it as a formula.
        lines.append([safe, column, split, f"{cell.f1:.2f}", cell.significance, *setting])

    for name, cells in results.baselines.items():
        for split in SPLITS:
            add(name, "baseline", split, cells[split], ("",) * len(fields(Setting)))
    for row in results.rows:
        for split, column in ((split, column) for split in SPLITS for column in COLUMNS):
            add(row.name, column, split, row.cells[split][column], astuple(row.chosen[column]))
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()
