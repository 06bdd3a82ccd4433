"""An experiment's table, in the shape of Table 1 of Faruqui and Dyer (2013), in five formats."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, astuple, fields
from pathlib import Path

from nerclust.evaluation.comparison import ALPHA
from nerclust.evaluation.results import (
    BILINGUAL,
    COLUMNS,
    CURVE_COLUMNS,
    SPLITS,
    Cell,
    Cells,
    CurvePoint,
    Results,
    Setting,
)
from nerclust.io.files import write_text
from nerclust.io.folders import write_json
from nerclust.report.pages import write_page
from nerclust.report.plots import can_plot, write_plots
from nerclust.report.terminal import aligned

_MARKS = {0: "", 1: "†", -1: "‡"}
_GAINS_LEGEND = (
    "Gains over the same references, with the bootstrap's 95% interval and p, "
    "and McNemar's median p."
)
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
    tables = [(_rows(results), _legend(results)), (_gains(results), _GAINS_LEGEND)]
    content = {"tables": tables, "plots": plots}
    write_page(folder / "table.html", "experiment.html", content)


def experiment_text(results: Results) -> str:
    header, *rows = _rows(results)
    splits, columns = zip(*(name.partition(": ")[::2] for name in header), strict=True)
    padded = [[name, *(c if c[-1:] in "†‡" else f"{c} " for c in cells)] for name, *cells in rows]
    table = aligned([splits, columns, *padded])
    return "\n\n".join([table, _legend(results), aligned(_gains(results)), _GAINS_LEGEND])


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
            rows.append(["Average", *(text(results.average[s][c]) for s, c in places), ""])
    return rows


def _gains(results: Results) -> list[list[str]]:
    """Of the links in each row, and at each point of the curve also of the clusters."""
    named = [(row.name, row.cells, BILINGUAL) for row in results.rows]
    named += [("Average", results.average, BILINGUAL)] if results.average else []
    named += [(_point_name(point), point.cells, CURVE_COLUMNS) for point in results.curve]
    rows = [["", *(f"{s}: {c}" for s in SPLITS for c in ("gain", "interval", "p", "McNemar"))]]
    for name, cells, columns in named:
        for column in columns:
            rows.append([f"{name}: {column}"])
            for own in (cells[split][column] for split in SPLITS):
                interval = f"{own.low:+.2f} to {own.high:+.2f}"
                rows[-1] += f"{own.gain:+.2f}", interval, f"{own.p:.2g}", f"{own.mcnemar_p:.2g}"
    return rows


def _point_name(point: CurvePoint) -> str:
    return f"{point.row}, {point.sentences:,} sentences"


def _legend(results: Results) -> str:
    seeds = f"mean of {results.seeds} seeds" if results.seeds > 1 else "one seed"
    if counts := sorted({row.clusterings for row in results.rows} - {1}):
        seeds += f" for each of {' or '.join(map(str, counts))} clusterings"
    return (
        f"Entity F1, {seeds}. Each column has its best setting on dev, which flatters dev.\n"
        f"† is significantly better and ‡ worse (bootstrap, p < {ALPHA}):\n"
        "unrefined and refined than their row's beta 0, and all others than no clusters."
    )


def _markdown(results: Results) -> Iterator[str]:
    yield from _markdown_table(_rows(results))
    yield f"\n{_legend(results)}\n\n"
    yield from _markdown_table(_gains(results))
    yield f"\n{_GAINS_LEGEND}\n"


def _markdown_table(table: list[list[str]]) -> Iterator[str]:
    header, *rows = table
    for row in header, ["---"] * len(header), *rows:
        cells = (re.sub(r"[\\|*_`\[\]<>&~$]", r"\\\g<0>", cell) for cell in row)
        yield f"| {' | '.join(cells)} |\n"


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
    settings, tests = ([field.name for field in fields(kind)] for kind in (Setting, Cell))
    lines: list[list[object]] = [["row", "column", "split", *tests[:2], *settings, *tests[2:]]]

    def add(name: str, cells: Cells, chosen: Mapping[str, Setting]) -> None:
        safe = f"'{name}" if name[0] in "=+-@" else name  # A spreadsheet would run it as a formula.
        for split, column, cell in ((s, *pair) for s in cells for pair in cells[s].items()):
            setting = astuple(chosen[column]) if chosen else [""] * len(settings)
            figures = (f"{figure:.4g}" for figure in astuple(cell)[2:])
            lines.append(
                [safe, column, split, f"{cell.f1:.2f}", cell.significance, *setting, *figures]
            )

    for name, cells in results.baselines.items():
        add(name, {split: {"baseline": cell} for split, cell in cells.items()}, {})
    for row in results.rows:
        add(row.name, row.cells, row.chosen)
    add("Average", results.average, {})
    for point in results.curve:
        add(_point_name(point), point.cells, {})
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()
