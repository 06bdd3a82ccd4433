"""Align one bitext with nerclust and with each peer on PATH, and print a Markdown table.

    python eval/alignment.py LEFT RIGHT GOLD_PAIRS GOLD_LINKS

LEFT and RIGHT are tokenised. GOLD_PAIRS (`left ||| right`) are appended to them, all is
lower-cased, and the appended lines are scored. Peers run both directions, which are intersected.
"""

import json
import subprocess
from itertools import islice

from measure import (
    COST_COLUMNS,
    NERCLUST,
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


def fast_align(text, forward, reverse):
    command = "fast_align", "-d", "-o", "-v", "-i", text
    return measure(*command, output=forward).then(measure(*command, "-r", output=reverse))


def eflomal(text, forward, reverse):
    return measure("eflomal-align", "--overwrite", "-i", text, "-f", forward, "-r", reverse)


PEERS = {"fast_align": fast_align, "eflomal-align": eflomal}
BAYES = "bayes", 1


def pairs(options, copies):
    def fits(pair):  # fast_align stops at an empty side.
        return all(0 < len(side.split()) <= options.max_words for side in pair)

    for _ in range(copies):
        both = zip(lines(options.left), lines(options.right), strict=True)
        yield from (
            " ||| ".join(pair).lower() for pair in islice(filter(fits, both), options.pairs)
        )
    yield from map(str.lower, lines(options.gold_pairs))


def main():
    arguments = parser(__doc__)
    for name in "left", "right", "gold_pairs", "gold_links":
        arguments.add_argument(name)
    arguments.add_argument("--gold-base", default="0")
    arguments.add_argument("--pairs", type=int, help="take only the first so many")
    arguments.add_argument("--max-words", type=int, default=1000, help="leave longer pairs out")
    arguments.add_argument("--bayes", action="store_true", help="also run that slow model, once")
    arguments.add_argument("--copies", type=int, help="also align so many copies of the bitext")
    arguments.add_argument("--repeats", type=int, default=3, help="runs of nerclust; peers get one")
    peer_flag(arguments, list(PEERS))
    options = arguments.parse_args()

    def report(name, links, cost):
        command = [*NERCLUST, "links", "score", options.gold_links, links, "--json"]
        scores = json.loads(subprocess.check_output([*command, "--gold-base", options.gold_base]))
        print_row(
            name, *(f"{scores[key]:.1f}" for key in ("aer", "precision", "recall")), *cost.cells()
        )

    print_header("Tool", "AER", "Precision", "Recall", *COST_COLUMNS)
    with scratch() as folder:
        text, links = write_lines(folder / "text", pairs(options, 1)), folder / "links"
        for model, threads in [
            ("hmm", 1),
            ("hmm", 2),
            ("quick", 1),
            ("diagonal", 1),
        ] + options.bayes * [BAYES]:
            measure(*NERCLUST, "align", options.gold_pairs, "--model", model)  # fills numba's cache
            out = folder / f"{model}.{threads}"
            flags = "--model", model, "--threads", threads, "-o", out
            repeats = 1 if model == "bayes" else options.repeats
            cost = measure(*NERCLUST, "align", text, *flags, repeats=repeats)
            report(f"nerclust `{model}`, {threads} thread{'s' * (threads > 1)}", out, cost)
        assert (folder / "hmm.1").read_bytes() == (folder / "hmm.2").read_bytes()
        for name in on_path(options.peers):
            directions = folder / "forward", folder / "reverse"
            cost = PEERS[name](text, *directions)
            measure(
                *NERCLUST, "links", "symmetrize", *directions, "--method", "intersect", "-o", links
            )
            report(name, links, cost)
        if options.copies:
            write_lines(text, pairs(options, options.copies))
            cost = measure(*NERCLUST, "align", text, "--threads", 1, "-o", links)
            report(f"nerclust `hmm`, 1 thread, {options.copies} copies", links, cost)


if __name__ == "__main__":
    main()
