"""Measure what clusters add to a plain sklearn-crfsuite script, and the speed of using them.

python eval/features.py TRAIN DEV --clusters DIR --table FILE
"""

import random
import time
from statistics import fmean

from measure import parser, print_header, print_row, scratch
from sklearn_crfsuite import CRF

import nerclust
from nerclust.formats.columns.conll import conll_lines


def own_features(words):
    """What such scripts usually have: the word, its ends and its case, and the neighbours'."""

    def of(at):
        features = {"bias": 1.0, "ending": words[at][-3:], "end": words[at][-2:]}
        features |= {"start": words[at][:3], "digits": words[at].isdigit()}
        for offset in -1, 0, 1:
            word = words[at + offset] if 0 <= at + offset < len(words) else ""
            features[f"{offset}:word"] = word.lower()
            features |= {f"{offset}:title": word.istitle(), f"{offset}:upper": word.isupper()}
        return features

    return list(map(of, range(len(words))))


def featured(sentences, clusters):
    tokens = [sentence.tokens for sentence in sentences]
    own = list(map(own_features, tokens))
    return clusters.augment(tokens, own) if clusters else own


def gain(train, dev, before, after, folder):
    """`before` and `after` are `ClusterFeatures`, or None for the script's own features alone."""
    sides, results = [(featured(train, c), featured(dev, c)) for c in (before, after)], []
    for seed in range(3):
        order, paths = random.Random(seed).sample(range(len(train)), len(train)), []
        for X, held_out in sides:
            crf = CRF("ap", max_iterations=10)
            crf.fit([X[n] for n in order], [train[n].tags for n in order])
            tags = map(crf.predict_single, held_out)
            paths.append(folder / f"predictions.{len(paths)}")
            rows = conll_lines([s.tokens for s in dev], [s.tags for s in dev], tags)
            paths[-1].write_text("".join(rows), "utf-8")
        results += nerclust.compare(*paths)
    print_header("Before", "After", "Largest p")
    print_row(
        f"{fmean(each.f1_baseline for each in results):.2f}",
        f"{fmean(each.f1_candidate for each in results):.2f}",
        f"{max(each.bootstrap.p for each in results):.1g}",
    )


def speed(sentences, table):
    """Loading the table is left out."""
    features = nerclust.ClusterFeatures(table).fit()
    start = time.perf_counter()
    features.transform(sentences)
    rate = sum(map(len, sentences)) / (time.perf_counter() - start)
    print(f"`transform` with one table: {rate:,.0f} tokens a second")


def main():
    arguments = parser(__doc__)
    arguments.add_argument("train")
    arguments.add_argument("dev")
    arguments.add_argument(
        "--clusters", nargs="+", help="measure the gain on DEV from these, over 3 seeds"
    )
    arguments.add_argument("--table", help="time `transform` with this table")
    options = arguments.parse_args()
    train, dev = map(nerclust.read_labelled, (options.train, options.dev))
    with scratch() as folder:
        if options.clusters:
            gain(train, dev, None, nerclust.ClusterFeatures(options.clusters), folder)
        if options.table:
            speed([each.tokens for each in train], options.table)


if __name__ == "__main__":
    main()
