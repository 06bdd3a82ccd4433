"""Measure `cluster` on prefixes and copies of one text, and project a billion tokens.

python eval/scaling.py TEXT -k 400
"""

import zipfile
from itertools import islice
from math import exp, log
from statistics import linear_regression

from measure import (
    COST_COLUMNS,
    NERCLUST,
    lines,
    measure,
    parser,
    print_header,
    print_row,
    scratch,
    write_lines,
)

BILLION = 1e9


def run(label, content, k, folder, *flags):
    """Returns tokens, words, bigrams and the cost."""
    text, out = write_lines(folder / "text", content), folder / "out"
    with scratch() as cache:
        cost = measure(
            *NERCLUST, "cluster", text, "-k", k, "--threads", 1, "-o", out, "--cache", cache, *flags
        )
        with zipfile.ZipFile(next(cache.glob("counts.*"))) as archive:
            bigrams = archive.getinfo("counts.npy").file_size // 8
    counts = [int(line.rpartition("\t")[2]) for line in lines(out / f"und.{k}.tsv")]
    sizes = sum(counts), len(counts), bigrams
    print_row(label, *(f"{size / 1e6:.2f}" for size in sizes), *cost.cells())
    return *sizes, cost


def heaps_law(tokens, distinct):
    """Distinct items grow as a power of the tokens. The power falls slowly, so this overstates."""
    power, level = linear_regression(list(map(log, tokens)), list(map(log, distinct)))
    return exp(level) * BILLION**power


def main():
    arguments = parser(__doc__)
    arguments.add_argument("text")
    arguments.add_argument("-k", type=int, default=400)
    options = arguments.parse_args()
    total = sum(1 for _ in lines(options.text))
    print_header("Text", "M tokens", "M words", "M bigrams held", *COST_COLUMNS)
    with scratch() as folder:
        prefixes = [
            run(
                f"First 1/{part}" if part > 1 else "All",
                islice(lines(options.text), total // part),
                options.k,
                folder,
            )
            for part in (8, 4, 2, 1)
        ]
        copies = run(
            "Ten copies",
            (line for _ in range(10) for line in lines(options.text)),
            options.k,
            folder,
        )
        run(
            "All, `--max-vocabulary 50000`",
            lines(options.text),
            options.k,
            folder,
            "--max-vocabulary",
            50000,
        )
    tokens, words, bigrams, costs = zip(*prefixes, strict=True)
    many_words, many_bigrams = heaps_law(tokens, words), heaps_law(tokens, bigrams)
    seconds, megabytes = (
        level + slope * many_bigrams
        for slope, level in (
            linear_regression(bigrams, [cost[at] for cost in costs]) for at in (0, 2)
        )
    )
    # Copies add tokens but no bigrams. Charging all their extra time to reading overstates it.
    seconds += max(copies[3].cpu - costs[-1].cpu, 0) / (copies[0] - tokens[-1]) * BILLION
    sizes = (f"{size / 1e6:.0f}" for size in (BILLION, many_words, many_bigrams))
    print_row("*Projection, not measured*", *sizes, f"{seconds:.0f}", "", f"{megabytes:.0f}")


if __name__ == "__main__":
    main()
