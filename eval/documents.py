"""Score the tagger and `redact` on four sets of whole documents, with three seeds each.

python eval/documents.py DATA WORK [--parts context nested cover gazetteer listed speed presidio]

WORK is that of suite.py. `presidio` needs presidio-analyzer, and en_core_web_lg in DATA.
"""

import json
import random
import re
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
from suite import GERMEVAL, SUITE, VECTORS, Lab, Set, print_scores
from untidy import KINDS, document, marked

import nerclust

DOCUMENTS = CLINICAL, COURT, _, _ = tuple(
    Set(name, f"documents/{name}.train.jsonl.gz", f"documents/{name}.dev.jsonl.gz", name[-2:], "")
    for name in ("clinical-es", "court-en", "novels-en", "disease-en")
)


def clusters_for(corpus):
    """The Spanish set has none."""
    own = [corpus.clusters or "de-en", VECTORS.get(corpus.language)]
    return own if corpus.language in VECTORS else []


def seeds_of(lab, corpus):
    return [lab.run(corpus, clusters_for(corpus), seeds=1, seed=seed) for seed in range(3)]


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


def covered(gold, hidden):
    """Recall and precision over runs of letters and single signs, whatever the types."""

    def tokens(documents):
        for number, own in enumerate(documents):
            mask = bytearray(len(own.text))
            for span in own.spans:
                mask[span.start : span.end] = b"\1" * (span.end - span.start)
            matches = re.finditer(r"\w+|\S", own.text)
            yield from ((number, m.start()) for m in matches if all(mask[m.start() : m.end()]))

    wanted, given = set(tokens(gold)), set(tokens(hidden))
    return 100 * len(wanted & given) / len(wanted), 100 * len(wanted & given) / len(given)


def redacted(run, path, **options):
    with scratch() as folder:
        nerclust.redact(run, path, folder / "out.jsonl", key=folder / "key.jsonl", **options)
        return nerclust.read_documents(folder / "key.jsonl", empty="labelled")


def cover(lab):
    print_header("Recall / precision over tokens", *(corpus.name for corpus in DOCUMENTS))
    for threshold in 0.5, 0.1, None, 0.005:
        cells = []
        for corpus in DOCUMENTS:
            path = lab.data / corpus.dev
            hidden = (redacted(run, path, threshold=threshold) for run in seeds_of(lab, corpus))
            pairs = [covered(nerclust.read_documents(path), own) for own in hidden]
            cells.append(" / ".join(f"{fmean(own):.2f}" for own in zip(*pairs, strict=True)))
        print_row(f"`--threshold {threshold}`" if threshold else "Default", *cells)


def presidio(lab):
    """With organisations, and without its e-mail recogniser, which may fetch a list of domains."""
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NerModelConfiguration, SpacyNlpEngine

    model = {"lang_code": "en", "model_name": str(lab.source(VECTORS["en"]))}
    engine = SpacyNlpEngine([model], NerModelConfiguration(labels_to_ignore=[]))
    analyzer = AnalyzerEngine(nlp_engine=engine)
    analyzer.registry.remove_recognizer("EmailRecognizer")
    gold, hidden = nerclust.read_documents(lab.data / COURT.dev), []
    for own in gold:
        found = analyzer.analyze(own.text, "en")
        spans = [nerclust.Span(result.start, result.end, result.entity_type) for result in found]
        hidden.append(nerclust.Document(own.text, spans))
    print("Presidio on court-en: recall {:.2f}, precision {:.2f}".format(*covered(gold, hidden)))


def gazetteer(lab):
    names = lab.data / "names/names.tsv.gz"
    print_header("Dev F1", *(corpus.name for corpus in SUITE), "Mean")
    for label, count in ("No clusters", 0), ("Clusters", 1), ("Clusters and vectors", 2):
        own = [(corpus, clusters_for(corpus)[:count]) for corpus in SUITE]
        plain = [lab.run(*pair) for pair in own]
        print_scores(label, plain)
        print_scores("and the list", [lab.run(*pair, gazetteers=names) for pair in own], plain)


def listed(lab):
    """With all the names of GermEval's dev set as rules, how many of their mentions are left."""
    sentences = nerclust.read_labelled(lab.data / GERMEVAL.dev)
    texts = [marked(sentences[first : first + 10]) for first in range(0, len(sentences), 10)]
    names = sorted({span.text for pair in texts for span in document(*pair).spans})
    print_header("Text", "Mentions", "Not wholly replaced")
    with scratch() as folder:
        rules = write_lines(folder / "rules.tsv", (f"{name}\tNAME" for name in names))
        for kind, spoil in KINDS.items():
            random.seed(0)
            gold = [document(spoil(text, types), types) for text, types in texts]
            path = write_lines(folder / "in.jsonl", (json.dumps({"text": d.text}) for d in gold))
            hidden = redacted(lab.run(SUITE[0]), path, rules=rules, threshold=0.999999)
            pairs = zip(gold, hidden, strict=True)
            left = [not any(o.holds(s) for o in own.spans) for d, own in pairs for s in d.spans]
            print_row(kind, len(left), sum(left))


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
    run_parts(__doc__, Lab, context, nested, cover, gazetteer, listed, speed, presidio)
