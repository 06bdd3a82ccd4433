"""Measure `cluster` on a generated text of a billion tokens, with and without Dask.

python eval/scaling.py DATA WORK [--parts growth billion dask]

WORK keeps the text, which has 6 GB. `growth` compares how it grows with de-wiki.
"""

import subprocess
import time
from itertools import islice

import numpy as np
from generate import generate
from measure import (
    COST_COLUMNS,
    NERCLUST,
    lines,
    measure,
    print_header,
    print_row,
    run_parts,
    scratch,
)
from suite import Lab

import nerclust

FLAGS = "-k", 400, "--max-vocabulary", 200_000


def growth(lab):
    print_header("Text", "M tokens", "M words", "M bigrams")
    with scratch() as folder:
        texts = lab.data / "de-wiki/wiki.de.gz", generate(folder / "generated", 15_000_000)
        for path in texts:
            number = {}
            tokens = (token for line in lines(path) for token in line.split())
            numbered = (number.setdefault(token, len(number)) for token in tokens)
            ids = np.fromiter(islice(numbered, 15_000_000), np.int64)
            for part in ids[: len(ids) // 8], ids[: len(ids) // 2], ids:
                bigrams = np.count_nonzero(np.diff(np.sort(part[:-1] << 32 | part[1:]))) + 1
                sizes = len(part), part.max() + 1, bigrams
                print_row(path.name, *(f"{size / 1e6:.2f}" for size in sizes))


def command(lab, output):
    if not (text := lab.work / "billion.txt").exists():
        generate(lab.work / "partial.txt", 10**9).rename(text)
    return [str(each) for each in (*NERCLUST, "cluster", text, *FLAGS, "-o", lab.work / output)]


def billion(lab):
    cost = measure(*command(lab, "billion"))
    (sizes,) = nerclust.open_clusters(lab.work / "billion").meta["languages"].values()
    print_header("Tokens", "Words", *COST_COLUMNS)
    print_row(f"{sizes['tokens']:,}", f"{sizes['words']:,}", *cost.cells())


def dask(lab):
    """Count on two workers, kill the client after that, and give the same command again."""
    from distributed import LocalCluster

    print_header("Step", "Wall s")
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster:
        arguments = [*command(lab, "dask"), "--scheduler", cluster.scheduler_address]
        start, client = time.perf_counter(), subprocess.Popen(arguments)
        while client.poll() is None and not any(lab.work.glob(".dask.checkpoints/counts*.npz")):
            time.sleep(1)
        client.kill()
        assert client.wait() < 0, "the client ended before it was killed"
        print_row("Counting, until killed", f"{time.perf_counter() - start:.0f}")
        print_row("Resumed", f"{measure(*arguments).wall:.0f}")
    tables = ((lab.work / name / "und.400.tsv").read_bytes() for name in ("billion", "dask"))
    assert len(set(tables)) == 1, "the table differs from that of the part `billion`"


if __name__ == "__main__":
    run_parts(__doc__, Lab, growth, billion, dask)
