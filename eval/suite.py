"""Score the tagger on four sets from different domains and languages, with three seeds each.

python eval/suite.py DATA WORK [--parts learners germeval calibration text vectors beta]

WORK keeps the clusters and runs, so a second call does only what is missing. `vectors` needs
spaCy's de_core_news_lg, en_core_web_lg and fr_core_news_md, installed or as folders in DATA.
"""

import json
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from measure import measure, print_header, print_row, run_parts, write_lines
from tokenizer import typeset

import nerclust
from nerclust.documents.tags import token_spans


class Set(NamedTuple):
    name: str
    train: str
    dev: str
    language: str
    clusters: str


SUITE = (
    Set("News", "germeval2014/train-2000.conll", "germeval2014/dev.tsv", "de", "de-en"),
    Set("Law", "legal-de/train.conll.gz", "legal-de/dev.conll.gz", "de", "de-en"),
    Set("Social", "wnut17-en/train.conll.gz", "wnut17-en/dev.conll.gz", "en", "de-en"),
    Set("French", "wikineural/fr.train.conll.gz", "wikineural/fr.dev.conll.gz", "fr", "de-fr"),
)
GERMEVAL = SUITE[0]._replace(name="GermEval", train="germeval2014/train.conll")
VECTORS = {"de": "de_core_news_lg", "en": "en_core_web_lg", "fr": "fr_core_news_md"}
HUB_NAMES = {"xlm-roberta-base": "FacebookAI/xlm-roberta-base"}


@dataclass(frozen=True)
class Lab:
    data: Path
    work: Path
    threads: int | None

    def source(self, name):
        return self.data / name if (self.data / name).exists() else HUB_NAMES.get(name, name)

    def bitext(self, pair):
        return [self.data / pair / f"train.{side}.gz" for side in pair.split("-")]

    def clusters(self, name):
        """`de-en`, `de-fr`, `de-wiki`, which is `de-en` with more German, or a model's vectors."""
        if not (folder := self.work / name).exists() and not name.startswith("de-"):
            nerclust.cluster([], folder, vectors=self.source(name), threads=self.threads)
        elif not folder.exists():
            pair, options = name, {}
            if name == "de-wiki":
                pair, mono = "de-en", self.data / "de-wiki/wiki.de.gz"
                options = {"mono": mono, "k": [32, 100, 400, 1000]}
            nerclust.cluster(self.bitext(pair), folder, threads=self.threads, **options)
        return folder

    def carried(self, corpus):
        """The name of a folder whose only vectors are those of the bitext's other language."""
        (other,) = {*corpus.clusters.split("-")} - {corpus.language}
        if not (folder := self.work / f"{corpus.language} from {other}").exists():
            files = [
                self.data / corpus.clusters / f"train.{s}.gz" for s in (corpus.language, other)
            ]
            vectors = f"{other}={self.source(VECTORS[other])}"
            nerclust.cluster(files, folder, vectors=vectors, threads=self.threads)
        return folder.name

    def clusters_by(self, release, command, corpus, seed):
        """The name of the folder in WORK that this `nerclust` command makes for a set."""
        if not (folder := self.work / f"{corpus.clusters} {release} {seed}").exists():
            files = self.bitext(corpus.clusters)
            measure(*command, "cluster", *files, "--seed", seed, "--threads", 1, "-o", folder)
        return folder.name

    def run(self, each, clusters=(), algorithm="adagrad", seeds=3, seed=0, **options):
        """A run's folder is named for the `options` that it has, but not for their values."""
        folder = self.work / "+".join(
            [each.name, algorithm, *clusters, *options, f"{seed}-{seeds}"]
        )
        if folder.exists():
            return nerclust.open_run(folder)
        return nerclust.train_ner(
            self.data / each.train,
            folder,
            dev=self.data / each.dev,
            clusters=list(map(self.clusters, clusters)),
            language=each.language,
            algorithm=algorithm,
            seed=seed,
            seeds=seeds,
            threads=self.threads,
            **options,
        )


def f1(run):
    return fmean(each.f1 for each in run.scores["dev"])


def print_scores(name, runs, baselines=()):
    """With `baselines`, each cell also has the bootstrap's p against its own."""
    cells = [f"{f1(run):.2f}" for run in runs]
    for at, baseline in enumerate(baselines):
        cells[at] += f" (p {nerclust.compare(baseline, runs[at])[0].bootstrap.p:.1g})"
    print_row(name, *cells, f"{fmean(map(f1, runs)):.2f}")


def learners(lab):
    print_header("Tagger", *(each.name for each in SUITE), "Mean")
    for label, clustered in ("no clusters", False), ("clusters", True):
        theirs, ours = (
            [lab.run(each, [each.clusters] * clustered, algorithm) for each in SUITE]
            for algorithm in ("pa", "adagrad")
        )
        print_scores(f"`pa`, {label}", theirs)
        print_scores(f"`adagrad`, {label}", ours, theirs)


