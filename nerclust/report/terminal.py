"""Results as plain text. It has no markup, so users' names and labels print as they are."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

from nerclust.clusters.folder import Clusters
from nerclust.errors import printable
from nerclust.evaluation.comparison import ALPHA, Comparison
from nerclust.evaluation.scores import Score, Scores
from nerclust.evaluation.significance import SEED_SPREAD
from nerclust.features.coverage import FileReport

if TYPE_CHECKING:  # Its module is slow to load.
    from nerclust.alignment.gold import LinkScores

_DROPPED = {
    "uncertain": "the tagger was unsure",
    "unlinked": "no word has a link",
    "scattered": "the links are scattered",
    "overlapping": "another took its words",
}


def clusters_text(clusters: Clusters) -> str:
    rows, links = [["table", "words", "tokens", "MI, bits"]], []
    for k, terms in clusters.meta["objective"].items():
        for language in terms["mi"]:
            size = clusters.meta["languages"][language]
            path, mi = clusters.tables(language)[int(k)], terms["mi"][language]
            rows.append([str(path), f"{size['words']:,}", f"{size['tokens']:,}", f"{mi:.4f}"])
        links += [
            f"{pair}, K = {k}: AVI {avi:.4f} bits over all links"
            for pair, avi in terms["avi"].items()
        ]
    vectors = [
        f"{Path(clusters, name)}.K.tsv, K = {','.join(map(str, source['k']))}: "
        f"{source['words']:,} words in {source['dimensions']} dimensions, "
        f"from {printable(source['source'])}"
        for name, source in clusters.meta.get("vectors", {}).items()
    ]
    tables = [aligned(rows)] if len(rows) > 1 else []
    states = [
        f"{Path(clusters, name)}: classes of words in context, for ClusterFeatures and annotate"
        for name in clusters.meta["files"]
        if name.endswith(".states.npz")
    ]
    return "\n".join([*tables, *links, *vectors, *states])


def file_report_text(found: FileReport) -> str:
    documents = f"{found.documents:,} documents, " if found.documents != found.sentences else ""
    lines = [
        f"Read as {found.layout}; {found.scheme}",
        f"{documents}{found.sentences:,} sentences, {found.tokens:,} tokens, "
        f"{sum(found.entities.values()):,} entities\n",
        aligned([["type", "entities"], *([n, f"{c:,}"] for n, c in found.entities.items())]),
    ]
    if repaired := found.repaired_lines:
        first = ", ".join(map(str, repaired[:5])) + (", ..." if len(repaired) > 5 else "")
        lines.append(f"\nRepaired tags, which continue no entity and so start one: {len(repaired)}")
        lines.append(f"  on line {first}")
    for name, share in found.coverage.items():
        lines.append(
            f"\n{name} has {share.tokens:.1f}% of the tokens, and "
            f"{share.entity_tokens:.1f}% of those in entities"
        )
        lines += [f"  likely fault: {cause}" for cause in share.causes]
    return "\n".join(lines)


def link_scores_text(scores: "LinkScores") -> str:
    return (
        f"AER {scores.aer:.2f}  precision {scores.precision:.2f}  recall {scores.recall:.2f}  "
        f"on the last {scores.lines} lines"
    )


def scores_text(scores: Scores) -> str:
    def row(name: str, score: Score) -> list[str]:
        figures = score.precision, score.recall, score.f1
        return [name, *(f"{figure:.2f}" for figure in figures), f"{score.support:,}"]

    rows = [["type", "precision", "recall", "F1", "entities"]]
    rows += [row(name, score) for name, score in scores.types.items()]
    rows.append(row("all", scores))
    if scores.layered:
        rows.append(row("all, in the right layer", scores.layered))
    text = f"{aligned(rows)}\nF1 {scores.f1:.2f}  {scores.signature}"
    return f"{_thresholds_text(scores)}\n\n{text}" if scores.thresholds else text


def _thresholds_text(scores: Scores) -> str:
    rows = [["--threshold", "entity tokens covered", "precision", "text marked"]]
    for cover in scores.thresholds:
        shares = cover.recall, cover.precision, cover.marked
        rows.append([f"{cover.threshold:g}", *(f"{share:.1f}%" for share in shares)])
    return aligned(rows)


def run_text(folder: Path, by_split: Mapping[str, Sequence[Scores]]) -> str:
    splits = (_split_text(split, scores) for split, scores in by_split.items())
    return "\n\n".join([*splits, f"Wrote {folder}"])


def curve_text(points: Sequence[Mapping[str, Any]]) -> str:
    gains = ["", *(f"{b['f1'] - a['f1']:+.2f}" for a, b in pairwise(points))]
    rows = [["sentences", "tokens", "dev F1", "gain from doubling"]]
    for point, gain in zip(points, gains, strict=True):
        rows.append([f"{point['sentences']:,}", f"{point['tokens']:,}", f"{point['f1']:.2f}", gain])
    return aligned(rows)


def projection_text(counts: Mapping[str, Any], folder: Path) -> str:
    rows = [
        ["entities found in the source", f"{counts['found']:,}"],
        ["kept", f"{counts['kept']:,}"],
    ]
    rows += [[f"dropped: {_DROPPED[why]}", f"{n:,}"] for why, n in counts["dropped"].items()]
    place = f"are in {folder / counts['file']}" if "file" in counts else "got an entity"
    return f"{aligned(rows)}\n{counts['sentences']:,} sentences {place}"


def _split_text(split: str, seeds: Sequence[Scores]) -> str:
    if len(seeds) == 1:
        return f"{split}\n{scores_text(seeds[0])}"
    f1s = [scores.f1 for scores in seeds]
    summary = f"{split}: F1 {_f1(fmean(f1s), stdev(f1s))}, as the mean of {len(seeds)} seeds"
    return f"{summary}\nThe run keeps the first seed:\n{scores_text(seeds[0])}"


def comparisons_text(comparisons: Sequence[Comparison]) -> str:
    notes = [f"Significant means p < {ALPHA} in the bootstrap."]
    if len(comparisons) > 1:
        notes.append(f"Each p has Holm's correction for {len(comparisons)} candidates.")
    if any(None in (one.spread_baseline, one.spread_candidate) for one in comparisons):
        notes.append(
            f"One seed is taken to vary by {SEED_SPREAD} F1; --seeds 3 shows smaller gains."
        )
    return "\n\n".join([*map(_comparison, comparisons), "\n".join(notes)])


def _comparison(result: Comparison) -> str:
    exact, sampled = result.mcnemar, result.bootstrap
    split = f" on {result.split}" if result.split else ""
    seeds = f"; means of {result.seeds} seeds" if result.seeds > 1 else ""
    return (
        f"{result.candidate} against {result.baseline}{split}{seeds}\n"
        f"  F1         {_f1(result.f1_candidate, result.spread_candidate)} against "
        f"{_f1(result.f1_baseline, result.spread_baseline)}: {result.gain:+.2f}\n"
        f"  McNemar    p = {exact.p:.2g}; by {exact.unit}, only the candidate is right on "
        f"{exact.only_candidate} and only the baseline on {exact.only_baseline}\n"
        f"  Bootstrap  p = {sampled.p:.2g}; "
        f"95% interval {sampled.low:+.2f} to {sampled.high:+.2f}\n"
        f"  {result.verdict}" + (f"\n  {result.disagreement}" if result.disagreement else "")
    )


def _f1(mean: float, spread: float | None) -> str:
    return f"{mean:.2f}" + ("" if spread is None else f" (sd {spread:.2f})")


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """The first column is flush left, and the others flush right."""
    rows = [list(map(printable, row)) for row in rows]
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]).rstrip() for row in rows
    )
