"""Cluster one text with nerclust and with each peer on PATH, and print a Markdown table.

    python eval/clustering.py TEXT -k 100 400

TEXT is tokenised. MI is that of adjacent classes, in bits, computed here from each tool's table.
NERCLUST_PEER may name the `nerclust` command of another release.
"""

from collections import Counter
from itertools import pairwise
from math import log2

from measure import (
    COST_COLUMNS,
    NERCLUST,
    RELEASES,
    in_turns,
    lines,
    measure,
    on_path,
    parser,
    peer_flag,
    print_header,
    print_row,
    scratch,
    write_lines,
)

PEERS = {
    "mkcls": lambda text, k, out: ["-n1", f"-c{k}", f"-p{text}", f"-V{out}", "opt"],
    "clustercat": lambda text, k, out: [
        "--min-count",
        1,
        "-j",
        1,
        "-c",
        k,
        "--in",
        text,
        "--out",
        out,
    ],
    "wcluster": lambda text, k, out: ["--text", text, "--c", k, "--output_dir", out],
}


def mutual_information(text, table):
    """Words that a peer leaves out share one class."""
    rows = (line.split("\t")[:2] for line in lines(table))
    cluster_of = dict(row[::-1] if table.name == "paths" else row for row in rows)
    pairs, left, right = Counter(), Counter(), Counter()
    for words in filter(None, map(str.split, lines(text))):
        pairs.update(pairwise(["edge", *map(cluster_of.get, words), "edge"]))
    for (a, b), count in pairs.items():
        left[a] += count
        right[b] += count
    total = pairs.total()
    return sum(n / total * log2(n * total / (left[a] * right[b])) for (a, b), n in pairs.items())


def runs(text, k, peers, repeats, folder):
    def command(start, recipe, threads, out):
        flags = "-k", k, "--recipe", recipe, "--threads", threads
        return *start, "cluster", text, *flags, "-o", folder / f"{out}.{threads}.{k}"

    commands = {
        f"{name} `{recipe}`, `--threads {threads}`": command(
            start, recipe, threads, f"{name}.{recipe}"
        )
        for recipe, threads in (("likelihood", 1), ("likelihood", 2), ("paper", 1))
        for name, start in RELEASES.items()
    }
    for name, cost in in_turns(commands, repeats).items():
        yield name, commands[name][-1] / f"und.{k}.tsv", cost
    one, two = (folder / f"nerclust.likelihood.{threads}.{k}/und.{k}.tsv" for threads in (1, 2))
    assert one.read_bytes() == two.read_bytes(), "the table depends on the number of threads"
    for name in peers:
        out = folder / f"{name}.{k}"
        cost = measure(name, *PEERS[name](text, k, out))
        yield name, out / "paths" if out.is_dir() else out, cost


def main():
    arguments = parser(__doc__)
    arguments.add_argument("text")
    arguments.add_argument("-k", type=int, nargs="+", default=[100])
    arguments.add_argument("--repeats", type=int, default=3, help="runs of nerclust; peers get one")
    peer_flag(arguments, list(PEERS))
    options = arguments.parse_args()
    with scratch() as folder:
        text = write_lines(folder / "text", lines(options.text))
        tiny = (
            *NERCLUST,
            "cluster",
            write_lines(folder / "tiny", ["a b c d e f"]),
            "-k",
            2,
            "-o",
            folder / "t",
        )
        cold = measure(*tiny, NUMBA_CACHE_DIR=str(folder / "numba"))
        print(f"A first run compiles for {cold.wall - measure(*tiny, repeats=3).wall:.1f} s.\n")
        peers = list(on_path(options.peers))
        # Scoring comes last, so that this process is small while it starts the others.
        results = [
            (k, *run) for k in options.k for run in runs(text, k, peers, options.repeats, folder)
        ]
        print_header("K", "Tool", "MI", *COST_COLUMNS)
        for k, name, table, cost in results:
            print_row(k, name, f"{mutual_information(text, table):.3f}", *cost.cells())


if __name__ == "__main__":
    main()
