"""Time training and tagging as whole processes, beside an earlier nerclust and spaCy.

python eval/speed.py DATA WORK [--parts train tag documents redact sentence folder ...]

The other parts are `estimator` and `vectors`. WORK is that of suite.py. NERCLUST_PEER may name the
`nerclust` command of another release, and SPACY_MODEL a German pipeline, which is de_core_news_lg
by default. Each is run if it is there.
"""

import json
import os
import re
import shutil
import sys
import time
from functools import partial
from itertools import chain, islice
from statistics import median
from timeit import timeit

import numpy as np
import sklearn_crfsuite
from features import own_features
from measure import (
    COST_COLUMNS,
    NERCLUST,
    PEER,
    RELEASES,
    in_turns,
    lines,
    measure,
    print_header,
    print_row,
    run_parts,
    scratch,
    write_lines,
)
from suite import GERMEVAL, SUITE, VECTORS, Lab
from tokenizer import typeset

import nerclust

SPACY_MODEL = os.environ.get("SPACY_MODEL", "de_core_news_lg")
SPACY_TAGGER = """
import sys, spacy
nlp = spacy.load(sys.argv[1], enable=sys.argv[2].split())
docs = (spacy.tokens.Doc(nlp.vocab, line.split()) for line in open(sys.argv[3], encoding="utf-8"))
for doc in nlp.pipe(docs):
    print(doc.ents)
"""
PIPE = """
import json, sys, nerclust
tagger = {}
for _ in tagger.pipe(json.loads(line)["text"] for line in open(sys.argv[2], encoding="utf-8")):
    pass
"""
COMPONENT = (
    "__import__('spacy').blank('de'); tagger.add_pipe('nerclust', config={'run': sys.argv[1]})"
)


def train(lab):
    """The peer makes the clusters, as it may not open a later release's."""
    print_header("`train-ner` on all of GermEval", *COST_COLUMNS)
    name, command = list(RELEASES.items())[-1]
    clusters = lab.work / lab.clusters_by(name, command, GERMEVAL, seed=0)
    flags = "--clusters", clusters, "--dev", lab.data / GERMEVAL.dev, "--threads", 1
    flags += "--seeds", 1
    commands = {
        name: (*command, "train-ner", lab.data / GERMEVAL.train, *flags, "-o", lab.work / name)
        for name, command in RELEASES.items()
    }
    for name, cost in in_turns(commands).items():
        print_row(name, *cost.cells())
    with scratch() as folder:
        small = *NERCLUST, "train-ner", lab.data / SUITE[0].train, "--dev", lab.data / SUITE[0].dev
        small += "--seeds", 1
        cold, warm = (
            measure(*small, "-o", folder / "run", NUMBA_CACHE_DIR=str(folder)) for _ in range(2)
        )
    print(f"\nCompiling adds {cold.wall - warm.wall:.1f} s.")


def tag(lab):
    """With the runs that `train` left."""
    sentences = wiki(lab)
    text, one = (
        write_lines(lab.work / "text", sentences),
        write_lines(lab.work / "one", sentences[:1]),
    )
    tokens = sum(len(line.split()) for line in sentences)
    print_header(f"`tag` on {tokens:,} tokens", *COST_COLUMNS, "Tokens a second", "One sentence, s")

    ours = *NERCLUST, "tag", lab.work / "nerclust", "--threads"
    commands = {f"nerclust, `--threads {threads}`": (*ours, threads) for threads in (1, 2)}
    if PEER:
        commands["the peer release"] = PEER, "tag", lab.work / "the peer release"
    spacy = {"spaCy's NER": (sys.executable, "-c", SPACY_TAGGER, SPACY_MODEL, "ner")}
    for group, rounds in [(commands, 3), *[(spacy, 1)] * has_spacy_model()]:
        whole, start = (
            in_turns({name: (*command, path) for name, command in group.items()}, rounds)
            for path in (text, one)
        )
        for name, cost in whole.items():
            print_row(name, *cost.cells(), f"{tokens / cost.wall:,.0f}", f"{start[name].wall:.1f}")


