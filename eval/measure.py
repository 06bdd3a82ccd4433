"""Run whole processes and measure them. Shared by the benchmarks in this folder."""

import argparse
import gzip
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

NERCLUST = [sys.executable, "-m", "nerclust"]
PEER = os.environ.get("NERCLUST_PEER")  # the `nerclust` command of another release
RELEASES = {"nerclust": NERCLUST} | ({"the peer release": [PEER]} if PEER else {})
COST_COLUMNS = "CPU s", "Wall s", "Peak MB"


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float

    def then(self, other):
        return Cost(
            self.cpu + other.cpu, self.wall + other.wall, max(self.megabytes, other.megabytes)
        )

    def cells(self):
        return f"{self.cpu:.1f}", f"{self.wall:.1f}", f"{self.megabytes:.0f}"


def measure(*command, output=os.devnull, repeats=1, **environment):
    """The run with the median wall time. OpenMP programs get one thread."""
    variables = os.environ | {"OMP_NUM_THREADS": "1"} | environment
    timer = [sys.executable, Path(__file__).with_name("timer.py"), output, *command]
    costs = []
    for _ in range(repeats):
        done = subprocess.run(
            list(map(str, timer)), capture_output=True, env=variables, check=False
        )
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
        costs.append(Cost(*map(float, done.stdout.split())))
    return median(costs)


def median(costs):
    return sorted(costs, key=lambda cost: cost.wall)[len(costs) // 2]


def in_turns(commands, rounds=3):
    """Each named command's median. They take turns, so that a slow spell hits them alike."""
    costs = [[measure(*command) for command in commands.values()] for _ in range(rounds)]
    return dict(zip(commands, map(median, zip(*costs, strict=True)), strict=True))


def parser(description):
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def run_parts(description, lab, *parts):
    """Call each part that the command line asks for with a `lab(data, work, threads)`."""
    named, arguments = {part.__name__: part for part in parts}, parser(description)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("work", type=Path)
    arguments.add_argument("--parts", nargs="+", choices=named, default=named)
    arguments.add_argument("--threads", type=int)
    options = arguments.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for name in options.parts:
        named[name](lab(options.data, options.work, options.threads))
        print()


def peer_flag(arguments, peers):
    arguments.add_argument(
        "--peers", nargs="*", choices=peers, default=peers, help="by default all that are on PATH"
    )


def on_path(names):
    for name in names:
        if shutil.which(name):
            yield name
        else:
            print(f"{name} is not on PATH", file=sys.stderr)


def lines(path):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rb") as file:
        for line in file:
            yield line.decode().rstrip("\r\n")


def write_lines(path, content):
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in content)
    return path


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def print_header(*names):
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
