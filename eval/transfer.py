"""Measure `transfer` without target labels and with a few, as means of three seeds.

python eval/transfer.py DATA WORK [--parts unlabelled encoder curve french source_tags]

WORK is that of suite.py. `source_tags` needs spaCy's en_core_web_lg, installed or in DATA.
"""

import json
from statistics import fmean

from encoders import XLM_R
from measure import lines, print_header, print_row, run_parts, write_lines
from suite import GERMEVAL, SUITE, VECTORS, Lab, Set, f1

import nerclust

TYPES = "PER", "LOC", "ORG"
ENGLISH, WIKI_DEV = "wikineural/en.train.conll.gz", "wikineural/de.dev.conll.gz"


def transfer(lab, name, clusters, labels=ENGLISH, pair="de-en", sides=("de", "en"), **options):
    if (folder := lab.work / f"transfer {name}").exists():
        return nerclust.open_run(folder)
    bitext = [lab.data / pair / f"train.{side}.gz" for side in sides]
    options = {"dev": lab.data / GERMEVAL.dev, "types": TYPES, "bitext": bitext} | options
    return nerclust.transfer(
        lab.source(labels),
        folder,
        clusters=list(map(lab.clusters, clusters)),
        seeds=3,
        threads=lab.threads,
        **options,
    )


def german_row(lab, name, clusters, **options):
    """WikiNEuRal's dev set is passed as `test`, to have both scores from one run."""
    run = transfer(lab, name, clusters, test=lab.data / WIKI_DEV, **options)
    print_row(name, *(f"{fmean(s.f1 for s in seeds):.1f}" for seeds in run.scores.values()))
    return run


def unlabelled(lab):
    print_header("From English", "GermEval dev", "WikiNEuRal de dev")
    german_row(lab, "bitext", ["de-en"])
    clusters = "de-wiki", VECTORS["de"], VECTORS["en"]
    german_row(lab, "vectors and de-wiki", clusters, mono=lab.data / "de-wiki/wiki.de.gz")


def encoder(lab):
    print_header("With `xlm-roberta-base`", "GermEval dev", "WikiNEuRal de dev")
    options = {"encoder": XLM_R, "cache": lab.work / "states"}
    alone = german_row(lab, "encoder", [], bitext=(), **options)
    mono = lab.data / "de-wiki/wiki.de.gz"
    text = german_row(lab, "encoder and text", ["de-en"], bitext=(), mono=mono, **options)
    both = german_row(lab, "encoder and bitext", ["de-en"], **options)
    print(
        "p",
        *(f"{test.bootstrap.p:.1g}" for test in nerclust.compare(alone, text, both, split="dev")),
    )


def source_tags(lab):
    import spacy

    if not (path := lab.work / "spacy.en.jsonl").exists():
        model = lab.data / VECTORS["en"]
        nlp = spacy.load(model if model.exists() else model.name, enable=["ner"])
        docs = nlp.pipe(lines(lab.data / "de-en/train.en.gz"), n_process=lab.threads or 1)
        spans = ((d.text, [[e.start_char, e.end_char, e.label_] for e in d.ents]) for d in docs)
        write_lines(path, (json.dumps({"text": text, "label": each}) for text, each in spans))
    print_header("Source tagger", "GermEval dev", "WikiNEuRal de dev")
    ours = german_row(lab, "bitext", ["de-en"])
    rename = {"PERSON": "PER", "GPE": "LOC"}
    theirs = german_row(lab, "spaCy", ["de-en"], source_tags=path, rename=rename)
    print(
        "p",
        *(f"{nerclust.compare(ours, theirs, split=s)[0].bootstrap.p:.1g}" for s in ("dev", "test")),
    )


def curve(lab):
    """On all of GermEval's types. The last column is on the three that transfer alone knows."""
    print_header("German sentences", "`train-ner`", "`transfer --train`", "p", "PER, LOC and ORG")
    sentences = nerclust.read_labelled(lab.data / SUITE[0].train)
    for size in 170, 500, 2000:
        train = write_lines(
            lab.work / f"first.{size}", (json.dumps(vars(s)) for s in sentences[:size])
        )
        alone = lab.run(Set(f"first {size}", train.resolve(), *SUITE[0][2:]), ["de-en"])
        both = transfer(lab, f"with {size}", ["de-en"], train=train, types=())
        shared = nerclust.evaluate(both, lab.data / GERMEVAL.dev, types=TYPES).f1
        p = nerclust.compare(alone, both)[0].bootstrap.p
        print_row(size, f"{f1(alone):.1f}", f"{f1(both):.1f}", f"{p:.1g}", f"{shared:.1f}")


def french(lab):
    dev = lab.data / SUITE[3].dev
    run = transfer(lab, "to French", ["de-fr"], GERMEVAL.train, "de-fr", ("fr", "de"), dev=dev)
    direct = nerclust.evaluate(lab.run(GERMEVAL, ["de-en"]), dev, types=TYPES).f1
    print(f"From GermEval to French: {f1(run):.1f}; the German run itself: {direct:.1f}")


if __name__ == "__main__":
    run_parts(__doc__, Lab, unlabelled, encoder, curve, french, source_tags)