def germeval(lab):
    print_header("Clusters", "Dev F1 with all labels")
    for clusters in [], ["de-en"], ["de-wiki"]:
        print_row("".join(clusters) or "none", f"{f1(lab.run(GERMEVAL, clusters)):.2f}")


def vectors(lab):
    print_header("Features", *(each.name for each in SUITE), "Mean")
    plain = [lab.run(each, [each.clusters]) for each in SUITE]
    print_scores("Clusters", plain)
    for label, own, more in (
        ("and xlm-roberta-base", False, ["xlm-roberta-base"]),
        ("and spaCy's vectors", True, []),
        ("and both", True, ["xlm-roberta-base"]),
    ):
        runs = [lab.run(s, [s.clusters, *[VECTORS[s.language]] * own, *more]) for s in SUITE]
        print_scores(label, runs, plain)
    print_scores("and carried vectors", [lab.run(s, [lab.carried(s)]) for s in SUITE], plain)
    print_scores("spaCy's vectors alone", [lab.run(s, [VECTORS[s.language]]) for s in SUITE])
    best = lab.run(GERMEVAL, ["de-wiki", VECTORS["de"]])
    test = nerclust.evaluate(best, lab.data / "germeval2014/test.tsv").f1
    print(
        f"\nAll of GermEval, de-wiki and vectors: dev {f1(best):.2f}; test {test:.2f} (first seed)"
    )


def beta(lab):
    """Each of a cell's three taggers has a clustering of its own."""

    def scored(each, recipe, beta, seed):
        name = f"{each.clusters} {recipe} {beta} {seed}"
        if not (lab.work / name).exists():
            options = {"recipe": recipe, "beta": beta, "seed": seed, "cache": lab.work / "cache"}
            nerclust.cluster(lab.bitext(each.clusters), lab.work / name, threads=1, **options)
        return f1(lab.run(each, [name], seeds=1, seed=seed))

    print_header("Recipe", "Beta", *(each.name for each in SUITE), "Mean", "Its sd")
    for setting in product(("ner", "likelihood"), (0, 0.01, 0.1)):
        table = np.array([[scored(each, *setting, seed) for each in SUITE] for seed in range(3)])
        cells = *table.mean(axis=0), table.mean(), table.mean(axis=1).std(ddof=1)
        print_row(*setting, *(f"{cell:.2f}" for cell in cells))


def calibration(lab):
    """The mean gap between confidence and precision, in points, over ten bins of entities."""
    print_header("Set", "Bins of equal size", "Bins of equal width")
    for each in *SUITE, GERMEVAL:
        run, rows = lab.run(each, [each.clusters]), []
        for sentence in nerclust.read_labelled(lab.data / each.dev):
            spans, gold = token_spans(*run.tag([sentence.tokens])), token_spans(sentence.tags)
            entities = zip(run.entities(sentence.tokens), spans, strict=True)
            rows += [(entity.confidence, span in gold) for entity, span in entities]
        table = np.array(sorted(rows, key=lambda row: row[0]))
        cuts = np.searchsorted(table[:, 0], np.arange(1, 10) / 10)
        gaps = (
            fmean(abs(part[:, 0].mean() - part[:, 1].mean()) for part in parts if len(part))
            for parts in (np.array_split(table, 10), np.split(table, cuts))
        )
        print_row(each.name, *(f"{100 * gap:.1f}" for gap in gaps))


def text(lab):
    """F1 on gold tokens, and end to end on the same sentences as running text."""
    print_header("Set", "Gold tokens", "Running text", "Trained on running text too")
    for each in SUITE:
        train, dev = (_glued(lab, each, split) for split in ("train", "dev"))
        runs = [lab.run(each, [each.clusters], seeds=1, seed=seed) for seed in range(3)]
        raw = lab.run(Set(f"{each.name} text", train, dev, *each[3:]), [each.clusters])
        end_to_end = fmean(nerclust.evaluate(run, dev).f1 for run in runs)
        print_row(each.name, *(f"{x:.2f}" for x in (fmean(map(f1, runs)), end_to_end, f1(raw))))


def _glued(lab, each, split):
    """Documents of ten sentences. One that lacks a final mark ends its paragraph."""
    sentences, records = nerclust.read_labelled(lab.data / getattr(each, split)), []
    for first in range(0, len(sentences), 10):
        whole, spans = "", []
        for sentence in sentences[first : first + 10]:
            line, places = typeset(sentence.tokens)
            for start, stop, name in token_spans(sentence.tags):
                spans.append(
                    [len(whole) + places[start][0], len(whole) + places[stop - 1][1], name]
                )
            whole += line + (" " if line[-1] in ".!?" else "\n\n")
        records.append(json.dumps({"text": whole, "label": spans}))
    return write_lines((lab.work / f"{each.name}.{split}.jsonl").resolve(), records)


if __name__ == "__main__":
    run_parts(__doc__, Lab, learners, germeval, calibration, text, vectors, beta)
