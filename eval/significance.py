"""Simulate how often `compare` calls a difference significant, with and without a true gain.

python eval/significance.py [--trials N]

Each simulated tagger finds an entity with a probability that depends on the entity, on the system,
and on the seed: a seed has its own luck with each entity, and a level of its own for all of them.
"""

import numpy as np
from measure import parser, print_header, print_row

from nerclust.evaluation.comparison import ALPHA
from nerclust.evaluation.significance import bootstrap, f1_of

SENTENCES, ENTITIES = 400, 600


def seeds_of(system, sentence_of, count, spread, random):
    """The `entity_counts` of each seed. Half of the entities that are missed get a wrong span."""
    for _ in range(count):
        found = system + random.normal(0, 0.5, ENTITIES) + random.normal(0, spread) > 0
        given = found | (np.arange(ENTITIES) % 2 == 0)
        columns = found, 1 + given
        yield np.column_stack([np.bincount(sentence_of, c, SENTENCES) for c in columns]).astype(int)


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


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--trials", type=int, default=400)
    trials, random, counts = arguments.parse_args().trials, np.random.default_rng(0), (1, 3, 5)
    print_header("Mean gain in F1", "Seeds' sd in F1", *(f"{count} seeds" for count in counts))
    for gain in 0, 0.2:
        for spread in 0, 0.1:
            results = [
                np.mean([trial(n, gain, spread, random) for _ in range(trials)], axis=0)
                for n in counts
            ]
            _, mean_gain, variance = results[-1]
            print_row(
                f"{abs(mean_gain):.1f}",
                f"{variance**0.5:.1f}",
                *(f"{each[0]:.1%}" for each in results),
            )


if __name__ == "__main__":
    main()
