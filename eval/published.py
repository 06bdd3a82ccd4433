"""Compare `hf:` and `spacy:` with the same models in their own libraries, on PER, LOC and ORG.

python eval/published.py DATA WORK [--parts huggingface speed spacy_pipeline]

Raw documents have ten sentences each. All parts take about half an hour of one core.
"""

import random
import time
from itertools import chain

from measure import print_header, print_row, run_parts
from suite import GERMEVAL, Lab
from untidy import KINDS, document, marked

import nerclust
from nerclust.documents.iob import from_sentence

BERT, SPACY, TYPES = "dslim/bert-base-NER", "de_core_news_lg", ["PER", "LOC", "ORG"]
STRATEGIES = "simple", "first", "average", "max"


def english(lab):
    return nerclust.read_labelled(lab.data / "wikineural/en.train.conll.gz")[-1000:]


def raw(sentences, kind=None):
    random.seed(0)
    texts = [marked(sentences[first : first + 10]) for first in range(0, len(sentences), 10)]
    return [document(KINDS[kind](text, types) if kind else text, types) for text, types in texts]


def print_scores(sentences, taggers, kinds=()):
    inputs = {"Given tokens": list(map(from_sentence, sentences)), "Raw documents": raw(sentences)}
    inputs |= {kind: raw(sentences, kind) for kind in kinds}
    print_header("F1", *taggers)
    for name, documents in inputs.items():
        scores = [nerclust.evaluate(one, documents, types=TYPES).f1 for one in taggers.values()]
        print_row(name, *(f"{f1:.2f}" for f1 in scores))


def transformers_taggers():
    """The pipeline with each of its strategies. They share the network's output for a text."""
    from transformers import pipeline
    from transformers.pipelines.token_classification import AggregationStrategy

    own, outputs = pipeline("ner", BERT, aggregation_strategy="first", stride=64), {}

    def with_strategy(strategy):
        def find(text):
            if text not in outputs:
                outputs[text] = list(
                    map(own.forward, own.preprocess(text, **own._preprocess_params))
                )
            found = own.postprocess(outputs[text], AggregationStrategy(strategy))
            return [(one["start"], one["end"], one["entity_group"]) for one in found]

        return find

    return {f"transformers, {strategy}": with_strategy(strategy) for strategy in STRATEGIES}


def huggingface(lab):
    ours = nerclust.open_tagger(f"hf:{BERT}", threads=lab.threads)
    print_scores(english(lab), {"hf:": ours, **transformers_taggers()})


def speed(lab):
    """CPU time on one thread. The pipeline is also given batches of like lengths."""
    import torch
    from transformers import pipeline

    torch.set_num_threads(1)
    ours = nerclust.open_tagger(f"hf:{BERT}", threads=1)
    own = pipeline("ner", BERT, aggregation_strategy="first")
    sentences = [sentence.tokens for sentence in english(lab)[:200]]
    ways = {
        "hf:": ours.tag,
        "transformers": lambda given: own(list(map(" ".join, given))),
        "transformers, sorted batches of 16": lambda given: own(
            sorted(map(" ".join, given), key=len), batch_size=16
        ),
    }
    print_header("Tagger", "Words a second")
    for name, tag in ways.items():
        tag(sentences[:2])
        start = time.process_time()
        tag(sentences)
        print_row(name, f"{len([*chain(*sentences)]) / (time.process_time() - start):.0f}")


def spacy_pipeline(lab):
    import spacy

    nlp = spacy.load(lab.data / SPACY, exclude=["tagger", "morphologizer", "lemmatizer"])

    def own(texts):
        docs = nlp.pipe(texts, batch_size=20)
        return [[(e.start_char, e.end_char, e.label_) for e in doc.ents] for doc in docs]

    taggers = {"spacy:": nerclust.open_tagger(f"spacy:{lab.data / SPACY}"), "spaCy": own}
    sentences = nerclust.read_labelled(lab.data / GERMEVAL.dev)
    print_scores(sentences, taggers, ["HTML"])


if __name__ == "__main__":
    run_parts(__doc__, Lab, huggingface, speed, spacy_pipeline)
