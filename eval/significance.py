"""Simulate how often `compare` calls a difference significant, with and without a true gain.

python eval/significance.py [--trials N] [--repeats]

Each simulated tagger finds an entity with a probability that depends on the entity, on the system,
and on the seed: a seed has its own luck with each entity, and a level of its own for all of them.
"""

from itertools import product

import numpy as np
from measure import parser, print_header, print_row

from nerclust.evaluation import significance
from nerclust.evaluation.comparison import ALPHA
from nerclust.evaluation.significance import bootstrap, f1_of

SENTENCES, ENTITIES = 400, 600


def seeds_of(system, sentence_of, count, spread, random, luck=0.5):
    """The `entity_counts` of each seed. Half of the entities that are missed get a wrong span."""
    for _ in range(count):
        found = system + random.normal(0, luck, len(system)) + random.normal(0, spread) > 0
        given = found | (np.arange(len(system)) % 2 == 0)
        columns = found, 1 + given
        yield np.column_stack([np.bincount(sentence_of, c) for c in columns]).astype(int)


def trial(count, gain, spread, random):
    sentence_of, ease = random.integers(SENTENCES, size=ENTITIES), random.normal(1, 2, ENTITIES)
    systems = (ease + random.normal(0, 0.3, ENTITIES) + shift for shift in (0, gain))
    ours, theirs = (list(seeds_of(each, sentence_of, count, spread, random)) for each in systems)
    f1s = [[f1_of(seed.sum(axis=0)) for seed in side] for side in (ours, theirs)]
    return (
        bootstrap(ours, theirs, 0).p < ALPHA,
        np.mean(f1s[1]) - np.mean(f1s[0]),
        np.var(f1s[0], ddof=count > 1),
    )


def repeated_trial(clusterings, seeds, gain, spread, random):
    """As in `experiment`, on 2,700 entities. A clustering has its own luck, as a seed has."""
    sentence_of, ease = random.integers(2200, size=2700), random.normal(1, 2, 2700)
    sides = [], []
    for side, shift in zip(sides, (0, gain), strict=True):
        for _ in range(clusterings):
            system = ease + shift + random.normal(0, 0.4, len(ease)) + random.normal(0, spread)
            side += seeds_of(system, sentence_of, seeds, 0, random, luck=0.3)
    f1s = np.array([[f1_of(seed.sum(axis=0)) for seed in side] for side in sides])
    significant = bootstrap(*sides, 0, (clusterings, clusterings)).p < ALPHA
    return significant, f1s[1].mean() - f1s[0].mean(), f1s[0, ::seeds].var(ddof=clusterings > 1)


def print_rates(trial, spreads, gains, plans, trials):
    """The last of the `plans` gives each row its gain and its standard deviation."""
    random = np.random.default_rng(0)
    for gain, spread in product(gains, spreads):
        results = [
            np.mean([trial(*plan, gain, spread, random) for _ in range(trials)], axis=0)
            for plan in plans
        ]
        _, mean_gain, variance = results[-1]
        rates = (f"{each[0]:.1%}" for each in results)
        print_row(f"{abs(mean_gain):.1f}", f"{variance**0.5:.1f}", *rates)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--trials", type=int, default=400)
    arguments.add_argument("--repeats", action="store_true", help="over clusterings too")
    given = arguments.parse_args()
    if given.repeats:
        significance.RESAMPLES = 1000  # Enough for a p of 0.05, and ten times as quick.
        plans = (1, 3), (5, 2), (10, 1), (20, 1)
        print_header("Mean gain in F1", "Clusterings' sd", *(f"{c} x {s}" for c, s in plans))
        print_rates(repeated_trial, (0, 0.04), (0, 0.02, 0.04), plans, given.trials)
    else:
        print_header("Mean gain in F1", "Seeds' sd in F1", "1 seed", "3 seeds", "5 seeds")
        print_rates(trial, (0, 0.1), (0, 0.2), [(1,), (3,), (5,)], given.trials)


if __name__ == "__main__":
    main()