def raw_records(lab, count=8000):
    """JSON records of thirty lines of de-wiki each, as running text, and their number of tokens."""
    sentences = wiki(lab, 30 * count)
    texts = (" ".join(sentences[first : first + 30]) for first in range(0, len(sentences), 30))
    typeset = (re.sub(r" (?=[,.;:!?)])|(?<=\() ", "", text) for text in texts)
    records = [json.dumps({"id": n, "text": t}, ensure_ascii=False) for n, t in enumerate(typeset)]
    return records, sum(len(sentence.split()) for sentence in sentences)


def news_taggers(lab):
    """Each release's command, with the news tagger that it has trained."""
    flags = "--clusters", lab.clusters("de-en"), "--clusters", lab.clusters(VECTORS["de"])
    taggers = {name: (command, lab.work / f"{name} news") for name, command in RELEASES.items()}
    for command, run in taggers.values():
        if not run.exists():
            measure(*command, "train-ner", lab.data / SUITE[0].train, *flags, "-o", run)
    return taggers


def documents(lab):
    """Raw records become spans."""
    records, tokens = raw_records(lab)
    raw, one = write_lines(lab.work / "raw", records), write_lines(lab.work / "one", wiki(lab, 1))
    commands = {
        f"{name}, `--threads {n}`": (*command, "tag", run, "--format", "spans", "--threads", n)
        for name, (command, run) in news_taggers(lab).items()
        for n in (1, 2)
    }
    whole, start = (
        in_turns({name: (*command, path) for name, command in commands.items()})
        for path in (raw, one)
    )
    print_header(f"{tokens:,} tokens", *COST_COLUMNS, "Tokens a second", "One sentence, s")
    for name, cost in whole.items():
        print_row(name, *cost.cells(), f"{tokens / cost.wall:,.0f}", f"{start[name].wall:.2f}")

    large, run = write_lines(lab.work / "large", records * 10), lab.work / "nerclust news"
    python = sys.executable, "-c"
    others = {
        "Ten times as much": (10, *commands["nerclust, `--threads 1`"], large),
        "Ten times as much, two threads": (10, *commands["nerclust, `--threads 2`"], large),
        "`Run.pipe`": (1, *python, PIPE.format("nerclust.open_run(sys.argv[1])"), run, raw),
        "The spaCy component": (1, *python, PIPE.format(COMPONENT), run, raw),
    }
    for name, (share, *command) in others.items():
        cost = measure(*command)
        print_row(name, *cost.cells(), f"{share * tokens / cost.wall:,.0f}", "")
    large.unlink()


def redact(lab):
    records, tokens = raw_records(lab)
    rest = write_lines(lab.work / "raw.jsonl", records), "-o", "-", "--threads", 1
    commands = {
        name: (*own, "redact", run, *rest) for name, (own, run) in news_taggers(lab).items()
    }
    print_header(f"`redact` on {tokens:,} tokens", *COST_COLUMNS, "Tokens a second")
    for name, cost in in_turns(commands).items():
        print_row(name, *cost.cells(), f"{tokens / cost.wall:,.0f}")


def sentence(lab):
    """`Run.entities` on each of dev's sentences. The second time, the run has met every word."""
    texts = [typeset(own.tokens)[0] for own in nerclust.read_labelled(lab.data / SUITE[0].dev)]
    run = nerclust.open_run(news_taggers(lab)["nerclust"][1])
    calls = dict.fromkeys(["The first time", "The second time"], run.entities)
    if has_spacy_model():
        import spacy

        calls["spaCy's NER"] = spacy.load(SPACY_MODEL, enable=["ner"])
    print_header("One sentence", "Median, ms")
    for name, call in calls.items():
        seconds = [timeit(partial(call, text), number=1) for text in texts]
        print_row(name, f"{1000 * median(seconds):.2f}")


