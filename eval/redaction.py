"""Score `redact` with runs, with a published model, and on text that a run does not fit.

python eval/redaction.py DATA WORK [--parts runs thresholds published unfit listed presidio]

WORK is that of suite.py. `published` needs en_core_web_lg, and `presidio` presidio-analyzer too.
"""

import json
import random
import re
from functools import partial
from statistics import fmean
from timeit import timeit

from documents import CLINICAL, COURT, DOCUMENTS, clusters_for
from measure import print_header, print_row, run_parts, scratch, write_lines
from suite import GERMEVAL, SUITE, VECTORS, Lab
from untidy import KINDS, document, marked

import nerclust

UNSEEN = {"court-en": COURT.dev, "personal-en": "personal-en/dev.jsonl.gz"}
CELLS = "Recall / precision / documents with no leak"


def tokens_in(document):
    """The runs of letters and the single signs that the spans cover, each with its start."""
    mask = bytearray(len(document.text))
    for span in document.spans:
        mask[span.start : span.end] = b"\1" * (span.end - span.start)
    matches = re.finditer(r"\w+|\S", document.text)
    return {(match.start(), match[0]) for match in matches if all(mask[slice(*match.span())])}


def covered(gold, hidden):
    """Recall and precision over tokens, and the share of documents in which no word leaks."""
    pairs = list(zip(map(tokens_in, gold), map(tokens_in, hidden), strict=True))
    right = sum(len(wanted & given) for wanted, given in pairs)
    totals = (sum(map(len, column)) for column in zip(*pairs, strict=True))
    leaks = [any(token.isalnum() for _, token in wanted - given) for wanted, given in pairs]
    return *(100 * right / total for total in totals), 100 * fmean(not leak for leak in leaks)


def redacted(tagger, gold, **options):
    """What `redact` replaces in copies of the documents that have no entities."""
    with scratch() as folder:
        path = write_lines(folder / "in.jsonl", (json.dumps({"text": d.text}) for d in gold))
        nerclust.redact(tagger, path, folder / "out.jsonl", key=folder / "key.jsonl", **options)
        return nerclust.read_documents(folder / "key.jsonl", empty="labelled")


def cell(taggers, path, **options):
    gold = nerclust.read_documents(path, empty="labelled")
    scores = [covered(gold, redacted(tagger, gold, **options)) for tagger in taggers]
    return " / ".join(f"{fmean(column):.2f}" for column in zip(*scores, strict=True))


def seeds_of(lab, corpus):
    return [lab.run(corpus, clusters_for(corpus), seeds=1, seed=seed) for seed in range(3)]


def of_ten(lab, corpus):
    """Three runs, each from another ten documents."""
    train = nerclust.read_documents(lab.data / corpus.train)
    options = {"clusters": list(map(lab.clusters, clusters_for(corpus))), "threads": lab.threads}
    return [
        nerclust.train_ner(train[first : first + 10], language=corpus.language, seeds=1, **options)
        for first in (0, 10, 20)
    ]


def runs(lab):
    print_header(CELLS, CLINICAL.name, COURT.name)
    for name, trained in ("All training documents", seeds_of), ("Ten documents", of_ten):
        print_row(name, *(cell(trained(lab, c), lab.data / c.dev) for c in (CLINICAL, COURT)))


def thresholds(lab):
    print_header(CELLS, *(corpus.name for corpus in DOCUMENTS))
    for threshold in 0.5, None, 0.005:
        cells = (cell(seeds_of(lab, c), lab.data / c.dev, threshold=threshold) for c in DOCUMENTS)
        print_row(f"`--threshold {threshold}`" if threshold else "Default", *cells)


def published(lab):
    tagger = nerclust.open_tagger(f"spacy:{lab.source(VECTORS['en'])}")
    print_header(CELLS, *UNSEEN)
    print_row(tagger.name, *(cell([tagger], lab.data / path) for path in UNSEEN.values()))


def unfit(lab):
    """The German news tagger on German court decisions, ten sentences to a document."""
    news, law = SUITE[:2]
    run, sentences = lab.run(news, clusters_for(news)), nerclust.read_labelled(lab.data / law.dev)
    gold = [document(*marked(sentences[at : at + 10])) for at in range(0, len(sentences), 10)]
    print_header("News tagger on law", CELLS)
    for name, threshold in ("Default", None), ("`--threshold 0.04`", 0.04):
        scores = covered(gold, redacted(run, gold, threshold=threshold))
        print_row(name, " / ".join(f"{score:.2f}" for score in scores))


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
            hidden = redacted(lab.run(SUITE[0]), gold, rules=rules, threshold=0.999999)
            pairs = zip(gold, hidden, strict=True)
            left = [not any(o.holds(s) for o in own.spans) for d, own in pairs for s in d.spans]
            print_row(kind, len(left), sum(left))


def presidio(lab):
    """With organisations, and without its e-mail recogniser, which may fetch a list of domains."""
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NerModelConfiguration, SpacyNlpEngine

    model = {"lang_code": "en", "model_name": str(lab.source(VECTORS["en"]))}
    engine = SpacyNlpEngine([model], NerModelConfiguration(labels_to_ignore=[]))
    analyzer = AnalyzerEngine(nlp_engine=engine)
    analyzer.registry.remove_recognizer("EmailRecognizer")

    def found(text):
        spans = [(one.start, one.end, one.entity_type) for one in analyzer.analyze(text, "en")]
        return nerclust.Document(text, spans)

    print_header("Presidio", CELLS, "Tokens a second", "`redact_text` with the same model")
    ours = nerclust.open_tagger(f"spacy:{model['model_name']}")
    for name, path in UNSEEN.items():
        gold = nerclust.read_documents(lab.data / path, empty="labelled")
        scores = covered(gold, [found(one.text) for one in gold])
        speeds = (speed_of(call, gold) for call in (found, partial(nerclust.redact_text, ours)))
        print_row(name, " / ".join(f"{score:.2f}" for score in scores), *speeds)


def speed_of(call, documents):
    """Tokens a second, with one call for each text and without loading."""
    call(documents[0].text)
    seconds = sum(timeit(partial(call, one.text), number=1) for one in documents)
    tokens = sum(len(re.findall(r"\w+|\S", one.text)) for one in documents)
    return f"{tokens / seconds:,.0f}"


if __name__ == "__main__":
    run_parts(__doc__, Lab, runs, thresholds, published, unfit, listed, presidio)
