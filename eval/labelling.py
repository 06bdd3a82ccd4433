"""Measure the labels that `select` and `--init` save, as means of three seeds.

python eval/labelling.py DATA WORK [--parts chosen chosen_in_documents domain new_type missing_type]

WORK is that of suite.py.
"""

import json
import random
from dataclasses import replace
from itertools import accumulate
from statistics import fmean

from documents import DOCUMENTS, clusters_for
from measure import print_header, print_row, run_parts, scratch, write_lines
from suite import GERMEVAL, SUITE, Lab, f1

import nerclust
from nerclust.documents.tags import token_spans

NEWS, LAW = GERMEVAL._replace(name="News"), SUITE[1]
ROUNDS = 2000, 4000, 8000, 12_000, 16_000  # tokens that have been labelled


def written(path, sentences):
    return write_lines(path, (json.dumps(vars(sentence)) for sentence in sentences))


def first_tokens(sentences, most):
    totals = accumulate(len(sentence.tokens) for sentence in sentences)
    return [sentence for sentence, total in zip(sentences, totals, strict=True) if total <= most]


def trained(lab, corpus, sentences, folder, **options):
    clusters = list(map(lab.clusters, clusters_for(corpus)))
    options = {"seeds": 1} | options
    options |= {"clusters": clusters, "language": corpus.language, "threads": lab.threads}
    return nerclust.train_ner(written(folder / "train.jsonl", sentences), folder / "run", **options)


def by_select(lab, corpus, pool, folder):
    """The pool's first sentences are labelled to begin with. Then its labels play the annotator."""
    labelled, gold = first_tokens(pool, ROUNDS[0]), {tuple(own.tokens): own for own in pool}
    text = write_lines(folder / "pool.jsonl", (json.dumps({"tokens": own.tokens}) for own in pool))
    for total in ROUNDS[1:]:
        run, done, output = trained(lab, corpus, labelled, folder), "train.jsonl", "next.jsonl"
        nerclust.select(run, text, folder / output, n=1500, exclude=folder / done, threads=1)
        chosen = [gold[tuple(own.tokens())] for own in nerclust.read_documents(folder / output)]
        labelled = first_tokens([*labelled, *chosen], total)
    return labelled


def chosen(lab, corpora=(NEWS, LAW)):
    print_header("Dev F1 (entities labelled)", "16,000 chosen", "16,000 random", "40,000 random")
    for corpus in corpora:
        sentences, rows = nerclust.read_labelled(lab.data / corpus.train), []
        for seed in range(3):
            pool = random.Random(seed).sample(sentences, len(sentences))
            with scratch() as folder:
                picked = by_select(lab, corpus, pool, folder)
                for own in picked, first_tokens(pool, 16_000), first_tokens(pool, 40_000):
                    run = trained(lab, corpus, own, folder, dev=lab.data / corpus.dev, seed=seed)
                    rows.append((f1(run), sum(len(token_spans(s.tags)) for s in own)))
        means = (map(fmean, zip(*rows[column::3], strict=True)) for column in range(3))
        print_row(corpus.name, *("{:.1f} ({:,.0f})".format(*pair) for pair in means))


def chosen_in_documents(lab):
    chosen(lab, DOCUMENTS)


def domain(lab):
    """Each row is another sample of 300 sentences. Types that law lacks are not scored."""
    print_header("Sample of law", "From nothing", "`--init` from GermEval", "p")
    old = lab.run(GERMEVAL, clusters_for(GERMEVAL), seeds=1)
    sentences = nerclust.read_labelled(lab.data / LAW.train)
    for sample in range(3):
        own, options = random.Random(sample).sample(sentences, 300), {"dev": lab.data / LAW.dev}
        with scratch() as first, scratch() as second:
            new = trained(lab, LAW, own, first, seeds=3, **options)
            adapted = trained(lab, LAW, own, second, seeds=3, init=old, **options)
            p = nerclust.compare(new, adapted)[0].bootstrap.p
            print_row(sample + 1, f"{f1(new):.1f}", f"{f1(adapted):.1f}", f"{p:.1g}")


def new_type(lab):
    """A run of 2,000 sentences of news learns ORG from 500 others."""
    print_header("Dev F1", "PER and LOC", "ORG")
    sentences, known = nerclust.read_labelled(lab.data / GERMEVAL.train), ["PER", "LOC"]
    first, rows = nerclust.read_labelled(lab.data / SUITE[0].train), []
    seen = {tuple(sentence.tokens) for sentence in first}
    others = [sentence for sentence in sentences if tuple(sentence.tokens) not in seen]
    for seed in range(3):
        with scratch() as a, scratch() as b:
            old = trained(lab, NEWS, first, a, types=known, seed=seed)
            own = random.Random(seed).sample(others, 500)
            for run in old, trained(lab, NEWS, own, b, types=["ORG"], init=old, seed=seed):
                gold, parts = lab.data / GERMEVAL.dev, (known, ["ORG"])
                rows.append([nerclust.evaluate(run, gold, types=types).f1 for types in parts])
    for name, own in ("Before", rows[::2]), ("After", rows[1::2]):
        print_row(name, *(f"{fmean(column):.1f}" for column in zip(*own, strict=True)))


def missing_type(lab):
    """GermEval's first 1,000 sentences are fully labelled, and the next 4,000 lack ORG."""
    print_header("Dev F1", "ORG", "All types")
    documents = nerclust.read_documents(lab.data / GERMEVAL.train)
    first, whole = documents[:1000], documents[1000:5000]
    second = [replace(d, spans=[s for s in d.spans if s.type != "ORG"]) for d in whole]
    options = {"dev": lab.data / GERMEVAL.dev, "seeds": 3}
    for label, names in ("no clusters", []), ("clusters and vectors", clusters_for(GERMEVAL)):
        features = {"clusters": list(map(lab.clusters, names))}
        teacher = nerclust.train_ner(second, **features)
        runs = {
            "The first file": nerclust.train_ner(first, **features, **options),
            "Both files": nerclust.train_ner([first, second], **features, **options),
            "A student": nerclust.distil(teacher, documents[5000:], train=first, **options),
        }
        for name, run in runs.items():
            of_type = fmean(seed.types["ORG"].f1 for seed in run.scores["dev"])
            print_row(f"{name}, {label}", f"{of_type:.1f}", f"{f1(run):.1f}")


if __name__ == "__main__":
    run_parts(__doc__, Lab, chosen, chosen_in_documents, domain, new_type, missing_type)