def folder(lab):
    sentences = wiki(lab)
    print_header("`tag --format spans --threads 1`", *COST_COLUMNS)
    command = *NERCLUST, "tag", lab.work / "nerclust", "--format", "spans", "--threads", 1
    print_row("one file", *measure(*command, write_lines(lab.work / "text", sentences)).cells())
    for count in 10_000, 40_000:
        (small := lab.work / "documents").mkdir(exist_ok=True)
        for number in range(count):
            write_lines(
                small / f"{number}.txt", [sentences[(5 * number + n) % 50_000] for n in range(5)]
            )
        print_row(f"{count:,} files of five lines", *measure(*command, small).cells())
        shutil.rmtree(small)


def estimator(lab):
    """A plain script's features, with the usual settings of `lbfgs`."""
    settings = {"c1": 0.1, "c2": 0.1, "max_iterations": 100, "all_possible_transitions": True}
    print_header("Set", "`lbfgs`: F1", "s", "`nerclust.CRF`: F1", "s")
    for each in *SUITE, GERMEVAL:
        parts = [nerclust.read_labelled(lab.data / path) for path in (each.train, each.dev)]
        fitting, scoring = [
            ([own_features(s.tokens) for s in p], [s.tags for s in p]) for p in parts
        ]
        nerclust.CRF().fit(*(side[:9] for side in fitting))  # loads the kernels
        cells = []
        for crfs in (
            [sklearn_crfsuite.CRF("lbfgs", **settings)],
            [nerclust.CRF(seed=n) for n in range(3)],
        ):
            start = time.perf_counter()
            fitted = [crf.fit(*fitting) for crf in crfs]
            seconds = (time.perf_counter() - start) / len(crfs)
            f1 = sum(nerclust.entity_f1(crf, *scoring) for crf in fitted) / len(crfs)
            cells += f"{100 * f1:.1f}", f"{seconds:.1f}"
        print_row(each.name, *cells)


def vectors(lab):
    """Generated files in fastText's format, whose rows are two halves from a random pool."""
    halves = np.random.default_rng(0).normal(0, 0.1, (5000, 150))
    pool = [" ".join(f"{value:.4f}" for value in half) for half in halves]
    print_header("`cluster --vectors`, rows of 300", *COST_COLUMNS)
    for count in 500_000, 2_000_000:
        with scratch() as place:
            rows = (f"w{n} {pool[n % 5000]} {pool[(n + n // 5000) % 5000]} " for n in range(count))
            path = write_lines(place / "de.vec", chain([f"{count} 300"], rows))
            cost = measure(*NERCLUST, "cluster", "--vectors", path, "-o", place / "out")
            print_row(f"{count:,}", *cost.cells())
    text, one = (
        write_lines(lab.work / "text", wiki(lab)),
        write_lines(lab.work / "one", wiki(lab)[:1]),
    )
    print_header("2,000 sentences", "Training, s", "Run, MB", "Tagging, s", "One sentence, s")
    for names in ["de-en"], ["de-en", VECTORS["de"]]:
        flags = [flag for name in names for flag in ("--clusters", lab.clusters(name))]
        run = lab.work / "timed"
        costs = [measure(*NERCLUST, "train-ner", lab.data / SUITE[0].train, *flags, "-o", run)]
        costs += [
            measure(*NERCLUST, "tag", run, each, "--threads", 1, repeats=3) for each in (text, one)
        ]
        size = sum(path.stat().st_size for path in run.iterdir()) / 1e6
        training, *tagging = (f"{cost.wall:.1f}" for cost in costs)
        print_row(" and ".join(names), training, f"{size:.0f}", *tagging)


def wiki(lab, count=50_000):
    return list(islice(lines(lab.data / "de-wiki/wiki.de.gz"), count))


def has_spacy_model():
    try:
        import spacy

        return bool(spacy.load(SPACY_MODEL))
    except (ImportError, OSError):
        print(f"spaCy or {SPACY_MODEL} is not installed", file=sys.stderr)
        return False


if __name__ == "__main__":
    run_parts(__doc__, Lab, train, tag, documents, redact, sentence, folder, estimator, vectors)
