"""Measure what an encoder gains and what it costs, as means of three seeds.

python eval/encoders.py DATA WORK [--parts suite germeval student wiki classes layers ...]

The other parts are `speed` and `training`. WORK is that of suite.py, and keeps the states too.
Encoding them all takes about an hour of one core.
"""

import time
from itertools import accumulate, islice, takewhile
from statistics import fmean

from documents import clusters_for
from features import gain
from measure import (
    COST_COLUMNS,
    NERCLUST,
    lines,
    measure,
    print_header,
    print_row,
    run_parts,
    scratch,
    write_lines,
)
from suite import GERMEVAL, SUITE, Lab, f1, print_scores

import nerclust
from nerclust.transformer.source import Source
from nerclust.transformer.transformer import Resources, Transformer

XLM_R, BERT = "FacebookAI/xlm-roberta-base", "google-bert/bert-base-multilingual-cased"
LARGE = "FacebookAI/xlm-roberta-large"
NEWS, _, SOCIAL, _ = SUITE


def with_encoder(lab, corpus):
    return lab.run(corpus, clusters_for(corpus), encoder=XLM_R, cache=lab.work / "states")


def with_large_encoder(lab):
    corpus = NEWS._replace(name="News large")
    return lab.run(corpus, clusters_for(NEWS), encoder=LARGE, cache=lab.work / "states")


def tokens_of(lab, name):
    return [sentence.tokens for sentence in nerclust.read_labelled(lab.data / name)]


def suite(lab):
    print_header("Dev F1", *(corpus.name for corpus in SUITE), "Mean")
    plain = [lab.run(corpus, clusters_for(corpus)) for corpus in SUITE]
    print_scores("Clusters and vectors", plain)
    print_scores("and `xlm-roberta-base`", [with_encoder(lab, corpus) for corpus in SUITE], plain)


def germeval(lab):
    options = {"test": lab.data / "germeval2014/test.tsv", "cache": lab.work / "states"}
    run = lab.run(GERMEVAL, clusters_for(GERMEVAL), encoder=XLM_R, **options)
    for split, seeds in run.scores.items():
        print(f"All of GermEval, {split}: {fmean(scores.f1 for scores in seeds):.2f}")


def taught(lab, name, sentences):
    text = write_lines(lab.work / f"{name}.txt", map(" ".join, sentences))
    own = nerclust.distil(
        with_encoder(lab, NEWS),
        text,
        lab.work / name,
        train=lab.data / NEWS.train,
        dev=lab.data / NEWS.dev,
        seeds=3,
        cache=lab.work / "states",
        threads=lab.threads,
    )
    p = nerclust.compare(lab.run(NEWS, clusters_for(NEWS)), own)[0].bootstrap.p
    print(f"{name}, p {p:.1g} against the gold labels alone\n{own.sides_text()}")


def student(lab):
    taught(lab, "student", tokens_of(lab, GERMEVAL.train))


def wiki(lab):
    """The text is the first million tokens of de-wiki."""
    path = lab.data / "de-wiki/wiki.de.gz"
    totals = accumulate(len(line.split()) for line in lines(path))
    count = sum(1 for _ in takewhile(lambda total: total <= 1_000_000, totals))
    taught(lab, "student of de-wiki", map(str.split, islice(lines(path), count)))


def classes(lab):
    """The classes are learned from each set's training text, without its labels."""
    for corpus in NEWS, SOCIAL:
        train, dev = (nerclust.read_labelled(lab.data / name) for name in corpus[1:3])
        text, words = f"{corpus.language}={lab.data / corpus.train}", lab.clusters(corpus.clusters)
        with scratch() as folder:
            sides, cache = [], lab.work / "states"
            for encoder in None, XLM_R:
                own = nerclust.cluster(
                    text,
                    folder / str(len(sides)),
                    encoder=encoder,
                    cache=cache,
                    threads=lab.threads,
                )
                sides.append(nerclust.ClusterFeatures([words, own], corpus.language, cache=cache))
            print(corpus.name)
            gain(train, dev, *sides, folder)


def layers(lab):
    """With another model than the rule was chosen on."""
    from nerclust.transformer import source

    print_header("Layer of multilingual BERT", "Dev F1 on news")
    for layer in 4, 8, 12:
        source._DEPTH = layer / 12
        run = lab.run(NEWS._replace(name=f"BERT {layer}"), clusters_for(NEWS), encoder=BERT)
        print_row(layer, f"{f1(run):.1f}")


def speed(lab):
    """Words a second, after loading. The plain way gets its best batch size of three."""
    import torch
    import transformers

    sentences, threads = tokens_of(lab, NEWS.dev)[:400], lab.threads or torch.get_num_threads()
    tokenizer, model = (
        kind.from_pretrained(XLM_R) for kind in (transformers.AutoTokenizer, transformers.AutoModel)
    )
    ours = Transformer(Source.of(XLM_R), Resources(threads=threads))
    sentences.sort(key=lambda words: len(tokenizer(words, is_split_into_words=True).input_ids))

    def plain(size, sentences):
        torch.set_num_threads(threads)
        for first in range(0, len(sentences), size):
            options = {"is_split_into_words": True, "padding": True, "return_tensors": "pt"}
            with torch.inference_mode():
                model(**tokenizer(sentences[first : first + size], **options))

    def rate(encode):
        encode(sentences[:8])
        start = time.perf_counter()
        encode(sentences)
        return sum(map(len, sentences)) / (time.perf_counter() - start)

    theirs = max(rate(lambda own, size=size: plain(size, own)) for size in (16, 32, 64))
    own = rate(lambda own: list(ours.states(own)))
    print(f"{threads} threads: {own:,.0f} against {theirs:,.0f}, {own / theirs:.2f} times as fast")


def training(lab):
    """The whole command, without a cache, for the small set. The large one reads its states."""
    print_header("Sentences", *COST_COLUMNS)
    for corpus, flags in (NEWS, []), (GERMEVAL, ["--cache", lab.work / "states"]):
        flags += [f"--clusters={lab.clusters(name)}" for name in clusters_for(corpus)]
        with scratch() as folder:
            train = *NERCLUST, "train-ner", lab.data / corpus.train, "--encoder", XLM_R
            print_row(corpus.name, *measure(*train, *flags, "-o", folder / "run").cells())


if __name__ == "__main__":
    run_parts(__doc__, Lab, suite, germeval, student, wiki, classes, layers, speed, training)
