"""Measure what clusters add to the tagger on GermEval: the tables of docs/results.md.

python eval/tagging.py DATA WORK [--parts curve peers ablation] [--threads N]

WORK keeps the clusters and runs, so a second call does only what is missing.
"""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from measure import print_header, print_row, run_parts

import nerclust
from nerclust.clusters.folder import Clusters
from nerclust.compiled.hashing import MISSING
from nerclust.features.table import _UNKNOWN, WordTable
from nerclust.formats.columns.conll import conll_lines
from nerclust.io.executors import map_in_processes, thread_count

SEEDS, FEW, ALL = 3, 2000, 24000
BITEXT = "de-en/train.de.gz", "de-en/train.en.gz"
CLUSTERS = {
    "mono": {"beta": 0},
    "bi": {},
    "wiki": {"mono": "de-wiki/wiki.de.gz", "k": [32, 100, 400, 1000]},
    "french": {"bitexts": ["de-fr/train.de.gz", "de-fr/train.fr.gz"]},
    "links": {"translation_weight": 0},
    "unspelt": {"spelling_weight": 0},
    "single": {"k": 100},
    "thorough": {"search": "merge", "aligner": "hmm"},
}


def find_whole_words(table, words, first_parts, find=WordTable.find):
    found = find(table, words, first_parts)
    related = found.kinds > 0
    found.own[related], found.kinds[related] = MISSING, _UNKNOWN
    return found


def find_no_first_parts(table, words, _, find=WordTable.find):
    return find(table, words, first_parts=False)


# Parts of the tagger that have no flag, each with the replacement that switches it off.
SWITCHES = {
    "back-off": (WordTable, "find", find_whole_words),
    "first parts": (WordTable, "find", find_no_first_parts),
    "translation features": (Clusters, "translations", lambda *_: {}),
}


@dataclass(frozen=True)
class Tagger:
    clusters: str | None  # a key of CLUSTERS, a table in such a folder, or a path under DATA
    sentences: int = FEW
    without: str | None = None
    on_rest: bool = False
    algorithm: str = "adagrad"

    @property
    def name(self):
        return "-".join(map(str, vars(self).values())).replace("/", "-")


@dataclass(frozen=True)
class Lab:
    data: Path
    work: Path
    threads: int | None

    def cluster(self, name):
        options = dict(CLUSTERS[name])
        if "mono" in options:
            options["mono"] = self.data / options["mono"]
        if "bitexts" in options:
            options["bitexts"] = [[self.data / side for side in options["bitexts"]]]
        files = [self.data / side for side in BITEXT]
        cache = self.work / "cache"
        nerclust.cluster(files, self.work / name, cache=cache, threads=self.threads, **options)

    def train(self, tagger):
        """Only the curve sees the test set. Others get the training sentences left over."""
        folder, source = self.data / "germeval2014", tagger.clusters
        test = folder / "test.tsv" if tagger in TESTED else None
        with patch.object(*SWITCHES[tagger.without]) if tagger.without else nullcontext():
            nerclust.train_ner(
                self.work / f"train.{tagger.sentences}",
                self.work / tagger.name,
                dev=folder / "dev.tsv",
                test=self.work / "rest" if tagger.on_rest else test,
                clusters=[(self.data if "peers" in source else self.work) / source]
                if source
                else [],
                algorithm=tagger.algorithm,
                seeds=SEEDS,
                threads=1,
            )

    def finish(self, taggers):
        todo = [each for each in dict.fromkeys(taggers) if not (self.work / each.name).exists()]
        train = nerclust.read_labelled(self.data / "germeval2014/train.conll")
        parts = {f"train.{each.sentences}": train[: each.sentences] for each in todo}
        for name, part in (parts | {"rest": train[FEW:]}).items():
            text = "".join(conll_lines([s.tokens for s in part], [s.tags for s in part]))
            (self.work / name).write_text(text, "utf-8")
        for tagger in todo:
            name = str(tagger.clusters).partition("/")[0]
            if name in CLUSTERS and not (self.work / name).exists():
                self.cluster(name)
        list(map_in_processes(self.train, todo, thread_count(self.threads)))

    def f1(self, tagger, split="dev"):
        scores = nerclust.open_run(self.work / tagger.name).scores[split]
        return f"{fmean(each.f1 for each in scores):.2f}"

    def gain(self, baseline, tagger, split="dev"):
        (found,) = nerclust.compare(*(self.work / t.name for t in (baseline, tagger)), split=split)
        return f"{found.gain:+.2f} (p {found.bootstrap.p:.2g})"


CURVE = {
    size: [Tagger(name, size) for name in (None, "mono", "bi", "wiki")]
    for size in (500, FEW, 8000, ALL)
}
TESTED = {*CURVE[FEW], *CURVE[ALL]}


def curve(lab):
    lab.finish([tagger for row in CURVE.values() for tagger in row])
    names = "No clusters", "`--beta 0`", "Default", "Gain from English", "With de-wiki"
    print_header("Sentences", "Split", *names)
    for split, sizes in ("dev", CURVE), ("test", (FEW, ALL)):
        for size in sizes:
            scores = [lab.f1(tagger, split) for tagger in CURVE[size]]
            print_row(size, split, *scores[:3], lab.gain(*CURVE[size][1:3], split), scores[3])


def peers(lab):
    rows = {
        "nerclust": Tagger("bi/de.100.tsv"),
        "nerclust, `--beta 0`": Tagger("mono/de.100.tsv"),
        "mkcls": Tagger("peers/mkcls.100.tsv.gz"),
        "ClusterCat": Tagger("peers/clustercat.100.tsv.gz"),
        "Brown, with prefixes of its paths": Tagger("peers/brown.100.paths.gz"),
    }
    differences(lab, rows)


def ablation(lab):
    rows = {
        "Default": Tagger("bi"),
        "`--translation-weight 0`": Tagger("links"),
        "`--spelling-weight 0`": Tagger("unspelt"),
        "`-k 100`": Tagger("single"),
        **{f"Without {name}": Tagger("bi", without=name) for name in SWITCHES},
        "With de-fr as a second bitext": Tagger("french"),
        "`--search merge --aligner hmm`": Tagger("thorough"),
    }
    differences(lab, rows)


def differences(lab, rows):
    """Each row against the first."""
    taggers = [replace(tagger, on_rest=True) for tagger in rows.values()]
    lab.finish(taggers)
    first, *others = (nerclust.open_run(lab.work / tagger.name).scores for tagger in taggers)
    assert first not in others, "a row changes nothing"
    print_header("", "Dev", "Difference", "Rest", "Difference")
    for name, tagger in zip(rows, taggers, strict=True):
        cells = []
        for split in "dev", "test":
            gain = "" if tagger == taggers[0] else lab.gain(taggers[0], tagger, split)
            cells += lab.f1(tagger, split), gain
        print_row(name, *cells)


if __name__ == "__main__":
    run_parts(__doc__, Lab, curve, peers, ablation)
