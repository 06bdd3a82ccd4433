"""Learn from lists of names, and from labels that miss entities.

python eval/lists.py DATA WORK [--parts lists features incomplete]
"""

from dataclasses import replace
from random import Random
from time import perf_counter
from typing import NamedTuple

from measure import print_header, print_row, run_parts
from suite import GERMEVAL, VECTORS, Lab, f1

import nerclust

THREE = "PER", "LOC", "ORG"


class Task(NamedTuple):
    names: str
    dev: str
    language: str
    types: tuple = ()

    def text(self, lab):
        return lab.data / f"lists/{self.names.partition('.')[0]}.text.txt.gz"


NEWS = Task("news.1370", GERMEVAL.dev, "de", THREE)
DISEASE = Task("disease.845", "documents/disease-en.dev.jsonl.gz", "en")
TASKS = (
    NEWS,
    NEWS._replace(names="news.90"),
    DISEASE,
    Task("chemicals.2482", "lists/chemicals.dev.conll.gz", "en"),
)


def options(lab, task, clusters=None):
    usual = [lab.clusters("de-en"), lab.clusters(VECTORS[task.language])]
    chosen = usual if clusters is None else clusters
    return {
        "clusters": chosen,
        "dev": lab.data / task.dev,
        "types": task.types,
        "threads": lab.threads,
    }


def student(lab, task, clusters=None):
    names = f"rules:{lab.data}/lists/{task.names}.tsv"
    return nerclust.distil(names, task.text(lab), **options(lab, task, clusters))


def news_labels(lab, count=None):
    documents = nerclust.read_documents(lab.data / GERMEVAL.train)
    return [sentence for document in documents for sentence in document.split()][:count]


def lists(lab):
    print_header("List", "The list alone", "Its student", "Seconds")
    for task in TASKS:
        start = perf_counter()
        run = student(lab, task)
        alone = run.meta["teacher"]["f1"]["dev"]
        print_row(task.names, f"{alone:.1f}", f"{f1(run):.1f}", f"{perf_counter() - start:.0f}")
    gold = news_labels(lab, 8000), lab.data / DISEASE.dev.replace("dev", "train")
    for labels, task in zip(gold, (NEWS, DISEASE), strict=True):
        run = nerclust.train_ner(labels, **options(lab, task))
        print(f"Gold labels of {task.text(lab).name}: {f1(run):.1f}", flush=True)


def features(lab):
    """The first list without vectors."""
    print_header("Clusters", "F1")
    plain = nerclust.cluster(lab.bitext("de-en"), beta=0, threads=lab.threads)
    for name, clusters in (
        ("de-en", [lab.clusters("de-en")]),
        ("--beta 0", [plain]),
        ("its text", []),
    ):
        print_row(name, f"{f1(student(lab, NEWS, clusters)):.1f}")


def incomplete(lab):
    """All of GermEval, with half of its entities removed at random."""
    print_header("All labels", "and `--incomplete`", "Half", "and `--incomplete`")
    random, whole, given = Random(0), news_labels(lab), options(lab, NEWS)
    half = [replace(one, spans=[s for s in one.spans if random.random() < 0.5]) for one in whole]
    runs = (
        nerclust.train_ner(labels, incomplete=flag, **given)
        for labels in (whole, half)
        for flag in (False, True)
    )
    print_row(*(f"{f1(run):.1f}" for run in runs))


if __name__ == "__main__":
    run_parts(__doc__, Lab, lists, features, incomplete)
