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


def predictions(train, dev, clusters, seed, path):
    def features(sentences):
        for sentence in sentences:
            own = own_features(sentence.tokens)
            yield clusters.augment([sentence.tokens], [own])[0] if clusters else own

    train = random.Random(seed).sample(train, len(train))
    crf = CRF("ap", max_iterations=10).fit(features(train), [each.tags for each in train])
    columns = [s.tokens for s in dev], [s.tags for s in dev], map(crf.predict_single, features(dev))
    path.write_text("".join(conll_lines(*columns)), "utf-8")
    return path


def gain(train, dev, clusters, folder):
    results = [
        nerclust.compare(
            predictions(train, dev, None, seed, folder / "plain"),
            predictions(train, dev, nerclust.ClusterFeatures(clusters), seed, folder / "helped"),
        )[0]
        for seed in range(3)
    ]
    print_header("Own features", "With `augment`", "Largest p")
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
            gain(train, dev, options.clusters, folder)
        if options.table:
            speed([each.tokens for each in train], options.table)


if __name__ == "__main__":
    main()
