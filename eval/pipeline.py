"""Time the main job with default settings: `cluster` on a bitext, and the chain up to `compare`.

python eval/pipeline.py DATA WORK [--parts releases quality peers chain threads]

NERCLUST_PEER may name the `nerclust` command of another release. `peers` needs fast_align, its
atools and mkcls on PATH.
"""

from functools import reduce
from operator import eq
from statistics import fmean

from alignment import fast_align
from clustering import PEERS
from measure import (
    COST_COLUMNS,
    NERCLUST,
    RELEASES,
    Cost,
    in_turns,
    lines,
    measure,
    on_path,
    print_header,
    print_row,
    run_parts,
    scratch,
    write_lines,
)
from suite import GERMEVAL, SUITE, Lab, f1

from nerclust.clustering.options import DEFAULT_RECIPE, RECIPES

BITEXT = "de-en/train.de.gz", "de-en/train.en.gz"


def releases(lab):
    print_header("`cluster` on de-en", *COST_COLUMNS)
    with scratch() as folder:
        arguments = "cluster", *(lab.data / side for side in BITEXT), "--threads", 1
        commands = {
            name: (*each, *arguments, "-o", folder / name) for name, each in RELEASES.items()
        }
        for name, cost in in_turns(commands).items():
            print_row(name, *cost.cells())


def quality(lab):
    """The suite with each release's clusters: three seeds of `cluster`, each with three taggers."""
    print_header("Clusters by", *(each.name for each in SUITE), "Mean")
    for name, command in RELEASES.items():
        means = [
            fmean(f1(lab.run(each, [lab.clusters_by(name, command, each, n)])) for n in range(3))
            for each in SUITE
        ]
        print_row(name, *(f"{mean:.2f}" for mean in (*means, fmean(means))))


def peers(lab):
    """What makes the same files without nerclust: links, and a table for each language and K."""
    if len(list(on_path(["fast_align", "atools", "mkcls"]))) < 3:
        return
    print_header("Step", *COST_COLUMNS)
    sides = [list(lines(lab.data / side)) for side in BITEXT]
    with scratch() as folder:
        pairs = (
            " ||| ".join(pair) for pair in zip(*sides, strict=True) if all(map(str.split, pair))
        )
        forward, reverse = folder / "forward", folder / "reverse"
        links = fast_align(write_lines(folder / "pairs", pairs), forward, reverse)
        links = links.then(measure("atools", "-i", forward, "-j", reverse, "-c", "intersect"))
        print_row("fast_align", *links.cells())
        costs = [
            measure("mkcls", *PEERS["mkcls"](write_lines(folder / "text", side), k, folder / "out"))
            for side in sides
            for k in RECIPES[DEFAULT_RECIPE].k
        ]
        print_row(f"mkcls, {len(costs)} tables", *reduce(Cost.then, costs).cells())


def chain(lab):
    """Each release with one seed, and ours with its default of three."""
    kinds = {f"{name}, one seed": (each, "--seeds", 1) for name, each in RELEASES.items()}
    kinds["nerclust, three seeds"] = (NERCLUST,)
    train, commands = ("train-ner", lab.data / GERMEVAL.train, "--dev", lab.data / GERMEVAL.dev), {}
    with scratch() as folder:
        for kind, (command, *seeds) in kinds.items():
            clusters, baseline, tagger = (folder / f"{kind} {number}" for number in range(3))
            steps = {
                "cluster": ("cluster", *(lab.data / side for side in BITEXT), "-o", clusters),
                "train-ner": (*train, *seeds, "-o", baseline),
                "train-ner --clusters": (*train, *seeds, "--clusters", clusters, "-o", tagger),
                "compare": ("compare", baseline, tagger),
            }
            commands |= {(kind, name): (*command, *step) for name, step in steps.items()}
        costs = in_turns(commands)
    for kind in kinds:
        print_header(kind, *COST_COLUMNS)
        own = {name: costs[kind, name] for name in steps}
        for name, cost in (own | {"all": reduce(Cost.then, own.values())}).items():
            print_row(name, *cost.cells())


def threads(lab):
    print_header("`cluster` on de-wiki", *COST_COLUMNS)
    command = *NERCLUST, "cluster", lab.data / "de-wiki/wiki.de.gz", "--threads"
    with scratch() as folder:
        costs = in_turns({n: (*command, n, "-o", folder / str(n)) for n in (1, 2)})
        tables = ([path.read_bytes() for path in sorted(folder.glob(f"{n}/*.tsv"))] for n in costs)
        assert eq(*tables), "the tables depend on the number of threads"
    for count, cost in costs.items():
        print_row(f"`--threads {count}`", *cost.cells())


if __name__ == "__main__":
    run_parts(__doc__, Lab, releases, quality, peers, chain, threads)
