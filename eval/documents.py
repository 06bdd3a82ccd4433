"""Score the tagger on four sets of whole documents, with three seeds each.

python eval/documents.py DATA WORK [--parts context nested gazetteer speed]

WORK is that of suite.py.
"""

from statistics import fmean

from measure import (
    NERCLUST,
    in_turns,
    lines,
    print_header,
    print_row,
    run_parts,
    scratch,
    write_lines,
)
from suite import SUITE, VECTORS, Lab, Set, print_scores

import nerclust

DOCUMENTS = CLINICAL, COURT, _, _ = tuple(
    Set(name, f"documents/{name}.train.jsonl.gz", f"documents/{name}.dev.jsonl.gz", name[-2:], "")
    for name in ("clinical-es", "court-en", "novels-en", "disease-en")
)


def clusters_for(corpus):
    """The Spanish set has none."""
    own = [corpus.clusters or "de-en", VECTORS.get(corpus.language)]
    return own if corpus.language in VECTORS else []


def context(lab):
    print_header("Dev F1", *(corpus.name for corpus in DOCUMENTS), "Mean")
    alone = [lab.run(corpus, clusters_for(corpus), context=False) for corpus in DOCUMENTS]
    print_scores("`--no-context`", alone)
    print_scores("Default", [lab.run(corpus, clusters_for(corpus)) for corpus in DOCUMENTS], alone)


def nested(lab):
    """GermEval's official metric, in which the layer must be right too."""
    clusters = [lab.clusters(name) for name in ("de-wiki", VECTORS["de"])]
    scores = {"dev": [], "test": []}
    for seed in range(3):
        if not (folder := lab.work / f"GermEval nested {seed}").exists():
            train = lab.data / "germeval2014/train-nested.tsv.gz"
            nerclust.train_ner(train, folder, clusters=clusters, tag_column=[2, 3], seed=seed)
        for split, own in scores.items():
            gold = lab.data / f"germeval2014/{split}.tsv"
            own.append(nerclust.evaluate(folder, gold, tag_column=[3, 4]).layered.f1)
    print_header("Split", "Official F1")
    for split, own in scores.items():
        print_row(split, f"{fmean(own):.2f}")


def gazetteer(lab):
    names = lab.data / "names/names.tsv.gz"
    print_header("Dev F1", *(corpus.name for corpus in SUITE), "Mean")
    for label, count in ("No clusters", 0), ("Clusters", 1), ("Clusters and vectors", 2):
        own = [(corpus, clusters_for(corpus)[:count]) for corpus in SUITE]
        plain = [lab.run(*pair) for pair in own]
        print_scores(label, plain)
        print_scores("and the list", [lab.run(*pair, gazetteers=names) for pair in own], plain)


def speed(lab):
    """Wall seconds of whole commands on one thread. Each dev set is tagged 30 times over."""
    print_header("Set", "Training", "With `--no-context`", "Tagging", "With `--no-context`")
    for corpus in DOCUMENTS:
        with scratch() as folder:
            train = [*NERCLUST, "train-ner", lab.data / corpus.train, "--threads", 1]
            train += ["--language", corpus.language]
            train += (f"--clusters={lab.clusters(name)}" for name in clusters_for(corpus))
            text = write_lines(folder / "in.jsonl", list(lines(lab.data / corpus.dev)) * 30)
            tag = [text, "--format", "spans", "--threads", 1]
            commands = {
                "train": [*train, "-o", folder / "a"],
                "train alone": [*train, "--no-context", "-o", folder / "b"],
                "tag": [*NERCLUST, "tag", folder / "a", *tag],
                "tag alone": [*NERCLUST, "tag", folder / "b", *tag],
            }
            print_row(corpus.name, *(f"{cost.wall:.1f}" for cost in in_turns(commands).values()))


if __name__ == "__main__":
    run_parts(__doc__, Lab, context, nested, gazetteer, speed)
